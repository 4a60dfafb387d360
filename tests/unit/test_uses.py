"""The uses of a definition. In a fixture, a line ends with a comment that says what it must be."""

import re

import msgspec
import pytest
from support import write
from support.answers import ask

from surefind.answer.uses.listing import EFFORT
from surefind.answer.uses.modules import Modules
from surefind.answer.uses.target import Target
from surefind.cancel import Budget
from surefind.errors import CursorError
from surefind.search.file_kinds import FileKind, is_test, kind_of
from surefind.symbols.worker.naming import read_facts

MARK = re.compile(r"(?:#|//|--) (certain|possible)$")
PY_STORE = "class Store:\n    def save(self):\n        pass\n"
TS_STORE = "export class Store {\n  save() {}\n}\n"
GO_STORE = "package db\n\ntype Store struct{}\n\nfunc (s *Store) Save() {}\n"
JAVA_STORE = "package db;\npublic class Store {\n  public void save() {}\n}\n"
STARS = "".join(f"from m{n} import *\n" for n in range(25))

# For each case, the name that is asked for and the files. No unmarked line may be listed.
CASES = {
    "python scopes": (
        "tick",
        {
            "a.py": """def tick():
    tick()  # certain
def shadow(tick=tick):  # certain
    return tick
def local():
    tick = 1
    return [tick for tick in range(tick)], dict(tick=2)
STEPS = [
    tick,  # certain
]
post(
    **tick(),  # certain
)
text = f'''
{tick()}'''  # certain
getattr(module, "tick")  # possible
# tick is slow
""",
        },
    ),
    "python imports": (
        "pkg.clock.tick",
        {
            "src/pkg/__init__.py": "from .clock import tick as beat\n",
            "src/pkg/clock.py": "def tick():\n    pass\n",
            "src/pkg/other.py": "def tick():\n    pass\ntick()\n",
            "src/pkg/star.py": "from .clock import *\ntick()  # certain\n",
            "run.py": """import pkg.clock, time, unknown
from pkg import beat, other
pkg.clock.tick()  # certain
beat()  # certain
other.tick()
time.tick()
unknown.tick()  # possible
""",
            ".github/scripts/ci.py": "from pkg.clock import tick\ntick()  # certain\n",
            "settings.yml": "job: pkg.clock:tick # possible\n",
            "README.md": "Call tick.\n",
        },
    ),
    "python patterns": (
        "Point.norm",
        {
            "a.py": """class Point:
    @property
    def norm(self): ...
def sort(p):
    match p:
        case Point(norm=1): ...  # possible
        case Point.norm: ...  # possible
        case 1 | Point.norm: ...  # possible
        case {Point.norm: 1}: ...  # possible
        case Point(x=Point.norm): ...  # possible
""",
        },
    ),
    "a rust constant in a pattern": (
        "ENOENT",
        {
            "a.rs": """const ENOENT: i32 = 2;
fn missing(code: Option<i32>, pair: (i32, i32)) {
    if let Some(ENOENT) = code {} // certain
    let (ENOENT, _) = pair else { return }; // certain
}
""",
        },
    ),
    "the first iterable of a python comprehension": (
        "group",
        {
            "a.py": """def group(): ...
[group for group in group()]  # certain
[x for group in [] for x in group]
[x for x in [group for group in []]]
""",
        },
    ),
    "the value of a go type switch": (
        "value",
        {
            "a.go": """package a
func value() any { return 1 }
func f() {
    switch value := value().(type) { // certain
    case int: print(value)
    }
}
""",
        },
    ),
    "a swift binding of an outer name": (
        "a.swift:2",
        {
            "a.swift": """class A {
  var token: String? { make() }
  func a() {
    guard let token = token else { return } // certain
    send(token)
  }
  func b() {
    if let token = token { // certain
      send(token)
    }
    if let token { // certain
      send(token)
    }
    guard let token else { return } // certain
  }
  func c() {
    let token = token // certain
    send(token)
  }
}
""",
        },
    ),
    "a kotlin binding of an outer name": (
        "a.kt:1",
        {
            "a.kt": """val token = make()
fun a() {
  for (token in token) { // certain
    send(token)
  }
  val token = token ?: return // certain
  send(token)
}
""",
        },
    ),
    "a sql name in another case": (
        "Users",
        {"a.sql": "CREATE TABLE Users (id int);\n", "b.sql": "SELECT 1 FROM users; -- possible\n"},
    ),
    "a vue directive": (
        "vFocus",
        {
            "a.vue": "<script setup>\nconst vFocus = {}\n</script>\n"
            "<template>\n<input v-focus /> // possible\n</template>\n"
        },
    ),
    "an unused constant with a method's name": (
        "save",
        {
            "db.ts": TS_STORE,
            "a.ts": "import { Store } from './db'\nconst { save } = new Store() // certain\n",
        },
    ),
    "a ruby setter": (
        "email=",
        {
            "a.rb": """class User
  def email; end
  def email=(value); end
  def reset
    self.email = "a" # possible
    self.email ||= "b" # possible
  end
end
""",
            "b.rb": 'User.new.email = "c" # possible\n',
        },
    ),
    "a shell variable with a function's name": (
        "usage",
        {"a.sh": "usage() { :; }\nusage # certain\necho $usage # possible\n"},
    ),
    "a c type in its own file": (
        "item",
        {"a.c": "struct item { int a; };\n// an item\nint f(struct item *p); // possible\n"},
    ),
    "a variable that holds a function under its name": (
        "lib.js:1",
        {
            "lib.js": "function parse(x) {}\nmodule.exports = { parse };\n",
            "use.js": """const lib = require('./lib');
const { parse } = lib; // certain
parse(1); // possible
""",
        },
    ),
    "many modules that import all of one another": (
        "tick",
        {
            "a.py": "def tick(): ...\n",
            **{f"m{n}.py": STARS for n in range(25)},
            "run.py": STARS + "from a import *\ntick()  # certain\n",
        },
    ),
    "python receivers": (
        "Store.save",
        {
            "db.py": PY_STORE + "class Cache:\n    def save(self):\n        self.save()\n",
            "app.py": """from db import Cache, Store
def make() -> "Store": ...
class Heir(Store):
    def __init__(self, many: list[Store], cache: Cache):
        self.own, self.cache = None, cache
        self.made = make()
        self.save()  # certain
        self.made.save()  # certain
        self.last.save()  # certain
        cache.save()
        b":".save()
        many.save()  # possible
        for each in many:
            each.save()  # certain
    @property
    def last(self) -> Store | None: ...
def either(a: Store | Cache, b):
    a.save()  # possible
    b.save()  # possible
    with Store() as store:
        store.save()  # certain
""",
        },
    ),
    "python global": (
        "COUNT",
        {"a.py": "COUNT = 0\ndef f():\n    global COUNT  # certain\n    COUNT = 1  # certain\n"},
    ),
    "python constructor": (
        "Boat.__init__",
        {
            "boat.py": """class Boat:
    def __init__(self): ...
    @classmethod
    def new(cls):
        return cls()  # certain
class Yawl(Boat): ...  # possible
""",
            "go.py": """from boat import Boat, Yawl
def f(boat: Boat):
    Boat()  # certain
    Yawl()  # certain
    Boat.new()
    build(Boat)  # possible
class Aground(Exception):
    def __init__(self):
        super().__init__()
""",
        },
    ),
    "python special method": (
        "Bag.__len__",
        {"a.py": "class Bag:\n    def __len__(self): ...\nlen(Bag())  # possible\n"},
    ),
    "renamed re-export": (
        "parseLine",
        {
            "src/csv/parse.ts": "export function parseLine() {}\n",
            "src/csv/index.ts": "export { parseLine as readRow } from './parse.js';\n",
            "src/all.ts": "export * from './csv';\n",
            "src/load.ts": "import { readRow as row } from './all';\nrow(); // certain\n",
            "src/other.ts": "function readRow() {}\nreadRow();\nrow();\n",
        },
    ),
    "default export": (
        "Dashboard",
        {
            "tsconfig.json": "\ufeff{ // aliases\r\n"
            '"compilerOptions": {"paths": {"@/*": ["src/*"],}}}',
            "src/pages/home/index.tsx": "export default function Dashboard() {}\n",
            "src/app.tsx": """import Page from '@/pages/home';
import React from 'react';
React.start();
const page = <Page />; // certain
const later = lazy(() => import('./pages/home')); // possible
""",
        },
    ),
    "commonjs": (
        "build",
        {
            "one.js": "function build() {}\nmodule.exports = build;\n",
            "many.js": "const b = require('./one');\nmodule.exports = { make: b };\n",
            "a.js": "const run = require('./one');\nrun(); // certain\n",
            "b.js": "const { make: go } = require('./many');\ngo(); // certain\n",
            "c.js": "const all = require('./many');\nall.make(); // certain\n",
        },
    ),
    "commonjs function expression": (
        "build",
        {
            "one.js": "module.exports = function build() {};\n",
            "a.js": "const run = require('./one');\nrun(); // certain\n",
            "b.ts": "import go = require('./one');\ngo(); // certain\n",
            "c.js": "app.use(require('./one')); // possible\n",
        },
    ),
    "require of a module that also has a default export": (
        "parse",
        {
            "m.js": "export function parse() {}\nexport default { parse } // certain\n",
            "q.js": "import { parse } from './m'\nclass Pool { static parse() {} }\n"
            "exports.default = Pool\nexports.parse = parse // possible\n",
            "p.js": "const { parse } = require('./m')\nfunction Client() {}\n"
            "module.exports = Client\nmodule.exports.parse = parse // possible\n",
            "use.js": """const m = require('./m')
const { parse } = require('./m')
const p = require('./p')
import all from './m'
m.parse() // certain
parse() // certain
require('./q').parse() // certain
p.parse() // possible
all.parse() // possible
""",
        },
    ),
    "a default export that is required or awaited": (
        "start",
        {
            "o.js": "export function stop() {}\nexport default function start() {}\n",
            "a.js": """const all = require('./o')
all.stop()
require('./o').stop()
all.default() // certain
use(all) // possible
""",
            "b.js": "const S = (await import('./o')).default // possible\nS() // certain\n",
            "c.js": "lazy(() => import(/* chunk */ './o')) // possible\n",
        },
    ),
    "typescript type parameters": (
        "Item.label",
        {
            "a.ts": """class Item {
  label() {}
}
function each<Item>(xs: Item[], f: (x: Item) => void) {
  new Item().label() // certain
}
class Bag<Item> { each(f: (x: Item) => void) {} }
interface Box<Item> { each(f: (x: Item) => void): void }
type Job<Item> = (x: Item) => void
function run(bag: Bag<User>, box: Box<User>, item: Item) {
  each([], it => it.label()) // possible
  bag.each(it => it.label()) // possible
  box.each(it => it.label()) // possible
  const job: Job<User> = (it) => it.label() // possible
  item.label() // certain
}
"""
        },
    ),
    "javascript variables that are bound again": (
        "Store.save",
        {
            "a.js": TS_STORE
            + "class Cache { save() {} }\n"
            + "".join(
                f"function f{n}(xs) {{\n  var r = new Cache()\n  if (xs) {{ {again} }}\n"
                "  r.save() // possible\n}\n"
                for n, again in enumerate(
                    [
                        *(f"r {sign}= new Store()" for sign in ("||", "??", "&&")),
                        *("for (r of xs) {}", "[r] = xs", "({ r } = xs)", "({ a: r } = xs)"),
                        *("var r = xs", "r instanceof Store", "g({ r: 1, m() { r = xs } })"),
                    ]
                )
            )
            + """class App {
  r = new Cache()
  run() {
    this.r ??= new Store()
    this.r.save() // possible
    let r = new Cache()
    for (const r of xs) {}
    { const [r] = xs }
    r.save()
  }
}
"""
        },
    ),
    "python variables that are bound again or narrowed": (
        "Store.save",
        {
            "db.py": PY_STORE + "class Cache:\n    def save(self): ...\n",
            "a.py": """from db import Cache, Store
def swap():
    global shared
    shared = Store()
shared = Cache()
shared.save()  # possible
def outer():
    s = Cache()
    def inner():
        nonlocal s
        s = Store()
    s.save()  # possible
def matched(value: Cache):
    a = b = c = Cache()
    match value:
        case Store() as a:
            a.save()  # possible
            value.save()  # possible
        case [b, Box(item=c)]:
            b.save()  # possible
            c.save()  # possible
def tested(s: Cache, box: "Box"):
    s.save() if isinstance(s, (Store, int)) else None  # possible
    if isinstance(box.c, Store):
        same = box.c
        same.save()  # possible
def untested(s: Cache, box: "Box"):
    s.save(), box.c.save()
class Box:
    c: Cache
    def __init__(self):
        self.a = self.b = self.c = Cache()
    def swap(self):
        self.a, other = Store(), 1
        with Store() as self.b:
            self.b.save()  # possible
        self.a.save()  # possible
""",
        },
    ),
    "a python module's variable that another file assigns": (
        "Store.save",
        {
            "store.py": PY_STORE,
            "app.py": """class Cache:
    def save(self): ...
target = Cache()
fixed = Cache()
def run():
    target.save()  # possible
    fixed.save()
""",
            "setup.py": "import app, store\napp.target = store.Store()\nassert app.fixed == 1\n",
        },
    ),
    "python fields with no declared type": (
        "Store.save",
        {
            "db.py": PY_STORE + "class Cache:\n    def save(self): ...\n",
            "a.py": """from db import Cache, Store
class Box:
    typed = Cache()
    kept = Cache()
    lost = Store()
    typed: Cache
    def __init__(self):
        self.far = Cache()
        self.own = Store()
        self.empty = self.null
        self.null = None
    @classmethod
    def swap(cls):
        cls.kept = Store()
        cls.lost = Cache()
    def run(self):
        self.kept.save()  # possible
        self.lost.save()  # possible
        self.far.save()  # possible
        self.empty.save()  # possible
        self.own.save()  # certain
        self.typed.save()
""",
            "b.py": "from db import Store\ndef fill(box):\n    box.far = Store()\n",
        },
    ),
    "javascript fields with no declared type": (
        "Store.save",
        {
            "db.js": TS_STORE + "export class Cache { save() {} }\n",
            "a.js": """import { Cache, Store } from './db'
export const app = { far: new Cache() }
export class Box {
  far = new Cache()
  lost = new Store()
  constructor() { this.own = new Store() }
  run(other) {
    other.lost = new Cache()
    app.far.save() // possible
    this.far.save() // possible
    this.lost.save() // possible
    this.own.save() // certain
  }
}
""",
            "b.js": "import { Store } from './db'\nconst fill = it => { it.far = new Store() }\n",
        },
    ),
    "python walrus in a comprehension": (
        "Store.save",
        {
            "db.py": PY_STORE + "class Cache:\n    def save(self): ...\n",
            "a.py": """from db import Cache, Store
def run(xs):
    s = Cache()
    [[s := Store() for _ in x] for x in xs]
    s.save()  # possible
kept = Store()
class Box:
    (kept := Cache())
kept.save()  # certain
""",
        },
    ),
    "python type parameters": (
        "Store",
        {
            "a.py": """class Store: ...
def first[Store](x: Store) -> Store: ...
def bound[Store: int, U](x: Store): ...
def many[*Store](*x: Store): ...
class Box[Store](list[Store]):
    def get(self) -> Store: ...
type Pair[Store] = tuple[Store, Store]
def real[T: Store](  # certain
    x: Store,  # certain
    y: list[Store],  # certain
): ...
""",
        },
    ),
    "python generic method that reads its class's names": (
        "Box.pick",
        {
            "a.py": "class Box:\n    def pick(): ...\n"
            "    def get[T](self, by=pick): ...  # certain\n"
        },
    ),
    "go type parameters": (
        "Store",
        {
            "a.go": """package db
type Store struct{}
func First[S ~[]Store, Store any](x Store) Store { var y Store; return y }
type Box[Store any] struct{ it Store }
type List[Store any] []Store
func (b *Box[Store]) Get() Store { return b.it }
func (b List[Store]) Get() Store { return b[0] }
func Real[T any](x Box[Store]) {} // certain
func (b Box[T]) Real(x Store) {} // certain
"""
        },
    ),
    "go members of generic types": (
        "Store.Save",
        {
            "db.go": GO_STORE,
            "a.go": """package db
type Box[T any] struct{ it Store }
type List[T any] []Store
func (b *Box[T]) Get() Store { return b.it }
func Run[T any](b Box[T], all List[T]) {
	b.it.Save() // certain
	b.Get().Save() // certain
	all[0].Save() // certain
}
""",
        },
    ),
    "rust type parameters": (
        "a.rs:1",
        {
            "a.rs": """struct Store;
struct Bag<Store> { it: Store }
enum Either<Store: Clone = u8> { One(Store) }
impl<Store> Bag<Store> { fn new() -> Store { Store::new() } }
trait Keep<Store>: Into<Store> { fn keep(it: Store); }
trait Take { fn take<Store>(it: Store); }
type Pair<Store> = (Store, Store);
struct Real<T> { it: Store } // certain
impl<T> Real<T> { fn get(it: Store) {} } // certain
"""
        },
    ),
    "typescript receivers": (
        "Store.save",
        {
            "packages/db/package.json": '{"name": "@shop/db"}',
            "packages/db/src/index.ts": TS_STORE,
            "app.ts": """import { Store } from '@shop/db';
class Other { save() {} }
async function open(): Promise<Store> {}
class App {
  constructor(private store: Store, other: Other, any) {
    const bound = { run: () => this.store.save() }; // certain
    (await open()).save(); // certain
    other.save();
    any.save(); // possible
  }
}
""",
        },
    ),
    "typescript callbacks": (
        "Store.save",
        {
            "db.ts": TS_STORE,
            "app.ts": """import { Store } from './db';
class Other { save() {} }
type Job = (other: Other, store: Store) => void;
function each(first: (it: Other) => void, second: (it: Store) => void) {}
each(
  (it) => it.save(),
  it => it.save(), // certain
);
const job: Job = (a, b) => {
  a.save();
  b.save(); // certain
};
function make(): Job {
  return async function (a, b) { b.save() }; // certain
}
unknown((it) => it.save()); // possible
""",
        },
    ),
    "a module that is passed on whole": (
        "Page",
        {
            "page.js": "export default function Page() {}\nexport const title = 1;\n",
            "a.js": "import * as page from './page'; // possible\npage.default(); // certain\n",
            "b.js": "export * as page from './page'; // possible\n",
            "c.js": "import { title } from './page';\nimport './page';\n",
        },
    ),
    "a chain that is longer than the stack": (
        "Store.save",
        {
            "a.py": PY_STORE
            + "a0 = Store()\n"
            + "".join(f"a{n + 1} = a{n}{'.b()' * 10}\n" for n in range(200))
            + f"a200{'.b()' * 1000}.save()  # possible\n"
        },
    ),
    "a statement that the grammar cannot read": (
        "last",
        {
            "a.ts": "interface A {\n  <T>(a: T): B<T>\n  <T, U>(a: T): B<{\n}\n\n"
            "export const last = () => 1\n\nlast() // certain\n"
        },
    ),
    "template": (
        "emptyCart",
        {
            "Cart.vue": '<template>\n<b @click="emptyCart"/> // possible\n</template>\n'
            "<script setup>\nfunction emptyCart() {}\nemptyCart() // certain\n</script>\n"
        },
    ),
    "component": (
        "PriceTag",
        {
            "parts/PriceTag.vue": "<template><b/></template>\n",
            "Shelf.vue": "<template>\n<price-tag/> // possible\n<Tag/> // possible\n</template>\n"
            "<script setup>\nimport Tag from './parts/PriceTag.vue';\n</script>\n",
        },
    ),
    "go": (
        "Store.Save",
        {
            "go.mod": "module example.test/shop\n",
            "db/store.go": GO_STORE,
            "db/open.go": "package db\n\nfunc Open() (*Store, error) { return nil, nil }\n",
            "main.go": """package main
import (
	"encoding/xml"
	"example.test/shop/db"
)
type Saver interface{ Save() }
type Wrap struct{ *db.Store }
type Other struct{}
func (o Other) Save() {}
func run(saver Saver, all []Wrap, other Other) {
	db, _ := db.Open()
	db.Save() // certain
	for _, each := range all {
		each.Save() // certain
	}
	saver.Save() // possible
	other.Save()
	_ = xml.Save{}
}
""",
        },
    ),
    "go files for different builds": (
        "open",
        {
            "unix.go": "package db\nfunc open() {}\n",
            "use.go": "package db\nfunc run() { open() } // certain\n",
            "windows_test.go": "package db\nfunc open() {}\n",
        },
    ),
    "java": (
        "Store.save",
        {
            "src/db/Store.java": JAVA_STORE,
            "src/app/App.java": """package app;
import db.*;
import java.util.List;
class App extends Store {
  int save;
  void save(int times) {}
  void run(List<Store> all, String text) {
    save(); // certain
    save(save); // possible
    var first = all.get(0);
    first.save(); // certain
    all.forEach(Store::save); // certain
    all.forEach(it -> it.save()); // possible
    text.save();
  }
}
""",
            "src/Mapper.xml": '<select id="save"/> // possible\n',
        },
    ),
    "java's own package before one that is imported whole": (
        "db.Store.save",
        {
            "db/Store.java": JAVA_STORE,
            "far/Store.java": JAVA_STORE.replace("db", "far"),
            "db/App.java": "package db;\nimport far.*;\n"
            "class App {\n  void run(Store it) { it.save(); } // possible\n}\n",
        },
    ),
    "java constructor": (
        "Store.Store",
        {
            "Store.java": "class Store {\n  Store() {}\n}\n",
            "A.java": "class A {\n  Store a;\n  Object b = new Store(); // certain\n}\n",
        },
    ),
    "a method that is named like another language's constructor": (
        "A.initialize",
        {"A.java": "class A {\n  void initialize() {}\n  Object a = new A();\n}\n"},
    ),
    "c#": (
        "Store.Save",
        {
            "Db/Store.cs": "namespace Shop.Db;\npublic class Store {\n  public void Save() {}\n}\n",
            "Web/GlobalUsings.cs": "global using Shop.Db;\n",
            "Web/Page.cs": "class Page {\n  void Run(Store it) => it.Save(); // certain\n}\n",
            "App.cs": """using Shop.Db;
namespace Shop {
class Other { public void Save() {} }
class App : Store {
  Store Store { get; }
  async Task<Store> Open() {}
  async void Run(Other other, dynamic any) {
    Save(); // certain
    Save(this as object); // possible
    this.Store.Save(); // certain
    Store?.Save(); // certain
    var opened = await Open();
    opened.Save(); // certain
    other.Save();
    any.Save(); // possible
    @class.Save(); // possible
  }
}
}
""",
        },
    ),
    "c# callbacks, optional parameters and a relative using": (
        "Store.Save",
        {
            "Db/All.cs": "namespace Shop.Db;\nclass Store {\n  public void Save(int n = 0) {}\n}\n",
            "App.cs": """namespace Shop;
using Db;
class Other { public void Save() {} }
static class More { public static void With(this App app, int n, Action<Store> work) {} }
class App {
  App() {}
  App(params Action<Store>[] jobs) {}
  void Each(Func<Other, Store, bool> test) {}
  void Run(App app) {
    app.With(1, async it => it.Save()); // certain
    new App(it => it.Save(1)); // certain
    Each((other, store) => store.Save()); // certain
    Each((other, store) => other.Save());
    Unknown(it => it.Save()); // possible
  }
}
""",
        },
    ),
    "c# classes that differ by their type arguments": (
        "Shop/Map.cs:3",
        {
            "Shop/Map.cs": "namespace Shop;\nclass Map {\n  public void Add() {}\n}\n",
            "Shop/Map`1.cs": """namespace Shop;
class Map<T> : Map {
  public void Add(T item) => Add(); // certain
}
class Map<K, V> { public void Add() {} }
""",
            "App.cs": """using Shop;
class App {
  void Run(Map plain, Map<int> one, Shop.Map<int, int> two) {
    plain.Add(); // certain
    one.Add(); // certain
    two.Add(); // possible
    new Map().Add(); // certain
    new Map<int, int>().Add(); // possible
  }
}
""",
        },
    ),
    "c# generic class with no arguments named": (
        "Plain.cs:1",
        {
            "Plain.cs": "class Map {}\nclass Map<T> {}\nclass Map<K, V> {}\nclass A {\n"
            "  object a = typeof(Map<>), b = typeof(Map<,>);\n"
            "  object c = typeof(Map); // certain\n}\n",
        },
    ),
    "c# callbacks of an extension method that is called through its class": (
        "Hen.Peck",
        {
            "A.cs": """class Hen { public void Peck() {} }
class Owl { public void Peck() {} }
static class Ext {
  public static void Both(this Owl it, Action<Hen> hen, Action<Owl> owl) {}
  static void Run(Owl owl) {
    Ext.Both(owl, it => it.Peck(), // certain
      it => it.Peck());
    Both(owl, it => it.Peck(), // certain
      it => it.Peck());
    owl.Both(it => it.Peck(), // certain
      it => it.Peck());
  }
}
""",
        },
    ),
    "c# overloads in two parts of a class": (
        "B.cs:2",
        {
            "A.cs": "partial class P {\n  void Add(string s) {}\n"
            "  void Run() => Add(1); // possible\n}\n",
            "B.cs": "partial class P {\n  void Add(int n) {}\n}\n",
        },
    ),
    "c# attribute": (
        "NameAttribute",
        {
            "NameAttribute.cs": "class NameAttribute {}\n",
            "Row.cs": "class Row {\n  [Name] // possible\n  int Name;\n  int N => Name;\n}\n",
        },
    ),
    "c# constructor whose type is inferred": (
        "Store.Store",
        {
            "Store.cs": "class Store {\n  public Store() {}\n}\n",
            "A.cs": "class A {\n  Store a = new(); // certain\n"
            "  Store Make() { // possible\n    return new();\n  }\n}\n",
            "B.cs": "class B {\n  Store a;\n}\n",
        },
    ),
    "c# extension method": (
        "More.Save",
        {
            "A.cs": "class A {\n  public void Save(int n) {}\n"
            '  void Run(A a) => a.Save("x"); // possible\n}\n',
            "More.cs": "static class More {\n  static void Save(this A a, string s) {}\n}\n",
        },
    ),
    "c# extension methods by receiver and namespace": (
        "More.Save",
        {
            "Shop/Types.cs": """namespace Shop;
interface IStore : IDisposable {}
class Disk : IStore { public Disk Open() => this; }
class Cart {}
class Page : Controller, IStore {}
""",
            "More.cs": """namespace Shop.Saving;
static class More {
  public static IStore Save(this IStore store) => store;
}
static class Carts { public static void Save(this Cart cart) {} }
""",
            "Rival.cs": "namespace Far;\nstatic class R { static void Save(this object o) {} }\n",
            "App.cs": """using Shop.Saving;
namespace Shop.Web;
class App {
  void Run(Disk disk, Cart cart, Page page) {
    disk.Open().Save() // certain
      .Save(); // certain
    cart.Save(); // possible
    page.Save(); // possible
    Each(it => it.Save()); // possible
  }
}
""",
            "Blind.cs": "class B {\n  void F(Shop.Disk d) => d.Save(); // possible\n}\n",
        },
    ),
    "c# member and extension method that both fit": (
        "Store.Save",
        {
            "Store.cs": """class Store { public void Save(int n) {} public void Save() {} }
static class More { public static void
  Save(this Store store, string name) {} }
class App {
  void Run(Store store) {
    store.Save(); // certain
    store.Save("a"); // possible
  }
}
""",
        },
    ),
    "python property": (
        "Text.plain",
        {
            "a.py": """class Text:
    @property
    def plain(self): ...
    @plain.setter  # certain
    def plain(self, new): ...
    def trim(self):
        self.plain = ""  # certain
        return self.plain  # certain
def show(text: Text):
    text.plain = "x"  # certain
    return text.plain  # certain
""",
        },
    ),
    "rust": (
        "Store.save",
        {
            "src/lib.rs": "mod app;\nmod db;\n",
            "src/db.rs": """pub struct Store { save: bool }
impl Store {
    pub fn open() -> Result<Self, E> {}
    pub fn save(&self) { self.save; }
}
pub struct Other;
impl Other { pub fn save(&self) {} }
""",
            "src/app.rs": """use crate::db::{Other, Store as Db};
fn run(other: &Other) {
    let db = Db::open()?;
    db.save(); // certain
    let db = other;
    db.save();
    assert!(db.save()); // possible
}
""",
        },
    ),
    "ruby constructor": (
        "Boat.initialize",
        {
            "a.rb": "class Boat\n  def initialize\n  end\nend\nBoat.new # certain\nBoat.count\n",
            "b.rb": "Boat.new # possible\n",
        },
    ),
    "shell": (
        "clean_tmp",
        {
            "lib.sh": "clean_tmp() {\n  :\n}\nclean_tmp # certain\n",
            "go.sh": '. ./lib.sh\n# clean_tmp\nclean_tmp # possible\nx="$(clean_tmp)" # possible\n',
        },
    ),
    "kotlin": (
        "inTransaction",
        {
            "Db.kt": "open class Db {\n    fun inTransaction(work: () -> Unit) {}\n}\n",
            "Notes.kt": "fun save() {\n    inTransaction { // possible\n    }\n}\n",
        },
    ),
    "through a stub": (
        "lib.rs:3",
        {
            "lib.rs": "struct Tree;\nimpl Tree {\n    fn count(&self) {}\n}\n",
            "native.pyi": "class Tree:\n    def count(self): ...\n",
            "a.py": "from native import Tree\nTree().count()  # possible\n",
        },
    ),
    "no parser": ("tick", {"a.py": "def tick(): ...\n", "b.hy": "(tick) # possible\n"}),
}


