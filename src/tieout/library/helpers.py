"""Work on one file at a time in other processes: on every core, and where a crash or a hang costs that file only.

They are started by name, since `multiprocessing` would run a caller's script again unless it guards against that.
"""

import atexit
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
MAX_MEMORY_BYTES = 4 * 2**30
_MOST_AT_ONCE = 8
_IDLE: "SimpleQueue[subprocess.Popen[bytes]]" = SimpleQueue()


@dataclass
class Lost(Exception):
    """The work ended its process."""

    is_overdue: bool


def side_by_side(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """In order, and as many at once as there are cores. `work` is to spend its time in `apart`."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    threads = ThreadPoolExecutor(min(cores, _MOST_AT_ONCE))
    try:
        yield from threads.map(work, items)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def apart(function: Callable[..., bytes], *arguments: object, seconds: float) -> bytes:
    """What a module's function returns in another process. Raises `Lost`."""
    helper, started = _helper(), time.monotonic()
    assert helper.stdin and helper.stdout
    try:
        pickle.dump((function, arguments, seconds), helper.stdin)
        helper.stdin.flush()
        # Plain bytes, not a pickle: a process that has parsed a stranger's file is not trusted to run code here.
        size = int(helper.stdout.readline(20))
        if len(result := helper.stdout.read(size)) < size:
            raise EOFError
    except (OSError, EOFError, ValueError):
        _end(helper)
        raise Lost(is_overdue=time.monotonic() - started >= seconds) from None
    _IDLE.put(helper)
    return result


def _helper() -> "subprocess.Popen[bytes]":
    with suppress(Empty):
        while (helper := _IDLE.get_nowait()).poll() is not None:
            _end(helper)
        return helper
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "tieout.library.helping", str(MAX_MEMORY_BYTES)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # Parsers warn there, with words of the file.
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        start_new_session=True,  # Or Ctrl-C would be taken for a crash.
    )


def _end(helper: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError), helper:
        helper.kill()


@atexit.register
def dismiss() -> None:
    """End the idle processes, which keep the memory that their largest file needed."""
    with suppress(Empty):
        while True:
            _end(_IDLE.get_nowait())
