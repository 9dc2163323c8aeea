import os
import socket

import pytest
from ddgs.engines import ENGINES
from hypothesis import settings

from tieout.models.settings import ModelSettings
from tieout.store.database import open_store
from tieout.web.settings import WebSettings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own runs or models."""
    monkeypatch.setenv("TIEOUT_HOME", str(tmp_path / "home"))
    for setting in ("database_url", "neural", *ModelSettings.model_fields, *WebSettings.model_fields):
        monkeypatch.delenv(f"TIEOUT_{setting.upper()}", raising=False)
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def loopback_only(request, monkeypatch):
    """A request for any other host fails the test, even where the code under test would swallow the error."""
    resolve, strays = socket.getaddrinfo, []

    def only_loopback(host, *rest, **options):
        if host not in ("127.0.0.1", b"127.0.0.1"):
            strays.append(host)
            raise socket.gaierror(f"A test tried to reach {host}")
        return resolve(host, *rest, **options)

    for engine in ENGINES["text"].values():  # The client in ddgs is native, and would not be caught below.
        monkeypatch.setattr(engine, "search_url", "")
    if not request.node.get_closest_marker("downloads"):
        monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
        monkeypatch.setenv("NO_PROXY", "*")  # Or a request could leave through a proxy on loopback.
    yield
    assert not strays


@pytest.fixture
def store(tmp_path):
    with open_store(f"sqlite:///{tmp_path}/test.db") as opened:
        yield opened


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"A skip is a failure in CI: {report.longrepr}"
    return report
