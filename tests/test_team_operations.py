"""The audit log, switches, limits, deletion, retention, the sample, metrics, and the admin's commands."""

import json
import logging
import re
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from model_servers import MODEL, model_server
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import delete, func, select, text, update
from team import NOTE, QUESTION, everything_stored, multipart, open_firm
from test_check_with_a_model import HONEST, MINUTES, PARAPHRASE
from test_check_with_a_model import tieout as command
from test_run_commands import printed

import tieout
from tieout.policy import audit
from tieout.server import door
from tieout.service import deleting, operating, sampling, showing
from tieout.service.dispatching import take_up
from tieout.service.workspace import open_workspace
from tieout.store import team_tables
from tieout.store.faults import StoreError
from tieout.store.tables import blobs

ALERTS = Path(__file__).parent.parent / "examples" / "alerts.yml"


def test_the_audit_log_cannot_be_changed_and_shows_it_if_it_is(store):
    for number in range(4):
        audit.record(store, "ana", "export", f"r{number}")
    head, table = audit.verify(store).head, team_tables.audit
    for statement in (update(table).values(user="cal"), delete(table)):
        with pytest.raises(StoreError, match="append-only"):
            store.write(statement)
    for trigger in (
        ["audit_no_update", "audit_no_delete"] if store.engine.name == "sqlite" else ["audit_is_append_only ON audit"]
    ):
        store.write(text(f"DROP TRIGGER {trigger}"))
    store.write(delete(table).filter_by(number=4))
    assert (audit.verify(store).fault, "cut or rewritten" in audit.verify(store, head).fault) == (None, True)
    store.write(delete(table).filter_by(number=2))
    assert audit.verify(store).fault == "Entry 3 does not follow entry 1."
    store.write(update(table).filter_by(number=1).values(user="cal"))
    assert audit.verify(store).fault == "Entry 1 has been altered."


def test_the_audit_log_says_who_did_and_tried_what_and_holds_no_text(firm):
    run = firm.ana.look_up(firm.ana.room())
    firm.ana.search("quince")
    firm.cal("GET", f"runs/{run}/result")
    log = firm.ada("GET", "audit")
    deeds = [(e["user"], e["action"], e["outcome"]) for e in log.json()["items"] if e["user"] in ("ana", "cal")]
    assert deeds == [
        *(("ana", did, "done") for did in ("add_collection", "upload", "start", "research", "search")),
        ("cal", "get_result", "not_found"),
    ]
    assert not re.search("quince|revenue|note.md", log.text, re.I)
    assert (firm.rex.refused("GET", "audit"), audit.verify(firm.operator().store).fault) == ("policy_denied", None)


def test_logs_and_errors_hold_no_secret_text_sql_or_stack(firm, caplog, monkeypatch):
    def broken(*_):
        raise RuntimeError("SELECT quince FROM a.b@example.com")

    monkeypatch.setattr(showing, "show", broken)
    with caplog.at_level(logging.INFO, "tieout"):
        answers = [
            firm.ana("GET", "runs/abc?q=quince"),
            firm.ana("GET", "quince"),
            firm.ana("POST", "search", {"query": ["quince"]}),
            firm.ana("POST", "search", content=b'{"query": "quince'),
        ]
        with firm.operator().store.engine.begin() as connection:
            connection.execute(text("ALTER TABLE resources RENAME TO elsewhere"))
        answers.append(firm.ana("GET", "documents"))
    logged = "\n".join(record.getMessage() for record in caplog.records if record.name.startswith("tieout"))
    assert [answer.status_code for answer in answers] == [500, 404, 422, 422, 503]
    assert f"{answers[0].headers['x-request-id']} RuntimeError at " in logged
    assert not re.search(f"quince|SELECT|example.com|{firm.ana.token}", logged + "".join(a.text for a in answers))
    assert not any(re.search(r"\.py|tieout\.db|resources", answer.text) for answer in answers)


