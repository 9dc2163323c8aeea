from datetime import date, timedelta
from html import escape

import pytest
from ddgs.engines import ENGINES
from pydantic import ValidationError
from web_servers import BRAVE_KEY, LOOPBACK, Paper, Response, Result, loopback_web

from tieout.web import pacing
from tieout.web.client import Web
from tieout.web.search import WebQuery
from tieout.web.settings import WebSettings

SEARXNG, BRAVE = "/search", "/res/v1/web/search"
FILING = Result("https://www.sec.gov/acme", "Acme 10-K", "Revenue was $5 million.", "2025-03-03")
STORY = Result("https://www.reuters.com/acme", "Acme grows", published="2024-01-10")
POST = Result("https://someone.medium.com/acme", "My view of Acme")
STANDARD = Result("https://www.iso.org/27001", "ISO 27001")
PREPRINT = Result("https://arxiv.org/abs/1", "Cooling")
both = pytest.mark.parametrize("provider", ["searxng", "brave"])


@pytest.fixture
def site(monkeypatch):
    with loopback_web(monkeypatch) as site:
        # The client in ddgs is native, so no patch to Python's sockets would keep it on loopback.
        for name, engine in ENGINES["text"].items():
            monkeypatch.setattr(engine, "search_url", site.url(LOOPBACK, f"/{name}"))
        yield site


@pytest.fixture
def search(store, site):
    def search(providers, words="acme", settings=None, **filters):
        web = Web(store, WebSettings(search_providers=providers, **settings or {}))
        return web.search(WebQuery(query=words, **filters))

    return search


def outcomes(searched):
    return [(attempt.provider, attempt.outcome) for attempt in searched.attempts]


def urls(searched):
    return [hit.url for hit in searched.hits]


def numbered(count):
    return [Result(f"https://example.com/{n}", f"Page {n}") for n in range(count)]


def duckduckgo_page(results):
    item = '<div class="result__body"><h2>{0.title}</h2><a href="{0.url}">{1}</a></div>'
    return "<html><body>" + "".join(item.format(result, escape(result.snippet)) for result in results)


@both
def test_a_hit_has_its_url_title_snippet_and_date(site, search, provider):
    site.results = lambda _: [Result(FILING.url, "Acme &amp; Co", "<strong>Revenue</strong>  rose", "2025-03-03")]
    [hit] = search(provider).hits
    assert (hit.url, hit.title, hit.snippet) == (FILING.url, "Acme & Co", "Revenue rose")
    assert (hit.published, hit.provider) == (date(2025, 3, 3), provider)


@both
def test_nothing_found_is_empty_and_not_failed(search, provider):
    searched = search(provider)
    assert outcomes(searched) == [(provider, "empty")] and not searched.failed


@both
@pytest.mark.parametrize(
    "reply",
    [
        Response("", 500),
        Response("", 429),
        Response("", 403),
        Response("", 302, {"Location": "/elsewhere"}),
        Response("<html>Prove that you are human</html>"),
        Response({"error": "no"}),
        Response([]),
        Response(iter(()), None),
    ],
)
def test_a_failed_search_is_not_an_empty_one(site, search, provider, reply):
    site.results = lambda _: reply
    searched = search(provider)
    assert searched.failed and searched.attempts[0].detail and not searched.hits
    assert "/elsewhere" not in site.paths(LOOPBACK)


def test_searxng_has_failed_if_its_engines_did_not_answer_and_it_has_nothing(site, search):
    blocked = {"unresponsive_engines": [["google", "CAPTCHA"]]}
    site.results = lambda _: Response({"results": [], **blocked})
    assert search("searxng").failed
    site.results = lambda _: Response({"results": [{"url": FILING.url, "publishedDate": "soon"}, {}], **blocked})
    assert urls(search("searxng")) == [FILING.url]


