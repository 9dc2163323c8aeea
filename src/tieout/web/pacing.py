"""Taking turns by host, so that a wait for one holds up no other."""

import threading
from collections import defaultdict
from time import monotonic, sleep
from weakref import WeakValueDictionary


class Pacer:
    def __init__(self) -> None:
        self._free_at: defaultdict[str, float] = defaultdict(float)
        self._lock = threading.Lock()

    def wait(self, key: str, pause: float) -> None:
        """Return when it is this caller's turn. The next turn comes `pause` seconds later."""
        with self._lock:
            now = monotonic()
            turn = max(now, self._free_at[key])
            self._free_at[key] = turn + pause
        if turn > now:
            sleep(turn - now)

    def hold(self, key: str, seconds: float) -> None:
        """Give out no new turn for this long."""
        with self._lock:
            self._free_at[key] = max(self._free_at[key], monotonic() + seconds)


class Locks:
    """A lock for each key, so that threads which want the same thing download it once."""

    def __init__(self) -> None:
        self._held: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._lock = threading.Lock()

    def of(self, key: str) -> threading.Lock:
        with self._lock:
            return self._held.setdefault(key, threading.Lock())
