"""The rules by which a run corrects itself, the routes of error codes, and the emergency stops."""

import json
import sys

import pytest
from model_servers import MODEL
from scripted import Number, Rig, Scripted, asks, calls, double, run, tool
from test_check_with_a_model import HONEST, open_desk, tieout, verdicts
from test_research_web import STAFF, found, page, queries
from web_servers import LOOPBACK, Response, loopback_web

import tieout as api
from tieout.models import ModelReply
from tieout.models.faults import ModelFault
from tieout.runtime import live
from tieout.runtime.contracts import Recovery
from tieout.runtime.probes import ProbeFilter, find_probes
from tieout.runtime.reflection import adjustments, short_input
from tieout.runtime.thresholds import Rules
from tieout.web import snapshots


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(live, "_WAITS_SECONDS", (0, 0))


@pytest.fixture
def site(monkeypatch):
    with loopback_web(monkeypatch) as served:
        found(served, page(served, "www.sec.gov", "Quillon Robotics, Inc. has 5,200 employees."))
        yield served


def spare(request: Number) -> Number:
    return Number(n=-request.n)


def in_turn(*numbers):
    return Scripted(*(calls({"n": n}) for n in numbers))


def fired(result):
    return [adjustment.rule for adjustment in result.adjustments or ()]


def outcomes(journal):
    found = find_probes(journal.store, ProbeFilter(run=journal.run_id, decision="tool"))
    return [(probe.subject, probe.outcome) for probe in found]


@pytest.mark.parametrize(
    ("route", "seen", "tried"),
    [
        (None, "unlucky", [("double", "failed")]),
        ("retry", "unlucky", [("double", "retry"), ("double", "retry"), ("double", "failed")]),
        ("fallback", {"n": -7}, [("double", "fallback"), ("spare", "ok")]),
    ],
)
def test_an_error_code_takes_its_route(store, route, seen, tried):
    tools = [tool(double, recovery=Recovery({"unlucky": route} if route else {}, "spare")), tool(spare)]
    journal = run(store, {"a": in_turn(7)}, tools=tools)
    assert (journal.output("a")["seen"], outcomes(journal)) == ([[seen]], tried)


def test_a_failure_that_is_handed_off_reaches_no_agent_and_is_tried_again_on_resuming(store):
    faults = [MemoryError]

    def hungry(request: Number) -> Number:
        if faults:
            raise faults.pop()
        return request

    rig = Rig(store, {"a": Scripted(calls({"n": 1}, name="hungry"))}, tools=[tool(hungry)])
    assert (rig.drive(), rig.journal.stops()["a"].reason) == ("failed", "hand_off")
    assert (rig.claim().drive(), rig.journal.output("a")["seen"]) == ("completed", [[{"n": 1}]])


@pytest.mark.parametrize(
    ("earlier", "rules", "switches"),
    [
        ([7] * 3, Rules(), False),
        ([7, 1, 7, 1, 7, 1, 7], Rules(), True),
        ([7] * 3 + [1] * 7 + [7], Rules(), False),  # The first has left the window.
        ([7] * 4, Rules(failure_rate=0.5), False),
        ([7], Rules(failure_window=2), True),
    ],
)
def test_a_tool_gives_way_to_its_fallback_only_over_the_rate(store, earlier, rules, switches):
    tools = [tool(double, recovery=Recovery({"unlucky": "fallback"}, "spare")), tool(spare)]
    journal = run(store, {"a": in_turn(*earlier, 5)}, tools=tools, rules=rules)
    assert journal.output("a")["seen"][-1] == [{"n": -5 if switches else 10}]
    assert [one.rule for one in adjustments(journal)] == ["failure_rate"] * switches


def test_one_runs_failures_do_not_count_against_another(store):
    tools = [tool(double, recovery=Recovery({"unlucky": "fallback"}, "spare")), tool(spare)]
    run(store, {"a": in_turn(*[7] * 5)}, tools=tools)
    assert run(store, {"a": in_turn(5)}, tools=tools).output("a")["seen"] == [[{"n": 10}]]