@pytest.mark.parametrize("case", CASES)
def test_each_line_is_sorted(tmp_path, open_workspace, case):
    name, files = CASES[case]
    result = open_workspace(write(tmp_path, files)).definition(name, uses="all")
    assert {(use.path, use.line_number): use.certainty for use in result.uses} == {
        (path, number): mark[1]
        for path, text in files.items()
        for number, line in enumerate(text.split("\n"), 1)
        if (mark := MARK.search(line))
    }


@pytest.mark.parametrize(
    ("path", "method", "use"),
    [
        ("a.rb", "class V\n  def [](at); end\nend", "V.new[1]"),
        ("a.cpp", "struct V {\n  bool operator==(V o) { return true; }\n};", "V a;"),
        ("a.cpp", "struct V {\n  ~V() { stop(); }\n};", "V a;"),
        ("a.cs", "class V {\n  public static V operator +(int a) => null;\n}", "class W { V v; }"),
        ("a.cs", "class V {\n  int this[int at] => this.x;\n}", "class W { V v; }"),
        ("a.kt", "class V {\n  operator fun plus(n: Int) = n\n}", "val x = V() + 1"),
        ("a.swift", "struct V {\n  subscript(at: Int) -> Int { at }\n}", "let x = V()[1]"),
        ("a.dart", "class V {\n  int operator +(int n) => n;\n}", "var x = V() + 1;"),
        ("a.scala", "class V {\n  def apply(at: Int) = at\n}", "val x = new V()(1)"),
        ("a.php", "<?php class V {\n  function __toString() { return 1; }\n}", "echo new V();"),
        ("a.lua", "local V = {}\nfunction V.__add(a, b) return a end\n", "setmetatable({}, V)"),
        ("a.js", "class V {\n  *[Symbol.iterator]() { yield 1 }\n}", "[...new V()]"),
    ],
)
def test_a_method_that_the_language_calls_is_used_through_its_class(
    tmp_path, open_workspace, path, method, use
):
    workspace = open_workspace(write(tmp_path, {path: f"{method}\n{use}\n"}))
    uses = workspace.definition(f"{path}:2", uses="all").uses
    assert {it.line_number: it.certainty for it in uses if it.line_number > 1} == {4: "possible"}


