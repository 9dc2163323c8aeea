"""A person at the workbench: through a real browser, or through its forms alone."""

import shutil
from contextlib import contextmanager

import lxml.html
import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import sync_playwright

from tieout.service.dispatching import take_up

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@contextmanager
def chromium():
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)


def signed_in(browser, url, token, complaints, **options):
    """`complaints` gathers console errors, dialogs, and requests to any other host."""
    page = browser.new_context(base_url=url, **{"viewport": {"width": 1440, "height": 900}} | options).new_page()
    page.set_default_timeout(90_000)
    page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
    page.on("pageerror", lambda error: complaints.append(str(error)))
    page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url.startswith(url) or complaints.append(request.url))
    page.goto("/")
    page.fill("[name=token]", token)
    page.press("[name=token]", "Enter")
    page.wait_for_selector(".who")
    return page


class Visitor:
    """With no script, as a plain browser sends forms."""

    def __init__(self, person, **headers):
        self.tenant = person.tenant
        self.client = TestClient(person.client.app, base_url="http://localhost", headers=headers)
        assert self.client.post("/sign-in", data={"token": person.token}).url.path == "/"
        self.form_token = self.page("/").xpath("//input[@name='form_token']/@value")[0]

    def page(self, path, status=200):
        answer = self.client.get(path)
        assert answer.status_code == status, (path, answer.text[-600:])
        return lxml.html.fromstring(answer.text)

    def text(self, path, status=200):
        return " ".join(self.page(path, status).text_content().split())

    def post(self, path, files=None, **form):
        return self.client.post(path, data={"form_token": self.form_token} | form, files=files, follow_redirects=False)

    def send(self, path, files=None, **form):
        """Where it leads."""
        answer = self.post(path, files, **form)
        assert answer.status_code == 303, lxml.html.fromstring(answer.text).text_content()
        return answer.headers["location"]

    def run(self, path, files=None, **form):
        """The address of the run that it starts, once that has ended."""
        run_id = self.send(path, files, **form).split("/")[2]
        take_up(self.tenant, run_id)
        return f"/runs/{run_id}"

    def claim(self, path, words):
        return self.page(path).xpath("//*[@data-claim][contains(., $words)]/@data-claim", words=words)[0]
