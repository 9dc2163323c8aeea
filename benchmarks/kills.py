"""Kill runs at random points, and resume them: python -m benchmarks.kills [KILLS [SEED]]

A point is a number of steps in the journal, drawn from the whole run, and up to 50 ms more. Each process has a model
server of its own, so what it sent can be set against the journal as the kill before it left it.
"""

import random
import signal
import sys
import time
from collections import Counter
from dataclasses import dataclass, field
from itertools import cycle

from benchmarks.rig.jobs import command_for, unbroken
from benchmarks.rig.models import Model, answered_in, received_by
from benchmarks.rig.sites import open_site
from benchmarks.rig.verdicts import conclude, spread

ROUND = ("underwrite", "research", "underwrite", "check")  # An underwriting has by far the most points.
SIGNALS = (signal.SIGKILL,) * 4 + (signal.SIGINT,)
SHARE_OF_RESUMES_KILLED = 0.3


@dataclass(frozen=True)
class Kill:
    signal: signal.Signals
    of_a_resume: bool
    share_done: float
    in_flight: int  # Calls that the server had yet to answer.
    unrecorded: int  # Those, and any whose replies were on their way to the journal.


@dataclass
class Trial:
    kills: list[Kill] = field(default_factory=list)
    repeated: int = 0
    resume_seconds: list[float] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def trial(job, signals, chance, seconds_a_call=0.05):
    """One run, with a signal for its command and then for each resume but the last."""
    whole, found, models, kept = unbroken(job), Trial(), [], []
    with open_site() as site:
        arguments = command_for(job, site.folder / "files")
        for number in (*signals, None):
            models.append(model := Model(site.stack, seconds_a_call))
            command, before = site.start(*arguments, model=model), kept
            if number:
                total = whole.steps.total()
                journal = site.wait_for_steps(command, chance.randint(min(len(before), total - 1), total - 1))
                time.sleep(chance.uniform(0, 0.05))
                in_flight, was_driving = model.in_flight, journal.state.status == "running"
                command.send_signal(number)
            command.ended()
            kept = journal.steps()
            if again := model.received - whole.owed_after(before):
                found.faults.append(f"{again.total()} finished calls were repeated")
            if len(models) > 1 and (new := [step.started_at.timestamp() for step in kept if step not in before]):
                found.resume_seconds.append(min(new) - command.started_at)
            if not number:
                found.faults += whole.faults_in(command, site, journal, before)
                break
            if any(step not in kept for step in before):
                found.faults.append("steps were lost or rewritten")
            if was_driving and command.returncode:  # Otherwise it came too late to count.
                unrecorded = (model.received - (answered_in(kept) - answered_in(before))).total()
                found.kills.append(Kill(number, len(models) > 1, len(kept) / total, in_flight, unrecorded))
            if journal.state.status == "completed":
                found.faults += whole.faults_in(site.run("resume", journal.run_id, "--json"), site, journal, kept)
                break
            if number == signal.SIGINT and f"tieout resume {journal.run_id}" not in command.err.splitlines()[-1]:
                found.faults.append(f"Ctrl-C did not say how to go on: {command.err[-2000:]}")
            arguments = ["resume", journal.run_id, "--json"]
    found.repeated = (received_by(*models) - whole.requests).total()
    return found


def main(wanted=100, seed=1):
    chance, trials, kills, jobs = random.Random(seed), [], [], Counter()
    for job in cycle(ROUND):
        if len(kills) >= wanted:
            break
        count = min(1 + (chance.random() < SHARE_OF_RESUMES_KILLED), wanted - len(kills))
        trials.append(done := trial(job, chance.choices(SIGNALS, k=count), chance))
        kills += done.kills
        jobs[job] += len(done.kills)
        print(f"{len(kills)} kills; {job}: {'; '.join(done.faults) or 'sound'}", file=sys.stderr)
    fifths = Counter(min(int(5 * kill.share_done), 4) for kill in kills)
    print(f"{len(kills)} kills of {len(trials)} runs: {dict(jobs)}, {dict(Counter(k.signal.name for k in kills))}")
    print(f"{sum(k.of_a_resume for k in kills)} were of a resume; by fifth of the run: {[fifths[n] for n in range(5)]}")
    print(
        f"{sum(t.repeated for t in trials)} calls repeated; {sum(k.unrecorded for k in kills)} were not in the journal"
    )
    print(f"at a kill, of which {sum(k.in_flight for k in kills)} were still with the model as the signal was sent")
    print(f"from `tieout resume` to its first new step: {spread([s for t in trials for s in t.resume_seconds])}")
    sound = sum(not one.faults for one in trials)
    figure = f"{sound} of {len(trials)} runs gave the unbroken result and repeated no finished call (target: all)"
    conclude([fault for one in trials for fault in one.faults], (figure, sound == len(trials)))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
