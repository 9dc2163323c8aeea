"""A whole underwriting run with a model: its calls, roles, budget and faults."""

import json
import re
import threading
from collections import Counter
from pathlib import Path

import pytest
from model_servers import KEY, MODEL, Raw, model_server
from rooms import FREE_EXIT, build
from stand_in import Asked, labels, stand_in, underwritten
from test_check_with_a_model import tieout as command
from test_model_deliberation import FEE, FOR_THE_COUNTER, WITH_FEE, countered
from test_model_extraction import OBLIQUE, WARRANTY

import tieout
from tieout.service import history
from tieout.service.workspace import open_workspace


def busy_expert(asked):
    """It uses every turn that it has."""
    if "This is your last turn" not in asked.text:
        return {"calls": [{"tool": "search", "query": f"more {len(asked.text)}"}]}
    topic = re.search(r"Your topics:\n- (\w+)", asked.text)[1]
    return {"concerns": [{"topic": topic, "severity": "CRITICAL", "text": "It is odd.", "quotes": [asked.cite("N+1")]}]}


def busy_report(asked):
    said = "It is sound." if "<your_draft>" in asked.text else "It is well."
    return {"sentences": [{"kind": "fact", "text": text, "uses": ["pue"]} for text in (said, "It is 7%.")]}


BUSY = {
    "extract": WARRANTY,
    "label": labels({"four years": "warranty_months"}),
    "expert": busy_expert,
    "challenge": countered(FEE),
    "chair": FOR_THE_COUNTER,
    "report": busy_report,
}


@pytest.fixture
def room(tmp_path):
    return build(tmp_path, FREE_EXIT, WITH_FEE, *OBLIQUE, add={f"note-{n}.md": f"# Note {n}" for n in range(3)})


def trace_of(run_id):
    with open_workspace() as workspace:
        return history.trace(workspace, run_id)


def result(packet):
    return (
        packet.model_dump(exclude={"run_id", "memo", "model", "adjustments"}),
        packet.model.kept,
        packet.model.rejected,
    )


def test_a_model_that_uses_every_turn_stays_within_70_calls_and_20_in_a_row(room, monkeypatch):
    packet, asked = underwritten(room, monkeypatch, **BUSY)
    assert {one.kind for one in asked} == {*BUSY, "judge", "questions"}
    assert 55 < len(asked) == packet.model.calls <= 70
    trace = trace_of(packet.run_id)
    turns = {(s.node, s.thread, s.step) for s in trace.steps if s.sent}
    in_thread = Counter((node, thread) for node, thread, _ in turns)
    longest = Counter()  # The replies to one batch of messages run side by side, as do the experts.
    for (node, thread), count in in_thread.items():
        stage = (next(n.agent for n in trace.plan.nodes if n.id == node), thread.partition(".")[0])
        longest[stage] = max(longest[stage], count)
    assert longest.total() <= 20
    assert sum(agent.calls for agent in trace.agents.values()) == len(asked)
    assert re.search(r"^gpu_engineer +\d+ +0 +[\d,]+ +\d+ +unknown", command("trace", packet.run_id).stdout, re.M)


def test_the_experts_are_asked_side_by_side(room, monkeypatch):
    everyone = threading.Barrier(11)
    packet, _ = underwritten(room, monkeypatch, expert=lambda _: {"concerns": []} if everyone.wait(60) >= 0 else None)
    assert packet.model.fell_back == ()


def test_each_role_goes_to_its_model(room, monkeypatch):
    settings = tieout.ModelSettings(model=MODEL, small_model="openai-chat:small", role_models={"report": "ollama:pen"})
    with model_server(stand_in(**BUSY)) as server:
        server.use(monkeypatch)
        tieout.underwrite(room, model=settings)
    used = {(Asked.of(request.system, "").kind, request.body["model"]) for request in server.requests}
    assert {pair for pair in used if pair[1] != "mock"} == {
        ("extract", "small"),
        ("questions", "small"),
        ("report", "pen"),
    }


@pytest.mark.parametrize("calls", [0, 20, 48])
def test_a_spent_budget_gives_a_memo_and_resuming_gives_the_unbroken_result(room, monkeypatch, calls):
    unbroken, all_asked = underwritten(room, monkeypatch, **BUSY)
    with model_server(stand_in(**BUSY)) as server:
        server.use(monkeypatch)
        done = command("underwrite", room, "--model", MODEL, "--no-cache", "--max-calls", calls, "--json")
        partial = json.loads(done.stdout)
        assert (done.returncode, len(server.requests), partial["decision"]["ruling"]) == (3, calls, "DEFER")
        assert f"tieout resume {partial['run_id']}" in done.stderr
        memo = Path(partial["memo"]["markdown"]).read_text()
        assert "The budget was spent, so some or all of this work was done by rules alone" in memo
        resumed = tieout.resume(partial["run_id"], max_calls=100)
    assert result(resumed) == result(unbroken)
    assert len(server.requests) == len(all_asked) == resumed.model.calls
    assert "budget" not in resumed.memo.markdown.read_text()


def test_a_model_that_never_answers_leaves_the_rules_result_and_the_memo_says_so(room, monkeypatch):
    down = Raw(500, {"error": {"message": KEY}}, {"retry-after-ms": 1})
    with model_server(lambda *_: down) as server:
        server.use(monkeypatch)
        packet = tieout.underwrite(room, model=MODEL)
    assert result(packet)[0] == tieout.underwrite(room).model_dump(exclude={"run_id", "memo", "model", "adjustments"})
    assert [adjustment.rule for adjustment in packet.adjustments] == ["failing_model"]
    first_page = packet.memo.markdown.read_text().partition("## Terms")[0]
    assert re.search(
        r"Fell back to rules.*server failed.*extraction, GPU engineer, .* questions and report", first_page
    )
    assert KEY not in trace_of(packet.run_id).model_dump_json()


def test_a_model_that_cannot_do_one_role_is_given_up_on_in_that_role_alone(room, monkeypatch):
    packet, asked = underwritten(room, monkeypatch, {"calls_at_once": 1}, expert=lambda _: "As an expert, I agree.")
    kinds = Counter(one.kind for one in asked)
    assert (kinds["expert"], kinds["challenge"], kinds["report"]) == (3 * 2, 0, 1)
    assert len(packet.model.fell_back) == 11 + 1  # Each expert, and the answer to the committee's challenge.


def test_a_wrong_key_fails_at_once(room, monkeypatch):
    with model_server(lambda *_: Raw(401, {"error": {"message": KEY, "code": "invalid_api_key"}})) as server:
        server.use(monkeypatch)
        done = command("underwrite", room, "--model", MODEL)
    assert (done.returncode, len(server.requests), "did not accept the key" in done.stderr) == (2, 1, True)


def test_a_dry_run_brackets_the_calls_that_are_then_made(room, monkeypatch):
    estimate = json.loads(command("underwrite", room, "--model", "openai:gpt-4o", "--dry-run", "--json").stdout)
    _, asked = underwritten(room, monkeypatch, **(BUSY | {"expert": lambda _: {"concerns": []}}))
    assert estimate["low"]["calls"] <= len(asked) <= estimate["high"]["calls"]
    assert 0 < estimate["low"]["cost_usd"] < estimate["high"]["cost_usd"]
