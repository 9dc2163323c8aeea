"""`tieout serve` itself, in a process of its own."""

import subprocess
import time
from pathlib import Path

import psutil
from model_servers import MODEL, held_back, model_server
from rooms import CLEAN
from team import QUESTION, Firm, Person, events_of, served
from test_check_with_a_model import HONEST, MINUTES, PARAPHRASE
from test_cli import COMMAND, tieout

from benchmarks import server_load
from benchmarks.rig.sites import open_site
from tieout.service.workspace import open_workspace

SCHEMATHESIS = Path(COMMAND).with_name("schemathesis")


def test_it_starts_with_no_set_up_and_underwrites_an_uploaded_room(tmp_path):
    with served(log := tmp_path / "log") as (server, printed, client):
        assert printed["url"].startswith("http://127.0.0.1:")
        admin = Person(printed["user"], "local", printed["token"], client)
        run = admin.ok("POST", "underwrite", {"collection_id": admin.room(CLEAN)})["run_id"]
        events = events_of(admin, run)
        assert (events[-1][0], events[-1][1]["status"]) == ("end", "completed")
        assert len({data["id"] for name, data in events if name == "node" and data["status"] == "done"}) == 15
        assert admin.ok("GET", f"runs/{run}/result")["result"]["decision"]["ruling"] == "APPROVE"
        busy = tieout("serve", "--port", printed["url"].rpartition(":")[2])
        assert (busy.returncode, "Choose another --port" in busy.stderr) == (2, True)
    assert server.returncode == 0
    with served(log) as (_, again, client):
        assert ("token" in again, Person("", "", admin.token, client).ok("GET", "me")["role"]) == (False, "admin")
    assert (admin.token in log.read_text(), "Traceback" in log.read_text()) == (False, False)


def test_a_run_that_a_killed_server_left_is_finished_by_the_next(tmp_path, monkeypatch):
    slow, asked, release = held_back(HONEST)
    with model_server(slow) as model:
        model.use(monkeypatch)
        with served(tmp_path / "log", "--model", MODEL) as (server, printed, client):
            admin = Person("", "local", printed["token"], client)
            body = {"collection_id": admin.room({"minutes.md": MINUTES}), "draft_text": PARAPHRASE, "use_model": True}
            run = admin.ok("POST", "check", body)["run_id"]
            assert asked.wait(60)
            for process in (psutil.Process(server.pid), *psutil.Process(server.pid).children(recursive=True)):
                process.kill()
        release.set()
        with served(tmp_path / "log", "--model", MODEL) as (_, _, admin.client):
            deadline = time.monotonic() + 60
            while not (result := admin("GET", f"runs/{run}/result")).is_success and time.monotonic() < deadline:
                time.sleep(0.2)
    assert result.json()["result"]["counts"]["supported"] == 1


def test_on_postgresql_and_temporal_it_hands_runs_to_the_workers(postgres, temporal):
    with (
        open_site(postgres, temporal) as site,
        served(site.folder / "log", environment=site.environment) as (*_, client),
    ):
        firm, [worker] = Firm(site.workspace(), client), site.workers(None)
        run = firm.ana.ok("POST", "research", {"collection_id": firm.ana.room(), "question": QUESTION})["run_id"]
        assert events_of(firm.ana, run)[-1][1]["status"] == "completed"
        assert {node["worker"].rpartition(":")[2] for node in firm.ana.ok("GET", f"runs/{run}")["nodes"]} == {
            str(worker.pid)
        }
        assert firm.ana.ok("GET", f"runs/{run}/result")["result"]["answer"]["value"] == 5e6


def test_a_short_load_beside_an_underwriting_meets_no_error():
    statuses, _, endings = server_load.measured(seconds=3, rate=40)
    assert (statuses, set(endings)) == ({200: 120}, {"completed"})


def test_schemathesis_finds_no_server_error(tmp_path):
    """It is given real ids, or nearly all that it sent would end at a 404."""
    with served(tmp_path / "log") as (_, printed, client), open_workspace() as workspace:
        admin = Firm(workspace, client).ada
        collection = admin.room()
        run = admin.ok("POST", "research", {"collection_id": collection, "question": QUESTION})["run_id"]
        events_of(admin, run)
        ids = {
            "collection_id": collection,
            "document_id": admin.ok("GET", "documents")["items"][0]["id"],
            "run_id": run,
            "resource_id": run,
            "export_id": admin.confirmed(f"runs/{run}/exports")["export_id"],
            "approval_id": admin.ok("POST", f"runs/{run}/release", {})["approval"]["id"],
        }
        lines = [f'"path.{name}" = "{value}"' for name, value in ids.items()]
        (tmp_path / "schemathesis.toml").write_text("\n".join(["[parameters]", *lines]))
        command = [SCHEMATHESIS, "run", f"{printed['url']}/openapi.json", "-H", f"Authorization: Bearer {admin.token}"]
        command += ["--checks", "not_a_server_error,response_schema_conformance", "--phases", "coverage,fuzzing"]
        command += ["--max-examples", "15", "--seed", "1", "--generation-database", "none"]
        # Last, and by themselves, since a switch that is off would turn the other routes' requests away.
        for choice in ("--exclude-path", "--include-path"):
            done = subprocess.run([*command, choice, "/v1/switches"], cwd=tmp_path, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout[-6_000:]
    assert " 500 " not in (tmp_path / "log").read_text()
