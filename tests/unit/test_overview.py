"""A model's grep with more than a page of matches."""

import os
import time

import pytest
from support import write
from support.answers import ask

from surefind.search.overview import top_folders


@pytest.fixture
def workspace(tmp_path, open_workspace):
    files = {f"arch/cpu{n}/table.c": "/* watch */\n" * 3 for n in range(30)}
    files["fs/notify/watch/user.c"] = "".join(
        f"int f{n}(void)\n{{\n\twatch({n});\n}}\n" for n in range(150)
    )
    files |= {"tests/big.c": "/* watch */\n" * 60, "zoo/rare.c": "/* unicorn */\n"}
    for name in files:
        os.utime(write(tmp_path, {name: files[name]}) / name, (1e9, 1e9))
    return open_workspace(tmp_path)


def places(result):
    return [(match.path, match.line_number) for match in result.matches]


def test_the_first_page_is_short_and_sums_the_rest_up(workspace):
    result, text = ask(workspace, "grep", pattern="watch")
    assert text.startswith(
        f"Found {len(result.matches)} of 300 matches in 32 files\n"
        "By folder: fs/notify/watch/ 150, arch/ 90, tests/ 60\n\nfs/notify/watch/user.c\n"
    )
    assert len(result.matches) < 60 and "To narrow" in text
    assert workspace.grep("watch").files[0].path == "arch/cpu0/table.c"


def test_files_in_use_come_first_and_a_rare_branch_is_not_buried(workspace):
    workspace.record_access("arch/cpu17/table.c")
    result, _ = ask(workspace, "grep", pattern="watch|unicorn")
    assert result.files[0].path == "arch/cpu17/table.c"
    assert ("zoo/rare.c", 1) in places(result)


def test_a_lone_edit_is_a_use_and_a_checkout_is_none(workspace, tmp_path):
    an_hour_ago = time.time() - 3600
    for n in range(20):
        os.utime(tmp_path / f"arch/cpu{n}/table.c", (an_hour_ago, an_hour_ago))
    os.utime(tmp_path / "arch/cpu25/table.c")
    result, _ = ask(workspace, "grep", pattern="watch")
    assert [f.path for f in result.files[:2]] == ["arch/cpu25/table.c", "fs/notify/watch/user.c"]


@pytest.mark.parametrize("more", [{}, {"context": 2}, {"max_bytes": 2000}, {"limit": 70}])
def test_paging_loses_and_repeats_nothing(workspace, more):
    seen, cursor = [], ""
    while cursor is not None:
        result, text = ask(workspace, "grep", pattern="watch", cursor=cursor, **more)
        assert result.total == 300 and text.startswith(f"Found {len(result.matches)} of 300")
        assert text.count("watch(") + text.count("/* watch") == len(result.matches) > 0
        seen, cursor = seen + places(result), result.next_cursor
    assert sorted(seen) == sorted(places(workspace.grep("watch", limit=None)))


def test_a_very_broad_search_still_shows_the_definition_and_loses_nothing(tmp_path, open_workspace):
    uses = "/* watch */\n" * 200
    files = {f"dense{n}.c": uses for n in range(6)}
    files["core.c"] = f"{uses}int other;\n\nint watch(void)\n{{\n\treturn 7;\n}}\n"
    for name in files:
        os.utime(write(tmp_path, {name: files[name]}) / name, (1e9, 1e9))
    workspace = open_workspace(tmp_path)
    result, text = ask(workspace, "grep", pattern="watch")
    assert ("core.c", 203) in places(result) and "return 7;" in text
    rest = workspace.grep("watch", limit=None, cursor=result.next_cursor)
    assert sorted(places(result) + places(rest)) == sorted(
        places(workspace.grep("watch", limit=None))
    )


def test_a_limit_is_filled_in_the_usual_order(workspace):
    result, text = ask(workspace, "grep", pattern="watch", limit=100)
    assert places(result) == places(workspace.grep("watch", limit=100)) and "By folder" in text


def test_counts_come_the_most_first(workspace):
    first, text = ask(workspace, "grep", pattern="watch", mode="counts", limit=2)
    assert text.startswith(
        "Found 2 of 32 files, with 300 matches in all\n\n"
        "150 in fs/notify/watch/user.c\n60 in tests/big.c\n"
    )
    rest, _ = ask(workspace, "grep", pattern="watch", mode="counts", cursor=first.next_cursor)
    assert [file.count for file in rest.files] == [3] * 30


@pytest.mark.parametrize(
    ("counts", "folders"),
    [
        ({"a": 5}, [(".", 5)]),
        ({"src/x/a": 5, "src/y/a": 4, "b": 1}, [("src/x", 5), ("src/y", 4)]),
        ({"src/a": 8, "src/y/a": 1}, [("src", 9)]),
        ({"/out/x/a": 2, "/out/y/a": 2}, [("/out/x", 2), ("/out/y", 2)]),
    ],
)
def test_the_folders_are_as_deep_as_tells_them_apart(counts, folders):
    assert [(f.path, f.count) for f in top_folders([*counts], [*counts.values()])] == folders
