"""Eleven experts against one, with a model that takes 1 s a call: python -m benchmarks.experts [ROUNDS]

The plan is an underwriting's, cut down to extraction and the experts, and is driven here on SQLite. What is timed is
from the end of extraction to the end of the last expert: their checks and searches, and their calls over HTTP.
"""

import gc
import os
import statistics
import sys
import time
from dataclasses import dataclass
from unittest.mock import patch

from stand_in import QUIET

from benchmarks.rig.jobs import UNCACHED, room_in
from benchmarks.rig.models import ANSWERS, Model
from benchmarks.rig.sites import open_site
from benchmarks.rig.verdicts import conclude
from tieout.policy.resources import Resource
from tieout.runtime.driver import drive
from tieout.runtime.journal import Journal
from tieout.runtime.nodes import Run
from tieout.runtime.state import create
from tieout.service.registry import registry_for
from tieout.service.running import enter, for_a_new_run
from tieout.service.underwriting import plan_for
from tieout.underwriting.experts import EXPERTS
from tieout.underwriting.mandate import Mandate

TARGET = 1.5
THE_ONE = "gpu_engineer"
MANNERS = {"uses every turn": ANSWERS, "answers at once": ANSWERS | {"expert": QUIET["expert"]}}


@dataclass(frozen=True)
class Panel:
    seconds: float
    calls: int


def consult(experts, answers, seconds_a_call=1):
    with open_site() as site:
        model, workspace, ended = (
            Model(site.stack, seconds_a_call, answers=answers),
            for_a_new_run(site.workspace()),
            {},
        )
        plan = plan_for(workspace, room_in(site.folder), Mandate(), None, UNCACHED, web=False)
        plan = plan.model_copy(update={"nodes": tuple(n for n in plan.nodes if n.id in ("extraction", *experts))})
        with patch.dict(os.environ, model.environment):
            registry = registry_for(workspace.store, plan)
        run_id, owner = workspace.store.holder, workspace.user  # The policy is asked about each of its calls.
        enter(
            workspace, Resource(id=run_id, kind="run", name="", owner=owner, classification="internal", via="operator")
        )
        state = create(workspace.store, run_id, plan, "experts", "benchmark")
        journal = Journal(workspace.store, state.run_id)
        run = Run(journal, state.shift, registry, lambda step: ended.update({step.node: time.perf_counter()}))
        if drive(run).status != "completed":
            raise RuntimeError(journal.stops())
        calls = sum(step.sent for step in journal.steps(payloads=False) if step.node in experts)
        return Panel(max(ended.values()) - ended["extraction"], calls)


def main(rounds=3):
    gc.set_threshold(200_000)  # As the command does.
    targets = []
    for manner, answers in MANNERS.items():
        pairs = [(consult([THE_ONE], answers), consult(EXPERTS, answers)) for _ in range(rounds)]
        one, eleven = (statistics.median(panel.seconds for panel in panels) for panels in zip(*pairs, strict=True))
        calls = " and ".join(str(panel.calls) for panel in pairs[0])
        figure = (
            f"a model that {manner} ({calls} calls): one {one:.2f} s, eleven {eleven:.2f} s, {eleven / one:.2f} times"
        )
        targets.append((f"{figure} (target: {TARGET})", eleven / one <= TARGET))
    conclude([], *targets)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