def test_an_operator_of_no_class_is_not_said_to_be_unused(tmp_path, open_workspace):
    code = "bool operator==(V a, V b) { return true; }\nint precedence(int op) { return 1; }\n"
    workspace = open_workspace(write(tmp_path, {"a.cpp": code}))
    assert "without its name" in workspace.definition("a.cpp:1", related=True).warnings[0]
    assert not workspace.definition("precedence", related=True).warnings


def test_a_c_type_is_not_said_to_be_in_a_string(tmp_path, open_workspace):
    code = "typedef int len_t;\nlen_t size(void) { return 0; }\n"
    result = open_workspace(write(tmp_path, {"a.c": code})).definition("len_t", uses="all")
    assert result.use_counts[0].reasons == {"by name alone": 1}


@pytest.mark.parametrize(
    ("files", "name", "heirs"),
    [
        (
            {
                "a.go": "package a\ntype Binding interface {\n\tName() string\n\tBind()\n}\n",
                "b.go": "package a\ntype Form struct{}\nfunc (Form) Name() string {}\n"
                "func (*Form) Bind() {}\ntype Tag struct{}\nfunc (Tag) Name() string {}\n",
            },
            "Binding.Name",
            ["Form.Name"],
        ),
        (
            {
                "db.py": PY_STORE,
                "b.py": "import db\nclass A(db.Store): ...\nclass B(A):\n    def save(self): ...\n"
                "class C:\n    def save(self): ...\n",
            },
            "Store.save",
            ["B.save"],
        ),
        (
            {
                "a.rs": "trait T {\n    fn f(&self);\n}\nstruct S;\n"
                "impl T for S {\n    fn f(&self) {}\n}\n"
            },
            "T::f",
            ["S::f"],
        ),
        (
            {
                "a.rb": "class A\n  def run\n  end\nend\n",
                "b.rb": "class B < A\n  def run\n  end\nend\nclass C\n  def run\n  end\nend\n",
            },
            "A.run",
            ["B.run"],
        ),
    ],
)
def test_implementations_and_their_bases(tmp_path, open_workspace, files, name, heirs):
    workspace = open_workspace(write(tmp_path, files))

    def related(asked):
        found = workspace.definition(asked, related=True).implementations
        return [(each.symbol.qualified_name, each.is_base) for each in found]

    assert related(name) == [(heir, False) for heir in heirs]
    assert related(heirs[0]) == [(name, True)]


