"""What a user gets when a provider fails, through its own client library and in its own format."""

import json
import threading
import zlib
from dataclasses import replace

import pytest
from model_servers import (
    KEY,
    MODEL,
    Raw,
    anthropic_events,
    anthropic_message,
    gemini_content,
    openai_chat,
    openai_response,
    streamed,
)
from sqlalchemy import select
from test_check_with_a_model import HONEST, open_desk, tieout, verdicts

from tieout.store.database import open_store
from tieout.store.tables import blobs

CHAT, RESPONSES, ANTHROPIC, GEMINI = FORMATS = MODEL, "openai:mock", "anthropic:mock", "google:mock"
STREAMING = "anthropic:claude-sonnet-5-5"  # The client streams the replies of Anthropic's real models.


@pytest.fixture
def desk(tmp_path, monkeypatch):
    with open_desk(tmp_path, monkeypatch) as opened:
        yield opened


# Every error repeats the key, as a careless server or proxy might.
def openai_error(status, code, message, kind="invalid_request_error"):
    return Raw(status, {"error": {"message": f"{message} ({KEY})", "type": kind, "param": None, "code": code}})


def anthropic_error(status, kind, message, **more):
    return Raw(status, {"type": "error", "error": {"type": kind, "message": f"{message} ({KEY})", **more}})


def gemini_error(status, kind, message, **details):
    listed = [{"@type": f"type.googleapis.com/google.rpc.{name}", **detail} for name, detail in details.items()]
    return Raw(status, {"error": {"code": status, "message": f"{message} ({KEY})", "status": kind, "details": listed}})


