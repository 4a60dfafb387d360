"""The few git settings that bear on a file's status."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..system import WINDOWS
from ..system.paths import real_path, with_slashes
from .files import FAULTS, Read, RepositoryError, decoded, read_text
from .layout import Layout, layout_at
from .refs import follow
from .wildmatch import translate

_LINE = re.compile(
    rb"""\s*+(?:\[(?P<section>[\w.-]++)(?:\s++"(?P<sub>(?:[^"\\\n]|\\.)*)")?\]
    |(?P<key>[A-Za-z][\w-]*+)[ \t]*+(?:=(?P<value>(?:"(?:[^"\\\n]|\\.)*"|\\.|[^"\\\n\#;])*))?
    |[^\n]++)""",
    re.VERBOSE | re.DOTALL,
)
_QUOTING = re.compile(rb'"|\\(.)', re.DOTALL)
_ESCAPES = {None: b"", b"\n": b"", b"n": b"\n", b"t": b"\t", b"b": b"\b"}
_MAX_INCLUDE_DEPTH = 10  # git's own
_OID_SIZES = {"sha1": 20, "sha256": 32}

Config = dict[str, list[str]]  # every value of each key; where one is wanted, the last counts


class Settings(NamedTuple):
    oid_size: int
    file_mode: bool
    symlinks: bool
    ignore_case: bool
    precompose: bool
    auto_crlf: bool
    checks_skipped: bool  # whether a file outside a sparse checkout counts once it exists
    excludes_file: str
    attributes_file: str
    system_attributes_file: str
    filters: frozenset[str]  # those with a program that git would run on a file


def read_config(layout: Layout, read: Read) -> Config:
    config: Config = {}
    shared = [_system_config()]
    if (chosen := os.environ.get("GIT_CONFIG_GLOBAL")) is not None:
        shared.append(chosen)
    else:
        shared += [_user_file("config"), _expand_home("~/.gitconfig")]
    for path in filter(None, shared):
        _load(config, path, layout, read)
    return _with_own_config(config, layout, read)


def load_settings(layout: Layout, read: Read) -> Settings:
    values = {key: every[-1] for key, every in read_config(layout, read).items()}

    def flag(key: str, default: bool = False) -> bool:
        return _is_true(values[key]) if key in values else default

    def path(key: str, default: str) -> str:
        return os.path.join(layout.top, _expand_home(values.get(key, default)))

    hash_name = values.get("extensions.objectformat", "sha1")
    if hash_name not in _OID_SIZES:
        raise RepositoryError(f"the object format {hash_name} is unknown")
    system = _system_config()
    return Settings(
        oid_size=_OID_SIZES[hash_name],
        file_mode=flag("core.filemode", default=True) and not WINDOWS,
        symlinks=flag("core.symlinks", default=True),
        ignore_case=flag("core.ignorecase"),
        precompose=flag("core.precomposeunicode"),
        # Git for Windows turns this on in its system file, which may be installed anywhere.
        auto_crlf=flag("core.autocrlf", WINDOWS and bool(system) and not os.path.exists(system)),
        checks_skipped=flag("core.sparsecheckout")
        and not flag("sparse.expectfilesoutsideofpatterns"),
        excludes_file=path("core.excludesfile", _user_file("ignore")),
        attributes_file=path("core.attributesfile", _user_file("attributes")),
        system_attributes_file=_system_file("gitattributes", "GIT_ATTR_NOSYSTEM"),
        filters=frozenset(
            found[1]
            for key, command in values.items()
            if command and (found := re.fullmatch(r"filter\.(.+)\.(clean|process)", key))
        ),
    )


def working_layout(directory: str, read: Read) -> Layout | None:
    """The repository of the `.git` in a directory, with its working tree where it says it is."""
    marker = os.path.join(directory, ".git")
    layout = layout_at(directory)
    # Reading these makes the answer depend on them.
    if layout is None or layout.git_dir != marker:
        read_text(read, marker)
    if layout is None:
        read_text(read, f"{marker}/HEAD")
        return None
    own = _with_own_config({}, layout, read)
    if layout.git_dir != layout.common_dir or not own:
        read_text(read, f"{layout.git_dir}/HEAD")
        own = {}  # the main working tree's place is not that of a linked one
    if _is_true(own.get("core.bare", [""])[-1]):
        return None
    if moved := own.get("core.worktree", [""])[-1]:
        return layout._replace(top=real_path(os.path.join(layout.git_dir, moved)))
    return layout


def _with_own_config(config: Config, layout: Layout, read: Read) -> Config:
    _load(config, f"{layout.common_dir}/config", layout, read)
    if _is_true(config.get("extensions.worktreeconfig", [""])[-1]):
        _load(config, f"{layout.git_dir}/config.worktree", layout, read)
    return config


def settings_in(text: bytes) -> Iterator[tuple[str, str, str, str]]:
    """The section, subsection, key and value of each setting in a file of git's format."""
    section = subsection = ""
    for line in _LINE.finditer(text):
        if line["section"]:
            section, subsection = line["section"].decode().lower(), _unquote(line["sub"] or b"")
        elif line["key"]:
            value = "true" if line["value"] is None else _unquote(line["value"].strip())
            yield section, subsection, line["key"].decode().lower(), value