@pytest.fixture
def busy(tmp_path, open_workspace):
    files = {
        "db.py": PY_STORE + "class Disk(Store):\n    def save(self):\n        pass\n",
        "app.py": "from db import *\ndef f(a: Store, b, c: Disk):\n"
        + "    a.save()\n" * 300
        + "    b.save()\n" * 30
        + "    c.save()\n",
        "tests/test_db.py": "import db\ndb.Store().save()\n",
    }
    return open_workspace(write(tmp_path, files))


def test_a_short_list_counts_what_it_leaves_out_and_says_how_to_get_it(busy):
    result, text = ask(busy, "definition", name="Store.save")
    assert "Store.save is implemented or overridden by:\ndb.py:5 Disk.save\n" in text
    assert "Uses of Store.save: 301 certain, 31 possible\napp.py\nIn f 2-333\nLine 3: " in text
    assert "Possible, on b (30):\n" in text and "Possible, through Disk.save (1):\n" in text
    assert "In tests: tests/test_db.py (1)" in text and 'with uses "all"' in text
    assert result.callers == result.uses and result.caller_counts["save"].total == 332


@pytest.mark.parametrize("max_bytes", [2000, 30_000])
def test_pages_give_every_use_once_within_the_limit_of_text(busy, max_bytes):
    places, more = [], {}
    while more is not None:
        result, text = ask(busy, "definition", max_bytes, name="Store.save", uses="all", **more)
        assert "Cut to fit" not in text and text.count("\nLine ") == len(result.uses)
        places += [(use.path, use.line_number, use.is_test) for use in result.uses]
        more = result.next_cursor and {"cursor": result.next_cursor}
        assert not more or f'cursor "{result.next_cursor}"' in text
    assert places == [*(("app.py", n, False) for n in range(3, 334)), ("tests/test_db.py", 2, True)]


