"""Probes, spans, feedback and statistics."""

import os
import re
import subprocess
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st
from model_servers import MODEL, Raw, model_server, openai_chat
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from rooms import FREE_EXIT, build
from stand_in import only, stand_in, underwritten
from test_check_with_a_model import HONEST, open_desk, tieout
from test_cli import COMMAND
from test_run_commands import once, printed

import tieout as api
from tieout.runtime import control
from tieout.runtime.probes import Decision
from tieout.service.stats import Spread

PRICED = "openai-chat:gpt-4o"
CHILLERS = "Generators and chillers are N+1."


@pytest.fixture
def desk(tmp_path, monkeypatch):
    with open_desk(tmp_path, monkeypatch) as opened:
        yield opened


@pytest.fixture
def collector():
    """An OTLP endpoint on loopback. It yields its URL and the bodies that it was sent."""
    bodies = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", bodies
        server.shutdown()


def test_each_of_the_seven_decisions_leaves_a_probe_and_none_holds_a_documents_text(desk):
    run = desk.check().run_id
    shown = tieout("trace", run, "--json").stdout + tieout("traces", "--json").stdout
    trace = printed("trace", run)
    assert {probe["decision"] for probe in trace["probes"]} == set(get_args(Decision))
    assert all(len(probe["input_hash"]) == 64 and probe["outcome"] and probe["at"] for probe in trace["probes"])
    calls = [step["request_hash"] for step in trace["steps"] if step["action"].endswith("_CALL")]
    assert [probe["input_hash"] for probe in trace["probes"] if probe["decision"] == "tool"] == calls
    assert "executive" not in shown and str(desk.folder) not in shown
    assert "executive" in tieout("trace", run, "--payloads").stdout


def test_traces_are_searched_by_run_user_tool_risk_and_failure(desk, monkeypatch):
    runs = {}
    for user, first_reply in (("ana", HONEST), ("bo", "Certainly!")):
        monkeypatch.setenv("TIEOUT_USER", user)
        desk.replies(first_reply, HONEST)
        runs[user] = desk.check(cache=False).run_id

    def found(*flags):
        return [(p["user"], p["subject"], p.get("error_code")) for p in printed("traces", *flags)["probes"]]

    assert found("--tool", "read_draft") == [("ana", "read_draft", None), ("bo", "read_draft", None)]
    assert found("--user", "bo") == found("--run", runs["bo"][:6]) != found("--user", "ana")
    assert found("--failed") == [("bo", MODEL, "bad_reply")]
    assert (len(found("--risk", "l2", "--user", "ana")), found("--risk", "L1")) == (5, [])
    assert found("--limit", 1) == [("bo", "run", None)]


def test_a_paused_and_resumed_run_is_one_whole_trace_with_nothing_private_in_it(tmp_path, collector):
    (url, bodies), room = collector, tmp_path / "zanzibar"
    room.mkdir()
    (room / "zanzibar.md").write_text("Zanzibar Marine hired more welders because orders for ferries doubled.")
    with model_server(stand_in(read=once(control.pause, lambda _: {"findings": []}))) as server:
        variables = os.environ | server.environment | {"OTEL_EXPORTER_OTLP_ENDPOINT": url, "TIEOUT_USER": "zanzibar"}
        asked = ["research", "Why did Zanzibar Marine hire welders?", room, "--model", MODEL]
        assert subprocess.run([COMMAND, *asked], env=variables, capture_output=True).returncode == 3
        [run] = printed("runs")["runs"]
        subprocess.run([COMMAND, "resume", run["run_id"]], env=variables, capture_output=True, check=True)
    batches = (r.scope_spans for body in bodies for r in ExportTraceServiceRequest.FromString(body).resource_spans)
    spans = [span for scopes in batches for scope in scopes for span in scope.spans]
    by_id, trace = {span.span_id: span for span in spans}, printed("trace", run["run_id"])
    assert ({span.trace_id.hex() for span in spans}, len(by_id)) == ({run["trace_id"]}, len(spans))
    edges = Counter((s.name.split()[0], s.parent_span_id and by_id[s.parent_span_id].name.split()[0]) for s in spans)
    actions = Counter(step["action"] for step in trace["steps"])
    assert edges == {
        ("invoke_workflow", b""): 1,
        ("invoke_workflow", "invoke_workflow"): 1,
        ("invoke_agent", "invoke_workflow"): len(trace["plan"]["nodes"]) + 1,
        ("execute_tool", "invoke_agent"): actions["TOOL_CALL"],
        ("chat", "invoke_agent"): len(server.requests),
    }
    chat = {a.key: a.value for a in next(span for span in spans if span.name == "chat mock").attributes}
    assert (chat["gen_ai.provider.name"].string_value, chat["gen_ai.usage.input_tokens"].int_value > 0) == (
        "openai",
        True,
    )
    assert not any(word in b"".join(bodies).lower() for word in (b"zanzibar", b"welders", b"ferries"))


