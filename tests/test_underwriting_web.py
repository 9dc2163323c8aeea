"""Underwriting with --web: what is verified, what is dropped, and what may be sent."""

from datetime import date

import pytest
from model_servers import MODEL, model_server
from rooms import build
from stand_in import concerns, only, stand_in
from web_servers import Response, Result, article, loopback_web

import tieout
from tieout.service import history
from tieout.service.workspace import open_workspace
from tieout.underwriting.public_record import public_terms

RATING = "the main customer's accounts or credit rating"


@pytest.fixture
def site(monkeypatch):
    with loopback_web(monkeypatch) as served:
        yield served


@pytest.fixture
def room(tmp_path):
    return build(tmp_path)


@pytest.fixture
def names(room):
    deal = tieout.underwrite(room).deal
    return {field: deal[field].value for field in ("operator_name", "customer_name", "gpu_model")}


def serve(site, *pages, published=None):
    day = published or str(date.today())
    urls = [site.page(host, f"/{n}", article("News", text, published=day)) for n, (host, text) in enumerate(pages)]
    site.results = lambda _: [Result(url) for url in urls]
    return urls


def checks(packet):
    return {check.subject: check for check in packet.public_record}


def sent(site):
    return [request.query["q"] for request in site.requests if request.path == "/search"]


def test_the_operator_and_the_gpu_are_verified_and_an_answered_question_is_dropped(site, room, names):
    urls = serve(
        site,
        ("www.sec.gov", f"{names['operator_name']} filed a notice of an exempt offering."),
        ("www.maker.example", f"The {names['gpu_model']} is a GPU for training large models."),
        (
            "www.reuters.com",
            f"The agency affirmed its rating of {names['customer_name']} at BBB with a stable outlook.",
        ),
    )
    before, packet = tieout.underwrite(room), tieout.underwrite(room, web=True)
    assert [checks(packet)[subject].sources[0].url for subject in ("operator_name", "gpu_model", RATING)] == urls
    assert {q.subject for q in before.questions} - {q.subject for q in packet.questions} == {RATING}
    assert {quote.url for quote in packet.evidence if quote.classification == "external"} == set(urls)
    memo = packet.memo.markdown.read_text("utf-8")
    assert "Dropped from the questions" in memo and "at BBB" in memo and f"]({urls[2]})" in memo
    assert (packet.decision, packet.deal, before.public_record) == (before.decision, before.deal, None)


def test_only_names_and_public_terms_are_sent_and_each_query_is_in_the_trace(site, room, names):
    packet = tieout.underwrite(room, web=True)
    for query in sent(site):
        [name] = [name for name in names.values() if query.startswith(name)]
        assert set(query.removeprefix(name).lower().split()) <= set(public_terms())
    with open_workspace() as workspace:
        steps = history.trace(workspace, packet.run_id).steps
    assert [step.input["query"] for step in steps if step.name == "search_web"] == sent(site) != []


def test_a_namesake_or_a_blog_verifies_nothing(site, room, names):
    brand = names["operator_name"].rpartition(" ")[0].rstrip(",")
    serve(site, ("www.sec.gov", f"{brand} Shipping Ltd filed a notice."), ("me.medium.com", f"I like {brand} a lot."))
    packet = tieout.underwrite(room, web=True)
    assert checks(packet)["operator_name"].outcome == "not_found"
    assert any("No public page" in q.text and brand in q.text for q in packet.questions)
    assert "not verified" in packet.memo.markdown.read_text("utf-8")


def test_a_failed_search_is_not_taken_for_an_operator_with_no_record(site, room):
    site.results = lambda _: Response("", 403)
    packet = tieout.underwrite(room, web=True)
    assert {check.outcome for check in packet.public_record} == {"failed"}
    assert not any("No public page" in question.text for question in packet.questions)


@pytest.mark.parametrize(("host", "published"), [("www.reuters.com", "2015-01-05"), ("anyone.example", None)])
def test_a_stale_or_unranked_page_drops_no_question(site, room, names, host, published):
    serve(site, (host, f"{names['customer_name']} is rated BBB."), published=published)
    assert RATING in {question.subject for question in tieout.underwrite(room, web=True).questions}


def test_a_published_result_answers_its_question_and_stays_out_of_the_deal(site, tmp_path):
    room = build(tmp_path, without=["audited-accounts.md"])
    before = tieout.underwrite(room)
    serve(
        site, ("www.reuters.com", f"{before.deal['operator_name'].value} reported revenue of $31.5 million for 2025.")
    )
    packet = tieout.underwrite(room, web=True)
    assert "revenue" in {q.subject for q in before.questions} - {q.subject for q in packet.questions}
    assert "revenue" not in packet.deal and checks(packet)["revenue"].outcome == "found"


def test_an_expert_searches_with_public_terms_only_and_cites_what_it_finds(site, room, names, monkeypatch):
    [url] = serve(site, ("www.reuters.com", f"A supplier filed a lawsuit against {names['operator_name']} last week."))

    def expert(asked):
        if "w1:" in asked.text:
            text = f"A supplier filed a lawsuit against {names['operator_name']} last week."
            return {"concerns": [{"topic": "litigation", "severity": "CRITICAL", "text": text, "uses": ["w1"]}]}
        queries = [("operator_name", "lawsuit 9.5% secret"), ("facility_amount", "news"), ("operator_name", "Lawsuit")]
        return {"calls": [{"tool": "search_web", "about": about, "query": query} for about, query in queries]}

    with model_server(stand_in(expert=only("legal analyst", expert))) as server:
        server.use(monkeypatch)
        packet = tieout.underwrite(room, web=True, model=MODEL)
        without = tieout.underwrite(room, model=MODEL)
    [concern] = concerns(packet)
    assert [quote.url for quote in packet.evidence if quote.id in concern.evidence] == [url]
    assert packet.model.rejected["private_words_in_a_query"] == 2
    assert [query for query in sent(site) if "lawsuit" in query] == [f"{names['operator_name']} lawsuit"]
    assert not concerns(without) and without.model.rejected["tool_not_allowed"]
