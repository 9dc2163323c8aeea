"""The Brave Search API, which needs a key."""

from collections.abc import Iterator
from datetime import date
from typing import Literal

import httpx2
from pydantic import BaseModel

from tieout.web.providers import Day, Text, ask, key_header, with_sites
from tieout.web.search import WebHit, WebQuery
from tieout.web.transport import Transport

_PAGE_SIZE, _PAGES, _MOST_WORDS, _MOST_CHARACTERS = 20, 10, 50, 400  # The API's own limits.
_EARLIEST = date(1970, 1, 1)  # A range needs both its ends.
_ADVICE = {
    **dict.fromkeys([401, 403], "it did not accept the key; check TIEOUT_BRAVE_API_KEY"),
    402: "the plan's allowance is used up",
    422: "it did not accept the key or the query; check TIEOUT_BRAVE_API_KEY",
}


class _Result(BaseModel):
    url: str
    title: Text = ""
    description: Text = ""
    page_age: Day = None


class _Results(BaseModel):
    results: list[_Result]


class _Query(BaseModel):
    more_results_available: bool | None = None


class _Page(BaseModel):
    type: Literal["search"]
    query: _Query | None = None
    web: _Results | None = None  # Left out when nothing is found.


def search(query: WebQuery, transport: Transport) -> Iterator[list[WebHit]]:
    key = key_header("X-Subscription-Token", transport.settings.brave_api_key)
    # Spell-checking would turn the name of a small company into a common word.
    params = {"q": _words(query), "result_filter": "web,query", "text_decorations": "false", "spellcheck": "false"}
    if query.after or query.before:
        params["freshness"] = f"{query.after or _EARLIEST}to{query.before or date.today()}"
    for offset in range(_PAGES):  # It counts pages, not results.
        paged = {**params, "count": str(_PAGE_SIZE), "offset": str(offset)}
        url = httpx2.URL(f"{transport.settings.brave_url}/res/v1/web/search", params=paged)
        page = ask(transport, url, _Page, headers=key, advice=_ADVICE)
        yield [
            WebHit(url=hit.url, title=hit.title, snippet=hit.description, published=hit.page_age, provider="brave")
            for hit in (page.web.results if page.web else ())
        ]
        if not (page.query and page.query.more_results_available):
            return


def _words(query: WebQuery) -> str:
    """With the operators if they fit. The hits are filtered in any case."""
    whole = with_sites(query, exclude="NOT ")
    fits = len(whole) <= _MOST_CHARACTERS and len(whole.split()) <= _MOST_WORDS
    return whole if fits else " ".join(query.query.split()[:_MOST_WORDS])
