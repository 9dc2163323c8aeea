"""Asking one provider after another until one has hits that pass the query's filters."""

from datetime import date
from itertools import islice
from urllib.parse import urldefrag

from tieout.web.hosts import domains_over, host_of
from tieout.web.providers import Provider, ProviderFailed, brave, keyless, openalex, searxng
from tieout.web.search import Attempt, Searched, WebHit, WebQuery
from tieout.web.tiers import tier_of
from tieout.web.transport import Transport

_PROVIDERS: dict[str, Provider] = {
    "brave": brave.search,
    "searxng": searxng.search,
    "ddgs": keyless.search,
    "openalex": openalex.search,
}
_MOST_PAGES = 3
_LONGEST_TEXT = 500  # Characters of a title or a snippet.


def search(query: WebQuery, transport: Transport, backup_first: bool) -> Searched:
    first = ("openalex",) if query.source_type == "paper" else ()
    usual, *others = transport.settings.providers
    attempts = []
    for name in (*first, *others, usual) if backup_first else (*first, usual, *others):
        hits, attempt = _attempt(name, query, transport)
        attempts.append(attempt)
        if hits:
            break
    return Searched(hits=tuple(map(_shortened, hits[: query.top])), attempts=tuple(attempts))


def _attempt(name: str, query: WebQuery, transport: Transport) -> tuple[list[WebHit], Attempt]:
    kept: dict[str, WebHit] = {}
    seen = 0
    try:
        for page in islice(_PROVIDERS[name](query, transport), _MOST_PAGES):
            seen += len(page)
            for hit in page:
                if _passes(hit, query):
                    kept.setdefault(urldefrag(hit.url).url, hit)
            if len(kept) >= query.top:
                break
    except ProviderFailed as failure:
        detail = f"a later page failed: {failure}" if seen else str(failure)
        return list(kept.values()), Attempt(provider=name, outcome="found" if kept else "failed", detail=detail)
    detail = "none of its results passed the filters" if seen and not kept else ""
    return list(kept.values()), Attempt(provider=name, outcome="found" if kept else "empty", detail=detail)


def _passes(hit: WebHit, query: WebQuery) -> bool:
    """Providers treat a filter as a hint, if they have it at all."""
    host = host_of(hit.url)
    domains = set(domains_over(host))
    if not host or domains & set(query.exclude_domains) or (query.domains and not domains & set(query.domains)):
        return False
    if hit.published and not (query.after or date.min) <= hit.published <= (query.before or date.max):
        return False
    tier = tier_of(hit.url)
    if query.source_type == "paper":  # An open copy may be on any university's site.
        return tier == "paper" or hit.doi is not None or hit.provider == "openalex"
    return query.source_type in ("any", "official" if tier == "standard" else tier)


def _shortened(hit: WebHit) -> WebHit:
    return hit.model_copy(update={"title": hit.title[:_LONGEST_TEXT], "snippet": hit.snippet[:_LONGEST_TEXT]})
