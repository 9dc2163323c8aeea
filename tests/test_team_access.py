"""Who sees what, and what a classification or a paid source forbids."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from model_servers import MODEL, model_server
from stand_in import stand_in
from team import NOTE, QUESTION, multipart, open_firm
from test_check_with_a_model import HONEST, MINUTES, PARAPHRASE
from test_research_web import STAFF, found, page
from web_servers import loopback_web

import tieout
from tieout.service import operating
from tieout.service.dispatching import take_up


@pytest.fixture
def with_a_model(monkeypatch):
    with model_server(HONEST) as server, open_firm(tieout.ModelSettings(model=MODEL, max_calls=5).choice()) as firm:
        server.use(monkeypatch)
        yield firm, server


def checked(person, collection, **more):
    run = person.run("check", collection_id=collection, draft_text=PARAPHRASE, use_model=True, **more)
    return person.ok("GET", f"runs/{run}")


@pytest.mark.parametrize(
    ("access", "readers"),
    [({"cal": "read"}, ["cal"]), ({"role:reviewer": "read"}, ["rex"]), ({"everyone": "read"}, ["cal", "rex"])],
)
def test_a_collections_list_opens_its_documents_and_runs_for_reading_alone(firm, access, readers):
    collection = firm.ana.room(access=access)
    run = firm.ana.look_up(collection)
    assert [p.name for p in (firm.cal, firm.rex, firm.rival) if p("GET", f"runs/{run}/result").is_success] == readers
    reader = getattr(firm, readers[0])
    assert [hit["file"] for hit in reader.search("quince")] == ["note.md"]
    assert (
        reader.refused("POST", "documents", files=multipart({"a.md": "A"}), data={"collection_id": collection})
        == "policy_denied"
    )
    assert reader.refused("POST", f"runs/{run}/cancel") == "policy_denied"
    assert reader.refused("PUT", f"resources/{collection}/access", {"access": {}}) == "policy_denied"


def test_sharing_a_run_does_not_open_the_documents_that_it_read(firm):
    collection = firm.ana.room()
    run = firm.ana.look_up(collection)
    follow_up = firm.ana.run("research", run_id=run, question="And in 2030?")
    for shared in (run, follow_up):
        firm.ana.ok("PUT", f"resources/{shared}/access", {"access": {"cal": "read"}})
    assert firm.cal.ok("GET", "runs")["items"] == []
    firm.ana.ok("PUT", f"resources/{collection}/access", {"access": {"cal": "read"}})
    assert [one["run_id"] for one in firm.cal.ok("GET", "runs")["items"]] == [follow_up, run]


def test_a_forbidden_document_sways_no_rank_and_enters_no_run(firm):
    open_files = {"note.md": NOTE, "menu.md": "Quince tart. Plum tart."}
    collection = firm.ana.room(open_files, {"cal": "write"})
    alone = firm.cal.search("quince tart", collection_id=collection)
    [secret] = firm.ana.upload(
        {"secret.md": "Quince quince quince. Revenue was $9 million in 2031."}, collection_id=collection
    )
    firm.ana.ok("PUT", f"resources/{secret['id']}/access", {"access": {}})
    assert firm.ana.search("quince tart", collection_id=collection) != alone
    assert firm.cal.search("quince tart", collection_id=collection) == alone
    assert "secret" not in firm.cal("GET", f"runs/{firm.cal.look_up(collection)}/result").text
    [own] = firm.cal.upload({"secret.md": "Mine."}, collection_id=collection)
    assert (own["version"], firm.ana.ok("GET", f"documents/{secret['id']}")["version"]) == (1, 1)


def test_a_colleagues_identical_file_and_request_leave_no_sign_in_the_caches(with_a_model):
    firm, server = with_a_model
    rooms = [(person, person.room({"minutes.md": MINUTES})) for person in (firm.ana, firm.cal, firm.rival)]
    assert [checked(*room)["usage"]["cached"] for room in (*rooms, rooms[0])] == [0, 0, 0, 1]
    assert len(server.requests) == 3


def test_an_uploader_who_is_removed_keeps_no_hold_on_the_room(firm):
    collection = firm.ana.room(access={"cal": "write"})
    [document] = firm.cal.upload({"more.md": "More."}, collection_id=collection)
    firm.cal.ok("PUT", f"resources/{document['id']}/access", {"access": {}})
    firm.ana.ok("PUT", f"resources/{collection}/access", {"access": {}})
    assert [person("GET", f"documents/{document['id']}").status_code for person in (firm.ana, firm.cal)] == [200, 404]


def test_a_classification_that_is_misspelt_or_misplaced_is_not_ignored(firm):
    assert (
        firm.ana.refused("POST", "documents", files=multipart({"a.md": "A"}), data={"clasification": "restricted"})
        == "invalid"
    )
    assert firm.ana.refused("POST", "documents?classification=restricted", files=multipart({"a.md": "A"})) == "invalid"
    path = f"documents/{firm.ana.upload({'a.md': 'A'})[0]['id']}/versions"
    assert (
        firm.ana.ok("POST", path, files=multipart({"a.md": "B"}, "file"), data={"classification": "restricted"})[
            "classification"
        ]
        == "restricted"
    )


def test_uploads_of_one_name_at_once_are_versions_of_one_document(firm):
    collection = firm.ana.room()
    with ThreadPoolExecutor(6) as threads:
        kept = list(threads.map(lambda n: firm.ana.upload({"a.md": str(n)}, collection_id=collection)[0], range(6)))
    assert (len({one["id"] for one in kept}), sorted(one["version"] for one in kept)) == (1, [1, 2, 3, 4, 5, 6])


def test_a_new_version_keeps_the_old_and_makes_a_paused_run_stale(firm):
    collection = firm.ana.room()
    run = firm.ana.ok("POST", "research", {"collection_id": collection, "question": QUESTION})["run_id"]
    firm.ana.ok("POST", f"runs/{run}/pause")
    versions = [
        firm.ana.upload({"note.md": text}, collection_id=collection)[0] for text in (NOTE, NOTE.replace("5", "6"))
    ]
    assert [document["version"] for document in versions] == [1, 2]
    assert firm.ana("GET", f"documents/{versions[0]['id']}/content?version=1").text == NOTE
    assert firm.ana.refused("POST", f"runs/{run}/resume", {}) == "stale_data"
    firm.ana.ok("POST", f"runs/{run}/resume", {"sources": "current"})
    take_up("firm", run)
    assert firm.ana.ok("GET", f"runs/{run}/result")["result"]["answer"]["value"] == 6e6


def test_a_run_has_the_strictest_classification_of_its_sources_even_one_raised_later(firm):
    collection = firm.ana.room(classification="public")
    [other] = firm.ana.upload({"b.md": "B."}, collection_id=collection, classification="confidential")
    run = firm.ana.look_up(collection)
    assert firm.ana.ok("GET", f"runs/{run}")["classification"] == "confidential"
    firm.ana.ok("PUT", f"resources/{other['id']}/classification", {"classification": "restricted"})
    assert firm.ana.ok("GET", f"runs/{run}")["classification"] == "restricted"
    assert (
        firm.ana.refused("PUT", f"resources/{other['id']}/classification", {"classification": "public"})
        == "policy_denied"
    )
    assert firm.ana.upload({"b.md": "C."}, collection_id=collection)[0]["classification"] == "restricted"


def test_restricted_documents_reach_no_outside_model_and_no_web(with_a_model):
    firm, server = with_a_model
    collection = firm.ana.room({"minutes.md": MINUTES}, classification="restricted")
    for aid in ("use_model", "web"):
        assert (
            firm.ana.refused("POST", "research", {"collection_id": collection, "question": QUESTION, aid: True})
            == "policy_denied"
        )
    firm.ana.look_up(collection)
    firm.set(stays_inside="confidential")
    assert firm.ana.refused("POST", "underwrite", {"collection_id": collection, "use_model": True}) == "policy_denied"
    assert server.requests == []
    firm.set(inside_models=[MODEL])
    assert (checked(firm.ana, collection)["status"], len(server.requests)) == ("completed", 1)


def test_a_document_that_is_restricted_after_its_run_was_queued_is_not_sent(with_a_model):
    firm, server = with_a_model
    collection = firm.ana.room({"minutes.md": MINUTES})
    run = firm.ana.ok("POST", "check", {"collection_id": collection, "draft_text": PARAPHRASE, "use_model": True})[
        "run_id"
    ]
    firm.ana.ok("PUT", f"resources/{collection}/classification", {"classification": "restricted"})
    take_up("firm", run)
    view = firm.ana.ok("GET", f"runs/{run}")
    assert (view["status"], "may not be sent" in view["message"], server.requests) == ("failed", True, [])


def test_a_tenants_budget_holds_across_runs_and_a_client_cannot_raise_the_servers(with_a_model):
    firm, server = with_a_model
    firm.set(daily_calls=1)
    rooms = [(person, person.room({"minutes.md": MINUTES})) for person in (firm.ana, firm.cal)]
    bodies = [
        {"collection_id": room, "draft_text": PARAPHRASE, "use_model": True, "budget": {"max_calls": 99}}
        for _, room in rooms
    ]
    runs = [person.ok("POST", "check", body)["run_id"] for (person, _), body in zip(rooms, bodies, strict=True)]
    for run in runs:
        take_up("firm", run)
    assert ("budget for today" in firm.cal.ok("GET", f"runs/{runs[1]}")["message"], len(server.requests)) == (True, 1)
    assert firm.ana.refused("POST", "check", bodies[0]) == "policy_denied"
    assert firm.ana.ok("GET", f"runs/{runs[0]}/trace")["plan"]["models"]["budget"]["max_calls"] == 5
    assert checked(firm.rival, firm.rival.room({"minutes.md": MINUTES}))["status"] == "completed"


def test_a_server_with_a_model_uses_it_only_when_asked(monkeypatch):
    with model_server(stand_in()) as server, open_firm(tieout.ModelSettings(model=MODEL).choice()) as firm:
        server.use(monkeypatch)
        monkeypatch.setenv("TIEOUT_MODEL", MODEL)
        firm.ana.run("research", collection_id=firm.ana.room(), question="Why does the canteen serve quince?")
        assert server.requests == []


def test_a_paid_document_and_what_is_made_from_it_are_open_only_to_those_granted_it(firm):
    firm.set(paid_sources={"wire": []})
    assert (
        firm.ana.refused("POST", "documents", files=multipart({"a.md": "A"}), data={"paid_source": "wire"})
        == "policy_denied"
    )
    operating.set_user(firm.operator(), "ana", None, ["wire"], None)
    run = firm.ana.look_up(firm.ana.room(access={"everyone": "read"}, paid_source="wire"))
    assert (firm.cal.search("quince"), firm.cal.refused("GET", f"runs/{run}")) == ([], "not_found")
    operating.set_user(firm.operator(), "cal", None, ["wire"], None)
    assert (len(firm.cal.search("quince")), firm.cal.ok("GET", f"runs/{run}")["status"]) == (1, "completed")


def test_so_is_a_paid_site_even_behind_a_redirect(firm, monkeypatch):
    firm.set(paid_sources={"wire": ["reuters.com"]})
    operating.set_user(firm.operator(), "ana", None, ["wire"], None)
    with loopback_web(monkeypatch) as site:
        paid = page(site, "www.reuters.com", "Quillon Robotics has 4,900 employees.")
        found(site, paid, site.redirect("www.cnbc.com", "/r", paid))
        granted, ungranted = (person.run("research", question=STAFF, web=True) for person in (firm.ana, firm.cal))
    assert firm.ana.ok("GET", f"runs/{granted}/result")["result"]["answer"]["value"] == 4900
    assert "4,900" not in firm.cal("GET", f"runs/{ungranted}/trace?payloads=true").text
    firm.ana.ok("PUT", f"resources/{granted}/access", {"access": {"cal": "read"}})
    assert firm.cal.refused("GET", f"runs/{granted}") == "not_found"


@pytest.mark.parametrize("path", ["collections", "documents", "runs", "traces", "approvals"])
def test_a_list_comes_whole_in_pages_with_nothing_of_anothers(firm, path):
    for person in (firm.ana, firm.cal) * 3:
        person.ok("POST", f"runs/{person.look_up(person.room())}/exports", {})
    whole, paged, params = (
        firm.ana.ok("GET", path, params={"limit": 200})["items"],
        [],
        {"limit": 2 if path != "traces" else 40},
    )
    while params:
        found_page = firm.ana.ok("GET", path, params=params)
        paged += found_page["items"]
        params = found_page["next_cursor"] and params | {"cursor": found_page["next_cursor"]}
    assert paged[:200] == whole
    assert {one.get("owner") or one.get("user") or one["requested_by"] for one in paged} == {"ana"}
    assert len(paged) == 3 or (path == "traces" and len({one["id"] for one in paged}) == len(paged) > 40)


def test_a_files_name_is_a_label_and_a_result_names_no_path(firm, home):
    [document] = firm.ana.upload(
        {"../../etc/材料/<b>.html": "<script>alert(1)</script><p>Revenue was $5 million in 2031.</p>"}
    )
    download = firm.ana("GET", f"documents/{document['id']}/content")
    assert (document["name"], download.headers["content-type"]) == ("etc/材料/<b>.html", "application/octet-stream")
    run = firm.ana.run("research", document_ids=[document["id"]], question=QUESTION)
    assert not any(
        str(home) in firm.ana("GET", f"runs/{run}/{part}").text for part in ("result", "trace?payloads=true")
    )
    assert [path.name for path in home.iterdir() if not path.name.startswith("tieout.db")] == []
    assert firm.ana.refused("POST", "underwrite", {"room": "/etc"}) == "invalid"