def test_no_cursor_passes_over_uses_that_did_not_fit(tmp_path, open_workspace):
    names = [f"step_{number}" for number in range(20)]
    files = {
        "a.py": "".join(f"def {name}(): ...\n" for name in names),
        "b.py": "import a\n" + "".join(f"a.{name}()\n" for name in names),
    }
    workspace = open_workspace(write(tmp_path, files))
    result, text = ask(workspace, "definition", 2000, name=names, uses="all")
    assert "ask for fewer names" in text and "Cut to fit" not in text
    assert result.next_cursor is None


def test_a_cursor_of_another_name_is_refused(busy):
    cursor = busy.definition("Store.save", uses="all").next_cursor
    with pytest.raises(CursorError, match="another search"):
        busy.definition("Disk.save", uses="all", cursor=cursor)


def test_all_uses_come_with_the_imports_that_a_rename_must_change(tmp_path, open_workspace):
    files = {"a.py": "def tick(): ...\n", "b.py": "from a import tick\n# tick\ntick()\n"}
    _, text = ask(open_workspace(write(tmp_path, files)), "definition", name="tick", uses="all")
    assert text.endswith(
        "Line 3: tick()\n\nImported or declared:\nb.py\nLine 1: from a import tick"
    )


def test_a_name_has_the_same_count_among_others_as_alone(tmp_path, open_workspace):
    code = "def tick():\n    pass\ndef run():\n    tick()\n"
    workspace = open_workspace(write(tmp_path, {"a.py": code}))
    for names in ("tick", "run|tick"):
        assert "Uses of tick: 1 certain, 0 possible" in ask(workspace, "definition", name=names)[1]


