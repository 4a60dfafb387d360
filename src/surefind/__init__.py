"""File search for coding agents: exact, fresh, honest, never in the way."""

# Names load on first use, so that a command which only talks to the service starts quickly.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from .aio import AsyncWorkspace as AsyncWorkspace
    from .cancel import CancelToken as CancelToken
    from .config import Config as Config
    from .errors import CancelledError as CancelledError
    from .errors import ClosedError as ClosedError
    from .errors import ConfigError as ConfigError
    from .errors import CursorError as CursorError
    from .errors import EngineError as EngineError
    from .errors import LimitError as LimitError
    from .errors import PathError as PathError
    from .errors import PatternError as PatternError
    from .errors import SurefindError as SurefindError
    from .errors import UsageError as UsageError
    from .findfile import FindResult as FindResult
    from .findfile import find_file as find_file
    from .results import CodeHit as CodeHit
    from .results import CodeResult as CodeResult
    from .results import Coverage as Coverage
    from .results import DefinitionResult as DefinitionResult
    from .results import GlobResult as GlobResult
    from .results import GrepResult as GrepResult
    from .results import Match as Match
    from .results import OutlineResult as OutlineResult
    from .results import SearchResult as SearchResult
    from .results import Status as Status
    from .results import Symbol as Symbol
    from .workspace import Workspace as Workspace

_EXPORTS = {
    "aio": ["AsyncWorkspace"],
    "cancel": ["CancelToken"],
    "config": ["Config"],
    "errors": [
        "CancelledError",
        "ClosedError",
        "ConfigError",
        "CursorError",
        "EngineError",
        "LimitError",
        "PathError",
        "PatternError",
        "SurefindError",
        "UsageError",
    ],
    "findfile": ["FindResult", "find_file"],
    "results": [
        "CodeHit",
        "CodeResult",
        "Coverage",
        "DefinitionResult",
        "GlobResult",
        "GrepResult",
        "Match",
        "OutlineResult",
        "SearchResult",
        "Status",
        "Symbol",
    ],
    "workspace": ["Workspace"],
}
__all__ = [name for names in _EXPORTS.values() for name in names]


def __getattr__(name: str) -> object:
    from importlib import import_module

    if name == "__version__":
        return import_module("importlib.metadata").version(__name__)
    for module, names in _EXPORTS.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
