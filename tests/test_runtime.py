import asyncio
import json
import threading
from dataclasses import FrozenInstanceError

import pytest
from pydantic import ValidationError
from scripted import Number, Scripted, asks, calls, double, run, tool

from tieout.errors import TieoutError
from tieout.models import ModelReply
from tieout.models.faults import ModelFault
from tieout.runtime.actions import Done, Message, Reflect, Send
from tieout.runtime.nodes import Registry
from tieout.runtime.plan import BusRule, Continuation, Node, Plan
from tieout.runtime.thresholds import Limits
from tieout.store.database import MAX_INLINE_BYTES
from tieout.store.tables import nodes


def test_every_kind_of_action_is_journalled_with_its_input_output_and_cost(store):
    async def model(request):
        return ModelReply(text=json.dumps({"n": len(request.prompt)}), input_tokens=3, output_tokens=2, cost_usd=0.01)

    agent = Scripted(calls({"n": 2}), asks("hi"), Reflect("think"))
    journal = run(store, {"a": agent}, tools=[tool(double)], models=[model])
    assert [step.action for step in journal.steps()] == ["TOOL_CALL", "LLM_CALL", "REFLECT", "DONE"]
    called, asked, reflected, _ = journal.steps()
    assert (called.input, called.output, called.cost_usd) == ({"n": 2}, {"n": 4}, 0)
    assert (asked.output["text"], asked.input_tokens, asked.output_tokens, asked.cost_usd) == ('{"n": 2}', 3, 2, 0.01)
    assert reflected.output["score"] == 2
    assert all(step.seconds > 0 for step in journal.steps())
    assert (journal.state.status, journal.stops()["a"].reason) == ("completed", "done")


def test_a_model_that_is_absent_fails_or_has_no_price_is_not_taken_as_fine(store):
    async def model(request):
        if request.prompt == "fail":
            raise ModelFault("rejected")
        return ModelReply(text='{"n": 1}')

    ask = asks("fail", "ok")
    assert run(store, {"a": Scripted(ask)}).output("a")["seen"] == [["no_model", "no_model"]]
    failed, unpriced, _ = run(store, {"a": Scripted(ask)}, models=[model]).steps()
    assert (failed.error.code, unpriced.cost_usd) == ("rejected", None)


def test_the_contract_is_checked_before_and_after_a_call(store):
    batch = calls({"n": "x"}, {"n": 1, "extra": 1}, {"n": 7}, {"n": 8}, {"n": 9})
    journal = run(store, {"a": Scripted(batch, calls({"n": 1}, name="other"))}, tools=[tool(double)])
    assert journal.output("a")["seen"] == [
        ["invalid_arguments", "invalid_arguments", "unlucky", "internal_error", "invalid_result"],
        ["not_allowed"],
    ]


def test_a_call_that_never_returns_times_out(store):
    release = threading.Event()

    def hang(request: Number) -> Number:
        release.wait()
        return request

    journal = run(store, {"a": Scripted(calls({"n": 1}, name="hang"))}, tools=[tool(hang, seconds=0.01)])
    release.set()
    assert journal.output("a")["seen"] == [["timeout"]]


def test_nodes_and_batches_run_side_by_side_and_results_keep_their_slots(store):
    everyone = threading.Barrier(4)

    def meet(request: Number) -> Number:
        everyone.wait(timeout=10)
        return request

    agents = {"a": Scripted(calls({"n": 1}, {"n": 2}, name="meet")), "last": Scripted()}
    workers = (Node(id=name, agent="a", tools=["meet"]) for name in "xy")
    journal = run(store, agents, *workers, Node(id="z", agent="last", depends_on=["x", "y"]), tools=[tool(meet, 20)])
    assert journal.output("x") == journal.output("y") == {"seen": [[{"n": 1}, {"n": 2}]]}
    assert journal.output("z") == {"seen": ["x", "y"]}


@pytest.mark.parametrize(
    ("limits", "reason"),
    [(Limits(turns=3), "max_turns"), (Limits(seconds=1e-9), "timeout"), (Limits(memory_mb=10), "memory")],
)
def test_the_terminator_stops_an_agent_and_records_why(store, limits, reason):
    agents = {"a": Scripted(*[Reflect("loop")] * 50), "b": Scripted()}
    journal = run(store, agents, Node(id="a", agent="a"), Node(id="b", agent="b", depends_on=["a"]), limits=limits)
    assert {node: stop.reason for node, stop in journal.stops().items()} == {"a": reason}
    assert (journal.state.status, len(journal.steps()) <= 3) == ("failed", True)


