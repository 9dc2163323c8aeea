"""A SearXNG instance of the user's choosing."""

import re
from collections.abc import Iterator
from itertools import count

import httpx2
from pydantic import BaseModel, Field

from tieout.web.papers import dois_in
from tieout.web.providers import FULL_PAGE, Day, ProviderFailed, Text, ask, recent_span, with_sites
from tieout.web.search import WebHit, WebQuery
from tieout.web.transport import Transport

_CATEGORIES = {"paper": "general,science", "press": "general,news"}
_COMMAND = re.compile(r"(?<!\S)[:<][:<!]*")  # It would read ":fr" as a language, and "<5" as a time-out.
_ADVICE = {
    403: "it does not serve JSON; add json to search.formats in its settings.yml",
    404: "it is not there; check TIEOUT_SEARXNG_URL",
}


class _Result(BaseModel):
    url: str | None = None
    title: Text = ""
    content: Text = ""
    published: Day = Field(default=None, alias="publishedDate")
    doi: Text = ""


class _Page(BaseModel):
    results: list[_Result]
    unresponsive_engines: list[object] = []


def search(query: WebQuery, transport: Transport) -> Iterator[list[WebHit]]:
    params = {"q": _COMMAND.sub("", with_sites(query)), "format": "json"}
    if categories := _CATEGORIES.get(query.source_type):
        params["categories"] = categories
    if span := recent_span(query):
        params["time_range"] = span
    endpoint = f"{transport.settings.searxng_url}".removesuffix("/search") + "/search"
    for number in count(1):
        page = ask(transport, httpx2.URL(endpoint, params={**params, "pageno": str(number)}), _Page, advice=_ADVICE)
        if not page.results and page.unresponsive_engines:  # It answers 200 even when every engine is blocked.
            raise ProviderFailed(f"{len(page.unresponsive_engines)} of its engines did not answer")
        yield [_hit(result) for result in page.results]
        if len(page.results) < FULL_PAGE:
            return


def _hit(result: _Result) -> WebHit:
    return WebHit(
        url=result.url or "",
        title=result.title,
        snippet=result.content,
        published=result.published,
        doi=next(iter(dois_in(result.doi)), None),
        provider="searxng",
    )
