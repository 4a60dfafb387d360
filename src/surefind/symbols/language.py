"""All that surefind knows of one language. Each file in `languages/` fills one in."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from .line_rules import LineRules
from .nodes import NodeRule
from .worker.reading import Reading


@dataclass(frozen=True, eq=False)
class Language:
    name: str

    # Which files are in it. Each list is separated by spaces.
    suffixes: str  # with their dot
    filenames: str = ""
    shebangs: str = ""  # programs, without a version: `python` stands for `python3.12` too
    # Suffixes that are this language's only if the file starts with `opening`.
    shared_suffixes: str = ""
    opening: bytes = b""

    # How it is parsed.
    grammar: str = ""  # the tree-sitter module, and `:function` if that is not `language`
    node_rules: Mapping[str, NodeRule] = field(default_factory=dict)  # by node type
    separator: str = "."  # of the parts of a qualified name
    preludes: tuple[str, ...] = ()  # node types that belong to the definition after them
    opaque: tuple[str, ...] = ()  # node types whose insides the grammar does not parse
    # Replaces the plain parse, for a language whose text must first be cut or simplified.
    read: Callable[[bytes], Reading] | None = None

    line_rules: LineRules = field(default_factory=LineRules)

    @property
    def comments(self) -> tuple[str, ...]:
        """How they start."""
        starts = (*self.line_rules.inline, *(block.opener for block in self.line_rules.blocks))
        return tuple(
            mark for mark in ("//", "/*", "#", "--") if any(s.startswith(mark) for s in starts)
        )
