"""The languages, and which files are in each. Nothing here loads a grammar."""

import os
import re
from dataclasses import dataclass

from ..line_rules import LineRules
from . import rules


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    files: str  # suffixes with their dot, and whole names, with spaces between them
    line_rules: LineRules
    # Names the package `tree_sitter_<grammar>` and the query `worker/queries/<grammar>.scm`. After
    # a colon comes the package's function, if that is not `language`.
    grammar: str = ""
    shebangs: str = ""  # programs, without a version: `python` stands for `python3.12` too
    reader: str = ""  # a module in `worker/readers/`, if the text must first be cut or simplified
    separator: str = "."  # of the parts of a qualified name


_CPP_FILES = ".cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .inl .ipp .tcc .cu .cuh"
_JS_FILES = ".js .jsx .mjs .cjs"
_PYTHON_FILES = ".py .pyi .pyw SConstruct SConscript"
_SHELL_FILES = ".sh .bash .zsh .ksh .bats .bashrc .zshrc .profile .bash_profile"
_TYPESCRIPT = "typescript:language_typescript"
_TS_PROGRAMS = "deno bun tsx ts-node"
_SCRIPT = "javascript"  # the reader of TypeScript too
_NO_RULES = LineRules()

LANGUAGES = (
    C := Language("C", ".c", rules.C, "c", reader="c", separator="::"),
    Language("C header", ".h .C", rules.C_HEADER, reader="c"),  # `.C` is mostly C++, but not always
    Language("C#", ".cs .csx", rules.C_SHARP, "c_sharp"),
    CPP := Language("C++", _CPP_FILES, rules.CPP, "cpp", reader="c", separator="::"),
    Language("CSS", ".css .scss .less .pcss", rules.CSS, reader="css"),
    Language("Dart", ".dart", rules.DART, "dart", "dart"),
    Language("Elixir", ".ex .exs", rules.ELIXIR, "elixir", "elixir"),
    Language("Go", ".go", rules.GO, "go"),
    Language("HCL", ".tf .tfvars .hcl .tofu .nomad", rules.HCL, "hcl"),
    Language("Java", ".java", rules.JAVA, "java"),
    Language("JavaScript", _JS_FILES, rules.JAVASCRIPT, "javascript", "node nodejs zx", _SCRIPT),
    Language("JSON", ".json .jsonc .webmanifest .babelrc .eslintrc", _NO_RULES, "json"),
    Language("Kotlin", ".kt .kts", rules.KOTLIN, "kotlin", "kotlin"),
    Language("Lua", ".lua", rules.LUA, "lua", "lua luajit"),
    Language("Markdown", ".md .markdown .mdx", _NO_RULES, "markdown", reader="markdown"),
    OBJECTIVE_C := Language("Objective-C", ".m .mm", rules.OBJECTIVE_C, "objc", "", "objective_c"),
    PHP := Language("PHP", ".php .phtml", rules.PHP, "php:language_php", "php", separator="::"),
    Language("Python", _PYTHON_FILES, rules.PYTHON, "python", "python pypy uv"),
    Language("Ruby", ".rb .rake .gemspec Rakefile Gemfile", rules.RUBY, "ruby", "ruby jruby"),
    Language("Rust", ".rs", rules.RUST, "rust", "rust-script", separator="::"),
    Language("Scala", ".scala .sc .sbt", rules.SCALA, "scala", "scala scala-cli"),
    Language("Shell", _SHELL_FILES, rules.SHELL, "bash", "sh bash zsh ksh dash ash bats", "shell"),
    Language("SQL", ".sql .ddl .pgsql .psql", rules.SQL, reader="sql"),
    Language("Swift", ".swift", rules.SWIFT, "swift", "swift"),
    Language("TOML", ".toml Pipfile", _NO_RULES, "toml"),
    TSX := Language("TSX", ".tsx", rules.TYPESCRIPT, "typescript:language_tsx", "", _SCRIPT),
    Language("TypeScript", ".ts .mts .cts", rules.TYPESCRIPT, _TYPESCRIPT, _TS_PROGRAMS, _SCRIPT),
    Language("Vue and Svelte", ".vue .svelte", rules.TYPESCRIPT, _TYPESCRIPT, reader="components"),
    Language("YAML", ".yaml .yml", _NO_RULES, "yaml"),
)

_BY_FILE = {file: language for language in LANGUAGES for file in language.files.split()}
_BY_SHEBANG = {name: language for language in LANGUAGES for name in language.shebangs.split()}
DATA_FILES = tuple(file for file in _BY_FILE if _BY_FILE[file].name in ("JSON", "TOML", "YAML"))
_MAY_BE_PHP = (".inc", ".module", ".install", ".profile", ".theme", ".engine")  # as in Drupal
# `env` may have options and variables before the program, and the program a version after it.
_SHEBANG = rb"#![ \t]*(?:\S*/)?(?:env[ \t]+(?:-\S+[ \t]+|\w+=\S*[ \t]+)*(?:\S*/)?)?([a-z-]+)"
_LOCK_FILE = r"(?:[-.]lock|shrinkwrap)\.\w+$"
_MAX_SETTINGS_BYTES = 128 * 1024  # a larger file is data that a program wrote


def language_of(path: str, first_line: bytes = b"") -> Language | None:
    """By the file's name and, where that leaves it open, by the bytes that it starts with."""
    if first_line.startswith(b"<?php") and path.lower().endswith(_MAY_BE_PHP):
        return PHP
    suffix = path[path.rfind(".") :]
    if language := _BY_FILE.get(suffix) or _BY_FILE.get(suffix.lower()):
        return language
    name = os.path.basename(path)
    shebang = re.match(_SHEBANG, first_line) if first_line and "." not in name else None
    return _BY_FILE.get(name) or (_BY_SHEBANG.get(shebang[1].decode()) if shebang else None)


def needs_first_line(path: str) -> bool:
    """Whether `language_of` may say something else once it has the file's first line."""
    name = path[path.rfind("/") + 1 :]
    return name.lower().endswith(_MAY_BE_PHP) if "." in name else name not in _BY_FILE


def is_worth_parsing_ahead(path: str, size: int) -> bool:
    """Lock files and large data have many keys, which are seldom asked for."""
    is_written = size > _MAX_SETTINGS_BYTES or re.search(_LOCK_FILE, path)
    return not (is_written and path.lower().endswith(DATA_FILES))


def component_name(path: str) -> str:
    """As code imports it: `PriceTag` for `price-tag.vue`."""
    words = os.path.basename(path).partition(".")[0].split("-")
    return "".join(word[:1].upper() + word[1:] for word in words)