def test_files_that_there_is_no_time_for_are_possible(tmp_path, open_workspace, monkeypatch):
    monkeypatch.setitem(EFFORT, "some", (32, 1 << 20))
    files = {f"m{n}.py": "from a import tick\ntick()\n" for n in range(40)}
    workspace = open_workspace(write(tmp_path, files | {"a.py": "def tick(): ...\n"}))
    (count,) = workspace.definition("tick", related=True).use_counts
    assert (count.certain, count.reasons) == (31, {"in files that were not parsed": 18})


def test_references_that_there_is_no_time_for_are_possible(tmp_path, open_workspace, monkeypatch):
    workspace = open_workspace(write(tmp_path, {"a.py": "def tick(): ...\n" + "tick()\n" * 5}))
    resolved, of_reference = [], Target.of_reference

    def watched(*arguments):
        resolved.append(verdict := of_reference(*arguments))
        return verdict

    monkeypatch.setattr(Target, "of_reference", watched)
    monkeypatch.setattr(Budget, "is_spent", lambda _: len(resolved) >= 2)
    (count,) = workspace.definition("tick", uses="all").use_counts
    assert (count.certain, count.possible, count.is_complete) == (2, 3, False)


def test_facts_are_the_same_each_time_though_two_names_start_together():
    for lines in range(20):
        text = b"go();\n" * lines + b"const a = require('a');\n"
        assert len({msgspec.msgpack.encode(read_facts("a.js", text)) for _ in range(5)}) == 1


