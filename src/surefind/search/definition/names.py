"""The ways in which people and tools write a name."""

import re
from typing import NamedTuple

from ...errors import UsageError

_SEPARATOR = re.compile(r"::|\.|(?<=\w)(?:\\|#|->|/)(?=\w)")
_GO_RECEIVER = re.compile(r"\(\*?(\w+)(?:\[.*\])?\)(?=\.)")
# Parameters or type arguments with no others inside them.
_ARGUMENTS = re.compile(r"(?<=[\w?!])(?<!operator)(?:\([^()]*\)|<[^<>]*>|\[[^][]*\])|::<[^<>]*>")
_SPACE_IN_OPERATOR = re.compile(r"(?<=\boperator) +(?=\W)")
_OBJC_METHOD = re.compile(r"[-+]\[(\w+) ([\w:]+)\]")
_SELECTOR_REST = re.compile(r"(?<=\w):(?:\w+:)*\Z")  # a method is named by its first part
_ARITY = re.compile(r"(?<=[\w?!])/\d+\Z")  # as in Elixir's `map/2`
# As a grep would ask: `a\|b`, `a|` or `def a`.
_AS_PATTERN = re.compile(
    r"^\||(?<=\w)(?<!operator)\|$|\\(?=\|)"
    r"|(?:^|(?<=\|))(?:def|class|func|function|fn|struct) (?=\w+(?:$|\|))"
)
_BRACKETS = re.compile(r"\([^()]*\)|<[^<>]*>|\[[^][]*\]")
_BETWEEN_NAMES = re.compile(r"(?<=[\w?!])(?<!operator)\s*[|,]\s*(?=[\w./$])")


class Name(NamedTuple):
    bare: str
    owners: tuple[str, ...] = ()  # the qualifiers, outermost first

    @property
    def variants(self) -> list[str]:
        """`operator==` can be written with a space."""
        return list(
            dict.fromkeys([self.bare, re.sub(r"^operator(?=[^\w ])", "operator ", self.bare)])
        )


def names_in(text: str) -> list[str]:
    """Splits a list of names. A heading or a test's title can have a comma too, but has spaces."""
    text = text.strip()
    text = group[1] if (group := re.fullmatch(r"\((?:\?:)?([^()]*\|[^()]*)\)", text)) else text
    masked = text = _AS_PATTERN.sub("", text) or text
    while _BRACKETS.search(masked):  # a comma between parameters parts no names
        masked = _BRACKETS.sub(lambda found: "_" * len(found[0]), masked)
    ends = [0, *(end for gap in _BETWEEN_NAMES.finditer(masked) for end in gap.span()), len(text)]
    parts = list(map(slice, ends[::2], ends[1::2]))
    return [text] if any(" " in masked[part] for part in parts) else [text[part] for part in parts]


def readings_of(text: str) -> list[Name]:
    """The likeliest first. `a.b` is a member of `a`, but can be a heading or a CSS rule too."""
    text = text.strip()
    if not text.strip(".:") or not text.isprintable():
        raise UsageError(f"{text!r} is not a name, such as save or Model.save")
    qualified = qualified_name(text)
    return list(dict.fromkeys([qualified, Name(text)] if qualified else [Name(text)]))


def qualified_name(text: str) -> Name | None:
    """Without parameters and type arguments. None if it is not a path of identifiers."""
    text = _ARITY.sub("", _GO_RECEIVER.sub(r"\1", text.removeprefix("::").removeprefix("\\")))
    text = _SPACE_IN_OPERATOR.sub("", text)
    text = _SELECTOR_REST.sub("", _OBJC_METHOD.sub(r"\1.\2", text))
    while (shorter := _ARGUMENTS.sub("", text)) != text:
        text = shorter
    *owners, bare = parts = _SEPARATOR.split(text)
    has_spaces = any(" " in part and not part.startswith("operator") for part in parts)
    return Name(bare, tuple(owners)) if all(parts) and not has_spaces else None
