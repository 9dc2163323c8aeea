"""Who gets in to the pages. Generated from the table of routes, so that a new one is tried too."""

import re
from datetime import timedelta

import pytest
from browsing import Visitor
from fastapi.testclient import TestClient
from rooms import CLEAN
from sqlalchemy import select
from team import multipart, open_firm

from tieout.policy import sessions
from tieout.server.workbench import browsers, routes
from tieout.service import operating
from tieout.store.tables import metadata

ROUTES = [
    (method, route.path)
    for pages in routes.PAGES
    for route in pages.router.routes
    for method in route.methods
    if not browsers.is_open(route.path) and route.path != "/sign-out"
]
FORM = {
    "question": "What was revenue in 2025?", "draft_text": "Revenue was $5 million.", "who": "everyone",
    "level": "write", "deed": "pause", "format": "html", "tool": "export", "kind": "promise",
}  # fmt: skip
SECRETS = ("Heron", "term-sheet", "Room of Ana")


@pytest.fixture
def world():
    with open_firm() as firm:
        ana = Visitor(firm.ana)
        room = ana.send("/rooms", multipart(CLEAN), name="Room of Ana")
        run = ana.run(f"{room}/underwrite")
        run_id, link = run[6:], ana.page(run).xpath("//a[contains(@href, '?quote=')]/@href")[0]
        ids = {
            "room_id": room[7:], "run_id": run_id, "resource_id": run_id, "intent": "release", "view": "verdicts",
            "document_id": firm.ana.ok("GET", "documents")["items"][0]["id"], "page": "1",
            "key": link.partition("?")[0][-12:], "quote_id": link.partition("=")[2],
            "export_id": firm.ana.confirmed(f"runs/{run_id}/exports")["export_id"],
            "approval_id": firm.ana.ok("POST", f"runs/{run_id}/release", {})["approval"]["id"],
        }  # fmt: skip
        yield firm, ids


def tried(client, ids, form_token="", only=None, **headers):
    form = FORM | {"form_token": form_token, "about": ids["room_id"]}
    return {
        (method, path): client.request(
            method, path.format(**ids), headers=headers, follow_redirects=False,
            **({"data": form, "files": multipart({"new.md": "New."})} if method == "POST" else {}),
        )
        for method, path in ROUTES
        if only in (None, method)
    }  # fmt: skip


def rows(firm):
    tables = (table for name, table in metadata.tables.items() if name not in ("audit", "sessions"))
    return {table.name: firm.operator().store.rows(select(table)) for table in tables}


def test_no_page_opens_to_a_stranger_a_token_or_a_forged_form(world):
    firm, ids = world
    ana, before = Visitor(firm.ana), rows(firm)
    for answer in tried(firm.client, ids, Authorization=f"Bearer {firm.ana.token}").values():
        assert (answer.status_code, answer.headers["location"][:8]) == (303, "/sign-in")
    assert ana.client.get("/v1/me").status_code == 401
    forgeries = [
        tried(ana.client, ids, Visitor(firm.ana).form_token, "POST"),
        tried(ana.client, ids, "", "POST"),
        tried(ana.client, ids, ana.form_token, "POST", **{"Sec-Fetch-Site": "same-site"}),
        tried(ana.client, ids, ana.form_token, "POST", Origin="http://localhost:81"),
    ]
    assert {answer.status_code for answers in forgeries for answer in answers.values()} == {403}
    assert firm.client.post("/sign-in", data={"token": firm.ana.token}, headers={"Origin": "null"}).status_code == 403
    assert rows(firm) == before


def test_an_outsider_is_shown_nothing_and_changes_nothing(world):
    firm, ids = world
    for outsider in map(Visitor, (firm.rival, firm.cal, firm.rex, firm.ada)):
        for (method, path), answer in tried(outsider.client, ids, outsider.form_token).items():
            assert [secret for secret in SECRETS if secret in answer.text] == []
            if "{" in path or path == "/questions":
                assert (method, path, answer.status_code) == (method, path, 404)
    assert len(firm.ana.ok("GET", "documents")["items"]) == len(CLEAN)
    assert [Visitor(firm.cal).client.get(path).status_code for path in ("/stats", "/switches")] == [403, 403]


def test_the_same_requests_are_not_refused_to_ana_and_each_page_has_the_policy(world):
    firm, ids = world
    ana = Visitor(firm.ana)
    answers = tried(ana.client, ids, ana.form_token)
    refused = {path for (_, path), answer in answers.items() if answer.status_code in (403, 404, 422, 500)}
    assert refused == {"/stats", "/switches", "/runs/{run_id}/quotes/{quote_id}/pages/{page}"}  # It cites no PDF.
    for answer in answers.values():
        policy, is_a_page = answer.headers["content-security-policy"], "html" in answer.headers.get("content-type", "")
        assert ("script-src 'self';" in policy, "sandbox" in policy) == (is_a_page, not is_a_page)
        assert not (is_a_page and re.search(r"<style|<script>| style=| on\w+=|//(?!www\.w3)", answer.text))


def test_a_sign_in_has_a_guarded_cookie_and_ends_with_its_token_its_time_or_signing_out(firm, monkeypatch):
    def cookie(url, **headers):
        client = TestClient(firm.client.app, base_url=url, headers=headers, follow_redirects=False)
        return client.post("/sign-in", data={"token": firm.ana.token, "then": "//example.com"})

    answer = cookie("http://localhost", Origin="https://tieout.example", **{"Sec-Fetch-Site": "same-origin"})
    given = answer.headers["set-cookie"]
    assert all(part in given for part in ("HttpOnly", "Secure", "SameSite=lax"))
    assert (firm.ana.token in given, answer.headers["location"]) == (False, "/")
    assert "needs HTTPS" in cookie("http://tieout.example").text
    left, revoked = Visitor(firm.ana), Visitor(firm.cal)
    stolen = dict(left.client.cookies)
    left.send("/sign-out")
    left.client.cookies.update(stolen)
    [token] = [token for token in operating.list_tokens(firm.operator()).items if token.user == "cal"]
    operating.revoke_token(firm.operator(), token.id)
    assert [one.client.get("/rooms").url.path for one in (left, revoked)] == ["/sign-in"] * 2
    monkeypatch.setattr(sessions, "LASTS", timedelta(seconds=-1))
    secret = sessions.begin(firm.operator().store, firm.rex.token)
    assert firm.client.get("/", headers={"Cookie": f"tieout_session={secret}"}).url.path == "/sign-in"