def test_a_bad_claim_is_traced_to_its_rule_and_counted_against_it(tmp_path):
    run = api.underwrite(build(tmp_path, FREE_EXIT)).run_id
    claims = printed("feedback", run)["claims"]
    claim = next(claim for claim in claims if "for convenience" in claim["text"])
    found = printed("feedback", run, "--claim", claim["id"], "--rating", "bad", "--comment", "Too harsh.")["provenance"]
    assert (found["made_by"].partition(".")[0], found["made_in"]["name"]) == ("legal_analyst", "run_checks")
    assert "citation_check" in [link["name"] for link in found["passed_through"]]
    assert printed("stats")["ratings_by_maker"] == {found["made_by"]: {"count": 1, "mean": 1}}
    cell = next(
        claim for claim in claims if re.fullmatch(r"(Facility|Loan|Amount)[^.]*: USD [\d.]+ million", claim["text"])
    )
    assert printed("feedback", run, "--claim", cell["id"])["provenance"]["made_by"] == "extract_facts.facility_amount"
    term = next(claim for claim in claims if claim["text"].startswith("gpu_count"))
    assert printed("feedback", run, "--claim", term["id"])["provenance"]["made_by"] == "extract_facts.gpu_count"


def test_a_models_claim_is_traced_to_its_call(tmp_path, monkeypatch):
    def odd(asked):
        concern = {"topic": "other_risk", "severity": "LOW", "text": CHILLERS, "quotes": [asked.cite(CHILLERS)]}
        return {"concerns": [concern]}

    packet, _ = underwritten(build(tmp_path), monkeypatch, expert=only("legal analyst", odd))
    found = printed("feedback", packet.run_id, "--claim", CHILLERS.lower())["provenance"]
    assert (found["made_by"], found["made_in"]["node"]) == (MODEL, "legal_analyst")
    [step] = [
        step
        for step in printed("trace", packet.run_id, "--payloads")["steps"]
        if (step["node"], f"{step['step']}.{step['slot']}") == ("legal_analyst", found["made_in"]["step"])
    ]
    assert CHILLERS in step["output"]["text"]


def test_a_verdict_is_traced_to_the_checker_or_to_the_call_that_judged_it(desk):
    judged = printed("feedback", desk.check(25).run_id, "--claim", "c15")["provenance"]
    assert (judged["made_by"], judged["made_in"]["step"].endswith(".1")) == (MODEL, True)
    assert (
        printed("feedback", desk.check(model=None).run_id, "--claim", "1")["provenance"]["made_in"]["name"]
        == "check_claims"
    )


def test_an_answer_is_traced_to_its_look_up(tmp_path):
    (tmp_path / "note.md").write_text("Revenue was $5 million in 2031.")
    run = api.research("What was revenue in 2031?", tmp_path / "note.md").run_id
    assert printed("feedback", run, "--claim", "c1")["provenance"]["made_by"] == "look_up"


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        (["--rating", "6"], "not a rating"),
        (["--comment", "Odd."], "goes with a --rating"),
        (["--claim", "chief"], "Several claims match 'chief' (c1, c2)"),
        (["--claim", "canteen"], "No claim matches"),
    ],
)
def test_bad_feedback_says_what_to_do(desk, flags, says):
    done = tieout("feedback", desk.check(2).run_id, *flags)
    assert (done.returncode, says in done.stderr, printed("stats")["ratings"]["count"]) == (2, True, 0)


def test_stats_give_percentiles_failure_rates_and_ratings_by_rule(desk):
    assert "no runs" in tieout("stats").stdout
    for tokens in (400_000, 800_000, 1_200_000):  # One, two and three dollars.
        desk.replies(lambda *asked, tokens=tokens: Raw(200, openai_chat(HONEST(*asked), tokens=(tokens, 0))))
        priced = desk.check(model=PRICED, cache=False).run_id
    desk.replies("Certainly!", HONEST)
    desk.check()
    terse = api.research("cash?").run_id
    for run, rating in ((terse, 5), (terse, 2), (priced, "good")):
        printed("feedback", run, "--rating", rating)
    stats = printed("stats", "--days", 1)
    checks = stats["workflows"]["review"]
    assert (checks["runs"], checks["cost_usd"], checks["unpriced"]) == (4, {"p50": 2, "p95": 3}, 1)
    assert 0 < checks["seconds"]["p50"] <= checks["seconds"]["p95"]
    assert stats["tools"][0] == {"name": MODEL, "calls": 2, "failures": 1, "failure_rate": 0.5}
    assert stats["ratings_by_rule"] == {
        "short_input": {"runs": 1, "count": 1, "mean": 2},
        "none": {"runs": 4, "count": 1, "mean": 5},
    }
    assert MODEL in tieout("stats").stdout


@given(st.lists(st.integers(0, 1000), min_size=1))
def test_a_percentile_is_the_least_value_that_so_many_do_not_exceed(values):
    spread = Spread.of(values)
    for value, percent in ((spread.p50, 50), (spread.p95, 95)):
        assert sum(v < value for v in values) * 100 < percent * len(values) <= sum(v <= value for v in values) * 100
