"""Search with no key, by ddgs, which reads the result pages of public search engines.

Its engines are driven one by one. `DDGS.text` reports a block as "No results found", and would also send each query
to two encyclopedias.
"""

from collections.abc import Iterator
from itertools import count
from math import ceil

import httpx2

from tieout.web.providers import FULL_PAGE, ProviderFailed, recent_span, with_sites
from tieout.web.search import WebHit, WebQuery
from tieout.web.transport import Transport, proxy_for

ENGINE_NAMES = ("duckduckgo", "brave", "mojeek")
_SAYS_NONE = 'class="no-results"'  # DuckDuckGo's mark. Any other page without results may be a challenge.


def search(query: WebQuery, transport: Transport) -> Iterator[list[WebHit]]:
    for name in ENGINE_NAMES:
        if (hits := _page(name, 1, query, transport)) is not None:
            break
    else:
        raise ProviderFailed("every search engine blocked the request or could not be reached")
    for number in count(2):
        yield hits
        if len(hits) < FULL_PAGE:
            return
        if (hits := _page(name, number, query, transport)) is None:
            raise ProviderFailed("the search engine stopped answering")


def _page(name: str, number: int, query: WebQuery, transport: Transport) -> list[WebHit] | None:
    """None if the engine gave no answer."""
    from ddgs.engines import ENGINES

    if not (kind := ENGINES["text"].get(name)):  # A release of ddgs turns off an engine that has stopped working.
        return None
    settings, url, span = transport.settings, httpx2.URL(kind.search_url), recent_span(query)
    transport.pacer.wait(url.host, settings.web_pause)
    try:
        engine = kind(proxy=proxy_for(url), timeout=ceil(settings.web_timeout))
        payload = engine.build_payload(with_sites(query), "us-en", "moderate", span[0] if span else None, number)
        place = "params" if engine.search_method == "GET" else "data"
        markup = engine.request(engine.search_method, engine.search_url, follow_redirects=False, **{place: payload})
        results = engine.post_extract_results(engine.extract_results(markup)) if markup else []
    except Exception:  # Its native client and its parsers raise kinds of their own.
        return None
    hits = [WebHit(url=hit.href, title=hit.title, snippet=hit.body, provider="ddgs") for hit in results if hit.href]
    return hits if hits or _SAYS_NONE in (markup or "") else None
