"""Several globs in one text, as people and models write them."""

import re

from ..errors import UsageError

_TOKEN = re.compile(r"\\.|\[[^]]+\]|.", re.DOTALL)
_OTHER_SEPARATOR = re.compile(r"(?<![\\[])\||\.\w+ \*")
_ONE_GROUP = re.compile(r"\{((?:[^{}]|\{[^{}]*\})*)\}")


def split_globs(texts: list[str]) -> list[str]:
    """Split at each comma that is not escaped, in brackets or in braces."""
    globs: list[str] = []
    for text in texts:
        parts, depth = [""], 0
        for token in _TOKEN.findall(text) if "," in text else [text]:
            depth += (token == "{") - (token == "}")
            parts[-1:] = [parts[-1], ""] if token == "," and not depth else [parts[-1] + token]
        globs += filter(None, map(str.strip, parts) if parts[1:] else parts)
        if parts[1:] and not any(part.lstrip().startswith("*") for part in parts[1:]):
            globs.append("[,]".join(parts))  # the commas may be a name's own, as in `Smith, J.pdf`
    return globs


def model_globs(texts: list[str]) -> list[str]:
    """`*.a|*.b` and `*.a *.b` may be one glob or two, so they are refused."""
    globs = split_globs(texts)
    if odd := next(filter(_OTHER_SEPARATOR.search, globs), None):
        raise UsageError(f"{odd!r:.100}: separate globs with commas, or write ? for a | or a space")
    return globs


def each_alone(texts: list[str]) -> list[str]:
    """Also open `{a/b,c}`, where one choice's slash would anchor the others too."""
    globs = []
    for glob in split_globs(texts):
        group = "/" in glob and _ONE_GROUP.fullmatch(glob)
        globs += each_alone([group[1]]) if group else [re.sub(r"^\./", "/", glob)]
    return globs


def as_one_glob(texts: list[str]) -> str:
    """One glob for the files that any of these selects."""
    globs = split_globs(texts)
    if len(globs) == 1:
        return globs[0]
    if not globs or any(glob[0] == "!" for glob in globs):
        raise UsageError("pattern needs one glob, or several of which none starts with !")
    return "{" + ",".join(g.lstrip("/") if "/" in g else f"**/{g}" for g in globs) + "}"
