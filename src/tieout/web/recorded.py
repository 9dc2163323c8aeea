"""A web that is only some given pages. It stands in at the socket, so everything above that runs as it always does."""

import json
from collections.abc import Sequence
from datetime import date
from html import escape
from typing import Literal

import httpx2
from pydantic import BaseModel, Field

from tieout.store.database import Store
from tieout.web.client import Web
from tieout.web.settings import WebSettings
from tieout.web.transport import Reply, Request, Transport

_SEARCH, _CATALOGUE, _REGISTRY = "search.invalid", "papers.invalid", "doi.invalid"
_A_PUBLIC_ADDRESS = "1.1.1.1"  # For the address guard. Nothing is sent to it.


class RecordedPage(BaseModel, frozen=True, extra="forbid"):
    url: str = Field(pattern=r"^https?://\S+$")
    text: str = Field(description="Paragraphs parted by blank lines, or HTML.")
    title: str = ""
    published: date | None = None
    doi: str | None = None
    doi_status: Literal["real", "retracted", "unknown"] = "real"

    @property
    def html(self) -> str:
        if self.text.lstrip().startswith("<"):
            return self.text
        stated = {"article:published_time": self.published, "citation_doi": self.doi}
        head = "".join(
            f'<meta name="{name}" content="{escape(str(value))}">' for name, value in stated.items() if value
        )
        body = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in self.text.split("\n\n"))
        return f"<html><head><title>{escape(self.title)}</title>{head}</head><body><h1>{escape(self.title)}</h1>{body}"


def recorded_web(pages: Sequence[RecordedPage], store: Store) -> Web:
    """Every search finds all the pages."""
    return Web(store, resolve=lambda _: [_A_PUBLIC_ADDRESS], transport=_Playback(pages))


class _Playback(Transport):
    def __init__(self, pages: Sequence[RecordedPage]) -> None:
        hosts = {"searxng_url": _SEARCH, "openalex_url": _CATALOGUE, "doi_url": _REGISTRY}
        super().__init__(WebSettings(search_providers=("searxng",), **{k: f"https://{v}" for k, v in hosts.items()}))
        self._pages = pages

    def get(self, request: Request) -> Reply:
        url = request.url
        found = self._listing(url) if url.host in (_SEARCH, _CATALOGUE) else None
        page = next((p.html for p in self._pages if httpx2.URL(p.url).copy_with(fragment=None) == url), None)
        body = page or (json.dumps(found, default=str) if found else "")
        headers = httpx2.Headers({"Content-Type": "text/html; charset=utf-8" if page else "application/json"})
        return Reply(url, 200 if body else 404, headers, body.encode(errors="replace"), False, 0)

    def _listing(self, url: httpx2.URL) -> object:
        is_first = url.params.get("pageno", "1") == "1"
        if url.host == _SEARCH:
            hits = ({"url": p.url, "title": p.title, "publishedDate": p.published} for p in self._pages)
            return {"results": list(hits) * is_first}
        papers = {f"/works/doi:{p.doi}".lower(): p for p in self._pages if p.doi and p.doi_status != "unknown"}
        if paper := papers.get(url.path.lower()):
            return {"id": paper.url, "title": paper.title, "is_retracted": paper.doi_status == "retracted"}
        return {"results": []} if url.path == "/works" else None
