"""What a run may spend on models, how it goes on after a stop, and the settings that say so."""

import json
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
from alembic import command
from alembic.config import Config
from model_servers import MODEL, Raw, model_server, openai_chat
from sqlalchemy import create_engine
from test_check_with_a_model import HONEST, open_desk, tieout, verdicts
from test_model_wire import OPENAI, after

import tieout as api
from tieout.models import meter
from tieout.store import database

PRICED = "openai-chat:gpt-4o"  # $2.50 for a million tokens sent, and $10 for a million received.
THREE_CALLS = 25  # Claims.
IN_TURN = {"calls_at_once": 1, "cache": False}
BUDGETS = {"max_calls": 2, "max_tokens": 220_000, "max_cost": 0.7, "max_seconds": 150}  # Two calls to `dear`.


@pytest.fixture
def desk(tmp_path, monkeypatch):
    with open_desk(tmp_path, monkeypatch) as opened:
        yield opened


@pytest.fixture
def dear(desk, monkeypatch):
    """Each call takes 110,000 tokens, which cost 35 cents, and 100 seconds by the budget's clock."""
    desk.replies(lambda *asked: Raw(200, openai_chat(HONEST(*asked), tokens=(100_000, 10_000))))
    monkeypatch.setattr(meter, "time", SimpleNamespace(time=lambda: 100 * len(desk.requests) + sum(desk.waits)))
    return desk


def flag(setting):
    return f"--{setting.replace('_', '-')}"


def statuses():
    return [run["status"] for run in json.loads(tieout("runs", "--json").stdout)["runs"]]


def stopped(run, *arguments, **settings):
    with pytest.raises(api.RunStopped) as stop:
        run(*arguments, **settings)
    return stop.value


def supported(result):
    return verdicts(result).count("supported")


@pytest.mark.parametrize("limit", BUDGETS)
def test_a_budget_stops_the_run_with_what_it_has_and_resume_ends_as_an_unbroken_run_does(dear, limit):
    stop = stopped(dear.check, THREE_CALLS, PRICED, **IN_TURN, **{limit: BUDGETS[limit]})
    assert verdicts(stop.result) == ["supported"] * 20 + ["unverified"] * 5
    assert (len(dear.requests), stop.result.model.calls, statuses()) == (2, 2, ["stopped"])
    assert flag(limit) in str(stop)
    assert f"tieout resume {stop.run_id}" in str(stop)

    resumed = api.resume(stop.run_id)
    assert len({request.user for request in dear.requests}) == len(dear.requests) == 3
    assert (resumed.run_id, statuses()) == (stop.run_id, ["completed"])
    unbroken = dear.check(THREE_CALLS, PRICED, **IN_TURN)
    apart = {"run_id": True, "html": True, "model": {"model_seconds"}}
    assert resumed.model_dump(exclude=apart) == unbroken.model_dump(exclude=apart)
    assert "did not answer" not in resumed.html.read_text()


def test_resume_does_not_spend_its_budget_on_an_overflow_that_it_has_seen(desk):
    desk.replies(lambda system, user: OPENAI["overflow"] if user.count("<case ") > 5 else HONEST(system, user))
    run = stopped(desk.check, 11, **IN_TURN, max_calls=1).run_id
    stopped(api.resume, run)
    assert desk.requests[1].user != desk.requests[0].user


@pytest.mark.parametrize("limit", BUDGETS)
def test_the_command_exits_3_with_the_partial_result_and_resume_prints_the_whole(dear, limit):
    flags = ("--model", PRICED, "--calls-at-once", 1, "--no-cache", flag(limit), BUDGETS[limit], "--json")
    done = dear.command(*flags, claims=THREE_CALLS)
    partial = json.loads(done.stdout)
    assert (done.returncode, partial["counts"]["supported"]) == (3, 20)
    assert f"tieout resume {partial['run_id']}" in done.stderr
    done = tieout("resume", partial["run_id"][:6], "--strict", "--json")
    assert (done.returncode, json.loads(done.stdout)["counts"]["supported"], len(dear.requests)) == (0, 25, 3)


@pytest.mark.parametrize("budget", [{"max_calls": 1}, {"max_tokens": 6_000}, {"max_cost": 0.03}])
def test_calls_side_by_side_cannot_pass_a_budget_together(desk, budget):
    stop = stopped(desk.check, THREE_CALLS, PRICED, **budget)
    assert (len(desk.requests), supported(stop.result)) == (1, 10)


def test_a_budget_that_is_just_enough_does_not_stop_the_run(desk):
    assert (supported(desk.check(THREE_CALLS, max_calls=3)), statuses()) == (25, ["completed"])


