"""Driving a run in this process."""

import asyncio
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from tieout.runtime.clock import PatientLoop
from tieout.runtime.nodes import Run, conclude, outline_of, run_node
from tieout.runtime.state import RunState
from tieout.runtime.walk import walk
from tieout.store.faults import StoreError
from tieout.store.locks import Renewal

Result = TypeVar("Result")
_RENEWAL_SECONDS = 2


def drive(run: Run, renew_lock: Renewal = lambda: None) -> RunState:
    """Run every node that can be run, and end the shift."""
    try:
        to_its_end(_walk(run, renew_lock))
    except BaseException:
        with suppress(StoreError):  # Then the lock, once it is free, tells the same.
            conclude(run.journal, run.shift, "interrupted")
        raise
    return conclude(run.journal, run.shift)


def to_its_end(work: Coroutine[Any, Any, Result]) -> Result:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:  # As in a notebook, where a second loop needs a thread of its own.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(lambda: to_its_end(work)).result()
    with asyncio.Runner(loop_factory=PatientLoop) as runner:
        return runner.run(work)


async def _walk(run: Run, renew_lock: Renewal) -> None:
    walking = asyncio.create_task(walk(outline_of(run.journal), partial(run_node, run)))
    while not (await asyncio.wait([walking], timeout=_RENEWAL_SECONDS))[0]:
        renew_lock()
    walking.result()
