"""Downloading a URL from anywhere: each step of the way passes the address guard and robots.txt."""

from collections.abc import Iterator

import httpx2

from tieout.web.addresses import Resolver, checked_addresses
from tieout.web.fetching import FetchError
from tieout.web.hosts import host_of
from tieout.web.robots import MAX_ROBOTS_BYTES, Robots
from tieout.web.transport import Reply, Request, Transport, proxy_for

_REDIRECTS = (301, 302, 303, 307, 308)
_ROBOTS_REDIRECTS = 5  # RFC 9309 asks for at least as many.
_LAST_PORT = 65535


class Downloader:
    def __init__(self, transport: Transport, resolve: Resolver) -> None:
        self._transport, self._settings, self._resolve = transport, transport.settings, resolve
        self._robots = Robots(lambda url: list(self._follow(url, is_page=False))[-1])

    def page(self, url: httpx2.URL) -> list[Reply]:
        """Each redirect, and last the whole page. Raises `FetchError`."""
        replies = list(self._follow(url, is_page=True))
        status = replies[-1].status
        if status in (404, 410):
            raise FetchError("dead", f"the page does not exist (HTTP {status})")
        if status not in (200, 203):  # A 202 is a challenge or a promise, and a 206 only a part.
            raise FetchError("unreachable", f"the site did not give the page (HTTP {status})")
        if replies[-1].is_cut_short:
            raise FetchError("too_large", f"it is larger than {self._settings.web_max_bytes:,} bytes")
        return replies

    def _follow(self, url: httpx2.URL, *, is_page: bool) -> Iterator[Reply]:
        settings, seconds = self._settings, self._settings.web_timeout
        redirects = settings.web_max_redirects if is_page else _ROBOTS_REDIRECTS
        max_bytes = settings.web_max_bytes if is_page else MAX_ROBOTS_BYTES
        for _ in range(redirects + 1):
            host = host_of(str(url))
            addresses = self._addresses_of(host, url)
            pause = max(settings.web_pause, self._robots.admit(url) if is_page else 0)
            reply = self._transport.get(Request(url, max_bytes, seconds, pause, paced_as=host, addresses=addresses))
            yield reply
            if reply.status not in _REDIRECTS or "Location" not in reply.headers:
                return
            url, seconds = web_url(reply.headers["Location"], base=url), seconds - reply.seconds
        raise FetchError("redirects", f"it redirects more often than the limit of {redirects}")

    def _addresses_of(self, host: str, url: httpx2.URL) -> list[str]:
        try:
            return checked_addresses(host, self._settings.allowed_hosts, self._resolve)
        except FetchError as error:
            if error.code == "dead" and proxy_for(url):  # Behind a proxy, local DNS may know no outside name.
                raise FetchError("unreachable", "its host name could not be looked up locally") from error
            raise


def web_url(written: str, base: httpx2.URL | None = None) -> httpx2.URL:
    """The URL less its fragment. Raises `FetchError` unless it is plain http or https."""
    subject = "it redirects to a URL that" if base else "the URL"
    try:
        url = (base.join(written) if base else httpx2.URL(written.strip())).copy_with(fragment=None)
    except (httpx2.InvalidURL, ValueError):
        raise FetchError("bad_url", f"{subject} is not valid") from None
    if url.userinfo:
        raise FetchError("bad_url", f"{subject} holds a user name or password")
    if not host_of(str(url)) or not 0 <= (url.port or 0) <= _LAST_PORT:
        raise FetchError("bad_url", f"{subject} is not a valid http or https address")
    return url
