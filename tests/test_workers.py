"""Runs on workers, with a real Temporal and PostgreSQL. The client has no key, and its home is not the workers'."""

import asyncio
import json
import signal
from types import SimpleNamespace

import pytest
from model_servers import KEY
from services import free_port, wait_until
from stand_in import Asked
from temporalio.client import Client
from test_research_with_a_model import QUESTION

from benchmarks.rig.jobs import JOBS, command_for, unbroken
from benchmarks.rig.models import Model
from benchmarks.rig.sites import open_site
from tieout.runtime.state import list_runs
from tieout.underwriting.experts import EXPERTS


@pytest.fixture(scope="module")
def two_workers(postgres, temporal):
    """Shared, since a worker takes seconds to start."""
    with open_site(postgres, temporal) as site:
        model = Model(site.stack)
        site.workers(model, model, slots=6)
        yield site, model


@pytest.fixture
def cluster(two_workers, tmp_path):
    site, model = two_workers
    earlier = model.received

    def start(job, *flags):
        return site.start(*command_for(job, tmp_path / "files"), *flags)

    def held_at_the_experts():
        model.hold("expert")
        client = start("underwrite")
        client.wait_until(lambda: model.held == len(EXPERTS), "every expert had asked")
        return client, site.journal_of(client)

    yield SimpleNamespace(
        site=site,
        model=model,
        start=start,
        held_at_the_experts=held_at_the_experts,
        sent=lambda: model.received - earlier,
    )
    model.release()


@pytest.fixture
def unstaffed(postgres, temporal):
    with open_site(postgres, temporal) as site:
        yield site


def history_of(address, run_id):
    """Every byte that Temporal keeps of the run's workflows."""

    async def fetch():
        client = await Client.connect(address)
        listed = client.list_workflows(f"WorkflowId STARTS_WITH 'tieout-{run_id}'")
        return b"".join([event.SerializeToString() async for one in listed.map_histories() for event in one.events])

    return wait_until(lambda: asyncio.run(fetch()), "the workflow to be listed")


PRIVATE = {
    "underwrite": ["Heron", "Quillon", "term-sheet", "terminate for convenience"],
    "research": [QUESTION, "Tern", "note.md", "Freight", "causes"],
    "check": ["chief executive", "minutes.md", "draft.md"],
}


@pytest.mark.parametrize("job", JOBS)
def test_workers_give_the_local_result_and_temporal_learns_nothing_of_it(cluster, temporal, tmp_path, job):
    client = cluster.start(job)
    journal = cluster.site.journal_of(client)
    assert unbroken(job).faults_in(client, cluster.site, journal) == []
    assert cluster.sent() == unbroken(job).requests
    history, stored = history_of(temporal, journal.run_id), f"{journal.state.plan} {journal.steps()}"
    assert b"run_node" in history and journal.run_id.encode() in history
    assert [words for words in PRIVATE[job] if words not in stored] == []
    assert [words for words in (*PRIVATE[job], str(tmp_path), KEY) if words.encode() in history] == []


def test_a_pause_keeps_the_calls_in_flight_and_an_edit_runs_only_its_node_again(cluster):
    site, (client, journal) = cluster.site, cluster.held_at_the_experts()
    assert json.loads(site.run("pause", journal.run_id, "--wait", 0, "--json").out)["status"] == "pausing"
    cluster.model.release()
    assert client.ended().returncode == 3 and f"tieout resume {journal.run_id}" in client.err
    kept, before = journal.steps(), cluster.sent()
    assert journal.state.status == "paused"
    assert sum(step.sent for step in kept) == before.total()
    assert sum(step.sent for step in kept if step.node in EXPERTS) == len(EXPERTS)

    assert site.run("edit", journal.run_id, "gpu_engineer", "focus=spare parts").returncode == 0
    assert site.run("resume", journal.run_id).returncode == 0
    assert {step.node for step in journal.steps(void=True)} == {"gpu_engineer"}
    later = cluster.sent() - before
    assert not later & before
    assert {Asked.of(*request).expert for request in later if "spare parts" in request[1]} == {"GPU engineer"}


def test_a_cancelled_run_sends_and_writes_nothing_more(cluster, temporal):
    site, (client, journal) = cluster.site, cluster.held_at_the_experts()
    kept, sent = journal.steps(), cluster.sent()
    assert site.run("cancel", journal.run_id).returncode == 0
    cluster.model.release()
    assert client.ended().returncode == 2 and "was cancelled" in client.err
    wait_until(lambda: b"conclude" in history_of(temporal, journal.run_id), "the workflow's end")
    assert "was cancelled" in site.run("resume", journal.run_id).err
    assert (journal.state.status, journal.steps(), cluster.sent()) == ("cancelled", kept, sent)


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, "pausing"), (signal.SIGKILL, "running")])
def test_ctrl_c_pauses_the_run_but_a_killed_client_does_not_and_either_way_no_call_is_repeated(cluster, number, status):
    site, (client, journal) = cluster.site, cluster.held_at_the_experts()
    client.signalled(number)
    assert journal.state.status == status
    resumed = site.start("resume", journal.run_id, "--json")
    site.journal_of(resumed)
    cluster.model.release()
    assert unbroken("underwrite").faults_in(resumed, site, journal) == []
    assert cluster.sent() == unbroken("underwrite").requests


def test_a_budget_holds_across_two_workers(cluster):
    cluster.model.hold("expert")  # So that neither worker has a slot for all the experts.
    client = cluster.start("underwrite", "--max-calls", 20)
    client.wait_until(lambda: cluster.model.held == len(EXPERTS), "every expert had asked")
    cluster.model.release()
    journal = cluster.site.journal_of(client)
    assert client.ended().returncode == 3 and "--max-calls 20 had no room" in client.err
    assert cluster.sent().total() == 20
    assert len({journal.workers()[step.node] for step in journal.steps(sent=True)}) == 2


def test_a_run_waits_for_a_worker_and_says_so_and_one_without_the_key_names_the_variable(unstaffed):
    client = unstaffed.start(*command_for("check", unstaffed.folder / "files"))
    client.wait_until(lambda: "No worker is listening" in client.err, "the hint")
    [keyless] = unstaffed.workers(None)
    journal = unstaffed.journal_of(client)
    assert client.ended().returncode == 3
    assert "OPENAI_API_KEY" in client.err and f"tieout resume {journal.run_id}" in client.err
    assert keyless.signalled(signal.SIGTERM).returncode == 0

    unstaffed.workers(Model(unstaffed.stack))
    assert unbroken("check").faults_in(unstaffed.start("resume", journal.run_id, "--json"), unstaffed, journal) == []


def test_an_unreachable_temporal_is_told_in_one_line_and_leaves_no_run(postgres):
    address = f"127.0.0.1:{free_port()}"
    with open_site(postgres, address) as site:
        for command in [site.start(*command_for("check", site.folder / "files")), site.start("worker")]:
            assert command.ended().returncode == 2
            [line] = command.err.splitlines()
            assert f"Temporal cannot be reached at {address}" in line
        assert list_runs(site.store) == []
