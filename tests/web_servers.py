"""A small web on loopback: sites under any name, and endpoints shaped like SearXNG, Brave, OpenAlex and doi.org.

with loopback_web(monkeypatch) as site:
    url = site.page("www.sec.gov", "/acme", article("Acme 10-K", "Revenue was $5 million."))
    site.results = lambda query: [Result(url, "Acme 10-K")]
    Web(store).search(WebQuery(query="acme revenue"))

Names resolve only in this process. For a subprocess, serve pages on 127.0.0.1 and give it `site.environment`.
"""

import json
import socket
import threading
from collections.abc import Iterable
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

LOOPBACK = "127.0.0.1"
BRAVE_KEY = "brave-test-0123456789"
_SEARXNG_PAGE = 10


@dataclass(frozen=True)
class Response:
    """`body` is text, bytes, JSON data, or an iterator of chunks. With no `status`, the chunks are the whole reply."""

    body: object = ""
    status: int | None = 200
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Result:
    url: str
    title: str = ""
    snippet: str = ""
    published: str | None = None  # YYYY-MM-DD


@dataclass(frozen=True)
class Paper:
    doi: str
    title: str | None
    published: str | None = None
    retracted: bool = False
    url: str | None = None  # Of an open copy.
    abstract: str = ""


@dataclass(frozen=True)
class Received:
    host: str
    path: str
    query: dict
    headers: dict
    target: str  # As it stood in the request's first line.


def article(title, *paragraphs, published=None, head=""):
    """A page with a menu and a footer around its text."""
    dated = f'<meta property="article:published_time" content="{published}T09:00:00Z">' if published else ""
    text = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
    return (
        f"<!doctype html><html><head><title>{escape(title)}</title>{dated}{head}</head><body>"
        f'<nav><a href="/">Home</a></nav><main><h1>{escape(title)}</h1>{text}</main>'
        "<footer>© 2019 All rights reserved.</footer></body></html>"
    )


class LoopbackWeb(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, monkeypatch):
        super().__init__((LOOPBACK, 0), _Handler)
        self.results = lambda query: []  # Gives `Result`s, or a `Response` to send in their place.
        self.paper_results = lambda query: self.papers  # The same for OpenAlex, with `Paper`s.
        self.papers = []  # Those whose DOI exists.
        self.requests = []
        self.hosts = {LOOPBACK}
        self._routes, self._monkeypatch = {}, monkeypatch

    def url(self, host, path="/"):
        """From now on, `host` resolves to this server and is allowed."""
        self.hosts.add(host)
        self._monkeypatch.setenv("TIEOUT_ALLOWED_HOSTS", self.environment["TIEOUT_ALLOWED_HOSTS"])
        return f"http://{host}:{self.server_port}{path}"

    def route(self, host, path, answer):
        """`answer(received)` returns a `Response`. A route on `LOOPBACK` overrides a provider's endpoint."""
        self._routes[host, path] = answer
        return self.url(host, path)

    def page(self, host, path, body="", status=200, headers=None):
        return self.route(host, path, lambda _: Response(body, status, headers or {}))

    def redirect(self, host, path, to, status=302):
        return self.page(host, path, status=status, headers={"Location": to})

    def robots(self, host, text, status=200):
        self.page(host, "/robots.txt", text, status, {"Content-Type": "text/plain"})

    def paths(self, host):
        return [request.path for request in self.requests if request.host == host]

    @property
    def environment(self):
        """Only SearXNG is listed. For Brave, set TIEOUT_SEARCH_PROVIDERS=brave."""
        urls = ["TIEOUT_SEARXNG_URL", "TIEOUT_BRAVE_URL", "TIEOUT_OPENALEX_URL", "TIEOUT_DOI_URL"]
        return {
            **dict.fromkeys(urls, f"http://{LOOPBACK}:{self.server_port}"),
            "TIEOUT_SEARCH_PROVIDERS": "searxng",
            "TIEOUT_BRAVE_API_KEY": BRAVE_KEY,
            "TIEOUT_ALLOWED_HOSTS": ",".join(sorted(self.hosts)),
            "TIEOUT_WEB_PAUSE": "0",
        }

    def answer(self, request):
        if route := self._routes.get((request.host, request.path)):
            return route(request)
        endpoints = {"/search": self._searxng, "/res/v1/web/search": self._brave, "/works": self._works}
        if request.host == LOOPBACK and request.path in endpoints:
            return endpoints[request.path](request)
        for paper in self.papers if request.host == LOOPBACK else ():
            if request.path == f"/works/doi:{paper.doi.lower()}":
                return Response(_work(paper))
        return Response("Not found", 404)

    def _searxng(self, request):
        if request.query.get("format") != "json":
            return Response("Forbidden", 403)
        if isinstance(found := self.results(request.query["q"]), Response):
            return found
        results = [
            {"url": r.url, "title": r.title, "content": r.snippet, "publishedDate": _midnight(r.published)}
            for r in _page(found, int(request.query.get("pageno", 1)) - 1, _SEARXNG_PAGE)
        ]
        return Response({"query": request.query["q"], "results": results, "unresponsive_engines": []})

    def _brave(self, request):
        words, size, offset = request.query["q"], int(request.query["count"]), int(request.query["offset"])
        is_valid = len(words) <= 400 and len(words.split()) <= 50 and size <= 20 and offset <= 9
        if request.headers.get("x-subscription-token") != BRAVE_KEY or not is_valid:
            return Response({"type": "ErrorResponse", "error": {"detail": str(request.headers)}}, 422)
        if isinstance(found := self.results(words), Response):
            return found
        results = [
            {"url": r.url, "title": r.title, "description": r.snippet, "page_age": _midnight(r.published)}
            for r in _page(found, offset, size)
        ]
        query = {"original": words, "more_results_available": len(found) > (offset + 1) * size}
        return Response({"type": "search", "query": query, **({"web": {"results": results}} if results else {})})

    def _works(self, request):
        if isinstance(found := self.paper_results(request.query["search"]), Response):
            return found
        page = _page(found, int(request.query["page"]) - 1, int(request.query["per_page"]))
        return Response({"meta": {"count": len(found)}, "results": [_work(paper) for paper in page]})


