"""Many underwritings at once on two workers, with nothing crossing: python -m benchmarks.crowd [RUNS]

Each room has its own borrower, customer and amount, under the same file names. All are handed
over and their folders deleted before a worker starts. Each result is then compared with that of its room run alone
on SQLite, and every step and request is searched for another room's names.
"""

import json
import os
import re
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from unittest.mock import patch

from services import PATIENCE_SECONDS, postgres_url, temporal_address, wait_until

from benchmarks.rig.jobs import UNCACHED, result_in, room_in
from benchmarks.rig.models import Model, received_by
from benchmarks.rig.sites import open_site
from benchmarks.rig.verdicts import conclude
from tieout.runtime.journal import Journal
from tieout.runtime.state import list_runs
from tieout.service.running import Watcher
from tieout.service.underwriting import underwrite
from tieout.underwriting.mandate import Mandate

_MARK = re.compile(r"(?:Heron|Quillon)(x[a-j]{3})\b")


@dataclass(frozen=True)
class Crowd:
    seconds: float
    calls_by_worker: list[int]
    runs_on_both: int
    faults: list[str]


def mark_of(number):
    return "x" + "".join("abcdefghij"[int(digit)] for digit in f"{number:03}")


def marked_room(folder, number):
    room = room_in(folder / str(number), ("$40,000,000", f"${40_000_000 - 10_000 * number:,}"))
    for path in room.iterdir():
        path.write_text(re.sub("Heron|Quillon", rf"\g<0>{mark_of(number)}", path.read_text()))
    return room


def result_of(packet, workspace):
    return result_in(packet.model_dump_json(), workspace.home)


def alone(number):
    with open_site() as site, patch.dict(os.environ, Model(site.stack, seconds=0).environment):
        workspace, room = site.workspace(), marked_room(site.folder, number)
        deleting = Watcher(on_start=lambda _: shutil.rmtree(room))  # A memo says so if its files have gone.
        return result_of(underwrite(workspace, room, Mandate(), None, UNCACHED, deleting), workspace)


def run_a_crowd(postgres, temporal, count):
    with ThreadPoolExecutor(count) as clients, open_site(postgres, temporal) as site:
        workspace, files = site.workspace(), site.folder / "files"
        rooms = [marked_room(files, number) for number in range(count)]
        waiting = [clients.submit(underwrite, workspace, room, Mandate(), None, UNCACHED) for room in rooms]
        wait_until(lambda: len(list_runs(site.store)) == count, "every run to begin", every=0.2)
        shutil.rmtree(files)
        models = [Model(site.stack) for _ in range(2)]
        site.workers(*models)
        started = time.monotonic()
        packets = [future.result(PATIENCE_SECONDS + 20 * count) for future in waiting]
        seconds, faults = time.monotonic() - started, []
        journals = [Journal(site.store, packet.run_id) for packet in packets]
        for number, (packet, journal) in enumerate(zip(packets, journals, strict=True)):
            result, expected = result_of(packet, workspace), alone(number)
            marks = set(_MARK.findall(json.dumps([result, *([step.input, step.output] for step in journal.steps())])))
            faults += [f"run {number} holds the names of {sorted(marks)}"] * (marks != {mark_of(number)})
            faults += [f"the {key} of run {number} differs" for key in expected if result[key] != expected[key]]
        if mixed := [prompt for _, prompt in received_by(*models) if len(set(_MARK.findall(prompt))) > 1]:
            faults.append(f"{len(mixed)} requests named two rooms")
        if (billed := sum(packet.model.calls for packet in packets)) != (sent := received_by(*models).total()):
            faults.append(f"{sent} calls were sent, and the runs account for {billed}")
        on_both = sum(len(set(journal.workers().values())) > 1 for journal in journals)
        return Crowd(seconds, [model.received.total() for model in models], on_both, faults)


def main(count=50):
    with postgres_url() as postgres, temporal_address() as temporal:
        crowd = run_a_crowd(postgres, temporal, count)
    print(f"{count} runs in {crowd.seconds:.0f} s; {crowd.runs_on_both} had nodes on both workers")
    print(f"calls by worker: {crowd.calls_by_worker}")
    conclude(crowd.faults, (f"{len(crowd.faults)} crossings or differences (target: none)", not crowd.faults))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
