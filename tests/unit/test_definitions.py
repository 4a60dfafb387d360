"""Each sample marks its definitions with a leading `>`, and every line is judged."""

# ruff: noqa: E101 (C and Go are indented with tabs)
import os
from itertools import accumulate

import pytest

from surefind.results import Match
from surefind.symbols.document import Document
from surefind.symbols.marking import mark_definitions

SAMPLES = {
    "a.c": """
>#define LIMIT 4
 #include <stdio.h>
 struct point;
>struct point {
 	struct point *next;
 };
 enum {
 };
>#define DECLARE(name) \
 	struct name { \
 	}
>typedef unsigned long count;
>typedef struct {
 	int x;
>} pair;
 static struct point origin = {
 } ;
 int add(int a,
 	int b);
>int add(int a,
 	int b)
 	__releases(a) __acquires(b)
 {
 	if (a) {
 		return add(a,
 			   b);
 	}
 	for_each_item(a, b) {
 	}
 }
 static const char *
>name(void) { return "/*"; }
>static int __init start(void)
 {}
 EXPORT_SYMBOL(add);
 /*
 int old(void) {
 */
 // int gone(void) {
""",
    "a.cpp": """
 class Later;
>template <typename T> class Box final : public Base<T> {
>  explicit Box(int size) : size_(size) {}
>  ~Box() override {}
>  bool operator==(const Box& other) const { return true; }
   virtual void draw() = 0;
>  span(int size) : size_(size) {}
 };
>enum class Color { red };
>using Names = std::vector<std::string>;
>std::map<int, int> Box::sizes() const noexcept {
   std::string text(other);
   Draw(a,
        b);
 }
""",
    "a.cs": """
>public sealed partial class Box<T> : IBox {
>    public Box(int size) : base(size) { }
>    public async Task<int> Load (string name)
     {
         using (var file = Open(name)) {
         return Load(name);
     }
>    public int Size() => 4;
>    public static bool operator ==(Box a, Box b) => true;
>    int IComparer<Box>.Compare(Box a, Box b) { }
     void Declared();
""",
    "a.go": """
>type Point struct {
 	inner struct {
 }
 type (
>	Pair struct {
 )
>func (p *Point) Move(by int) (int, error) {
 	go func() {
 	Move(1)
 }
>func Map[T any](items []T) interface{} {
 func inAssembly(x int) int
 var text = `
 func quoted() {
 `
""",
    "A.java": """
>public final class Box<T> extends Base {
>    Box(int size) {
>    @Override public <U> List<U> map (Function<T, U> f)
             throws IOException {
         synchronized (lock) {
         } else if (f != null) {
         return map(f);
         new Thread(task) {
     abstract void draw();
>    record Pair(int a, int b) {}
     /**
      class Example {
      */
""",
    "a.js": """
>export default async function load(url) {
>const Button = React.forwardRef((props, ref) => {
>export const add = (a, b) => a + b;
 const sum = (a + b) * 2;
>Box.prototype.open = function () {
>class Box extends Base {
>  static async *items() {
>  async set (value) {
>  #hidden(a = {}) {
     if (a) {
     load(url, function () {
     items.forEach((item) => {
>  onClose: (event) => {
 const text = `
 function quoted() {
 `;
""",
    "a.ts": """
>export interface Shape {
   area(): number;
   project: (value: T) => U;
>export type Id<T> = string;
>export const enum Color {
 export function pick(a: string): string;
>export function pick<T>(
   a: T,
 ): Promise<{ a: T }> {
>  private async load(id: Id): Promise<void> {
>const run: Handler = async (event): Promise<void> => {
 import type Thing from "thing";
""",
    "a.kt": """
>data class Point(val x: Int)
>  companion object {
>  override fun toString(): String = "p"
>suspend fun <T> List<T>.load(id: Int) {
   load(id)
   fun declared(): Int
   val task = object : Runnable {
""",
    "a.php": """
>final class Box {
>    public static function make(int $size): self
     {
         $f = function ($x) {
     abstract public function draw();
     public function declared();
 $text = <<<END
 function quoted() {
 END;
>trait Sized {
""",
    "a.py": '''
>class Café(Base):
     """An example:
     def quoted():
     """
>    async def load(self):
         # def gone():
         define(x)
>type Pair[T] = tuple[T, T]
''',
    "a.rb": """
>module Shop
>  class Box < Base
>    def self.open?(name)
>    private def size = 4
     class << self
     text = <<~END
       def quoted
     END
>    def after
 =begin
 def gone
 =end
""",
    "a.rs": """
 mod other;
>pub(crate) struct Unit;
>pub trait Shape {
     type Output;
     fn area(&self) -> [u8; 4];
>pub const unsafe fn make<'a, T>(name: &'a str) -> T
 where T: Default {
     make("a");
 impl Shape for Unit {
>    type Output = u8;
>macro_rules! twice {
 /// fn example() {}
 const TEXT: &str = r#"
 fn quoted() {}
 "#;
""",
    "a.sh": """
>build() {
>function clean {
 build now
 items=()
 cat <<'END'
 quoted() {
 END
>after ()
""",
    "a.swift": """
>public final class Box<T>: Base {
>    init?(size: Int) {
>    @objc class func make(_ size: Int) throws -> Box {
         make(size)
     class var shared: Box {
>protocol Shape {
     func area() -> Double
 }
>indirect enum Tree {
""",
    "a.txt": """
 def prose():
""",
}