def _page(items, index, size):
    return items[index * size : (index + 1) * size]


def _midnight(day):
    return day and f"{day}T00:00:00"


def _work(paper):
    words = paper.abstract.split()
    return {
        "id": "https://openalex.org/W1",
        "doi": f"https://doi.org/{paper.doi}",
        "title": paper.title,
        "publication_date": paper.published,
        "is_retracted": paper.retracted,
        "best_oa_location": paper.url and {"landing_page_url": paper.url, "pdf_url": None},
        "abstract_inverted_index": {w: [n for n, other in enumerate(words) if other == w] for w in words} or None,
    }


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        target, form = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        request = Received(
            host=urlsplit(f"//{self.headers['Host']}").hostname,
            path=unquote(target.path),
            query=dict(parse_qsl(form or target.query)),
            headers={name.lower(): value for name, value in self.headers.items()},
            target=self.path,
        )
        self.server.requests.append(request)
        response = self.server.answer(request)
        chunks, headers = _encoded(response.body)
        with suppress(OSError):  # A client that has had enough has gone.
            if response.status:
                self.send_response(response.status)
                for name, value in (headers | response.headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
            for chunk in chunks:
                self.wfile.write(chunk)

    do_POST = do_GET

    def log_message(self, *_):
        pass


def _encoded(body) -> tuple[Iterable[bytes], dict]:
    if isinstance(body, dict | list):
        data, kind = json.dumps(body).encode(), "application/json"
    elif isinstance(body, str):
        data, kind = body.encode(), "text/html; charset=utf-8"
    elif isinstance(body, bytes):
        data, kind = body, "application/octet-stream"
    else:
        return body, {"Content-Type": "text/html"}
    return [data], {"Content-Type": kind, "Content-Length": len(data)}


@contextmanager
def loopback_web(monkeypatch):
    """Add every host before the first call to a `Web`, which reads the allowed hosts once."""
    with LoopbackWeb(monkeypatch) as site:
        resolve = socket.getaddrinfo

        def to_loopback(host, *rest, **options):
            return resolve(LOOPBACK if host in site.hosts else host, *rest, **options)

        monkeypatch.setattr(socket, "getaddrinfo", to_loopback)
        for name, value in site.environment.items():
            monkeypatch.setenv(name, value)
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield site
        finally:
            site.shutdown()
