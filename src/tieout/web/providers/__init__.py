"""Search providers, one to a module, and the little that they share."""

import html
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from datetime import date
from typing import Annotated, Literal, TypeVar

import httpx2
from pydantic import BaseModel, BeforeValidator, SecretStr, ValidationError

from tieout.readers.pieces import clean
from tieout.web.fetching import FetchError
from tieout.web.search import WebHit, WebQuery
from tieout.web.transport import Request, Transport

Provider = Callable[[WebQuery, Transport], Iterator[list[WebHit]]]
"""Yields a page of hits at a time, and asks for no page until it is wanted. Raises `ProviderFailed`."""

FULL_PAGE = 10
"""Where a provider does not say if there are more hits, a shorter page is taken to be its last."""

Shape = TypeVar("Shape", bound=BaseModel)
_MAX_REPLY_BYTES = 10_000_000
_HIGHLIGHT = re.compile(r"</?(?:strong|b|em|i|sub|sup|span|scp)\b[^<>]*>")


class ProviderFailed(Exception):
    """It gave no answer, which is not an answer of nothing. The message holds nothing that a server wrote."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def _text(given: object) -> str:
    return clean(html.unescape(_HIGHLIGHT.sub("", given))) if isinstance(given, str) else ""


def _day(given: object) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(str(given)[:10])
    return None


# One odd field must not cost a whole page of hits.
Text = Annotated[str, BeforeValidator(_text)]
Day = Annotated[date | None, BeforeValidator(_day)]


def ask(
    transport: Transport,
    url: httpx2.URL,
    shape: type[Shape],
    *,
    headers: Mapping[str, str] = {},
    advice: Mapping[int, str] = {},
) -> Shape:
    """The JSON at a URL that the user chose, and that is therefore not guarded. `advice` explains statuses."""
    settings, accept = transport.settings, {"Accept": "application/json", **headers}
    request = Request(url, _MAX_REPLY_BYTES, settings.web_timeout, settings.web_pause, url.host, accept)
    try:
        reply = transport.get(request)
    except FetchError as error:
        raise ProviderFailed(error.message) from None
    if reply.status != httpx2.codes.OK:  # A redirect too: following it could hand the key to another host.
        usual = "its rate limit was reached" if reply.status == httpx2.codes.TOO_MANY_REQUESTS else "it gave no answer"
        raise ProviderFailed(f"{advice.get(reply.status, usual)} (HTTP {reply.status})", reply.status)
    try:
        return shape.model_validate_json(reply.body)
    except ValidationError:
        raise ProviderFailed("its reply was not in the documented form") from None


def key_header(name: str, key: SecretStr | None, prefix: str = "") -> dict[str, str]:
    return {name: prefix + key.get_secret_value()} if key else {}


def with_sites(query: WebQuery, exclude: str = "-") -> str:
    """The words, with the domain filters as operators. A word that begins with ! would send the search elsewhere."""
    words = re.sub(r"(?<!\S)!+", "", query.query)
    sites = " OR ".join(f"site:{domain}" for domain in query.domains)
    return " ".join(filter(None, [words, sites, *(f"{exclude}site:{domain}" for domain in query.exclude_domains)]))


def recent_span(query: WebQuery) -> Literal["month", "year"] | None:
    """The shortest span up to today that covers the query's, for providers that take no dates."""
    days = (date.today() - query.after).days if query.after else None
    return None if days is None or days >= 365 else "month" if days < 28 else "year"