@pytest.mark.parametrize("reply", [OPENAI["outage 500"], "Supported!"])
def test_retries_repairs_and_the_fallback_are_within_the_budget(desk, reply):
    desk.replies(reply, HONEST)
    stop = stopped(desk.check, max_calls=1, fallback_model="anthropic:mock")
    assert (len(desk.requests), supported(stop.result)) == (1, 0)


def test_a_wait_ends_with_the_time_limit(dear):
    dear.replies(after(90, OPENAI["rate limit"]), HONEST)
    stop = stopped(dear.check, max_seconds=150)
    assert (dear.waits, len(dear.requests)) == ([pytest.approx(50, abs=1)], 1)
    assert supported(api.resume(stop.run_id)) == 1


def test_a_server_that_counts_no_tokens_is_still_within_the_budget(desk):
    desk.replies(lambda *asked: Raw(200, openai_chat(HONEST(*asked), tokens=(0, 0))))
    stop = stopped(desk.check, THREE_CALLS, **IN_TURN, max_tokens=5_000)
    assert (len(desk.requests), stop.result.model.input_tokens > 0) == (1, True)


def test_resume_has_the_same_budget_again_unless_it_is_given_another(desk):
    run = stopped(desk.check, 41, cache=False, max_calls=1).run_id
    assert supported(stopped(api.resume, run).result) == 20
    assert tieout("resume", run, "--max-calls", 0).returncode == 3
    assert len(desk.requests) == 2
    assert (supported(api.resume(run, max_calls=3)), len(desk.requests)) == (41, 5)


def test_resume_keeps_a_repaired_answer_and_the_halves_of_a_batch(desk):
    desk.replies(OPENAI["overflow"], "Supported!", HONEST)
    stop = stopped(desk.check, 2, **IN_TURN, max_calls=3)
    assert (supported(stop.result), supported(api.resume(stop.run_id)), len(desk.requests)) == (1, 2, 4)


def test_resume_goes_on_once_a_wrong_key_is_mended(desk):
    desk.replies(HONEST, OPENAI["wrong key"])
    with pytest.raises(api.TieoutError, match="did not accept the key"):
        desk.check(THREE_CALLS, **IN_TURN)
    [run] = json.loads(tieout("runs", "--json").stdout)["runs"]
    assert (run["status"], tieout("resume", run["run_id"]).returncode) == ("failed", 2)
    desk.replies(HONEST)
    desk.requests.clear()
    result = api.resume(run["run_id"])
    assert (supported(result), result.model.fell_back, len(desk.requests), statuses()) == (25, (), 2, ["completed"])


def test_resume_of_a_finished_run_gives_its_result_again_and_needs_no_key(desk, monkeypatch):
    first = desk.check(cache=False)
    monkeypatch.delenv("OPENAI_API_KEY")
    assert (api.resume(first.run_id), len(desk.requests)) == (first, 1)


def test_resume_refuses_a_cost_limit_that_cannot_hold_and_the_run_can_still_go_on(desk):
    run = stopped(desk.check, max_calls=0).run_id
    with pytest.raises(api.TieoutError, match="--max-cost cannot hold"):
        api.resume(run, max_calls=1, max_cost=1)
    assert supported(api.resume(run, max_calls=1)) == 1


@pytest.mark.parametrize(("model", "cost", "shown"), [(PRICED, 0.7, "$0.70"), (MODEL, None, "unknown")])
def test_the_trace_shows_use_by_agent_with_a_cost_only_where_the_price_is_known(dear, model, cost, shown):
    result = dear.check(11, model)
    assert result.model.cost_usd == cost
    *_, row, total = tieout("trace", result.run_id).stdout.splitlines()
    assert row.split()[:-1] == ["review", "2", "0", "200,000", "20,000", shown]
    assert total.endswith(f"220000 tokens; cost {shown}")
    used = json.loads(tieout("trace", result.run_id, "--json").stdout)["agents"]["review"]
    assert (used["models"], used["calls"], used["cost_usd"]) == ([model], 2, cost)


@pytest.mark.parametrize("first", [HONEST, "Supported!"], ids=["answered", "repaired"])
def test_a_second_run_is_answered_from_the_cache_outside_any_budget(desk, first):
    desk.replies(first, HONEST)
    paid = desk.check(model=PRICED)
    free = desk.check(model=PRICED, max_calls=0)
    assert (free.claims, len(desk.requests)) == (paid.claims, paid.model.calls)
    assert (supported(free), free.model.calls, free.model.cached, free.model.cost_usd) == (1, 0, 1, 0)


