"""One version of a file has one stamp, however it is asked for."""

import os
from types import SimpleNamespace

from surefind.system.stamps import is_placeholder, stamp_at, stamp_of


def test_a_file_has_one_stamp_by_name_and_when_open(tmp_path):
    (file := tmp_path / "a").write_text("born")
    os.utime(file, (1, 1))  # its last change is now later than its birth
    with file.open() as opened:
        assert stamp_of(os.fstat(opened.fileno())) == stamp_at(str(file))


def test_a_cloud_placeholder_is_told_by_its_status(tmp_path):
    assert not is_placeholder(os.stat(tmp_path))
    assert not is_placeholder(SimpleNamespace(st_file_attributes=0x80420))  # pinned, and present
    assert is_placeholder(SimpleNamespace(st_file_attributes=0x400420))
    assert is_placeholder(SimpleNamespace(st_flags=0x40000020))
