"""What symbols add to a full page of matches: `python -m bench.symbols.costs LINUX`."""

import sys
import time
from pathlib import Path
from statistics import median

from surefind import GrepResult, Workspace
from surefind.output.model import render_grep
from surefind.symbols.documents import WORKER

from ..measuring import in_new_process, memory_mb, timed

PAGE = 250
ROUNDS = 15
WORDS = (
    "kmalloc task_struct mutex_lock copy_from_user jiffies GFP_ATOMIC EXPORT_SYMBOL_GPL FIXME "
    "PAGE_SIZE"
)
# Each fills a page, from the whole tree or one folder.
SEARCHES = [
    *((word, None) for word in WORDS.split()),
    (r"spin_lock_irqsave\(&", None),
    (r"return -E(NOMEM|BUSY)", "net"),
    ("rcu_read_lock", "kernel"),
    ("folio_lock|lock_page", "mm"),
    ("inode_lock", "fs"),
    ("dev_err_probe", "drivers"),
]


def _measure(linux: Path) -> dict[str, float]:
    first, repeated, text, named = [], [], [], []
    with Workspace(linux) as workspace:
        while workspace.status().state == "indexing":
            time.sleep(0.1)

        def search(pattern: str, path: str | None, symbols: bool) -> tuple[float, GrepResult]:
            return timed(lambda: workspace.grep(pattern, path=path, limit=PAGE, symbols=symbols))

        for pattern, path in SEARCHES:
            search(pattern, path, False)
        before = memory_mb("VmRSS")
        for pattern, path in SEARCHES:
            _, plain = search(pattern, path, False)
            cold, result = search(pattern, path, True)
            assert [m.line for m in result.matches] == [m.line for m in plain.matches]
            rounds = [[search(pattern, path, on)[0] for on in (False, True)] for _ in range(ROUNDS)]
            without, again = map(median, zip(*rounds, strict=True))
            first.append(cold - without)
            repeated.append(again - without)
            text.append(len(render_grep(result)))
            text[-1] /= len(render_grep(plain))
            named.append(sum(m.symbol is not None for m in result.matches) / len(result.matches))
        after_searches = memory_mb("VmRSS")
        worker = memory_mb("VmRSS", WORKER.pid)
        for path in sorted(linux.glob("[fkm]*/**/*.c")):  # more than is kept
            workspace.outline(path.relative_to(linux))
        return {
            "added to a first search, median ms": median(first),
            "added to a repeated search, median ms": median(repeated),
            "added to the text, median %": 100 * (median(text) - 1),
            "added to the text, at most %": 100 * (max(text) - 1),
            "matches with a symbol, median %": 100 * median(named),
            "added to the process, MB": after_searches - before,
            "the parser worker, MB": worker,
            "added with a full cache, MB": memory_mb("VmRSS") - before,
        }


def measure(linux: Path) -> dict[str, float]:
    return in_new_process(_measure, linux)


if __name__ == "__main__":
    for label, value in measure(Path(sys.argv[1])).items():
        print(f"{label}: {value:.1f}")
