import gzip
import io
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest
import trustme
from reportlab.pdfgen.canvas import Canvas
from sqlalchemy import update
from web_servers import LOOPBACK, Response, article, loopback_web

from tieout.readers import read_file
from tieout.store.tables import snapshots
from tieout.web import pacing
from tieout.web.client import Web
from tieout.web.fetching import FetchError
from tieout.web.settings import WebSettings

HOST, OTHER = "news.example", "other.example"
PAGE = article("Acme grows", "Revenue was $5 million.", published="2025-03-03")
CHINESE = "朱镕基说，营业收入为五亿元。"  # Its second character is in GBK but not in GB 2312.


@pytest.fixture
def site(monkeypatch):
    with loopback_web(monkeypatch) as site:
        yield site


@pytest.fixture
def waits(monkeypatch):
    """The clock stands still, so each wait is the time from the start until a request's turn."""
    monkeypatch.setattr(pacing, "monotonic", lambda: 100)
    monkeypatch.setattr(pacing, "sleep", (waits := []).append)
    return waits


def fault(web, url):
    with pytest.raises(FetchError) as raised:
        web.fetch(url)
    return raised.value.code


def text_of(store, snapshot):
    [document] = read_file(f"page{snapshot.suffix}", store.get(snapshot.content))
    return [block.text for block in document.blocks]


def test_a_page_is_stored_with_its_title_and_dates(site, store):
    final = site.page(OTHER, "/story", PAGE)
    asked = site.redirect(HOST, "/short", final) + "#top"
    start = datetime.now(UTC)
    snapshot = Web(store, WebSettings(web_contact="me@example.com")).fetch(asked)
    assert (snapshot.url, snapshot.final_url, snapshot.title) == (asked, final, "Acme grows")
    assert snapshot.published == date(2025, 3, 3) and snapshot.fetched_at >= start and not snapshot.cached
    assert store.get(snapshot.content) == PAGE.encode() and "Revenue was $5 million." in text_of(store, snapshot)
    agent = site.requests[-1].headers["user-agent"]
    assert agent.startswith("Tieout/") and "me@example.com" in agent


def test_the_request_goes_to_the_address_that_was_resolved(site, store):
    url = site.page(HOST, "/", PAGE)
    settings = WebSettings()
    site.hosts.remove(HOST)  # A second look-up of the name would now fail the test.
    assert Web(store, settings, resolve=lambda _: [LOOPBACK]).fetch(url).title == "Acme grows"


