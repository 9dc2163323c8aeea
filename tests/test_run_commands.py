"""`show`, `pause`, `edit`, `resume`, `cancel` and `replay`, on the real workflows."""

import json
from contextlib import contextmanager

import pytest
from model_servers import MODEL, model_server
from rooms import build
from sqlalchemy import select, update
from stand_in import Asked, stand_in
from test_check_with_a_model import HONEST, open_desk, tieout
from test_model_runs import BUSY
from test_research_web import STAFF, found, page
from web_servers import loopback_web

import tieout as api
from tieout.runtime import control
from tieout.runtime.journal import Journal
from tieout.runtime.state import list_runs
from tieout.service.workspace import open_workspace
from tieout.store.tables import spending, steps
from tieout.underwriting.committee import agent as committee

NO_CACHE = api.ModelSettings(model=MODEL, cache=False)


def printed(*arguments):
    done = tieout(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@contextmanager
def latest():
    with open_workspace() as workspace:
        yield Journal(workspace.store, list_runs(workspace.store)[0].run_id)


def once(act, answer):
    """A model during whose first such answer something happens."""
    waiting = [act]

    def answering(*asked):
        if waiting:
            with latest() as journal:
                waiting.pop()(journal)
        return answer(*asked)

    return answering


def same(packet):
    return packet.model_dump(exclude={"run_id", "memo", "model"})


@pytest.fixture
def paused(tmp_path, monkeypatch):
    """A run on the clean room, paused while its assessment was being written."""
    room = build(tmp_path)
    with model_server(stand_in(report=once(control.pause, lambda _: {"sentences": []}))) as server:
        server.use(monkeypatch)
        with pytest.raises(api.RunStopped, match="was paused") as stop:
            api.underwrite(room, model=NO_CACHE)
        yield stop.value.run_id, room, server.requests


@pytest.fixture
def desk(tmp_path, monkeypatch):
    with open_desk(tmp_path, monkeypatch) as opened:
        yield opened


def pausing_check(desk, *flags):
    desk.replies(once(control.pause, HONEST))
    done = desk.command("--model", MODEL, "--no-cache", "--calls-at-once", 1, *flags, claims=25)
    assert done.returncode == 3
    return done.stderr.split()[-1]


def test_a_paused_run_shows_where_it_stands_and_ends_as_an_unbroken_one(paused):
    run, room, requests = paused
    view = printed("show", run)
    assert (view["status"], view["usage"]["calls"]) == ("paused", len(requests))
    assert [node["id"] for node in view["nodes"] if node["status"] != "done"] == ["report"]
    assert f"tieout resume {run}" in tieout("show", run[:5]).stdout
    resumed, sent = api.resume(run), len(requests)
    assert same(resumed) == same(api.underwrite(room, model=NO_CACHE))
    assert len(requests) == 2 * sent


def test_editing_an_expert_asks_only_what_has_changed(paused):
    run, _, requests = paused
    edited = printed("edit", run, "legal_analyst", "focus=the landlord's consent")
    assert edited["runs_again"] == ["legal_analyst", "committee", "questions", "report"]
    requests.clear()
    api.resume(run)
    [asked] = (Asked.of(request.system, request.user) for request in requests)
    assert (asked.expert, "the landlord's consent" in asked.text) == ("legal analyst", True)
    assert printed("replay", run)["is_whole"]


def test_editing_the_mandate_gives_the_memo_that_it_would_have_given(paused):
    run, room, _ = paused
    printed("edit", run, "extraction", "mandate.role=equity", "mandate.language=zh")
    assert printed("runs")["runs"][0]["title"] == "underwrite room as equity"
    assert same(api.resume(run)) == same(api.underwrite(room, role="equity", language="zh", model=NO_CACHE))


def test_a_bad_edit_is_refused_by_name_and_changes_nothing(paused):
    run, *_ = paused
    before = printed("show", run)
    for arguments, says in [
        (["nobody", "a=1"], "no node named 'nobody'"),
        (["legal_analyst", "web=true"], "'web' is not a parameter of legal_analyst that can be changed. Use focus"),
        (["extraction", "room=/etc"], "'room' is not a parameter"),
        (["extraction", "mandate.role=junior"], "mandate.role cannot be set so"),
        (["extraction", "mandate.rol=equity"], "no such key. Those beside it are role, language"),
        (["extraction", "mandate.role.x=1"], "role is not a table"),
        (["extraction", "mandate"], "KEY=VALUE"),
    ]:
        done = tieout("edit", run, *arguments)
        assert (done.returncode, says in done.stderr) == (2, True), done.stderr
    assert printed("show", run) == before


@pytest.mark.parametrize(("node", "again"), [("q1", ["q1", "report"]), ("plan", ["plan", "q1", "report"])])
def test_a_question_can_be_changed_in_one_step_or_for_the_whole_plan(tmp_path, monkeypatch, node, again):
    (tmp_path / "note.md").write_text("Revenue was $5 million in 2031. Net income was $2 million in 2031.")
    monkeypatch.setenv("TIEOUT_LIMIT_TURNS", "2")  # Enough for the planner alone.
    with pytest.raises(api.RunStopped) as stop:
        api.research("What was revenue in 2031?", tmp_path / "note.md")
    monkeypatch.setenv("TIEOUT_LIMIT_TURNS", "100")
    assert printed("edit", stop.value.run_id, node, "question=What was net income in 2031?")["runs_again"] == again
    result = api.resume(stop.value.run_id)
    assert (result.answer.value, result.plan.steps[0].question) == (2e6, "What was net income in 2031?")


def test_a_running_run_cannot_be_resumed_by_another(desk):
    codes = []

    def meddle(journal):
        with pytest.raises(api.TieoutError) as refusal:
            api.resume(journal.run_id)
        codes.append((refusal.value.code, list_runs(journal.store)[0].status))

    desk.replies(once(meddle, HONEST))
    assert (desk.check().passes(strict=True), codes, len(desk.requests)) == (True, [("conflict", "running")], 1)


def test_a_cancelled_run_stays_cancelled(desk):
    run = pausing_check(desk)
    assert printed("pause", run)["status"] == "paused"
    assert printed("cancel", run)["status"] == printed("cancel", run)["status"] == "cancelled"
    for command in (["resume"], ["pause"], ["feedback"], ["edit", run, "review", "neural=true"]):
        done = tieout(*command, *[run] * (len(command) == 1))
        assert (done.returncode, "cancelled" in done.stderr) == (2, True)
    assert len(desk.requests) == 1


def test_a_completed_run_cannot_be_stopped_or_changed(desk):
    run = desk.check().run_id
    commands = (["pause", run], ["cancel", run], ["edit", run, "review", "neural=true"])
    assert [tieout(*command).returncode for command in commands] == [2, 2, 2]


@pytest.mark.parametrize("flags", [[], ["--max-seconds", 3600]])
def test_a_pause_earns_no_second_budget_and_nor_does_another_limit(desk, monkeypatch, flags):
    monkeypatch.setenv("TIEOUT_MAX_CALLS", "2")
    done = tieout("resume", pausing_check(desk), *flags)
    assert (done.returncode, "--max-calls 2 had no room" in done.stderr, len(desk.requests)) == (3, True, 2)


def test_time_that_was_spent_before_a_pause_still_counts(desk):
    run = pausing_check(desk, "--max-seconds", 1000)
    with latest() as journal:
        assert journal.store.scalar(select(spending.c.seconds)) == pytest.approx(journal.state.seconds) != 0
        journal.store.write(update(spending).values(seconds=1000))
    assert (tieout("resume", run).returncode, len(desk.requests)) == (3, 1)


def test_a_call_that_a_cancel_cuts_off_is_counted_apart(desk):
    desk.replies(once(control.cancel, HONEST))
    run = desk.command("--model", MODEL).stderr.split()[1]
    view = printed("show", run)
    assert (view["status"], view["usage"]["calls"], view["calls_cut_off"]) == ("cancelled", 0, 1)


@pytest.mark.parametrize(("sources", "supported"), [("stored", 25), ("current", 0)])
def test_a_source_that_changed_is_stale_data_until_the_user_chooses(desk, sources, supported):
    run = pausing_check(desk)
    (desk.folder / "minutes.md").write_text("The canteen has a new menu.")
    with pytest.raises(api.TieoutError, match=r"stale_data.*minutes\.md was changed") as refusal:
        api.resume(run)
    assert (refusal.value.code, printed("show", run)["status"]) == ("stale_data", "paused")
    result = printed("resume", run, "--sources", sources)
    assert (result["counts"]["supported"], "adjustments" in result) == (supported, sources == "stored")


def test_files_that_come_or_go_are_named_too_and_a_touch_is_no_change(paused):
    run, room, _ = paused
    first, second, *_ = sorted(room.iterdir())
    first.unlink()
    second.write_bytes(second.read_bytes())
    (room / "late.md").write_text("A late note.")
    assert f"{first.name} was removed, late.md was added. To go on" in tieout("resume", run).stderr


def test_a_source_that_changes_while_the_run_goes_on_is_reported_with_the_result(desk, home):
    desk.replies(once(lambda _: (desk.folder / "minutes.md").write_text("Withdrawn."), HONEST))
    done = desk.command("--model", MODEL)
    assert (done.returncode, "stale_data: Since the run began, minutes.md was changed" in done.stderr) == (0, True)
    assert "A source has changed since it was read" in next(home.glob("checks/*.html")).read_text()
    assert [probe["error_code"] for probe in printed("traces", "--failed")["probes"]] == ["stale_data"]


def test_a_run_with_a_model_is_replayed_without_it_or_its_files(tmp_path, monkeypatch):
    with model_server(stand_in(**BUSY)) as server:
        server.use(monkeypatch)
        run = api.underwrite(room := build(tmp_path), model=MODEL).run_id
    monkeypatch.delenv("OPENAI_API_KEY")
    room.rename(tmp_path / "gone")
    before = printed("trace", run, "--payloads")
    replayed = printed("replay", run)
    assert (replayed["steps"], replayed.get("difference")) == (sum(s["attempt"] == 1 for s in before["steps"]), None)
    assert 0 < replayed["recomputed"] < replayed["steps"]
    assert printed("trace", run, "--payloads") == before


def test_a_run_on_the_web_is_replayed_without_it(monkeypatch):
    with loopback_web(monkeypatch) as site:
        found(
            site,
            page(site, "www.sec.gov", "Quillon Robotics has 5,200 employees."),
            site.page("a.gov", "/", status=500),
        )
        run, asked = api.research(STAFF, web=True).run_id, len(site.requests)
        assert (printed("replay", run).get("difference"), len(site.requests)) == (None, asked)


def test_an_unfinished_run_is_replayed_as_far_as_it_got(desk):
    assert "as far as it got" in tieout("replay", pausing_check(desk)).stdout


def test_replay_names_the_first_step_that_a_change_of_code_alters(tmp_path, monkeypatch):
    run = api.underwrite(build(tmp_path)).run_id
    monkeypatch.setattr(committee, "GATE", 99)
    done = tieout("replay", run, "--json")
    found = json.loads(done.stdout)["difference"]
    assert (done.returncode, found["node"], found["action"]) == (1, "committee", "REFLECT")
    assert found["detail"] == "its result differs at gate: it was 90.0, and is now 99.0"


@pytest.mark.parametrize(
    ("tampered", "change", "differs_at"),
    [
        ("split_draft", {"output": {"claims": []}}, "split_draft"),
        (MODEL, {"output": {"text": '{"rulings": []}'}}, "quality"),
        ("read_sources", {"void": True}, "read_sources"),
    ],
)
def test_replay_finds_a_journal_that_was_altered(desk, tampered, change, differs_at):
    run = desk.check().run_id
    with latest() as journal:
        journal.store.transact(lambda connection: connection.execute(update(steps).filter_by(name=tampered), change))
    assert json.loads(tieout("replay", run, "--json").stdout)["difference"]["name"] == differs_at