def _load(config: Config, path: str, layout: Layout, read: Read, depth: int = 0) -> None:
    for section, condition, key, value in settings_in(read_text(read, path)):
        config.setdefault(".".join(filter(None, (section, condition, key))), []).append(value)
        includes = key == "path" and (
            section == "include"
            or (section == "includeif" and _condition_matches(condition, path, layout, read))
        )
        if includes and depth < _MAX_INCLUDE_DEPTH:
            included = os.path.join(os.path.dirname(path), _expand_home(value))
            _load(config, included, layout, read, depth + 1)


def _system_config() -> str:
    usual = _system_file("gitconfig", "GIT_CONFIG_NOSYSTEM")
    return usual and os.environ.get("GIT_CONFIG_SYSTEM", usual)


def _system_file(name: str, switch: str) -> str:
    if _is_true(os.environ.get(switch, "")):
        return ""
    return f"{os.environ.get('PROGRAMFILES', '')}/Git/etc/{name}" if WINDOWS else f"/etc/{name}"


def _user_file(name: str) -> str:
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or _expand_home("~/.config"), "git", name)


def _expand_home(path: str) -> str:
    """Git prefers HOME even on Windows, where Python does not look at it."""
    if path.startswith("~/") and (home := os.environ.get("HOME")):
        return home + path[1:]
    return os.path.expanduser(path)


def _is_true(value: str) -> bool:
    return value.lower() not in ("", "false", "no", "off", "0")


def _unquote(text: bytes) -> str:
    return decoded(_QUOTING.sub(lambda found: _ESCAPES.get(found[1], found[1]), text))


def _condition_matches(condition: str, config_path: str, layout: Layout, read: Read) -> bool:
    """The conditions of `includeIf` on the repository's place and on its branch."""
    kind, _, pattern = condition.partition(":")
    if kind == "onbranch":
        pattern, text = f"refs/heads/{pattern}", _branch(layout, read)
    elif kind in ("gitdir", "gitdir/i"):
        if pattern.startswith("./"):
            pattern = os.path.dirname(config_path) + pattern[1:]
        pattern = with_slashes(_expand_home(pattern))
        pattern = ("" if os.path.isabs(pattern) else "**/") + pattern
        text = os.fsencode(with_slashes(layout.git_dir))
    else:
        return False
    regex = translate(os.fsencode(f"{pattern}**" if pattern.endswith("/") else pattern))
    return bool(re.fullmatch(regex, text, re.IGNORECASE if kind == "gitdir/i" else 0))


def _branch(layout: Layout, read: Read) -> bytes:
    try:
        return follow(layout, b"HEAD", read)[0]
    except FAULTS:
        return b""
