import os
import socket

import pytest
import services
from ddgs.engines import ENGINES
from hypothesis import settings

from tieout.store.database import open_store

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")

ON_BOTH_DATABASES = (
    *("test_store", "test_runtime", "test_runtime_stops", "test_takeover"),
    *("test_team_access", "test_team_approvals", "test_team_operations"),
)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own runs, models, workers or collector."""
    for name in [name for name in os.environ if name.startswith(("TIEOUT_", "OTEL_", "TEMPORAL_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("TIEOUT_OCR", "off")  # As without the extra.
    monkeypatch.setenv("TIEOUT_HOME", str(tmp_path / "home"))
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


def served(service):
    try:
        with service as address:
            yield address
    except services.NotInstalled as absence:
        pytest.skip(str(absence))


@pytest.fixture(scope="session")
def postgres():
    yield from served(services.postgres_url())


@pytest.fixture
def own_postgres():
    """A server that the test may restart."""
    yield from served(services.own_postgres())


@pytest.fixture(scope="session")
def temporal():
    yield from served(services.temporal_address())


def pytest_generate_tests(metafunc):
    if "database_url" in metafunc.fixturenames and metafunc.module.__name__ in ON_BOTH_DATABASES:
        metafunc.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)


@pytest.fixture
def database_url(request, tmp_path):
    if getattr(request, "param", None) != "postgresql":
        yield f"sqlite:///{tmp_path}/test.db"
        return
    with services.fresh_database(request.getfixturevalue("postgres")) as url:
        yield url


@pytest.fixture
def store(database_url):
    with open_store(database_url) as opened:
        yield opened


@pytest.fixture
def firm(home, database_url, monkeypatch):
    from team import open_firm  # Slow to import, and most tests have no server.

    monkeypatch.setenv("TIEOUT_DATABASE_URL", database_url)
    with open_firm() as opened:
        yield opened


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"A skip is a failure in CI: {report.longrepr}"
    return report
