"""Run out of disk at several points, make room, and go on: python -m benchmarks.full_disk [POINTS [SEED]]

TIEOUT_HOME is a small tmpfs where one may be mounted. Elsewhere the size of the command's files is limited instead.
The first point leaves no room at all, and the others are spread over what a whole run needs.
"""

import random
import resource
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from benchmarks.rig.jobs import command_for, unbroken
from benchmarks.rig.models import Model
from benchmarks.rig.sites import open_site
from benchmarks.rig.verdicts import conclude
from tieout.runtime.journal import Journal
from tieout.runtime.state import list_runs
from tieout.service.workspace import DATABASE_FILE

TMPFS, RLIMIT = "tmpfs", "RLIMIT_FSIZE"
_PAGE_BYTES = 4096  # The least that a tmpfs can be.


@dataclass(frozen=True)
class Filling:
    way: str
    steps_kept: int
    message: str
    faults: list[str]


@cache
def bytes_needed():
    """By way: all of a home's files as the memo is begun, and the largest of them."""
    with open_site() as site:
        command, sizes = site.start(*command_for("underwrite", site.folder / "files"), model=Model(site.stack)), []

        def is_at_its_memo():
            with suppress(FileNotFoundError):
                now = [path.stat().st_size for path in site.home.glob(f"{DATABASE_FILE}*")]
                if (site.home / "memos").exists():
                    return True
                sizes[:] = now
            return False

        command.wait_until(is_at_its_memo, "its memo")
        return {TMPFS: sum(sizes), RLIMIT: max(sizes)}


def mounted(site, share):
    site.home.mkdir()
    size = max(int(share * bytes_needed()[TMPFS]), _PAGE_BYTES)
    mount = ["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", site.home]
    if is_mounted := subprocess.run(mount, capture_output=True, check=False).returncode == 0:
        site.stack.callback(subprocess.run, ["umount", site.home], check=True)
    return is_mounted


def fill_the_disk(share, *, may_mount=True):
    """With room for that share of what the run needs."""
    whole, size = unbroken("underwrite"), int(share * bytes_needed()[RLIMIT])
    with open_site() as site:
        is_mounted = may_mount and mounted(site, share)
        arguments, first, second = (
            command_for("underwrite", site.folder / "files"),
            Model(site.stack),
            Model(site.stack),
        )
        starved = site.start(*arguments, model=first, PYTHONDONTWRITEBYTECODE="1")
        if not is_mounted:
            resource.prlimit(starved.pid, resource.RLIMIT_FSIZE, (size, size))
        said = [line for line in starved.ended().err.splitlines() if not line.startswith("  ")]
        is_clear = starved.returncode in (2, 3) and len(said) == 1 and "is full. Free some space." in said[0]
        faults = [] if is_clear else [f"it ended with {starved.returncode}, and said: {starved.err[-2000:]}"]
        if is_mounted:
            subprocess.run(["mount", "-o", f"remount,size={10 * bytes_needed()[TMPFS]}", site.home], check=True)
        kept = []
        for run in list_runs(site.store):  # If it never began, its command is given again.
            arguments, kept = ["resume", run.run_id, "--json"], Journal(site.store, run.run_id).steps()
            faults += ["it did not say how to go on"] * (f"tieout resume {run.run_id}" not in starved.err)
        resumed = site.run(*arguments, model=second)
        [run] = list_runs(site.store)
        faults += whole.faults_in(resumed, site, Journal(site.store, run.run_id), kept)
        if again := second.received - whole.owed_after(kept):
            faults.append(f"{again.total()} finished calls were repeated")
        return Filling(TMPFS if is_mounted else RLIMIT, len(kept), "".join(said[-1:]), faults)


def main(points=10, seed=1):
    chance, fillings = random.Random(seed), []
    for point in range(points):
        share = point and 0.95 * (point - chance.random()) / (points - 1)
        fillings.append(one := fill_the_disk(share))
        print(f"{one.way} with {share:.0%} of the room needed, {one.steps_kept} steps kept. {one.message}")
    sound = sum(not one.faults for one in fillings)
    figure = f"{sound} of {points} gave a clear error, and then the unbroken result (target: all)"
    conclude([fault for one in fillings for fault in one.faults], (figure, sound == points))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
