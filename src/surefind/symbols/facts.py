"""What one file says about names: where each is bound, and how each is reached.

Nothing here depends on another file. `answer/uses/project.py` follows the terms across files.
"""

import zlib
from typing import Literal

import msgspec

# The families whose imports are followed. In the others, only a file's own names are resolved.
WITH_IMPORTS = frozenset({"python", "javascript", "go", "java", "c_sharp", "rust"})
# Those in which a bare name is never a member of the class around it.
NEEDS_RECEIVER = frozenset({"python", "javascript", "go", "rust", "c", "lua", "php"})
_WITH_ONE_QUERY = "C Dart Go Java Kotlin Lua PHP Python Ruby Rust Scala Shell Swift"
# By a language's name, its files in `worker/names/`. The first names its family: the languages
# that import from one another.
QUERIES: dict[str, tuple[str, ...]] = {
    **{name: (name.lower(),) for name in _WITH_ONE_QUERY.split()},
    "JavaScript": ("javascript", "untyped", "jsx"),
    "TypeScript": ("javascript", "typescript"),
    "TSX": ("javascript", "typescript", "jsx"),
    "Vue and Svelte": ("javascript", "typescript"),
    "C#": ("c_sharp",),
    "C header": ("cpp", "c"),
    "C++": ("cpp", "c"),
}
# Names that no program can bind: a class's base, or a module whose names are all imported; a
# function's result; the type that a C# extension method is called on; and a constructor.
INHERITED, RETURNED, EXTENDED, CONSTRUCTOR = "<base>", "<return>", "<extended>", "<constructor>"
REQUIRED = "<required>"  # what `require` gives, where that is not the module itself
# The ways to use a name, as bits: in a type or before a member, as a value, as nothing but a type,
# with each number of type arguments, and in a call with each number of arguments. They tell
# overloads apart, a field from a method, and C#'s `List` from `List<T>`.
QUALIFYING, READ, AS_TYPE, NOT_GENERIC, ANY_CALL, ANY_USE = 1, 2, 4, 8, -512, -1

# An object is JavaScript's literal. An extension adds members to its base, as a Rust `impl` does.
ScopeKind = Literal["extension", "object", "interface", "class", "module", "function", "block"]
NOT_TYPES = "module", "function", "block"


class Scope(msgspec.Struct, gc=False, array_like=True, omit_defaults=True):
    parent: int
    kind: ScopeKind
    name: str = ""  # of a class or a function


class Term(msgspec.Struct, frozen=True, gc=False, array_like=True, omit_defaults=True):
    """An expression or a type: `a.b()` is a call of the member `b` of the name `a`."""

    sort: str  # "name", "scope", "unknown", "open" (an untyped field), or a capture in docs/uses.md
    text: str = ""  # a name, an import's path, or a parameter's position
    of: "tuple[Term, ...]" = ()  # any one of these
    use: int = READ
    scope: int = 0


class Binding(msgspec.Struct, eq=False, gc=False, array_like=True, omit_defaults=True):
    offset: int  # of its name, in bytes
    scope: int
    term: Term  # what it holds
    is_alias: bool = False  # it is another name for that, as an import is
    uses: int = ANY_USE  # those that can mean it


class Reference(msgspec.Struct, gc=False, array_like=True, omit_defaults=True):
    offset: int
    term: Term
    alias: str = ""  # the name that it is imported or exported under
    is_exported: bool = False  # other files can use the alias


class Occurrences(msgspec.Struct, array_like=True):
    bindings: list[Binding] = []
    references: list[Reference] = []


class Facts(msgspec.Struct, gc=False, array_like=True):
    family: str
    package: str
    scopes: list[Scope]  # the file's own is the first
    # The rest is compressed, since it outgrows the text, and in parts, since few names are wanted.
    packed_names: list[bytes]  # each has the `Occurrences` of the names whose `part_of` it is
    packed_mentions: bytes  # for each byte of the text, whether it is in a comment or an import


def part_of(name: str, parts: int) -> int:
    return zlib.crc32(name.encode(errors="replace")) % parts