def test_the_context_cannot_be_changed(store):
    class Meddler(Scripted):
        def plan(self, context):
            context.state = "changed"

    assert FrozenInstanceError.__name__ in run(store, {"a": Meddler()}).stops()["a"].detail


def send(phase, kind, recipient, times=1):
    message = Message(kind=kind, recipient=recipient, subject="why?", sender="forged")
    return Send(phase, (message,) * times)


def talk(store, *actions):
    rules = [
        BusRule(phase="hear", sender="chair", kind="CHALLENGE", recipient="quiet", limit=2),
        BusRule(phase="hear", sender="quiet", kind="RESPONSE", recipient="chair", limit=2),
        BusRule(phase="tell", sender="chair", kind="INFO", recipient="quiet", limit=1),
    ]
    chain = (
        Node(id="before", agent="quiet"),
        Node(id="chair", agent="chair", depends_on=["before"]),
        Node(id="after", agent="quiet", depends_on=["chair"]),
    )
    return run(store, {"quiet": Scripted(), "chair": Scripted(*actions)}, *chain, bus=rules)


def test_a_challenge_runs_the_finished_recipient_on_its_stored_output(store):
    journal = talk(store, send("hear", "CHALLENGE", "before"))
    [response] = journal.output("chair")["seen"][0]
    assert (response["kind"], response["sender"]) == ("RESPONSE", "before")
    assert response["body"] == {"seen": ["chair", "why?", {"seen": []}]}
    assert [(s.node, s.actor, s.thread) for s in journal.steps() if s.thread] == [("chair", "before", "1.0.")]


def test_a_one_way_message_waits_in_the_inbox_unless_the_bus_refused_it(store):
    journal = talk(store, send("tell", "INFO", "after", times=2))
    assert journal.output("chair")["seen"][0] == [None, "limit_reached"]
    assert journal.output("after")["seen"] == ["why?", "chair"]


@pytest.mark.parametrize(
    ("action", "code"),
    [
        (send("tell", "CHALLENGE", "before"), "not_allowed"),
        (send("hear", "ESCALATION", "after"), "not_allowed"),
        (send("hear", "CHALLENGE", "after"), "not_allowed"),
        (send("tell", "INFO", "before"), "not_allowed"),
        (send("hear", "CHALLENGE", "nobody"), "unknown_recipient"),
    ],
)
def test_the_bus_limits_phase_kind_and_recipient(store, action, code):
    assert talk(store, action).output("chair")["seen"][0] == [code]


@pytest.mark.parametrize(
    ("graph", "fault"), [({"a": ["b"], "b": ["a"]}, "cycle"), ({"a": ["ghost"]}, "depends on ghost")]
)
def test_a_plan_must_be_a_dag(graph, fault):
    written = {"workflow": "w", "nodes": [{"id": n, "agent": "a", "depends_on": d} for n, d in graph.items()]}
    with pytest.raises(ValidationError, match=fault):
        Plan.model_validate_json(json.dumps(written))


def test_an_unknown_tool_is_refused_by_name():
    with pytest.raises(TieoutError, match="the tool ghost"):
        Registry({"a": Scripted()}, {}).check(Plan(workflow="w", nodes=[Node(id="a", agent="a", tools=["ghost"])]))


@pytest.mark.parametrize(
    ("added", "fault"),
    [
        ({"tools": ["ghost"]}, "the tool ghost"),
        ({"depends_on": ["ghost"]}, "b depends on ghost"),
        ({"depends_on": ["b"]}, "cycle: b -> b"),
    ],
)
def test_so_is_a_fault_in_what_a_planner_adds(store, added, fault):
    agents = {"a": Scripted(Done(Continuation(nodes=[Node(id="b", agent="a", **added)])))}
    journal = run(store, agents, Node(id="a", agent="a", plans=True))
    assert fault in journal.stops()["a"].detail
    assert (journal.state.status, len(journal.state.plan.nodes)) == ("failed", 1)


def test_a_large_output_is_stored_by_reference(store):
    journal = run(store, {"a": Scripted(calls(*[{"n": 1}] * 1000))}, tools=[tool(double)])
    with store.engine.connect() as connection:
        assert len(json.dumps(connection.execute(nodes.select()).one().output)) < 100
    assert len(json.dumps(journal.output("a"))) > MAX_INLINE_BYTES


def test_a_run_works_inside_a_running_event_loop(store):
    async def notebook_cell():
        return run(store, {"a": Scripted()}).state.status

    assert asyncio.run(notebook_cell()) == "completed"