def test_no_cache_neither_writes_to_the_cache_nor_reads_it(desk):
    for sent, flags in enumerate([["--no-cache"], [], ["--no-cache"]], 1):
        desk.command("--model", MODEL, *flags)
        assert len(desk.requests) == sent


@pytest.mark.parametrize(
    "bad",
    [
        "Supported!",
        *(lambda *a, end=end: Raw(200, openai_chat(HONEST(*a), end)) for end in ("length", "content_filter")),
    ],
    ids=["prose", "cut off", "filtered"],
)
def test_a_bad_reply_is_not_cached(desk, bad):
    desk.replies(bad)
    assert supported(desk.check()) == 0
    desk.replies(HONEST)
    assert [(use.calls, use.cached) for use in (desk.check().model, desk.check().model)] == [(1, 0), (0, 1)]


@pytest.mark.parametrize("model", [MODEL, "anthropic:mock", "google:mock"])
def test_another_model_or_server_is_not_a_hit(desk, monkeypatch, model):
    assert [desk.check(model=name).model.cached for name in (model, model, f"{model}-2")] == [0, 1, 0]
    with model_server(HONEST) as other:
        other.use(monkeypatch)
        assert (desk.check(model=model).model.cached, len(other.requests)) == (0, 1)


@pytest.mark.parametrize(
    ("variables", "flags", "asked"),
    [
        ({"MODEL": "ollama:a"}, [], "a"),
        ({"MODEL": "ollama:a"}, ["--model", "ollama:b"], "b"),
        ({"MODEL": "ollama:a", "SMALL_MODEL": "ollama:b", "ROLE_MODELS": "", "MAX_CALLS": ""}, [], "a"),
        ({"MODEL": "ollama:a", "ROLE_MODELS": "report=ollama:b, Judge = ollama:c:8b"}, [], "c:8b"),
        ({"ROLE_MODELS": "judge=ollama:b"}, ["--model", "ollama:a", "--role-models", "judge=ollama:c"], "c"),
        ({}, ["--model", "ollama:a", "--role-models", "experts=ollama:b"], "a"),
        ({"MODEL": "ollama:a", "MAX_CALLS": "0"}, ["--max-calls", 1], "a"),
        ({"MAX_CALLS": "0", "ROLE_MODELS": "judge=ollama:b"}, [], None),
    ],
)
def test_flags_come_before_variables_and_a_role_before_the_model(desk, monkeypatch, variables, flags, asked):
    for name, value in variables.items():
        monkeypatch.setenv(f"TIEOUT_{name}", value)
    assert desk.command(*flags).returncode == 0
    assert [request.body["model"] for request in desk.requests] == [asked] * bool(asked)


def test_python_reads_the_variables_too(desk, monkeypatch):
    monkeypatch.setenv("TIEOUT_MODEL", MODEL)
    monkeypatch.setenv("TIEOUT_MAX_CALLS", "1")
    assert supported(stopped(desk.check, 11, model=None).result) == 10


def test_a_small_context_makes_smaller_batches_and_bounds_the_reply(desk, monkeypatch):
    monkeypatch.setattr(
        "test_check_with_a_model.MINUTES", "The chief executive of the company resigned" + " and so" * 99
    )
    assert supported(desk.check(10, context_tokens=4_000)) == 10
    assert len(desk.requests) > 1
    assert {request.body["max_completion_tokens"] for request in desk.requests} == {1_000}


@pytest.mark.parametrize("at_once", [2, 3])
def test_calls_overlap_up_to_the_limit_and_no_further(desk, monkeypatch, at_once):
    """No reply is given until `at_once` requests wait for one. Calls are counted as they pass the meter."""
    together, in_flight, call = threading.Barrier(at_once, timeout=20), [], meter.Meter.reserve
    answered = []

    def counted(*arguments):
        in_flight.append(len(in_flight) + 1 - len(answered))
        return call(*arguments)

    def answer(*asked):
        answered.append(together.wait())
        return HONEST(*asked)

    monkeypatch.setattr(meter.Meter, "reserve", counted)
    desk.replies(answer)
    assert supported(desk.check(60, calls_at_once=at_once)) == 60
    assert (len(in_flight), max(in_flight)) == (6, at_once)


