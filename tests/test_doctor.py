import json

from model_servers import Raw, model_server
from test_cli import tieout
from web_servers import loopback_web

from tieout.service import doctor


def states(diagnosis):
    return {finding.name: finding.state for finding in diagnosis.findings}


def test_with_nothing_set_up_it_says_what_works_and_exits_0():
    done = tieout("doctor")
    assert done.returncode == 0, done.stderr
    assert "works    reading files" in done.stdout
    assert "set TIEOUT_MODEL" in " ".join(done.stdout.split())


def test_a_missing_extra_is_named_with_how_to_get_it(monkeypatch):
    monkeypatch.setattr(doctor, "find_spec", lambda name: None)
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "http://127.0.0.1:9")
    diagnosis = doctor.diagnose(online=False)
    for finding in (finding for finding in diagnosis.findings if finding.name.startswith("extra")):
        assert f"pip install '.[{finding.name.split()[1]}]'" in finding.detail
        assert finding.state == ("broken" if "otel" in finding.name else "absent")


def test_a_model_without_its_key_is_broken(monkeypatch):
    monkeypatch.setenv("TIEOUT_MODEL", "anthropic:some-model")
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    done = tieout("doctor", "--json")
    [broken] = [finding for finding in json.loads(done.stdout)["findings"] if finding["state"] == "broken"]
    assert (done.returncode, broken["name"]) == (1, "language model")
    assert "ANTHROPIC_API_KEY" in broken["detail"]


def test_nothing_is_sent_unless_online(monkeypatch):
    replies = ["OK", Raw(401, {"error": {"message": "no"}})]
    with model_server(lambda *_: replies.pop(0)) as server, loopback_web(monkeypatch) as web:
        server.use(monkeypatch)
        monkeypatch.setenv("TIEOUT_MODEL", "openai-chat:some-model")
        quiet = states(doctor.diagnose(online=False))
        assert (quiet["language model"], quiet["web search"], server.requests, web.requests) == (
            "untried",
            "untried",
            [],
            [],
        )
        asked = states(doctor.diagnose(online=True))
        assert (asked["language model"], asked["web search"]) == ("works", "works")
        assert states(doctor.diagnose(online=True))["language model"] == "broken"
