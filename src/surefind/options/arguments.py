"""Splitting a command line as ripgrep does, for its own flags and for the search commands'."""

from collections.abc import Callable, Iterable, Iterator

from ..errors import UsageError


def read_arguments(
    words: Iterable[str], takes_value: Callable[[str], object]
) -> Iterator[tuple[str, str, list[str]]]:
    """Each flag's name, its value, and the words that end with it. An operand has no name."""
    rest = iter(words)
    for word in rest:
        if word in ("-", "--") or not word.startswith("-"):
            yield from (("", operand, []) for operand in (rest if word == "--" else [word]))
            continue
        end = len(word.partition("=")[0]) if word.startswith("--") else 2
        name, attached = word[:end], word[end:]
        while attached and not takes_value(name):
            if word.startswith("--"):
                raise UsageError(f"{name} takes no value")
            yield name, "", []
            name, attached = f"-{attached[0]}", attached[1:]
        if attached or not takes_value(name):
            yield name, attached.removeprefix("="), [word]
        elif (value := next(rest, None)) is not None:
            yield name, value, [word, value]
        else:
            raise UsageError(f"{name} needs a value")