def test_a_failing_model_gives_way_in_the_same_way(store):
    asked = []

    async def refusing(request):
        asked.append(request.prompt)
        raise ModelFault("refused")

    async def willing(_):
        return ModelReply(text='{"n": 1}')

    journal = run(store, {"a": Scripted(*map(asks, "pqrstu"))}, models=[refusing, willing])
    assert (asked, journal.output("a")["seen"]) == (list("pqrs"), [[{"n": 1}]] * 6)
    assert [(one.rule, one.times) for one in adjustments(journal)] == [("failure_rate", 2)]


@pytest.mark.parametrize(("quick", "seconds", "seen"), [(True, 0, "shed"), (True, 600, {"n": 4}), (False, 0, {"n": 4})])
def test_only_optional_steps_of_a_slow_quick_request_are_shed(store, quick, seconds, seen):
    agent = Scripted(calls({"n": 1}), calls({"n": 2}, optional=True))
    journal = run(store, {"a": agent}, tools=[tool(double)], quick=quick, rules=Rules(slow_seconds=seconds))
    assert journal.output("a")["seen"] == [[{"n": 2}], [seen]]


def test_a_step_that_was_shed_stays_shed_when_the_run_is_resumed(store):
    def stop_here(step):
        raise KeyboardInterrupt

    agent = Scripted(calls({"n": 2}, optional=True))
    rig = Rig(store, {"a": agent}, tools=[tool(double)], quick=True, rules=Rules(slow_seconds=0))
    with pytest.raises(KeyboardInterrupt):
        rig.drive(stop_here)
    assert (rig.journal.state.status, rig.claim().drive()) == ("interrupted", "completed")
    assert (rig.journal.output("a")["seen"], outcomes(rig.journal)) == ([["shed"]], [("double", "shed")])


def test_a_quick_answer_says_which_search_it_left_out(site, monkeypatch):
    monkeypatch.setenv("TIEOUT_RULE_SLOW_SECONDS", "0")
    quick = api.research(STAFF, web=True, quick=True)
    assert (quick.answer.value, len(queries(site)), fired(quick)) == (5200, 1, ["slow_answer"])
    assert [(search.purpose, search.outcome) for search in quick.searches][-1] == ("opposite", "skipped")
    assert "evidence against the answer may have been missed" in quick.report.markdown.read_text()
    assert (fired(api.research(STAFF, web=True)), len(queries(site))) == ([], 3)


@pytest.mark.parametrize(
    ("question", "flags", "is_shed"),
    [(STAFF, [], True), (STAFF, ["--no-quick"], False), ("Why did Quillon Robotics hire employees?", [], False)],
)
def test_a_look_up_at_a_terminal_is_quick_unless_told(site, monkeypatch, question, flags, is_shed):
    monkeypatch.setenv("TIEOUT_RULE_SLOW_SECONDS", "0")
    monkeypatch.setattr(sys.modules["tieout.cli.research"], "_is_at_a_terminal", lambda: True)
    assert ("slow_answer: " in tieout("research", question, "--web", *flags).stderr) == is_shed


@pytest.mark.parametrize(
    ("typed", "is_short"),
    [
        ("revenue?", True),
        ("Net income", False),
        ("  cash   ? ", True),
        ("营收？", True),
        ("营收多少", False),
        ("？" * 4, True),
    ],
)
def test_a_chinese_character_counts_for_three_letters(typed, is_short):
    assert bool(short_input(Rules(), typed)) == is_short


