"""Where the frozen program starts."""

import os
import sys

# Tells surefind that `sys.executable` is surefind itself, and not another program that carries it.
sys.frozen = "surefind"

# PyInstaller points the library path at the program's own libraries, which would be wrong for a
# ripgrep. So it is put back, and each surefind that this one starts sets its own.
os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"
if sys.platform == "linux":
    os.environ.pop("LD_LIBRARY_PATH", None)
    if "LD_LIBRARY_PATH_ORIG" in os.environ:
        os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG")

if sys.argv[1:] == ["--parser-worker"]:
    from surefind.symbols.worker import main
else:
    from surefind.cli import main

sys.exit(main())