def test_a_dry_run_sends_nothing_needs_no_key_and_leaves_no_run(desk, monkeypatch, home):
    for model, shown in ((PRICED, "cost $0.0"), (MODEL, "cost unknown")):
        assert shown in desk.command("--model", model, "--dry-run", claims=THREE_CALLS).stdout
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    done = desk.command("--model", "anthropic:mock", "--dry-run", "--json", claims=THREE_CALLS)
    assert (done.returncode, desk.requests, statuses()) == (0, [], [])
    assert [path.name for path in home.iterdir()] == ["tieout.db"]
    estimate, real = json.loads(done.stdout), desk.check(THREE_CALLS).model
    assert (list(estimate["roles"]), estimate["low"]["calls"]) == (["judge"], real.calls)
    assert real.input_tokens <= estimate["low"]["input_tokens"] <= 2 * real.input_tokens


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ("--model mock", "PROVIDER:MODEL"),
        ("--model nobody:mock", "PROVIDER:MODEL"),
        ("--model openai-chat:", "PROVIDER:MODEL"),
        ("--model test", "PROVIDER:MODEL"),
        ("--model mock --dry-run", "PROVIDER:MODEL"),
        ("--model deepseek:mock", "DEEPSEEK_API_KEY"),
        ("ANTHROPIC_API_KEY= --model anthropic:mock", "ANTHROPIC_API_KEY"),
        ("GOOGLE_API_KEY= --model google:mock", "GOOGLE_API_KEY"),
        ("OLLAMA_BASE_URL= --model ollama:mock", "OLLAMA_BASE_URL"),
        ("OPENAI_API_KEY= OPENAI_BASE_URL= --model openai:mock", "OPENAI_API_KEY"),
        ("OPENAI_API_KEY='' --model openai:mock", "OPENAI_API_KEY"),
        (f"OPENAI_BASE_URL=http://127.0.0.1:port --model {MODEL}", "URL"),
        (f"--model {MODEL} --fallback-model deepseek:mock", "DEEPSEEK_API_KEY"),
        (f"--model {MODEL} --max-cost 1", f"price of {MODEL} is not known"),
        (f"--model {PRICED} --fallback-model {MODEL} --max-cost 1", f"price of {MODEL} is not known"),
        (f"--model {MODEL} --role-models jury={MODEL}", "'judge'"),
        (f"--model {MODEL} --role-models judge", "role_models"),
        (f"--model {MODEL} --max-calls -1", "max_calls"),
        (f"--model {PRICED} --max-cost nan", "max_cost"),
        (f"--model {MODEL} --calls-at-once 0", "calls_at_once"),
        (f"--model {MODEL} --context-tokens 100", "context_tokens"),
        (f"--model {MODEL} --model-timeout 0", "model_timeout"),
        (f"--model {MODEL} --model-timeout inf", "model_timeout"),
        (f"TIEOUT_MAX_TOKENS=many --model {MODEL}", "TIEOUT_MAX_TOKENS"),
        ("--max-calls 5", "Name one with --model"),
        ("--dry-run", "Name one with --model"),
    ],
)
def test_a_bad_setting_is_one_line_and_leaves_no_run(desk, monkeypatch, given, says):
    """`NAME=` unsets a variable, and `NAME=''` empties it, as a missing secret does in CI."""
    for name in ("DEEPSEEK_API_KEY", "GEMINI_API_KEY", "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    words = given.split()
    while not words[0].startswith("--"):
        name, _, value = words.pop(0).partition("=")
        monkeypatch.setenv(name, value.strip("'")) if value else monkeypatch.delenv(name)
    done = desk.command(*words)
    assert (done.returncode, done.stdout, desk.requests, statuses()) == (2, "", [], [])
    [line] = done.stderr.splitlines()
    assert says in line


def test_a_run_from_the_first_schema_still_opens_and_traces(home):
    home.mkdir()
    models = {"model": "x", "context_tokens": 64000}
    plan = json.dumps({"workflow": "review", "nodes": [{"id": "review", "agent": "draft_review"}], "models": models})
    engine, at = create_engine(f"sqlite:///{home}/tieout.db"), "2031-01-01 00:00:00"
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(Path(database.__file__).with_name("migrations")))
        command.upgrade(config, "0001")
        for table, row in {
            "runs": ("abc123", "local", "check old.md", plan, "completed", at, at),
            "steps": ("abc123", "review", "", 1, 0, 1, "local", "review", "judge", "LLM_CALL", "x", "hash",
                      "{}", '{"text": "{}"}', None, at, 1.5, 100, 20, None),
        }.items():  # fmt: skip
            connection.exec_driver_sql(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)
    engine.dispose()
    assert statuses() == ["completed"]
    assert "x, 120 tokens" in tieout("trace", "abc").stdout
    used = json.loads(tieout("trace", "abc", "--json").stdout)["agents"]["review"]
    assert (used["models"], used["calls"], used["cached"]) == (["x"], 1, 0)