def test_a_short_request_asks_for_more_unless_the_threshold_or_an_intent_allows_it(tmp_path, monkeypatch):
    (tmp_path / "note.md").write_text("Revenue was $5 million in 2031.")
    monkeypatch.setenv("TIEOUT_RULE_SHORTEST_INPUT", "30")
    short = api.research("What was revenue in 2031?", tmp_path / "note.md")
    assert (short.status, fired(short)) == ("needs_clarification", ["short_input"])
    assert api.research("What was revenue in 2031?", tmp_path / "note.md", intent="lookup").status == "answered"
    monkeypatch.delenv("TIEOUT_RULE_SHORTEST_INPUT")
    assert api.research("What was revenue in 2031?", tmp_path / "note.md").status == "answered"
    assert fired(api.research("revenue?", tmp_path / "note.md")) == ["short_input"]


def test_a_failing_search_provider_is_passed_over(site, monkeypatch):
    monkeypatch.setenv("TIEOUT_SEARCH_PROVIDERS", "brave,searxng")
    monkeypatch.setenv("TIEOUT_RULE_FAILURE_WINDOW", "1")
    site.route(LOOPBACK, "/res/v1/web/search", lambda _: Response("", 500))
    result = api.research(STAFF, web=True)
    assert (result.answer.value, fired(result)) == (5200, ["failure_rate"])
    assert (site.paths(LOOPBACK).count("/res/v1/web/search"), len(queries(site))) == (2, 2)  # One search's two tries.


def test_a_page_that_cannot_be_reached_is_taken_from_its_last_copy_with_that_date(site, monkeypatch):
    [first] = api.research(STAFF, web=True).sources
    monkeypatch.setattr(snapshots, "_FRESH_FOR", snapshots.timedelta(0))
    site.page("www.sec.gov", "/a", status=500)
    again = api.research(STAFF, web=True)
    assert (again.answer.value, again.sources[0].fetched_at) == (5200, first.fetched_at)
    found(site, site.page("www.sec.gov", "/never", status=500))
    assert "HTTP 500" in api.research(STAFF, web=True).sources[0].reason


def test_three_empty_replies_in_a_row_stop_the_asking_and_resume_asks_again(tmp_path, monkeypatch):
    with open_desk(tmp_path, monkeypatch) as desk:
        desk.replies(HONEST, "")
        done = desk.command("--model", MODEL, "--no-cache", "--calls-at-once", 1, "--json", claims=45)
        partial = json.loads(done.stdout)
        assert (done.returncode, len(desk.requests), partial["counts"]["supported"]) == (3, 1 + 3, 10)
        assert "one empty reply after another" in done.stderr
        assert "empty_replies" in tieout("traces", "--decision", "stop", "--failed").stdout
        desk.replies(HONEST)
        assert (verdicts(api.resume(partial["run_id"])), len(desk.requests)) == (["supported"] * 45, 4 + 4)


def test_empty_replies_with_answers_between_them_stop_nothing(tmp_path, monkeypatch):
    with open_desk(tmp_path, monkeypatch) as desk:
        desk.replies(*["", HONEST] * 4)
        assert verdicts(desk.check(40, calls_at_once=1)) == ["supported"] * 40


@pytest.mark.parametrize(("variable", "value"), [("TIEOUT_LIMIT_MEMORY_MB", "20"), ("TIEOUT_LIMIT_TURNS", "2")])
def test_a_limit_names_its_variable_and_holds_until_that_is_raised(tmp_path, monkeypatch, variable, value):
    with open_desk(tmp_path, monkeypatch) as desk:
        monkeypatch.setenv(variable, value)
        done = desk.command()
        assert (done.returncode, variable in done.stderr) == (3, True)
        monkeypatch.delenv(variable)
        assert tieout("resume", run := done.stderr.split()[-1]).returncode == 3
        monkeypatch.setenv(variable, "100000")
        assert tieout("resume", run).returncode == 0


@pytest.mark.parametrize(("variable", "value"), [("TIEOUT_RULE_FAILURE_RATE", "30"), ("TIEOUT_LIMIT_SECONDS", "nan")])
def test_a_bad_threshold_is_named(monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    with pytest.raises(api.TieoutError, match=variable):
        api.research("What was revenue in 2031?")
