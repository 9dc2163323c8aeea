"""Short seeded versions of the benchmarks of kills, lost workers, restarts, full disks and load."""

import random
import signal

import pytest

from benchmarks import (
    crowd,
    database_restart,
    experts,
    full_disk,
    kills,
    lost_worker,
    overhead,
    throughput,
    woken_worker,
)
from benchmarks.rig.jobs import unbroken
from benchmarks.rig.models import ANSWERS
from tieout.underwriting.experts import EXPERTS


@pytest.mark.parametrize(
    ("job", "signals"),
    [("underwrite", [signal.SIGINT, signal.SIGKILL]), ("research", [signal.SIGKILL]), ("check", [signal.SIGKILL])],
)
def test_a_killed_run_ends_as_an_unbroken_one_and_repeats_no_finished_call(job, signals):
    seconds_a_call = 0.05 if job == "underwrite" else 0.5  # Or a short run could end before its signal came.
    trial = kills.trial(job, signals, random.Random(1), seconds_a_call)
    assert trial.faults == []
    assert [kill.signal for kill in trial.kills] == signals


def test_another_worker_finishes_for_one_that_is_killed(postgres, temporal):
    loss = lost_worker.lose_a_worker(postgres, temporal, signal.SIGKILL, random.Random(1))
    assert loss.faults == []
    assert loss.moved > 0


def test_a_worker_that_wakes_after_its_nodes_have_moved_writes_and_sends_nothing(postgres, temporal):
    assert woken_worker.wake_a_worker(postgres, temporal) == woken_worker.Waking(0, 0, [])


def test_the_local_driver_outlasts_a_restart_of_postgresql(own_postgres):
    assert database_restart.restart(own_postgres, None, "fast", random.Random(1), seconds_down=1) == []


def test_workers_outlast_a_crash_of_postgresql(own_postgres, temporal):
    assert database_restart.restart(own_postgres, temporal, "immediate", random.Random(1), seconds_down=1) == []


@pytest.mark.parametrize(("share", "may_mount"), [(0.6, True), (0.4, False)])
def test_a_full_disk_is_told_in_one_line_and_the_run_goes_on_once_there_is_room(share, may_mount):
    filling = full_disk.fill_the_disk(share, may_mount=may_mount)
    assert filling.faults == []
    assert filling.steps_kept > 0


def test_nothing_crosses_between_runs_on_two_workers(postgres, temporal):
    ran = crowd.run_a_crowd(postgres, temporal, 2)
    assert ran.faults == []
    assert ran.runs_on_both > 0


def test_two_workers_share_a_batch(postgres, temporal):
    batch = throughput.run_a_batch(postgres, temporal, workers=2, runs=1, slots=2, seconds_a_call=0.05)
    assert all(batch.calls_by_worker)
    assert sum(batch.calls_by_worker) == unbroken("underwrite").requests.total()


@pytest.mark.parametrize(("kind", "action"), [("tool", "TOOL_CALL"), ("model", "LLM_CALL")])
def test_the_overhead_is_divided_among_steps_that_were_journalled(kind, action):
    _, steps = overhead.timed_steps(kind, 20)
    assert [(step.action, step.error) for step in steps] == [(action, None)] * 20 + [("DONE", None)]


def test_the_one_expert_does_an_eleventh_of_the_work_that_it_is_timed_against():
    one, eleven = (experts.consult(panel, ANSWERS, seconds_a_call=0) for panel in ([experts.THE_ONE], EXPERTS))
    assert eleven.calls == 11 * one.calls > 0
