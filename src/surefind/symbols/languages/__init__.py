"""The languages: each module here has a `LANGUAGE`. None may import tree-sitter at its top."""

import os
import re
from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from ..language import Language as Language

# `env` may have options and variables before the program, and the program a version after it.
_SHEBANG = rb"#![ \t]*(?:\S*/)?(?:env[ \t]+(?:-\S+[ \t]+|\w+=\S*[ \t]+)*(?:\S*/)?)?([a-z-]+)"


@cache
def all_languages() -> list[Language]:
    modules = (import_module(f"{__name__}.{module.name}") for module in iter_modules(__path__))
    return [module.LANGUAGE for module in modules]


@cache
def _by(attribute: str) -> dict[str, Language]:
    return {key: each for each in all_languages() for key in getattr(each, attribute).split()}


def language_of(path: str, first_line: bytes = b"") -> Language | None:
    """By the file's name and, where that leaves it open, by the bytes that it starts with."""
    suffix = path[path.rfind(".") :]
    if (shared := _by("shared_suffixes").get(suffix)) and first_line.startswith(shared.opening):
        return shared
    language = _by("suffixes").get(suffix) or _by("filenames").get(os.path.basename(path))
    if language or not (shebang := first_line and re.match(_SHEBANG, first_line)):
        return language
    return _by("shebangs").get(shebang[1].decode()) if needs_first_line(path) else None


def needs_first_line(path: str) -> bool:
    """Whether `language_of` may say something else once it has the file's first line."""
    suffix = path[path.rfind(".") :]
    if suffix in _by("shared_suffixes"):
        return True
    if suffix in _by("suffixes"):
        return False
    name = os.path.basename(path)
    return "." not in name and name not in _by("filenames")