def test_a_method_that_only_a_library_may_call_says_so(tmp_path, open_workspace):
    code = "import threading\nclass Job(threading.Thread):\n    def run(self): ...\n"
    result = open_workspace(write(tmp_path, {"a.py": code})).definition("Job.run", related=True)
    assert not result.uses and "may override a library's method" in result.warnings[0]


def test_a_use_beside_a_secret_is_listed_without_its_text(tmp_path, open_workspace):
    files = {"a.py": 'def login(): ...\nlogin(password="tern-8841-harbour")\n'}
    result, text = ask(open_workspace(write(tmp_path, files)), "definition", name="login")
    assert "Line 2: (left out" in text and "harbour" not in text + str(result.to_dict())


@pytest.mark.parametrize(
    ("path", "code", "helpers"),
    [
        (
            "a.py",
            "import re\nfrom kit import MAX_ITEMS\nLIMIT = 1\nsize = 2\ndef compile(x): ...\n"
            "def is_closed(): ...\nclass A:\n    def near(self): ...\n    def run(self, size):\n"
            "        return re.compile(size), self.is_closed, MAX_ITEMS, LIMIT, self.near()\n",
            ["LIMIT", "near"],
        ),
        (
            "a.c",
            "#define N 1\nint n;\nint f() {}\nint g() {}\nint run(int n) {\n\ts->g(f(N, n));\n}\n",
            ["N", "f"],
        ),
        (
            "a.cpp",
            "int g() {}\nclass A {\n  int f() {}\n  int run() {\n    x.g(f());\n  }\n};\n",
            ["f"],
        ),
        (
            "a.dart",
            "const k = 1;\nint n() => 1;\nint g() => 1;\nint run(int n) {\n  x.g(k, n);\n}\n",
            ["k"],
        ),
        (
            "a.kt",
            "const val N = 1\nfun f() {}\nfun g() {}\nfun run(N: Int) {\n    x.g(f(N))\n}\n",
            ["f"],
        ),
        (
            "a.lua",
            "local function f() end\nfunction g() end\nfunction run(g)\n  f(g)\nend\n",
            ["f"],
        ),
        (
            "a.php",
            "<?php\nfunction f() {}\nfunction g() {}\nfunction run($g) {\n  $g->g(f());\n}\n",
            ["f"],
        ),
        ("a.rb", "N = 1\ndef f\nend\ndef g\nend\ndef run(g)\n  x.g(f, g, N)\nend\n", ["N", "f"]),
        (
            "a.scala",
            "object A {\n  def f() = 1\n  def g() = 1\n  def run(g: Int) =\n    f(g)\n}\n",
            ["f"],
        ),
        ("a.sh", "f() {\n  :\n}\ng() {\n  :\n}\nrun() {\n  f g\n}\n", ["f"]),
        ("a.swift", "func f() {}\nfunc g() {}\nfunc run() {\n    x.g(f(g: 1))\n}\n", ["f"]),
    ],
)
def test_a_helper_is_what_the_name_resolves_to(tmp_path, open_workspace, path, code, helpers):
    workspace = open_workspace(write(tmp_path, {path: code, "limits.py": "MAX_ITEMS = 500\n"}))
    result = workspace.definition("run", related=True)
    assert [each.symbol.name for each in result.helpers] == helpers


