"""Pausing, cancelling, fencing and taking up a run, at the level of the runtime."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from scripted import Number, Rig, Scripted, asks, calls, double, tool

from tieout.errors import TieoutError
from tieout.models import ModelReply
from tieout.runtime import control
from tieout.runtime.actions import Reflect
from tieout.runtime.journal import Superseded
from tieout.runtime.nodes import run_node
from tieout.runtime.plan import Node
from tieout.runtime.records import Usage
from tieout.runtime.state import change, list_runs
from tieout.runtime.terminator import done_after
from tieout.store.locks import Held, locked


class Counting:
    """A model that gives each reply in turn, and then always a good one."""

    def __init__(self, *replies, meanwhile=lambda: None):
        self.replies, self.prompts, self.meanwhile = list(replies), [], meanwhile

    async def __call__(self, request):
        self.prompts.append(request.prompt)
        await asyncio.sleep(0)
        self.meanwhile()
        return ModelReply(text=self.replies.pop(0) if self.replies else '{"n": 1}', cost_usd=1)


def test_a_pause_keeps_the_calls_in_flight_and_sends_none_of_those_that_wait(store):
    model = Counting(meanwhile=lambda: len(model.prompts) == 2 and control.pause(rig.journal))
    rig = Rig(store, {"a": Scripted(asks(*"pqrst"))}, models=[model], at_once=2)
    with locked(store, rig.journal.run_id):
        assert (rig.drive(), model.prompts, len(rig.journal.steps())) == ("paused", ["p", "q"], 2)
    assert (rig.claim().drive(), model.prompts) == ("completed", list("pqrst"))


def test_a_bad_reply_that_was_paid_for_is_repaired_and_not_asked_for_again(store):
    model = Counting("Certainly!", meanwhile=lambda: len(model.prompts) == 1 and control.pause(rig.journal))
    rig = Rig(store, {"a": Scripted(asks("p"))}, models=[model])
    with locked(store, rig.journal.run_id):
        assert rig.drive() == "paused"
    assert (rig.claim().drive(), len(model.prompts), model.prompts[1] != "p") == ("completed", 2, True)
    assert (rig.journal.output("a")["seen"], Usage.in_steps(rig.journal.steps()).cost_usd) == ([[{"n": 1}]], 2)


@pytest.mark.parametrize(
    ("stop", "status"), [(control.cancel, "cancelled"), (partial(control.pause, now=True), "paused")]
)
def test_a_call_that_would_never_return_can_be_cut_off(store, stop, status):
    async def silent(_):
        stop(rig.journal)
        await asyncio.Event().wait()

    rig = Rig(store, {"a": Scripted(asks("p"))}, models=[silent])
    with locked(store, rig.journal.run_id):
        assert (rig.drive(), rig.journal.steps(), rig.journal.stops()["a"].reason) == (status, [], "interrupted")


def test_a_driver_whose_run_has_been_claimed_writes_nothing_more(store):
    def usurped(request: Number) -> Number:
        rig.claim()
        return request

    rig = Rig(store, {"a": Scripted(calls({"n": 1}, name="usurped"))}, tools=[tool(usurped)])
    assert (rig.drive(), rig.journal.steps(), rig.journal.state.shift) == ("running", [], rig.state.shift)


def test_of_two_workers_on_one_node_only_the_later_may_write(store):
    rig = Rig(store, {"a": Scripted()})
    earlier, later = (rig.journal.lease(rig.state, "a") for _ in range(2))
    with pytest.raises(Superseded):
        earlier.close(done_after(0), "stale", [])
    later.close(done_after(0), "fresh", [])
    assert asyncio.run(run_node(rig.as_run(), 0)).is_done
    assert (rig.journal.output("a"), rig.journal.steps()) == ("fresh", [])


def test_of_many_claims_on_one_version_exactly_one_holds(store):
    rig, together = Rig(store, {"a": Scripted()}), threading.Barrier(6)

    def claim(_):
        together.wait()
        try:
            revision = control.Revision(rig.state.plan)
            return control.claim(rig.journal, rig.state, revision, on_workers=False).version
        except TieoutError as error:
            return error.code

    with ThreadPoolExecutor(6) as threads:
        assert sorted(map(str, threads.map(claim, range(6)))) == ["2", *["conflict"] * 5]


def test_no_change_is_lost_to_another_made_at_the_same_time(store):
    run_id = Rig(store, {"a": Scripted()}).journal.run_id
    with ThreadPoolExecutor(4) as threads:
        states = list(threads.map(lambda _: change(store, run_id, lambda s: {"title": f"{s.title}+"}), range(20)))
    assert max((state.version, state.title) for state in states) == (21, "test" + "+" * 20)


def test_a_change_whose_other_writes_fail_leaves_no_mark(store):
    journal = Rig(store, {"a": Scripted()}).journal
    before = journal.state
    with pytest.raises(ZeroDivisionError):
        change(store, journal.run_id, lambda _: {"status": "paused"}, lambda _: 1 / 0)
    assert journal.state == before


def test_a_run_is_running_only_while_its_lock_is_held(store):
    run_id = Rig(store, {"a": Scripted()}).journal.run_id
    with locked(store, run_id):
        with pytest.raises(Held), locked(store, run_id, wait_seconds=0):
            pass
        assert list_runs(store)[0].status == "running"
    with locked(store, run_id):  # Which waits for the server to have let it go.
        pass
    assert control.pause(Rig(store, {"a": Scripted()}).journal).status == "paused"


def test_an_edit_undoes_only_what_depends_on_it_and_pays_for_no_answer_twice(store):
    model = Counting('{"n": 1}', "Certainly!")
    agents = {"a": Scripted(calls({"n": 1}), asks("p"), Reflect("think"))}
    graph = {"root": [], "edited": ["root"], "beside": ["root"], "last": ["edited", "beside"]}
    nodes = (Node(id=name, agent="a", depends_on=parents, tools=["double"]) for name, parents in graph.items())
    rig = Rig(store, agents, *nodes, tools=[tool(double)], models=[model])
    rig.drive()
    seen = rig.journal.state
    control.edit(rig.journal, seen, control.revised(rig.journal, seen.plan, {"edited": {"x": 1}}), "edited", "test")
    again = []
    assert rig.claim().drive(again.append) == "completed"
    assert ({step.node for step in again}, len(again), len(model.prompts)) == ({"edited", "last"}, 9, 5)
    assert Usage.in_steps(rig.journal.steps()).cost_usd == 5
