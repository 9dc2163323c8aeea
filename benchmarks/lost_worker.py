"""Kill or freeze one of two workers at a random step: python -m benchmarks.lost_worker [TIMES [SEED]]

What is timed is from the signal until the waiting client has printed the result. Nobody does anything meanwhile.
A freeze costs more than a kill, since Temporal goes on handing tasks to the polls that the worker left open.
"""

import random
import signal
import sys
import time
from dataclasses import dataclass

from services import postgres_url, temporal_address

from benchmarks.rig.jobs import command_for, unbroken
from benchmarks.rig.models import Model, received_by
from benchmarks.rig.sites import open_site
from benchmarks.rig.verdicts import conclude, spread

TARGET_SECONDS = 30


@dataclass(frozen=True)
class Loss:
    seconds: float
    moved: int  # Nodes that the lost worker had open, and the other finished.
    repeated: int
    faults: list[str]


def lose_a_worker(postgres, temporal, number, chance):
    whole = unbroken("underwrite")
    with open_site(postgres, temporal) as site:
        models = [Model(site.stack, seconds=0.2) for _ in range(2)]
        workers = site.workers(*models)
        client = site.start(*command_for("underwrite", site.folder / "files"))
        journal = site.wait_for_steps(client, chance.randrange(int(0.9 * whole.steps.total())))
        pairs = list(zip(workers, models, strict=True))
        lost = client.wait_until(lambda: next((w for w, model in pairs if model.in_flight), None), "a call")
        lost.send_signal(number)
        lost_at, kept = time.monotonic(), journal.steps()
        its_nodes = nodes_of(lost, journal) - journal.stops().keys()
        client.ended()
        seconds, faults = time.monotonic() - lost_at, whole.faults_in(client, site, journal, kept)
        repeated = received_by(*models) - whole.requests
        if again := repeated - whole.owed_after(kept):
            faults.append(f"{again.total()} finished calls were repeated")
        return Loss(seconds, len(its_nodes - nodes_of(lost, journal)), repeated.total(), faults)


def nodes_of(worker, journal):
    return {node for node, name in journal.workers().items() if name.endswith(f":{worker.pid}")}


def main(times=3, seed=1):
    chance, faults, slowest = random.Random(seed), [], {}
    with postgres_url() as postgres, temporal_address() as temporal:
        for number in (signal.SIGKILL, signal.SIGSTOP):
            losses = [lose_a_worker(postgres, temporal, number, chance) for _ in range(times)]
            seconds, moved = [loss.seconds for loss in losses], [loss.moved for loss in losses]
            print(f"{number.name} to result: {spread(seconds)}")
            print(f"  nodes moved {moved}, calls in flight repeated {[loss.repeated for loss in losses]}")
            faults += [fault for loss in losses for fault in loss.faults]
            slowest[number] = max(seconds)
    figure = f"after a kill, another finished within {slowest[signal.SIGKILL]:.1f} s (target: {TARGET_SECONDS} s)"
    conclude(faults, (figure, slowest[signal.SIGKILL] <= TARGET_SECONDS))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