def test_a_tenants_rate_limit_and_open_runs_do_not_touch_another(firm):
    body = {"collection_id": firm.ana.room(), "question": QUESTION}
    firm.set(open_runs=1)
    assert [firm.ana("POST", "research", body).status_code for _ in range(2)] == [200, 429]
    firm.set(requests_per_minute=3)
    answers = [person("GET", "me") for person in (firm.ana, firm.cal) * 2]
    assert ([answer.status_code for answer in answers], answers[-1].headers["retry-after"]) == (
        [200, 200, 200, 429],
        "1",
    )
    assert firm.rival("GET", "me").is_success


def test_a_body_past_its_limit_is_refused(firm, monkeypatch):
    monkeypatch.setattr(door, "MAX_UPLOAD_BYTES", 2**20)
    assert firm.ana.refused("POST", "documents", files=multipart({"a.md": "x" * 2**20})) == "too_large"
    assert firm.ana.refused("POST", "search", content=iter([b" " * 2**20] * 3)) == "too_large"
    assert firm.ana.refused("POST", "search", {"query": "a\0b"}) == "invalid"


def test_a_tool_that_is_switched_off_stops_a_run_which_then_goes_on(firm):
    firm.ada.ok("PUT", "switches", {"tool": "look_up", "off": True, "reason": "under repair"})
    run = firm.ana.look_up(firm.ana.room())
    assert "look_up has been switched off (under repair)" in firm.ana.ok("GET", f"runs/{run}")["message"]
    assert firm.rival.ok("GET", f"runs/{firm.rival.look_up(firm.rival.room())}")["status"] == "completed"
    assert firm.rex.refused("PUT", "switches", {"tool": "look_up", "off": False}) == "policy_denied"
    assert firm.ada.refused("PUT", "switches", {"tool": "lookup", "off": True}) == "bad_request"
    firm.ada.ok("PUT", "switches", {"tool": "look_up", "off": False})
    firm.ana.ok("POST", f"runs/{run}/resume", {})
    take_up("firm", run)
    assert firm.ana.ok("GET", f"runs/{run}/result")["result"]["answer"]["value"] == 5e6


def test_an_intent_that_is_switched_off_stops_its_runs_too_and_the_operator_sees_it(firm):
    run = firm.ana.ok("POST", "research", {"collection_id": firm.ana.room(), "question": QUESTION})["run_id"]
    firm.ada.ok("PUT", "switches", {"tool": "research", "off": True})
    take_up("firm", run)
    assert (firm.ana.ok("GET", f"runs/{run}")["status"], firm.ana.refused("POST", f"runs/{run}/resume", {})) == (
        "failed",
        "policy_denied",
    )
    assert [one["tenant"] for one in printed("admin", "switch", "on")["off"]] == ["firm"]


def test_the_switch_for_all_stops_every_tenant_and_no_tenants_admin_can_undo_it(firm, tmp_path):
    run = firm.ana.look_up(collection := firm.ana.room())
    printed("admin", "switch", "off")
    firm.ada.ok("PUT", "switches", {"off": False})
    attempts = [
        ("research", {"collection_id": collection, "question": QUESTION}),
        (f"runs/{run}/exports", {}),
        ("search", {"query": "a"}),
    ]
    assert {firm.ana.refused("POST", *attempt) for attempt in attempts} == {"policy_denied"}
    assert firm.rival.refused("POST", "collections", {"name": "A"}) == "policy_denied"
    assert "switched off" in command("research", QUESTION).stderr
    assert firm.ana("GET", f"runs/{run}/result").is_success
    assert printed("admin", "switch", "on") == {"off": []}


