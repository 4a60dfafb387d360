# PyInstaller's recipe, which freeze.py runs. It provides Analysis, PYZ, EXE, COLLECT and the paths.
import sys
from pathlib import Path

sys.path.insert(0, SPECPATH)
import contents
import licenses

analysis = Analysis(
    [str(Path(SPECPATH, "entry.py"))],
    hiddenimports=contents.modules(),
    datas=contents.data_files(),
    excludes=contents.left_out(),
)
binaries = [entry for entry in analysis.binaries if not contents.is_on_every_system(entry[0])]
datas = [entry for entry in analysis.datas if not contents.is_install_record(entry[0])]
program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    [("X utf8", None, "OPTION")],
    name="surefind",
    exclude_binaries=True,
    upx=False,
)
COLLECT(program, binaries, datas, name="program", upx=False)
licenses.collect(
    Path(DISTPATH, "licenses"),
    modules=[name for name, _, _ in analysis.pure],
    libraries=[Path(source) for _, source, kind in binaries if kind != "SYMLINK"],
)