def marked(path, lines, ending="\n"):
    matches = [Match(str(path), number, line) for number, line in enumerate(lines, 1)]
    offsets = [0, *accumulate(len((line + ending).encode()) for line in lines[:-1])]
    together = [Match(match.path, match.line_number, match.line) for match in matches]
    mark_definitions(Document(path.name, str(path)), together, offsets)
    for match, offset in zip(matches, offsets, strict=True):
        mark_definitions(Document(path.name, str(path)), [match], [offset])
    assert matches == together, "a line's mark depends on which other lines matched"
    return [match.line for match in matches if match.is_definition]


@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
@pytest.mark.parametrize("name", SAMPLES)
def test_samples(tmp_path, name, encoding, ending):
    rows = SAMPLES[name].strip("\n").split("\n")
    lines = [row[1:] for row in rows]
    (tmp_path / name).write_bytes("".join(line + ending for line in lines).encode(encoding))
    assert marked(tmp_path / name, lines, ending) == [row[1:] for row in rows if row[0] == ">"]


def test_far_into_a_large_file(tmp_path):
    lines = ["int filler;" + " " * 200] * 2000 + ["/*", "int old() {", "*/", "int far(void)", "{"]
    (tmp_path / "a.c").write_bytes("\n".join(lines).encode())
    assert marked(tmp_path / "a.c", lines) == ["int far(void)"]


FIFO = pytest.param(lambda path: os.mkfifo(path), marks=pytest.mark.unix("no FIFOs"))


@pytest.mark.parametrize("replace", [lambda path: None, FIFO, os.mkdir])
def test_lines_are_judged_alone_when_the_file_is_gone(tmp_path, replace):
    replace(tmp_path / "a.c")
    assert marked(tmp_path / "a.c", ["int f(void) {", "int g(void);"]) == ["int f(void) {"]


@pytest.mark.parametrize("name", SAMPLES)
def test_long_and_repetitive_lines_end(tmp_path, name):
    pieces = ["a ", "(", "<", "a<", "a::", "/*", '"', "static ", "a = ", "@a ", "{", "A(b) "]
    lines = [start + piece * 20_000 for piece in pieces for start in ("", "x f(", "x f() ")]
    (tmp_path / name).write_bytes("\n".join(lines).encode())
    assert all(line.startswith("x f() {") for line in marked(tmp_path / name, lines))