def test_a_certificate_must_be_for_the_hosts_name(site, store, monkeypatch, tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert(HOST, LOOPBACK).configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    accept = site.get_request
    monkeypatch.setattr(site, "get_request", lambda: (context.wrap_socket(accept()[0], server_side=True), None))
    named, unnamed = (site.page(host, "/", PAGE).replace("http:", "https:") for host in (HOST, OTHER))
    assert Web(store).fetch(named).title == "Acme grows"
    with pytest.raises(FetchError, match="certificate"):
        Web(store).fetch(unnamed)


def test_a_proxy_is_used_unless_no_proxy_names_the_host(site, store, monkeypatch):
    proxied, direct = site.page(HOST, "/", "<title>Direct</title>"), site.page(OTHER, "/", "<title>Direct</title>")
    with loopback_web(monkeypatch) as proxy:
        proxy.page(HOST, "/", "<title>Proxied</title>")
        monkeypatch.setenv("http_proxy", proxy.url(LOOPBACK))
        monkeypatch.setenv("no_proxy", OTHER)
        web = Web(store, WebSettings(allowed_hosts=(HOST, OTHER)))
        assert [web.fetch(url).title for url in (proxied, direct)] == ["Proxied", "Direct"]
        assert proxy.requests[-1].target == site.url(LOOPBACK)  # It is given the checked address, not the name.


def test_a_snapshot_is_reused_for_a_day_and_its_bytes_are_kept_after(site, store):
    url = site.page(HOST, "/", PAGE)
    first = Web(store).fetch(url)
    site.page(HOST, "/", article("Acme shrinks"))
    assert Web(store).fetch(f"{url}#a") == first.model_copy(update={"cached": True, "url": f"{url}#a"})
    with store.engine.begin() as connection:
        connection.execute(update(snapshots).values(fetched_at=first.fetched_at - timedelta(hours=25)))
    assert Web(store).fetch(url).title == Web(store).fetch(url).title == "Acme shrinks"
    assert store.get(first.content) == PAGE.encode() and site.paths(HOST).count("/") == 2


def test_one_principal_is_not_given_anothers_snapshot(site, store):
    url = site.page(HOST, "/", PAGE)
    Web(store).fetch(url)
    assert not Web(replace(store, principal="other")).fetch(url).cached


@pytest.mark.parametrize("still_allowed", [HOST, OTHER])
def test_a_snapshot_is_not_served_once_a_host_on_its_way_is_no_longer_allowed(site, store, still_allowed):
    url = site.redirect(HOST, "/", site.page(OTHER, "/", PAGE))
    Web(store).fetch(url)
    assert fault(Web(store, WebSettings(allowed_hosts=still_allowed), lambda _: [LOOPBACK]), url) == "refused"


def test_threads_that_want_one_page_download_it_once(site, store):
    url, web = site.page(HOST, "/", PAGE), Web(store)
    with ThreadPoolExecutor(8) as pool:
        assert len({snapshot.fetched_at for snapshot in pool.map(web.fetch, [url] * 8)}) == 1
    assert site.paths(HOST) == ["/robots.txt", "/"]


def test_a_slow_host_holds_up_no_other(site, store):
    reached, released = threading.Event(), threading.Event()

    def slowly(_):
        reached.set()
        released.wait()
        return Response()

    site.route(HOST, "/robots.txt", slowly)
    slow, quick, web = site.page(HOST, "/", PAGE), site.page(OTHER, "/", PAGE), Web(store)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(web.fetch, slow)
        assert reached.wait(30) and web.fetch(quick) and not waiting.done()
        released.set()
        assert waiting.result()


@pytest.mark.parametrize(("delay", "expected"), [(0, [2, 4, 2]), (5, [2, 7, 2]), (86400, [2, 12, 2])])
def test_each_host_is_paced_by_itself_and_by_its_crawl_delay_within_a_cap(site, store, waits, delay, expected):
    site.robots(HOST, f"User-agent: *\nCrawl-delay: {delay}")
    urls = [site.page(HOST, "/1", PAGE), site.page(HOST, "/2", PAGE), site.page(OTHER, "/", PAGE)]
    web = Web(store, WebSettings(web_pause=2))
    assert all(map(web.fetch, urls)) and waits == expected


def test_a_busy_site_is_tried_once_more(site, store, waits):
    replies = iter([Response("", 503, {"Retry-After": "4"}), Response(PAGE)])
    url = site.route(HOST, "/", lambda _: next(replies))
    assert Web(store).fetch(url).title == "Acme grows" and waits == [4]


@pytest.mark.parametrize(
    ("rules", "path", "permitted"),
    [
        ("User-agent: *\nDisallow: /a", "/about", False),
        ("\ufeffUser-agent: *\nDisallow: /", "/a", False),
        ("User-agent: *\nDisallow: /*.pdf$", "/a/b.pdf", False),
        ("User-agent: *\nDisallow: /*.pdf$", "/a.pdf.html", True),
        ("User-agent: *\nDisallow: /\nAllow: /open", "/open/a", True),
        ("User-agent: *\nAllow: /\n\nUser-agent: tieout\nDisallow: /", "/a", False),
        ("User-agent: other\nDisallow: /", "/a", True),
        pytest.param("User-agent: *\nDisallow: /a\n" + "# filler\n" * 99_000, "/a", False, id="a very long file"),
    ],
)
def test_robots_txt_is_obeyed(site, store, rules, path, permitted):
    site.robots(HOST, rules)
    url = site.page(HOST, path, PAGE)
    assert Web(store).fetch(url) if permitted else fault(Web(store), url) == "robots"
    assert (path in site.paths(HOST)) == permitted


@pytest.mark.parametrize(("status", "permitted"), [(404, True), (403, True), (500, False), (503, False)])
def test_a_missing_robots_txt_permits_all_and_a_failing_one_nothing(site, store, status, permitted):
    site.robots(HOST, "User-agent: *\nDisallow: /", status)
    url = site.page(HOST, "/", PAGE)
    assert Web(store).fetch(url) if permitted else fault(Web(store), url) == "robots"


def test_nothing_is_fetched_from_a_site_whose_robots_txt_is_out_of_reach(site, store):
    site.page(HOST, "/robots.txt", iter(()), status=None)
    url = site.page(HOST, "/", PAGE)
    assert fault(Web(store), url) == "unreachable" and site.paths(HOST) == ["/robots.txt"]


def test_a_redirect_is_subject_to_the_robots_txt_of_where_it_leads(site, store):
    site.redirect(OTHER, "/robots.txt", site.page(OTHER, "/rules", "User-agent: *\nDisallow: /"))
    url = site.redirect(HOST, "/", site.page(OTHER, "/story", PAGE))
    assert fault(Web(store), url) == "robots"


@pytest.mark.parametrize(
    ("response", "code"),
    [
        (Response(PAGE, 404), "dead"),
        (Response(PAGE, 410), "dead"),
        (Response(PAGE, 403), "unreachable"),
        (Response(PAGE, 500), "unreachable"),
        (Response(PAGE, 202), "unreachable"),
        (Response(PAGE, 302), "unreachable"),
        (Response(PAGE, headers={"Content-Length": 9999}), "unreachable"),
        (Response(PAGE, headers={"Content-Encoding": "gzip"}), "unreachable"),
        (Response("", 302, {"Location": "/"}), "redirects"),
        (Response("", 302, {"Location": "mailto:a@example.com"}), "bad_url"),
        (Response("", 302, {"Location": "http://[a"}), "bad_url"),
        (Response(b"\x89PNG", headers={"Content-Type": "image/png"}), "unsupported"),
        (Response(b"\x00\x01"), "unsupported"),
        (Response(" "), "unsupported"),
    ],
)
def test_a_page_that_cannot_be_had_says_why_and_is_not_cached(site, store, response, code):
    url, web = site.route(HOST, "/", lambda _: response), Web(store)
    assert fault(web, url) == code
    assert not web.fetch(site.page(HOST, "/", PAGE)).cached


def test_redirects_are_followed_up_to_the_limit(site, store):
    site.page(HOST, "/0", PAGE)
    _, two, three = (site.redirect(HOST, f"/{n + 1}", f"/{n}") for n in range(3))
    web = Web(store, WebSettings(web_max_redirects=2))
    assert web.fetch(two) and fault(web, three) == "redirects"


def test_the_size_cap_holds_on_what_is_unpacked_and_on_a_page_without_end(site, store):
    zipped = {"Content-Type": "text/plain", "Content-Encoding": "gzip"}
    fits, bomb = (site.page(HOST, f"/{n}", gzip.compress(b"a" * n), headers=zipped) for n in (50_000, 50_001))
    endless = site.page(HOST, "/endless", iter(lambda: b"a" * 4096, None))
    web = Web(store, WebSettings(web_max_bytes=50_000))
    assert len(store.get(web.fetch(fits).content)) == 50_000
    assert fault(web, bomb) == fault(web, endless) == "too_large"


@pytest.mark.parametrize("opening", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_a_server_that_drips_its_headers_or_its_page_runs_out_of_time(site, store, opening):
    def drip():
        yield opening
        while not threading.Event().wait(0.02):
            yield b"a"

    url = site.page(HOST, "/", drip(), status=None)
    assert fault(Web(store, WebSettings(web_timeout=0.3)), url) == "timeout"


@pytest.mark.parametrize(
    ("content_type", "meta", "encoding", "text"),
    [
        ("text/html; charset=GBK", "", "gbk", CHINESE),
        ('text/html; charset="gb2312"', '<meta charset="utf-8">', "gbk", CHINESE),
        ("text/html", '<meta http-equiv="Content-Type" content="text/html; charset=gb2312">', "gbk", CHINESE),
        ("text/html; charset=big5", "", "big5", "營業收入為五億元。"),
        ("text/html; charset=utf-8", '<meta charset="gbk">', "utf-8", CHINESE),
        ("text/html; charset=iso-8859-1", "", "utf-8", CHINESE),
        ("text/html; charset=iso-8859-1", "", "cp1252", "It cost €5 – “dear”."),
        ("text/html", '<meta charset="utf-16">', "utf-8", CHINESE),
        ("text/html; charset=iso-2022-kr", "", "utf-8", CHINESE),
        ("text/html; charset=nonsense", "", "utf-16", CHINESE),
    ],
)
def test_a_pages_charset_is_honoured(site, store, content_type, meta, encoding, text):
    body = f"<html><head>{meta}</head><body><h1>{text}</h1></body></html>".encode(encoding)
    url = site.page(HOST, "/", body, headers={"Content-Type": content_type})
    snapshot = Web(store).fetch(url)
    assert snapshot.title == text and text_of(store, snapshot) == [text]


def test_a_pdf_is_known_by_its_bytes_and_dated_by_its_metadata(site, store):
    canvas = Canvas(file := io.BytesIO(), invariant=True)  # Which dates it 2000-01-01.
    canvas.setTitle("Annual report")
    canvas.drawString(72, 720, "Revenue was $5 million.")
    canvas.save()
    url = site.page(HOST, "/get", file.getvalue(), headers={"Content-Type": "text/html"})
    snapshot = Web(store).fetch(url)
    assert (snapshot.suffix, snapshot.title, snapshot.published) == (".pdf", "Annual report", date(2000, 1, 1))
    assert text_of(store, snapshot) == ["Revenue was $5 million."]


@pytest.mark.parametrize(
    ("name", "body", "content_type", "suffix"),
    [
        ("a.docx", b"PK\x03\x04", "application/octet-stream", ".docx"),
        ("a.pdf", b"%PDF-damaged", "application/pdf", ".pdf"),
        ("a.pdf", b"<p>Please sign in</p>", "text/html", ".webpage"),
        ("a", b"<!DOCTYPE html><p>Hello</p>", "", ".webpage"),
        ("a", b"<!-- nothing -->", "text/html", ".webpage"),
        ("a", b"a,b\n1,2", "text/csv", ".csv"),
        ("a", b"Hello", "TEXT/PLAIN", ".txt"),
    ],
)
def test_a_file_is_given_its_readers_suffix_and_without_a_title_its_name(site, store, name, body, content_type, suffix):
    url = site.page(HOST, f"/files/{name}", body, headers={"Content-Type": content_type})
    snapshot = Web(store).fetch(url)
    assert (snapshot.suffix, snapshot.title, snapshot.published) == (suffix, name, None)


def test_a_page_has_its_own_doi_and_not_one_that_it_cites(site, store):
    head = '<meta name="citation_doi" content="doi:10.1234/OWN"><link rel="canonical" href="/paper">'
    own = site.page(HOST, "/own", article("A paper", "See 10.1234/cited.", head=head))
    citing = site.page(HOST, "/citing", article("A paper", "See 10.1234/cited."))
    resolved = site.redirect("doi.org", "/10.1234/resolved", citing)
    web = Web(store)
    assert [web.fetch(url).doi for url in (own, citing, resolved)] == ["10.1234/own", None, "10.1234/resolved"]
    assert [web.fetch(url).canonical for url in (own, citing)] == [site.url(HOST, "/paper"), None]


@pytest.mark.parametrize(
    "markup",
    [
        '<meta name="citation_publication_date" content="2025/03/04">',
        '<meta name="PubDate" content="2025-03-04 10:00">',
        '<script type="application/ld+json">{"@graph": [{"datePublished": "2025-03-04T23:00:00-05:00"}]}</script>',
        '<span itemprop="datePublished" content="2025-03-04"></span>',
        '<p>By Ann Lee <time datetime="2025-03-04">Tuesday</time>, updated <time>6 March 2025</time></p>',
        "<p>Published on Tuesday, March 4, 2025</p><p>Updated: March 6, 2025</p>",
        "<p>AUSTIN, Texas, March 4, 2025 /PRNewswire/ -- Acme said that on May 1, 2024 it had grown.</p>",
        "<p>LONDON, March 4, 2025 (Reuters) - Acme grew.</p>",
        "<dl><dt>Published:</dt><dd>4 March 2025</dd><dt>Last updated</dt><dd>6 March 2025</dd></dl>",
        "<p>By Ann Lee | 4 March 2025</p>",
        "<p>发布时间：2025年3月4日 来源：新华社</p>",
        "<p>2025-03-04 10:30 来源：新华社</p>",
    ],
)
def test_a_date_that_the_page_states_is_its_date(site, store, markup):
    url = site.page(HOST, "/", f"<html><body><h1>Acme</h1>{markup}<p>It grew.</p></body></html>")
    assert Web(store).fetch(url).published == date(2025, 3, 4)


@pytest.mark.parametrize(
    "markup",
    [
        "<footer>© 2025 Acme. March 4, 2025</footer>",
        "<p>Revenue for the year ended December 31, 2024 was $5 million.</p>",
        "<p>The notes were issued on March 4, 2025.</p>",
        '<p>The plant opened on <time datetime="2025-03-04">4 March</time>.</p>',
        '<p>Last updated <time datetime="2025-03-04">4 March</time></p>',
        '<div class="comments"><time pubdate datetime="2025-03-04">4 March</time></div>',
        "<p>March 4, 2025</p><p>One story</p><p>March 1, 2025</p><p>Another</p>",
        "<p>Balance sheet as of</p><p>December 31, 2024</p>",
        "<p>Maturity date:</p><p>March 4, 2025</p>",
        "<table><tr><td>March 4, 2025</td></tr><tr><td>$5</td></tr></table>",
        "<p>Published: 03/04/2025</p>",
        '<meta name="citation_date" content="2025-03">',
        '<meta property="article:modified_time" content="2025-03-04">',
        '<meta property="article:published_time" content="2099-03-04">',
        '<script type="application/ld+json">{"comment": [{"datePublished": "2025-03-04"}]}</script>',
        '<script type="application/ld+json">{broken</script>',
    ],
)
def test_no_other_date_is_taken_for_it(site, store, markup):
    body = f"<html><body><h1>Acme</h1>{markup}<p>It grew.</p></body></html>"
    url = site.page(HOST, "/2025/03/04/acme", body, headers={"Last-Modified": "Tue, 04 Mar 2025 00:00:00 GMT"})
    assert Web(store).fetch(url).published is None