def test_the_next_provider_is_asked_after_a_failure_or_nothing_but_not_after_hits(site, search):
    site.page(LOOPBACK, BRAVE, status=500)
    site.page(LOOPBACK, "/duckduckgo", duckduckgo_page([FILING]))
    assert outcomes(search("brave,searxng,ddgs")) == [("brave", "failed"), ("searxng", "empty"), ("ddgs", "found")]
    site.results = lambda _: [STORY]
    assert outcomes(search("searxng,ddgs")) == [("searxng", "found")]


def test_a_busy_provider_is_asked_once_more_after_the_time_it_names(site, search, monkeypatch):
    monkeypatch.setattr(pacing, "monotonic", lambda: 100)
    monkeypatch.setattr(pacing, "sleep", (waits := []).append)
    replies = iter([Response("", 429, {"Retry-After": "3"}), [FILING]])
    site.results = lambda _: next(replies)
    assert urls(search("brave")) == [FILING.url] and waits == [3]


@pytest.mark.parametrize(("after", "tries"), [("0", 2), ("soon", 2), ("3600", 1), ("Fri, 01 Jan 2100 00:00:00 GMT", 1)])
def test_there_is_no_third_try_and_no_long_wait(site, search, after, tries):
    site.results = lambda _: Response("", 503, {"Retry-After": after})
    assert search("searxng").failed and len(site.requests) == tries


def test_a_key_goes_only_to_its_provider_and_into_no_result(site, search):
    keys = {"brave_api_key": "wrong-key", "openalex_api_key": "paper-key"}
    searched = search("brave,searxng", settings=keys, source_type="paper")
    assert "TIEOUT_BRAVE_API_KEY" in searched.attempts[1].detail and "-key" not in searched.model_dump_json()
    sent = {request.path: [key for key in keys.values() if key in str(request)] for request in site.requests}
    assert sent == {"/works": ["paper-key"], BRAVE: ["wrong-key"], SEARXNG: []}
    assert BRAVE_KEY not in repr(WebSettings())


@pytest.mark.parametrize(("provider", "top", "pages"), [("searxng", 8, 1), ("searxng", 25, 3), ("brave", 25, 2)])
def test_pages_are_read_until_there_are_enough_hits(site, search, provider, top, pages):
    site.results = lambda _: numbered(100)
    assert urls(search(provider, top=top)) == [result.url for result in numbered(top)]
    assert len(site.requests) == pages


def test_hits_outlast_the_failure_of_a_later_page(site, search):
    replies = iter([numbered(10), Response("", 403)])
    site.results = lambda _: next(replies)
    searched = search("searxng", top=20)
    assert len(searched.hits) == 10 and "later page" in searched.attempts[0].detail


@both
@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"domains": ["https://SEC.gov/", "*.iso.org"]}, [FILING, STANDARD]),
        ({"domains": ["ec.gov"]}, []),
        ({"exclude_domains": ["com", "org"]}, [FILING]),
        ({"after": "2025-03-03"}, [FILING, POST, STANDARD, PREPRINT]),
        ({"before": "2025-03-02"}, [STORY, POST, STANDARD, PREPRINT]),
        ({"source_type": "official"}, [FILING, STANDARD]),
        ({"source_type": "press"}, [STORY]),
        ({"source_type": "paper"}, [PREPRINT]),
    ],
)
def test_filters_hold_although_the_provider_ignores_them(site, search, provider, filters, expected):
    unusable = [Result("javascript:alert(1)"), Result("http://[bad"), Result(f"{FILING.url}#a", published="2025-03-03")]
    site.results = lambda _: [FILING, STORY, POST, STANDARD, PREPRINT, *unusable]
    assert urls(search(provider, **filters)) == [result.url for result in expected]


def test_filters_are_sent_in_each_providers_own_terms(site, search):
    after, before = date.today() - timedelta(days=90), date.today()
    filters = {"domains": ["sec.gov", "iso.org"], "exclude_domains": ["x.com"], "after": after, "before": before}
    search("brave,searxng,ddgs", source_type="paper", **filters)
    openalex, brave, searxng, duckduckgo = (request.query for request in site.requests[:4])
    assert openalex["filter"] == f"from_publication_date:{after},to_publication_date:{before}"
    assert (brave["q"], brave["freshness"]) == (
        "acme site:sec.gov OR site:iso.org NOT site:x.com",
        f"{after}to{before}",
    )
    assert searxng["q"] == duckduckgo["q"] == "acme site:sec.gov OR site:iso.org -site:x.com"
    assert (searxng["time_range"], searxng["categories"], duckduckgo["df"]) == ("year", "general,science", "y")


