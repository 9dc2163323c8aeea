import os

import pytest
from hypothesis import settings

from tieout.store.database import open_store

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """No test touches the user's own runs or models."""
    monkeypatch.setenv("TIEOUT_HOME", str(tmp_path / "home"))
    for setting in ("TIEOUT_DATABASE_URL", "TIEOUT_MODEL", "TIEOUT_NEURAL"):
        monkeypatch.delenv(setting, raising=False)
    return tmp_path / "home"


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