def gemini_quota(period, delay):
    violations = [{"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}]
    details = {"QuotaFailure": {"violations": violations}, "RetryInfo": {"retryDelay": delay}}
    return gemini_error(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota.", **details)


def after(seconds, reply):
    return replace(reply, headers={"Retry-After": seconds})


def ending(wrap, *how, **more):
    """A ruling that would be kept, but for the way in which the reply says that it ended."""
    return lambda *asked: Raw(200, wrap(HONEST(*asked), *how, **more))


def incomplete(reason):
    return ending(openai_response, status="incomplete", incomplete_details={"reason": reason})


def broken_off(last):
    """A stream that holds a whole ruling, and then an error in place of its end."""
    return lambda *asked: streamed([*anthropic_events(anthropic_message(HONEST(*asked)))[:3], last])


def holding(*content):
    [message] = openai_response("")["output"]
    return Raw(200, openai_response("", output=[{**message, "content": content}]))


OPENAI = {
    "wrong key": openai_error(401, "invalid_api_key", "Incorrect API key provided."),
    "unknown model": openai_error(404, "model_not_found", "The model `mock` does not exist."),
    "rate limit": openai_error(429, "rate_limit_exceeded", "Rate limit reached for mock.", "requests"),
    "quota": openai_error(429, "insufficient_quota", "You exceeded your current quota.", "insufficient_quota"),
    "outage 500": openai_error(500, None, "The server had an error.", "server_error"),
    "outage 503": openai_error(503, None, "The engine is currently overloaded.", "server_error"),
    "overflow": openai_error(400, "context_length_exceeded", "Your input exceeds the context window."),
    "rejected": openai_error(400, "unsupported_parameter", "Unsupported parameter."),
}
FAULTS = {
    CHAT: {
        **OPENAI,
        "overflow in vLLM": openai_error(400, 400, "This model's maximum context length is 8192.", "BadRequestError"),
        "overflow in llama.cpp": openai_error(
            400, 400, "the request exceeds the available context size", "exceed_context_size_error"
        ),
        "cut off": ending(openai_chat, "length"),
        "cut off unannounced": '{"rulings": [{"id": "k',
        "refusal": Raw(200, openai_chat(None, refusal="I cannot help with that.")),
        "refusal by filter": ending(openai_chat, "content_filter"),
        "empty": Raw(200, openai_chat(None)),
        "empty of choices": Raw(200, {**openai_chat(""), "choices": []}),
        "unusable prose": "Supported!",
        "garbled": Raw(200, {**openai_chat(""), "choices": "many"}),
    },
    RESPONSES: {
        **OPENAI,
        "outage in a 200": Raw(
            200, openai_response("", status="failed", output=[], error={"code": "server_error", "message": KEY})
        ),
        "cut off": incomplete("max_output_tokens"),
        "refusal": holding({"type": "refusal", "refusal": "I cannot help with that."}),
        "refusal by filter": incomplete("content_filter"),
        "empty": Raw(200, openai_response("", output=[])),
        "garbled": Raw(200, openai_response("", output=7)),
    },
    ANTHROPIC: {
        "wrong key": anthropic_error(401, "authentication_error", "invalid x-api-key"),
        "unknown model": anthropic_error(404, "not_found_error", "model: mock"),
        "rate limit": anthropic_error(429, "rate_limit_error", "This request would exceed your rate limit."),
        "quota": anthropic_error(400, "invalid_request_error", "Your credit balance is too low."),
        "quota by spend cap": anthropic_error(
            429, "rate_limit_error", "Spend limit reached.", details={"error_code": "enforced_spend_limit_reached"}
        ),
        "outage 500": anthropic_error(500, "api_error", "Internal server error"),
        "outage 529": anthropic_error(529, "overloaded_error", "Overloaded"),
        "overflow": anthropic_error(400, "invalid_request_error", "prompt is too long: 200251 tokens > 200000 maximum"),
        "overflow in bytes": anthropic_error(413, "request_too_large", "Request exceeds the maximum size"),
        "rejected": anthropic_error(400, "invalid_request_error", "messages: Field required"),
        "cut off": ending(anthropic_message, "max_tokens"),
        "cut off by the context": ending(anthropic_message, "model_context_window_exceeded"),
        "refusal": ending(anthropic_message, "refusal"),
        "empty": Raw(200, {**anthropic_message(""), "content": []}),
        "garbled": Raw(200, {**anthropic_message(""), "content": 7}),
    },
    GEMINI: {
        "wrong key": gemini_error(
            400, "INVALID_ARGUMENT", "API key not valid.", ErrorInfo={"reason": "API_KEY_INVALID"}
        ),
        "unknown model": gemini_error(404, "NOT_FOUND", "models/mock is not found for API version v1beta."),
        "rate limit": gemini_error(429, "RESOURCE_EXHAUSTED", "Resource has been exhausted."),
        "quota": gemini_quota("Day", "7s"),
        "outage 500": gemini_error(500, "INTERNAL", "An internal error has occurred."),
        "outage 503": gemini_error(503, "UNAVAILABLE", "The model is overloaded."),
        "overflow": gemini_error(
            400, "INVALID_ARGUMENT", "The input token count (9) exceeds the maximum number of tokens allowed (8)."
        ),
        "rejected": gemini_error(400, "FAILED_PRECONDITION", "User location is not supported."),
        "cut off": ending(gemini_content, "MAX_TOKENS"),
        "refusal": ending(gemini_content, "SAFETY"),
        "refusal of the prompt": Raw(200, {"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}),
        "empty": Raw(200, {"candidates": [{"content": {"role": "model"}, "finishReason": "STOP"}]}),
        "garbled": Raw(200, {"candidates": 7}),
    },
}
for faults in FAULTS.values():
    faults["unusable types"] = '{"rulings": [{"id": ["k"], "verdict": true}]}'
    faults["garbled by a proxy"] = Raw(200, f"<html>{KEY}</html>".encode(), {"Content-Type": "text/html"})
FAULTS[STREAMING] = {
    **{name: FAULTS[ANTHROPIC][name] for name in ("outage 529", "overflow", "cut off", "refusal")},
    "outage in the stream": broken_off(FAULTS[ANTHROPIC]["outage 529"].body),
    "cut off in the stream": streamed(anthropic_events(anthropic_message('{"rulings": [{"id": "k'))[:3]),
}


def each(*kinds):
    """Every format's faults whose names begin with one of `kinds`."""
    return [
        pytest.param(model, name, id=f"{model}-{name}")
        for model in FAULTS
        for name in FAULTS[model]
        if name.startswith(kinds)
    ]


def causes(result):
    return "; ".join(fallback.cause for fallback in result.model.fell_back)


def assert_no_key(home, *outputs):
    with open_store(f"sqlite:///{home}/tieout.db") as store, store.engine.connect() as connection:
        packed = [zlib.decompress(data) for data in connection.scalars(select(blobs.c.data))]
    files = [path.read_bytes() for path in home.rglob("*") if path.is_file()]
    assert not [data for data in (*packed, *files, *map(str.encode, outputs)) if KEY.encode() in data]


@pytest.mark.parametrize(("model", "fault"), each("wrong key", "unknown model"))
def test_a_wrong_key_or_name_ends_the_run_at_the_first_call_and_says_the_fix(desk, home, model, fault):
    desk.replies(FAULTS[model][fault])
    flags = ("--model", model, "--fallback-model", "ollama:spare", "--calls-at-once", 1, "--json")
    done = desk.command(*flags, claims=11)
    assert (done.returncode, done.stdout, len(desk.requests)) == (2, "", 1)
    _, line = done.stderr.splitlines()  # The first gives the run's id.
    assert model in line
    assert {"wrong key": "Set the provider's API key", "unknown model": "Check the name"}[fault] in line
    assert_no_key(home, line)


LASTING = {  # The calls that it is worth, and the cause that the user is given.
    "rate limit": (5, "rate limit was reached"),
    "quota": (1, "quota or credit"),
    "outage": (3, "server failed"),
    "rejected": (1, "rejected the request"),
    "refusal": (1, "declined to answer"),
    "empty": (2, "was empty"),
    "unusable": (2, "not in the form asked for"),
    "garbled": (1, "call to the model failed"),
}


@pytest.mark.parametrize(("model", "fault"), each(*LASTING))
def test_a_fault_that_lasts_leaves_the_rules_verdict_and_its_cause(desk, home, model, fault):
    [(calls, cause)] = [outcome for kind, outcome in LASTING.items() if fault.startswith(kind)]
    desk.replies(FAULTS[model][fault])
    result = desk.check(model=model)
    assert verdicts(result) == ["unverified"]
    assert cause in causes(result)
    assert len(desk.requests) == result.model.calls == calls
    assert "The model did not answer" in result.html.read_text()
    assert_no_key(home, result.model_dump_json())


def test_the_command_warns_of_a_fault_and_the_trace_shows_each_try_without_the_key(desk, home):
    desk.replies(OPENAI["outage 500"])
    done = desk.command("--model", CHAT)
    assert done.returncode == 0
    assert "The model did not answer for some claims (the model's server failed)" in done.stdout
    text, data = (tieout("trace", done.stdout.split()[-1], *flags).stdout for flags in ([], ["--payloads"]))
    assert text.count("(server_error: ") == 3
    assert [step["attempt"] for step in json.loads(data)["steps"] if step["sent"]] == [1, 2, 3]
    assert_no_key(home, done.stdout, done.stderr, text, data)


@pytest.mark.parametrize(("model", "fault"), each("overflow", "cut off"))
def test_a_batch_that_is_too_long_is_halved_down_to_one_claim(desk, model, fault):
    """The server fails the pair and then the first claim alone."""
    desk.replies(FAULTS[model][fault], FAULTS[model][fault], HONEST)
    result = desk.check(2, model, calls_at_once=1)
    assert [request.user.count("<case ") for request in desk.requests] == [2, 1, 1]
    assert (verdicts(result), result.model.calls) == (["unverified", "supported"], 3)
    assert "too long" in causes(result)


@pytest.mark.parametrize("reply", ["", "I would rather not.", '{"rulings": "all fine"}'])
def test_a_reply_that_cannot_be_used_is_asked_for_again_with_what_was_wrong(desk, reply):
    desk.replies(reply, HONEST)
    result = desk.check()
    assert (verdicts(result), result.model.fell_back, desk.waits) == (["supported"], (), [])
    first, second = (request.user for request in desk.requests)
    assert second.startswith(first)
    assert second != first


@pytest.mark.parametrize(
    ("model", "reply"),
    [
        *((model, after(7, FAULTS[model]["rate limit"])) for model in FORMATS),
        (CHAT, replace(OPENAI["rate limit"], headers={"retry-after-ms": 7000})),
        (ANTHROPIC, after(7, FAULTS[ANTHROPIC]["outage 529"])),
        (GEMINI, gemini_quota("Minute", "7s")),
    ],
)
def test_the_wait_that_a_server_asks_for_is_kept(desk, model, reply):
    desk.replies(reply, HONEST)
    result = desk.check(model=model)
    assert (desk.waits, verdicts(result), result.model.fell_back) == ([7], ["supported"], ())
    assert len(desk.requests) == result.model.calls == 2


def test_waits_grow_when_the_server_names_none(desk):
    desk.replies(*[OPENAI["rate limit"]] * 4, HONEST)
    assert verdicts(desk.check()) == ["supported"]
    assert len(desk.waits) == 4
    assert all(later > 1.9 * wait > 0 for wait, later in zip(desk.waits, desk.waits[1:], strict=False))


def test_a_wait_of_an_hour_is_not_sat_through(desk):
    desk.replies(after(3600, OPENAI["rate limit"]), HONEST)
    result = desk.check()
    assert (desk.waits, verdicts(result), len(desk.requests)) == ([], ["unverified"], 1)


@pytest.mark.parametrize("model", FORMATS)
def test_a_server_that_hangs_is_tried_twice(desk, model):
    released = threading.Event()
    desk.replies(lambda *asked: released.wait(30) and HONEST(*asked))
    try:
        result = desk.check(model=model, model_timeout=0.2)
    finally:
        released.set()
    assert (verdicts(result), causes(result)) == (["unverified"], "the model did not answer in time")
    assert len(desk.requests) <= result.model.calls == 2  # On a busy machine a try may expire before it arrives.


@pytest.mark.parametrize("model", FORMATS)
def test_a_server_that_drops_the_connection_is_tried_three_times(desk, model):
    def drop(*_):
        raise ConnectionAbortedError

    desk.replies(drop)
    desk.server.handle_error = lambda *_: None
    result = desk.check(model=model)
    assert (verdicts(result), causes(result)) == (["unverified"], "the model's server could not be reached")
    assert len(desk.requests) == result.model.calls == 3


@pytest.mark.parametrize(("fault", "calls"), [("outage 503", 3 * 3), ("quota", 3)])
def test_a_dead_server_is_given_up_on_after_three_requests(desk, fault, calls):
    desk.replies(OPENAI[fault])
    result = desk.check(41, calls_at_once=1)
    assert len(desk.requests) == result.model.calls == calls
    assert (set(verdicts(result)), len(result.model.fell_back)) == ({"unverified"}, 1)


def test_a_server_that_answers_between_outages_is_not_given_up_on(desk):
    down = OPENAI["quota"]
    desk.replies(down, down, HONEST, down, HONEST)
    assert verdicts(desk.check(41, calls_at_once=1))[::10] == ["unverified"] * 2 + [
        "supported",
        "unverified",
        "supported",
    ]


@pytest.mark.parametrize(("fault", "tries"), [("outage 500", 3), ("quota", 1), ("refusal", 1), ("unusable prose", 2)])
def test_the_fallback_model_takes_over(desk, fault, tries):
    desk.replies(*[FAULTS[CHAT][fault]] * tries, HONEST)
    result = desk.check(fallback_model=ANTHROPIC)
    assert (verdicts(result), result.model.fell_back) == (["supported"], ())
    assert ["/messages" in request.path for request in desk.requests] == [False] * tries + [True]
    assert desk.requests[-1].user == desk.requests[0].user
    assert (result.model.calls, set(result.model.models)) == (tries + 1, {CHAT, ANTHROPIC})


def test_the_fallback_model_is_asked_at_once_when_the_first_is_given_up_on(desk):
    desk.replies(lambda *asked: HONEST(*asked) if "/messages" in desk.requests[-1].path else OPENAI["quota"])
    result = desk.check(41, fallback_model=ANTHROPIC, calls_at_once=1)
    assert (set(verdicts(result)), len(desk.requests)) == ({"supported"}, 3 + 5)


@pytest.mark.filterwarnings("ignore::pydantic_ai.exceptions.DeprecatedModelWarning")
@pytest.mark.parametrize("model", ["openai:gpt-5", STREAMING, "google:gemini-2.5-flash"])
def test_a_listed_model_is_called_as_an_unlisted_one_is(desk, model):
    """The client libraries choose their settings by the model's name."""
    result = desk.check(model=model)
    assert (verdicts(result), len(desk.requests)) == (["supported"], 1)
    assert result.model.cost_usd > 0
    assert bool(desk.requests[0].body.get("stream")) == (model == STREAMING)
