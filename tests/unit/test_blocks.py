"""What an outline knows beyond definitions: blocks, the kinds of lines, stubs and privacy."""

import re

import pytest

from surefind.symbols.outline import LineKind
from surefind.symbols.worker.syntax import parse

# A note `«2 5»` on a block's first line gives how many lines its head has, and how many it has.
# `«comment»` and `«import»` give a line's kind.
SAMPLES = {
    "a.py": '''
"""Doors.""" «comment»
from a import ( «import» «3 3»
    b, «import»
) «import»
@cache «4 14»
def shut( «3 13»
    door,
):
    # Gently. «comment»
    try: «1 7»
        if door: «1 4»
            push(door)  # hard
        else: «1 2»
            pull()
    except Jam: «1 2»
        pass
    return sorted( «2 2»
        doors)
''',
    "a.ts": """
export { a } from "a"; «import»
/* Doors, «comment»
   and more. */ «comment»
export function shut(door) { «1 16»
  try { «1 10»
    switch (door) { «1 4»
      case 1: «1 2»
        push();
    }
  } catch (jam) { «1 5»
    log({ «3 3»
      jam,
    });
  }
  if (door && «2 4»
      ajar) {
    pull();
  }
}
""",
    "a.go": """
package p
import "a" «import»
func shut() { «1 12»
    push()
    if ajar { «1 5»
        pull()
    } else { «1 3»
        wait()
    }
    switch door { «1 4»
    case 1: «1 2»
        push()
    }
}
""",
    "a.cs": """
using A; «import»
class Door «2 14»
{
    void Shut() «2 11»
    {
        if (ajar) «2 8»
        {
            Pull();
        }
        else «2 4»
        {
            Wait();
        }
    }
}
""",
    "a.rb": """
require "a" «import»
def shut «1 9»
  doors.each do |door| «1 5»
    if door «1 3»
      push
    end
  end
rescue Jam «1 2»
  wait
end
""",
    "a.c": """
#include <a.h> «import»
static int sizes[][2] = { «4 4»
    { 1, «2 2»
      2 },
};
int shut(int door) «2 21»
{
    /* { Gently. */ «comment»
    if (door) { «1 6»
        push("}", «2 2»
             door);
    } else { «1 3»
        pull();
    }
    switch (door) { «1 7»
    case 1: «1 3»
        push();
        break;
    default: «1 2»
        wait();
    }
out:
    do { «1 3»
        wait();
    } while (door);
}
""",
    "a.m": """
@implementation Door «1 5»
- (void)shut { «1 3»
    [self push];
}
@end
""",
    "a.yml": """
# Doors. «comment»
doors: «1 4»
  - name: front «1 2»
    ajar: true
  - name: back
""",
    "a.css": "\n/* Doors. */ «comment»\n.door { «1 3»\n  top: 0;\n}\n",
}


@pytest.mark.parametrize("ending", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize("name", SAMPLES)
def test_blocks_and_kinds_of_lines(name, ending):
    lines = re.sub(" «.*»", "", SAMPLES[name]).split("\n")
    outline = parse(name, ending.join(lines).encode())
    for row, kind in enumerate(outline.line_kinds):
        lines[row] += f" «{LineKind(kind).name.lower()}»" if kind else ""
    for first, head_last, last in outline.blocks():
        above = first - 1
        lines[above] += f" «{head_last - above} {last - above}»"
    assert "\n".join(lines) == SAMPLES[name]


def test_a_section_has_the_line_numbers_of_its_file():
    outline = parse("a.c", b"/* Why. */\nint f(void)\n{\n}\n", lines_above=10)
    [entry] = outline.entries
    assert (entry.comment_start_line, entry.start_line, entry.end_line) == (11, 12, 14)
    assert list(outline.blocks()) == [(12, 13, 14)]
    assert outline.line_kinds == bytes([LineKind.COMMENT])


def test_a_docstring_is_not_the_comment_of_what_follows():
    entries = parse("a.py", b'class A:\n    """Why."""\n    def f(self): pass\n').entries
    assert [entry.comment_start_line for entry in entries] == [None, None]


@pytest.mark.parametrize(
    ("name", "stub", "real"),
    [
        ("a.py", 'def f():\n    """Why."""\n    raise NotImplementedError', "def f(): return g()"),
        ("a.py", "def f() -> int: ...", "def f():\n    g()\n    return None"),
        ("a.ts", "export const f = () => {\n  // Later.\n};", "const f = () => g();"),
        ("a.go", "func f() error {\n\treturn nil\n}", "func f() error { return g() }"),
        ("a.kt", "fun f() {\n}", "fun f() = g()"),
        ("a.h", "int f(void)\n{\n\treturn -ENOSYS;\n}", "int f(void) { return g(); }"),
        ("a.cc", "A::A() {}", "A::A() : b(1) {}"),
        ("a.cc", "void f(A a = {}) { return; }", "void f(A a = {}) { g(); }"),
        ("a.c", "void __weak f(void) { g(); }", "void f(void) { if (g) { } }"),
        ("a.h", "#define f(a) do { } while (0)", "#define f(a) g(a)"),
        ("a.h", "#define f(a) (0)", "#define f 0"),
        ("a.h", "#define f f", "#define f g"),
    ],
)
def test_stubs(name, stub, real):
    found = [parse(name, f"{text}\n".encode()).entries[0].is_stub for text in (stub, real)]
    assert found == [True, False]


@pytest.mark.parametrize(("name", "expected"), [("a.c", ["a", "c", "D"]), ("a.h", [])])
def test_what_only_its_own_file_can_use(name, expected):
    text = b"static int a;\nint b(void) {}\nstatic int c(void) {}\n#define D 1\n"
    assert [entry.name for entry in parse(name, text).entries if entry.is_private] == expected
