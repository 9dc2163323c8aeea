"""Restart PostgreSQL at a random step of a run: python -m benchmarks.database_restart [TIMES [SEED]]

Each way of stopping it is tried with two workers, and with the local driver. An immediate stop is a crash: the server
has to recover. The run must end unaided, with no step lost and no call sent twice.
"""

import random
import sys
import time
from itertools import product

from services import SHUTDOWNS, own_postgres, temporal_address

from benchmarks.rig.jobs import command_for, unbroken
from benchmarks.rig.models import Model
from benchmarks.rig.sites import open_site
from benchmarks.rig.verdicts import conclude


def restart(server, temporal, mode, chance, seconds_down):
    """Returns the faults. Without `temporal`, the command drives the run itself."""
    whole = unbroken("underwrite")
    with open_site(server.url, temporal) as site:
        model = Model(site.stack, seconds=0.2)
        if temporal:
            site.workers(model, model)
        command = site.start(*command_for("underwrite", site.folder / "files"), model=model)
        journal = site.wait_for_steps(command, chance.randrange(int(0.9 * whole.steps.total())))
        kept = journal.steps()
        server.stop(mode)
        time.sleep(seconds_down)
        faults = [f"it ended while the server was down: {command.err[-2000:]}"] * (command.poll() is not None)
        server.start()
        faults += whole.faults_in(command, site, journal, kept)
        if repeated := model.received - whole.requests:
            faults.append(f"{repeated.total()} calls were repeated")
        return faults


def main(times=3, seed=1):
    chance, faults, targets = random.Random(seed), [], []
    with own_postgres() as server, temporal_address() as address:
        for temporal, mode in product((None, address), SHUTDOWNS):
            downtimes = [chance.uniform(0, 20) for _ in range(times)]
            found = [restart(server, temporal, mode, chance, seconds) for seconds in downtimes]
            faults += [fault for some in found for fault in some]
            case = f"{'workers' if temporal else 'local driver'}, {mode} stop of up to {max(downtimes):.0f} s"
            targets.append((f"{case}: {found.count([])} of {times} runs lost nothing (target: all)", not any(found)))
    conclude(faults, *targets)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
