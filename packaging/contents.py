"""What goes into the frozen program. It follows from the package and its requirements."""

import tomllib
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path, PurePath

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import surefind

PACKAGE = Path(surefind.__file__).parent
PROJECT = tomllib.loads(Path(__file__).parents[1].joinpath("pyproject.toml").read_text("utf-8"))
# The libraries can import these, for work that surefind never gives them.
NEVER_RUN = [
    *("jwt", "pygments", "pydantic.v1", "pydantic.mypy", "mcp.cli"),
    *("bz2", "lzma", "compression.zstd", "curses", "readline", "tkinter", "dbm", "xml", "xmlrpc"),
    *("doctest", "pdb", "pydoc", "unittest", "_pyrepl", "win32com", "win32ui", "pywin"),
]
# Every Linux that can run the wheel has these.
ON_EVERY_SYSTEM = ("libgcc_s.so", "libstdc++.so")


def required(requirements: Iterable[str], extras: Iterable[str] = ()) -> list[Requirement]:
    """Those that apply on this platform."""
    return [
        requirement
        for requirement in map(Requirement, requirements)
        if not requirement.marker
        or any(requirement.marker.evaluate({"extra": extra}) for extra in ["", *extras])
    ]


def needed(direct_only: bool = False) -> set[str]:
    """The names of the distributions that surefind needs."""
    waiting, seen = required(PROJECT["project"]["dependencies"]), set()
    while waiting:
        seen.add(requirement := waiting.pop())
        further = [] if direct_only else metadata.requires(requirement.name) or []
        waiting += set(required(further, requirement.extras)) - seen
    return {canonicalize_name(requirement.name) for requirement in seen}


def top_modules(distributions: set[str]) -> set[str]:
    return {
        module
        for module, owners in metadata.packages_distributions().items()
        if module.isidentifier() and distributions & set(map(canonicalize_name, owners))
    }


def modules() -> list[str]:
    """Commands, tools and grammars are imported by name, where PyInstaller cannot see it."""
    sources = (path.relative_to(PACKAGE.parent).with_suffix("") for path in PACKAGE.rglob("*.py"))
    own = [".".join(path.parts).removesuffix(".__init__") for path in sources]
    libraries = [name for name in top_modules(needed(direct_only=True)) if name[0] != "_"]
    return [*own, "surefind._kernel", *libraries]


def data_files() -> list[tuple[str, str]]:
    """The package's queries and plugins, and the file that has its version."""
    code = (".py", ".pyc", ".pyi", ".so", ".pyd")
    own = [path for path in PACKAGE.rglob("*") if path.is_file() and path.suffix not in code]
    (about,) = (file for file in metadata.files("surefind") or [] if file.name == "METADATA")
    return [
        *((str(path), str(path.parent.relative_to(PACKAGE.parent))) for path in own),
        (str(about.locate()), str(about.parent)),
    ]


def left_out() -> list[str]:
    """Also whatever else is installed, such as the test tools, which some libraries look for."""
    others = set(metadata.packages_distributions()) - top_modules(needed() | {"surefind"})
    return [*NEVER_RUN, *filter(str.isidentifier, others - {"surefind", "PyInstaller"})]


def is_on_every_system(name: str) -> bool:
    return name.startswith(ON_EVERY_SYSTEM)


def is_install_record(name: str) -> bool:
    """What pip noted about an installation, which can name the builder's folders."""
    path = PurePath(name)
    return path.parent.suffix == ".dist-info" and path.name not in ("METADATA", "entry_points.txt")
