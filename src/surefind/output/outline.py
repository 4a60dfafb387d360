"""The outline of a file or a folder, in rows that suit both a model and a terminal."""

from ..results import Folder, MainFile, OutlineResult, Symbol
from .escaping import byte_size, one_line, quoted, safe_path
from .layout import compose, fit, found, notes_of, plural

_MOST_LANGUAGES = 3


def render_outline(result: OutlineResult, max_bytes: int) -> str:
    path = safe_path(result.path)
    if not result.total:
        what = "files in" if result.is_folder else "definitions in"
        header = f"No {what if result.coverage.complete else 'outline of'} {path}"
        return compose(header, [], notes_of(result))
    rows = outline_rows(result)

    def render(count: int) -> str:
        if result.is_folder:
            header = f"Found {plural(result.total, 'file')} in {path}{_languages(result.languages)}"
            rest = f"{plural(len(rows) - count, 'row')} did not fit. Outline a subfolder."
        else:
            header = f"{found(count, result.total, 'definition', 'definitions')} in {path}"
            rest = "Use grep or definition for the others."
        is_all = count == len(rows) and (result.is_folder or count == result.total)
        return compose(header, rows[:count], notes_of(result, "" if is_all else rest))

    if not result.is_folder and byte_size(render(len(rows))) > max_bytes:
        rows = [row for row in rows if not row.startswith(" ")]  # members go before the last lines
    return fit(len(rows), render, max_bytes)


def outline_rows(result: OutlineResult) -> list[str]:
    return [
        *map(_folder_row, result.folders),
        *map(_file_row, result.main_files),
        *symbol_rows(result.symbols),
    ]


def symbol_rows(symbols: list[Symbol], within: Symbol | None = None) -> list[str]:
    """A member is indented under the definition that holds it, and so needs no qualifier."""
    rows: list[str] = []
    around = [within] if within else []
    for symbol in symbols:
        while around and not (
            symbol.end_line <= around[-1].end_line
            and symbol.qualified_name.startswith(around[-1].qualified_name)
            and symbol.qualified_name != around[-1].qualified_name
        ):
            around.pop()
        name = one_line(symbol.name if around else symbol.qualified_name)
        rows.append(
            f"{'  ' * len(around)}{symbol.start_line}-{symbol.end_line} {symbol.kind} {name}"
        )
        around.append(symbol)
    return rows


def _folder_row(folder: Folder) -> str:
    return (
        f"{quoted(folder.path + '/')} {plural(folder.count, 'file')}{_languages(folder.languages)}"
    )


def _file_row(file: MainFile) -> str:
    names = f": {one_line(', '.join(file.names))}" if file.names else ""
    return f"{quoted(file.path)} ({-(-file.size // 1000)} kB){names}"


def _languages(counts: dict[str, int]) -> str:
    first = [f"{one_line(name)} {count}" for name, count in counts.items()][:_MOST_LANGUAGES]
    return f" ({', '.join(first)})" if first else ""
