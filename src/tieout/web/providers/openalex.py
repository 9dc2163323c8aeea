"""OpenAlex, the open catalogue of papers."""

import re
from collections.abc import Iterator
from itertools import count
from urllib.parse import quote

import httpx2
from pydantic import BaseModel

from tieout.web.hosts import host_of
from tieout.web.papers import dois_in
from tieout.web.providers import Day, Shape, Text, ask, key_header
from tieout.web.search import WebHit, WebQuery
from tieout.web.transport import Transport

_PAGE_SIZE = 50
_SYNTAX = re.compile(r"[*?~|!()]")  # It rejects a wildcard in an ordinary search.
_ADVICE = {
    401: "it did not accept the key; check TIEOUT_OPENALEX_API_KEY",
    **dict.fromkeys([403, 429], "its rate limit or daily allowance was reached; TIEOUT_OPENALEX_API_KEY raises it"),
}


class _Location(BaseModel):
    landing_page_url: str | None = None
    pdf_url: str | None = None


class Work(BaseModel):
    id: str
    doi: str | None = None
    title: Text = ""
    publication_date: Day = None
    is_retracted: bool | None = None
    best_oa_location: _Location | None = None
    primary_location: _Location | None = None
    abstract_inverted_index: dict[str, list[int]] | None = None


class _Page(BaseModel):
    results: list[Work]


def search(query: WebQuery, transport: Transport) -> Iterator[list[WebHit]]:
    params = {"search": " ".join(_SYNTAX.sub(" ", query.query).split()), "per_page": str(_PAGE_SIZE)}
    bounds = {"from_publication_date": query.after, "to_publication_date": query.before}
    if dated := ",".join(f"{name}:{day}" for name, day in bounds.items() if day):
        params["filter"] = dated
    for number in count(1):
        works = _ask(transport, "works", _Page, {**params, "page": str(number)}).results
        yield [_hit(work) for work in works]
        if len(works) < _PAGE_SIZE:
            return


def work_with(doi: str, transport: Transport) -> Work:
    """Raises `ProviderFailed`, with the status 404 if it has no such work."""
    return _ask(transport, f"works/doi:{quote(doi)}", Work, {})


def _ask(transport: Transport, path: str, shape: type[Shape], params: dict[str, str]) -> Shape:
    settings = transport.settings
    url = httpx2.URL(f"{settings.openalex_url}/{path}", params={**params, "select": ",".join(Work.model_fields)})
    key = key_header("Authorization", settings.openalex_api_key, "Bearer ")
    return ask(transport, url, shape, headers=key, advice=_ADVICE)


def _hit(work: Work) -> WebHit:
    free, primary = work.best_oa_location or _Location(), work.primary_location or _Location()
    # The PDF comes first, since a landing page often holds only the abstract.
    links = (free.pdf_url, free.landing_page_url, work.doi, primary.landing_page_url)
    words = sorted((place, word) for word, places in (work.abstract_inverted_index or {}).items() for place in places)
    return WebHit(
        url=next((link for link in links if link and host_of(link)), work.id),
        title=work.title,
        snippet=" ".join(word for _, word in words),
        published=work.publication_date,
        doi=next(iter(dois_in(work.doi or "")), None),
        provider="openalex",
    )