def test_whoever_takes_a_run_over_is_the_only_one_to_steer_it(firm):
    body = {"collection_id": firm.ana.room(access={"everyone": "read"}), "question": QUESTION}
    run = firm.ana.ok("POST", "research", body)["run_id"]
    assert firm.cal.refused("POST", f"runs/{run}/takeover") == "policy_denied"
    assert firm.rex.ok("POST", f"runs/{run}/takeover")["status"] == "paused"
    assert {firm.ana.refused("POST", f"runs/{run}/{step}", {}) for step in ("resume", "cancel", "takeover")} == {
        "policy_denied"
    }
    firm.rex.ok(
        "POST", f"runs/{run}/edits", {"node": "plan", "values": {"question": "Why is quince served on Fridays?"}}
    )
    firm.rex.ok("POST", f"runs/{run}/resume", {})
    take_up("firm", run)
    view = firm.ana.ok("GET", f"runs/{run}")
    assert (view["status"], view["taken_over_by"], "quince" in view["title"]) == ("completed", "rex", True)
    assert firm.ana.refused("DELETE", f"runs/{run}/takeover") == "policy_denied"
    operating.set_user(firm.operator(), "rex", None, None, active=False)
    firm.ana.ok("DELETE", f"runs/{run}/takeover")
    assert (firm.ana.confirmed(f"runs/{run}/exports")["status"], firm.ria.refused("POST", f"runs/{run}/takeover")) == (
        "done",
        "conflict",
    )


def test_deleting_a_document_leaves_no_byte_of_it_and_spares_what_others_hold(monkeypatch, tmp_path, database_url):
    monkeypatch.setenv("TIEOUT_DATABASE_URL", database_url)
    secret = f"{MINUTES} The password is zugzwang."
    with model_server(HONEST) as server, open_firm(tieout.ModelSettings(model=MODEL).choice()) as firm:
        server.use(monkeypatch)
        ana, store = firm.ana, firm.operator().store
        collection = ana.room({"zugzwang.md": secret, "note.md": NOTE}, {"everyone": "read"})
        kept = firm.cal.look_up(firm.cal.room())
        run = firm.cal.run("check", collection_id=collection, draft_text=PARAPHRASE, use_model=True)
        firm.cal.ok("POST", f"runs/{run}/feedback", {"rating": 1, "comment": "zugzwang"}, key="k")
        firm.cal.confirmed(f"runs/{run}/exports")
        assert ana.search("zugzwang") and b"chief executive" in everything_stored(store)
        outcome = ana.confirmed(f"resources/{collection}/deletion")
        assert firm.rex.approve(outcome).json()["status"] == "done"
        assert (ana.search("zugzwang"), firm.cal.refused("GET", f"runs/{run}")) == ([], "not_found")
        on_disk = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
        assert not re.search(b"zugzwang|chief executive", everything_stored(store) + on_disk)
        assert firm.cal.search("quince") and firm.cal("GET", f"runs/{kept}/result").is_success
        monkeypatch.setenv("TIEOUT_TOKEN", firm.cal.token)
        assert "difference" not in printed("replay", kept)


def test_deleting_a_local_run_takes_its_files_and_leaves_a_twin_whole(tmp_path, home):
    (tmp_path / "note.md").write_text(NOTE)
    first, twin = (tieout.research(QUESTION, tmp_path / "note.md") for _ in range(2))
    for run, is_last in ((first, False), (twin, True)):
        assert command("approve", command("delete", run.run_id, "--yes").stderr.split()[-1]).returncode == 0
        assert not run.report.html.exists()
        assert is_last or "difference" not in printed("replay", twin.run_id)
    with open_workspace() as workspace:
        assert workspace.store.scalar(select(func.count()).select_from(blobs)) == 0


def test_retention_takes_the_old_and_keeps_a_document_that_was_lately_changed_or_read(firm):
    collection, store = firm.ana.room({"old.md": "Gone.", "note.md": "Earlier."}), firm.operator().store
    firm.ana.look_up(collection)
    firm.ana.room()
    still_read = firm.ana.room({"read.md": NOTE})
    for table in (team_tables.resources, team_tables.versions):
        store.write(update(table).values(created_at=datetime.now(UTC) - timedelta(days=31)))
    firm.ana.upload({"note.md": NOTE}, collection_id=collection)
    firm.ana.look_up(still_read)
    assert deleting.purge(firm.operator()).deleted == 0
    firm.set(retention_days=30, stage="shadow")
    assert deleting.purge(firm.operator()).deleted == 0
    firm.set(stage="low_risk")
    assert printed("admin", "purge", "--tenant", "firm")["deleted"] == 4
    assert {one["name"] for one in firm.ana.ok("GET", "documents")["items"]} == {"note.md", "read.md"}
    assert len(firm.ana.ok("GET", "collections")["items"]) == 2


