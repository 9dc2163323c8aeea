"""The throughput of two workers against one: python -m benchmarks.throughput [RUNS [SLOTS]]

The same underwritings are all handed at once to workers that are already listening, and whose model takes 1 s a call.
What is timed is from then until the last memo is written.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from services import postgres_url, temporal_address

from benchmarks.rig.jobs import UNCACHED, room_in
from benchmarks.rig.models import Model
from benchmarks.rig.sites import open_site
from benchmarks.rig.verdicts import conclude
from tieout.service.underwriting import underwrite
from tieout.underwriting.mandate import Mandate

TARGET = 1.7


@dataclass(frozen=True)
class Batch:
    seconds: float
    calls_by_worker: list[int]


def run_a_batch(postgres, temporal, *, workers, runs, slots, seconds_a_call=1):
    with ThreadPoolExecutor(runs) as clients, open_site(postgres, temporal) as site:
        models = [Model(site.stack, seconds_a_call) for _ in range(workers)]
        site.workers(*models, slots=slots)
        workspace, room, started = site.workspace(), room_in(site.folder), time.monotonic()
        list(clients.map(lambda _: underwrite(workspace, room, Mandate(), None, UNCACHED), range(runs)))
        return Batch(time.monotonic() - started, [model.received.total() for model in models])


def main(runs=4, slots=2):
    with postgres_url() as postgres, temporal_address() as temporal:
        one, two = (run_a_batch(postgres, temporal, workers=n, runs=runs, slots=slots) for n in (1, 2))
    for batch in (one, two):
        print(f"{runs} runs in {batch.seconds:.1f} s, with {slots} slots a worker; calls: {batch.calls_by_worker}")
    ratio, is_same_work = one.seconds / two.seconds, sum(one.calls_by_worker) == sum(two.calls_by_worker)
    figure = f"two workers give {ratio:.2f} times the throughput of one (target: {TARGET})"
    conclude([] if is_same_work else ["the two batches made different calls"], (figure, ratio >= TARGET))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
