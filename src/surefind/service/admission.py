"""Whether a tree that has lost its index for lack of room should get it back.

More trees than fit, searched in turn, would otherwise each evict the next one to be searched.
"""

from collections import OrderedDict, deque
from dataclasses import dataclass

# Searches without an index that cost about as much as building one.
_READMIT_AFTER_SEARCHES = 16
# An index that nobody has used for this long gives way to any tree that is being searched.
_STALE_SECONDS = 600
_MAX_EVICTED = 1024


@dataclass(slots=True)
class _Evicted:
    memory_bytes: int
    searched_at: deque[float]  # its latest searches, as many as it takes to be admitted


class Admission:
    def __init__(self) -> None:
        self._evicted: OrderedDict[str, _Evicted] = OrderedDict()

    def note_eviction(self, root: str, memory_bytes: int) -> None:
        """Each eviction doubles the searches needed to come back, which ends any thrashing."""
        earlier = self._evicted.pop(root, None)
        needed = 2 * (earlier.searched_at.maxlen or 0) if earlier else _READMIT_AFTER_SEARCHES
        self._evicted[root] = _Evicted(memory_bytes, deque(maxlen=needed))
        if len(self._evicted) > _MAX_EVICTED:
            self._evicted.popitem(last=False)

    def admits(self, root: str, now: float, free_bytes: int, oldest_use: float) -> bool:
        """For a search of a tree with no index. `oldest_use` is of the index that would go."""
        evicted = self._evicted.get(root)
        if evicted is None or evicted.memory_bytes <= free_bytes:
            return True
        searches = evicted.searched_at
        searches.append(now)
        is_busier = len(searches) == searches.maxlen and searches[0] > oldest_use
        return is_busier or now - oldest_use > _STALE_SECONDS