def test_the_sample_leans_to_failed_runs_and_leaves_out_what_is_rated_or_forbidden(firm):
    collection = firm.ana.room(access={"role:reviewer": "read"})
    sound, rated, _ = firm.ana.look_up(collection), firm.ana.look_up(collection), firm.cal.look_up(firm.cal.room())
    firm.ada.ok("PUT", "switches", {"tool": "look_up", "off": True})
    failed = firm.ana.look_up(collection)
    firm.rex.ok("POST", f"runs/{rated}/feedback", {"rating": 5})
    drawn = firm.rex.ok("GET", "sample")["runs"]
    assert {run["run_id"]: run["reasons"] for run in drawn} == {sound: [], failed: ["failed"]}
    assert firm.ana.refused("GET", "sample") == "policy_denied"
    runs = [sampling.Sampled(**run) for run in drawn]
    firsts = Counter(sampling.drawn(runs, 1, str(seed))[0].run_id for seed in range(2_000))
    assert firsts[failed] / 2_000 == pytest.approx(6 / 7, abs=0.04)


def test_metrics_are_a_tenants_own_and_have_all_that_the_example_alerts_use(firm):
    firm.set(daily_cost_usd=5, daily_calls=100)
    firm.ana.look_up(firm.ana.room())

    def samples(person):
        families = text_string_to_metric_families(person("GET", "/metrics").text)
        return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}

    ours, theirs = samples(firm.ada), samples(firm.rival)
    assert (ours["tieout_runs", "completed"], theirs["tieout_runs", "completed"]) == (1, 0)
    assert (
        ours["tieout_http_requests_total", "POST", "/v1/research", "200"]
        == ours["tieout_tool_calls_last_hour", "look_up"]
        == 1
    )
    assert set(re.findall(r"tieout_\w+", ALERTS.read_text())) <= {name for name, *_ in ours}
    assert firm.ana.refused("GET", "/metrics") == "policy_denied"


def test_an_admin_manages_people_and_tokens_from_the_command_line(monkeypatch):
    printed("admin", "tenant", "add", "Acme")
    settings = printed("admin", "tenant", "set", "stage=Low-Risk", "automatic=export, submit", "--tenant", "acme")
    assert settings["settings"]["automatic"] == ["export", "submit"]
    printed("admin", "user", "add", "Ana", "--tenant", "acme")
    token = printed("admin", "token", "issue", "ana", "--tenant", "acme")
    assert token["secret"] not in json.dumps(printed("admin", "token", "list", "--tenant", "acme"))
    local = tieout.research("cash?").run_id
    monkeypatch.setenv("TIEOUT_TOKEN", token["secret"])
    assert (printed("runs")["runs"], command("show", local).returncode) == ([], 2)
    own = tieout.research("cash?").run_id
    assert printed("admin", "access", own, "role:reviewer=read", "--tenant", "acme")["access"] == {
        "role:reviewer": "read"
    }
    printed("admin", "token", "revoke", token["id"], "--tenant", "acme")
    assert "revoked" in command("runs").stderr
    assert printed("admin", "audit", "--verify", "--tenant", "acme")["entries"] == 7


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["user", "add", "ana lee"], "cannot be a name"),
        (["user", "add", "ana", "--tenant", "ghost"], "no tenant 'ghost'"),
        (["token", "issue", "ghost"], "no user 'ghost'"),
        (["tenant", "set", "stag=shadow"], "Use stage, automatic"),
        (["tenant", "set", "daily_calls=-1"], "daily_calls cannot be set so"),
        (["switch", "off", "--tool", "serch_web"], "not a tool"),
    ],
)
def test_an_admins_mistake_is_named(arguments, says):
    done = command("admin", *arguments)
    assert (done.returncode, says in done.stderr) == (2, True)


def test_a_token_expires(firm):
    firm.ana.token = operating.issue_token(firm.operator(), "ana", 1e-9).secret
    assert firm.ana.refused("GET", "me") == "unauthenticated"
