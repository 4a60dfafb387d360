"""One typed set of settings from a TOML file, then the environment, then flags."""

import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import msgspec

from ..errors import ConfigError, UsageError
from ..validation import convert, naming, unknown
from . import FindFileSettings, Settings

Table = dict[str, Any]

_TYPES = {
    prefix + field.encode_name: field.type
    for prefix, shape in (("", Settings), ("findFile.", FindFileSettings))
    for field in msgspec.structs.fields(shape)
    if field.type is not FindFileSettings
}
_VARIABLES = {"SUREFIND_" + re.sub(r"\.|(?=[A-Z])", "_", key).upper(): key for key in _TYPES}


def config_path(environment: Mapping[str, str] = os.environ) -> Path:
    if named := environment.get("SUREFIND_CONFIG"):
        return Path(named)
    if home := environment.get("SUREFIND_HOME"):
        return Path(home, "config.toml")
    from platformdirs import user_config_path

    return user_config_path("surefind", appauthor=False) / "config.toml"


def load_settings(environment: Mapping[str, str] = os.environ, *overrides: Table) -> Settings:
    path, settings = config_path(environment), Settings()
    # A default location that is missing or cannot be entered holds no settings.
    if environment.get("SUREFIND_CONFIG") or os.access(path, os.F_OK):
        settings = override(settings, _read_file(path), str(path))
    for name, text in environment.items():
        if name in _VARIABLES and text:
            settings = override(settings, _parse(_VARIABLES[name], text), name)
        elif name not in _VARIABLES and _is_misspelt(name):
            raise ConfigError(unknown("environment variable", name, _VARIABLES))
    for table in overrides:
        settings = override(settings, table, "settings")
    return settings


def parse_flags(assignments: Iterable[str]) -> Table:
    """The table that each `key=value` of `--set` adds up to, already checked."""
    table: Table = {}
    for assignment in assignments:
        key, equals, text = assignment.partition("=")
        if not equals:
            raise ConfigError(f"--set takes key=value, not {assignment!r}")
        if key not in _TYPES:
            raise ConfigError(f"--set: {unknown('key', key, _TYPES)}")
        table = merge(table, _parse(key, text))
    override(Settings(), table, "--set")
    return table


def override(settings: Settings, table: Table, source: str) -> Settings:
    if not table:
        return settings
    try:
        return convert(merge(msgspec.to_builtins(settings), table), Settings)
    except UsageError as error:
        raise ConfigError(f"{source}: {error}") from None


def merge(under: Any, over: Any) -> Any:
    """Tables are merged at every depth, and a key keeps its first place."""
    if not (isinstance(under, dict) and isinstance(over, dict)):
        return over
    return under | {key: merge(under.get(key), value) for key, value in over.items()}


def _read_file(path: Path) -> Table:
    try:
        with naming(path):
            return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ConfigError(f"{path}: {error.strerror}") from None


def _parse(key: str, text: str) -> Table:
    # Text that does not fit is left for `override` to refuse by name, as a number if it is one.
    if key.endswith("Paths"):
        return {key: [*filter(None, text.split(os.pathsep))]}
    value: object = text
    for shape in (_TYPES[key], int, float):
        with suppress(msgspec.ValidationError, UnicodeError):
            value = msgspec.convert(text, shape, strict=False)
            break
    table, _, name = key.rpartition(".")
    return {table: {name: value}} if table else {name: value}


def _is_misspelt(variable: str) -> bool:
    """Other variables share the prefix, so only a near miss counts as a mistake."""
    name = variable.removeprefix("SUREFIND_")
    known = (other.removeprefix("SUREFIND_") for other in _VARIABLES)
    return name != variable and bool(get_close_matches(name, known, cutoff=0.8))
