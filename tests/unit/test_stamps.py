"""One version of a file has one stamp, however it is asked for."""

import os

from surefind.system.stamps import stamp_at, stamp_of


def test_a_file_has_one_stamp_by_name_and_when_open(tmp_path):
    (file := tmp_path / "a").write_text("born")
    os.utime(file, (1, 1))  # its last change is now later than its birth
    with file.open() as opened:
        assert stamp_of(os.fstat(opened.fileno())) == stamp_at(str(file))