def test_a_query_is_kept_within_braves_limits(site, search):
    site.results = lambda _: [FILING, STORY]
    assert urls(search("brave", "word " * 70, domains=["sec.gov"])) == [FILING.url]


def test_a_query_cannot_give_searxng_commands(site, search):
    search("searxng", "!!g latency <5 ms :fr :!images")
    assert site.requests[0].query["q"] == "g latency 5 ms fr images"


def test_papers_come_from_openalex_with_an_open_copy_or_else_the_doi_link(site, search):
    site.papers = [
        Paper("10.1234/Open", "Cooling", "2024-05-01", url="https://example.edu/1", abstract="Less heat is less cost"),
        Paper("10.1234/closed", "Heating"),
    ]
    searched = search("searxng", "does cool* work?", source_type="paper")
    assert urls(searched) == ["https://example.edu/1", "https://doi.org/10.1234/closed"]
    first = searched.hits[0]
    assert (first.doi, first.published, first.snippet) == ("10.1234/open", date(2024, 5, 1), "Less heat is less cost")
    assert [request.query["search"] for request in site.requests] == ["does cool work"]


def test_papers_fall_back_to_the_general_providers(site, search):
    site.paper_results, site.results = lambda _: Response("", 429), lambda _: [PREPRINT]
    assert outcomes(search("searxng", source_type="paper")) == [("openalex", "failed"), ("searxng", "found")]


def test_ddgs_reads_pages_of_results_from_the_first_engine_that_answers(site, search):
    pages = iter([numbered(10), [FILING]])
    site.route(LOOPBACK, "/duckduckgo", lambda _: Response(duckduckgo_page(next(pages))))
    hit = search("ddgs", top=30).hits[-1]
    assert (hit.url, hit.title, hit.snippet, hit.provider) == (FILING.url, FILING.title, FILING.snippet, "ddgs")
    assert site.paths(LOOPBACK) == ["/duckduckgo"] * 2


def test_ddgs_goes_on_to_another_engine_when_one_blocks_it(site, search):
    site.page(LOOPBACK, "/duckduckgo", status=202)
    site.page(LOOPBACK, "/mojeek", f'<ul class="results"><li><h2><a href="{FILING.url}">Acme</a></h2></li></ul>')
    assert urls(search("ddgs")) == [FILING.url]


@pytest.mark.parametrize(
    "reply",
    [
        Response("", 202),
        Response("", 429),
        Response("<p>Select all squares with a duck</p>"),
        Response("", 302, {"Location": "/elsewhere"}),
        Response(iter(()), None),
    ],
)
def test_ddgs_that_is_blocked_has_failed_and_has_asked_only_the_search_engines(site, search, reply):
    engines = ["/duckduckgo", "/brave", "/mojeek"]
    for path in engines:
        site.route(LOOPBACK, path, lambda _: reply)
    assert search("ddgs").failed and list(dict.fromkeys(site.paths(LOOPBACK))) == engines


def test_ddgs_is_empty_only_when_the_engine_says_so(site, search):
    site.page(LOOPBACK, "/duckduckgo", '<div class="result__body"><div class="no-results">No results.</div></div>')
    assert outcomes(search("ddgs")) == [("ddgs", "empty")]


@pytest.mark.parametrize(
    "wrong",
    [{"query": " "}, {"top": 31}, {"domains": ["a b"]}, {"after": "2025-01-02", "before": "2025-01-01"}, {"site": "a"}],
)
def test_a_query_that_makes_no_sense_is_refused(wrong):
    with pytest.raises(ValidationError):
        WebQuery(**{"query": "acme", **wrong})
