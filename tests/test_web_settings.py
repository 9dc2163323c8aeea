import subprocess
import sys
import traceback
from pathlib import Path

import pytest

from tieout.errors import TieoutError
from tieout.web.client import Web
from tieout.web.settings import WebSettings

SET_UP = {"brave_api_key": "key", "searxng_url": "http://127.0.0.1:1"}


def test_the_providers_are_those_set_up_and_then_ddgs_unless_they_are_listed(monkeypatch):
    assert WebSettings().providers == ("ddgs",)
    assert WebSettings(**SET_UP).providers == ("brave", "searxng", "ddgs")
    monkeypatch.setenv("TIEOUT_SEARCH_PROVIDERS", "SearXNG, brave")
    assert WebSettings(**SET_UP).providers == ("searxng", "brave")


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("TIEOUT_SEARCH_PROVIDERS", "bing"),
        ("TIEOUT_SEARCH_PROVIDERS", "brave"),
        ("TIEOUT_SEARCH_PROVIDERS", "searxng"),
        ("TIEOUT_SEARXNG_URL", "me:hunter2@localhost"),
        ("TIEOUT_BRAVE_API_KEY", "hunter2\n"),
        ("TIEOUT_ALLOWED_HOSTS", "http://wiki:8080"),
        ("TIEOUT_WEB_PAUSE", "-1"),
        ("TIEOUT_WEB_TIMEOUT", "nan"),
        ("TIEOUT_WEB_CONTACT", "a\nb"),
    ],
)
def test_a_wrong_setting_is_named_in_one_line_that_repeats_no_secret(monkeypatch, store, variable, value):
    monkeypatch.setenv(variable, value)
    web = Web(store)  # A run that never uses the web is not stopped by it.
    with pytest.raises(TieoutError, match=variable) as raised:
        web.fetch("")
    assert "\n" not in str(raised.value) and "hunter2" not in "".join(traceback.format_exception(raised.value))


def test_making_a_web_imports_nothing_that_reaches_it():
    script = "import sys; from tieout.web.client import Web; Web(None); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"httpx2", "ddgs", "protego", "lxml"} & set(loaded)


def test_the_manual_lists_every_setting():
    manual = (Path(__file__).parent.parent / "docs" / "web.md").read_text("utf-8")
    assert not [name for name in WebSettings.model_fields if f"`TIEOUT_{name.upper()}`" not in manual]