@pytest.mark.parametrize(
    "path",
    [
        *("App.Tests/Cart.cs", "App.UnitTest/Cart.cs", "ShopUITests/Cart.swift", "a/CartTest.php"),
        *("app/src/androidTest/Cart.kt", "a/cart_test.go", "a/cart.spec.ts", "a/cart_spec.rb"),
    ],
)
def test_a_test_by_its_ecosystems_convention(path):
    assert is_test(path) and kind_of(path) is FileKind.TEST


@pytest.mark.parametrize(
    "path",
    [
        *("src/experiments/abTest.ts", "api_spec.py", "test_helpers.go", "src/abTest/index.ts"),
        *("src/main/java/shop/SpeedTest.java", "src/main/java/shop/spec/Cart.java"),
    ],
)
def test_source_that_only_looks_like_a_test(path):
    assert not is_test(path) and kind_of(path) is FileKind.SOURCE


def test_uses_come_from_the_index_when_the_path_is_a_file(tmp_path, open_workspace, monkeypatch):
    files = {"a.py": "def checkout(): pass\n", "b.py": "from a import checkout\ncheckout()\n"}
    workspace = open_workspace(write(tmp_path, files))
    assert workspace.wait_ready(30)
    searches, grep = [], Modules.grep

    def watched(*arguments, **keywords):
        searches.append(hits := grep(*arguments, **keywords))
        return hits

    monkeypatch.setattr(Modules, "grep", watched)
    result = workspace.definition("checkout", "a.py", uses="all")
    assert [(use.path, use.line_number) for use in result.uses] == [("b.py", 2)]
    assert {hits.outcome.scan_reason for hits in searches} == {None}
