"""What each site's robots.txt permits, by RFC 9309."""

from collections.abc import Callable
from time import monotonic

import httpx2
from protego import Protego

from tieout.web.fetching import FetchError
from tieout.web.pacing import Locks
from tieout.web.transport import PRODUCT, Reply

MAX_ROBOTS_BYTES = 500 * 1024
_LONGEST_DELAY_SECONDS = 10
_RULES_KEPT_SECONDS = 24 * 3600
_FAILURE_KEPT_SECONDS = 60


class Robots:
    def __init__(self, download: Callable[[httpx2.URL], Reply]) -> None:
        self._download = download
        self._known: dict[str, tuple[float, Protego | FetchError]] = {}  # Each with the time at which it lapses.
        self._locks = Locks()

    def admit(self, url: httpx2.URL) -> float:
        """The seconds that the site wants between requests. Raises `FetchError` if it does not permit this one."""
        rules = self._rules_at(url.copy_with(raw_path=b"/robots.txt"))
        if isinstance(rules, FetchError):
            raise FetchError(rules.code, rules.message)
        if not rules.can_fetch(str(url), PRODUCT):
            raise FetchError("robots", "the site's robots.txt forbids fetching it")
        return min(rules.crawl_delay(PRODUCT) or 0, _LONGEST_DELAY_SECONDS)

    def _rules_at(self, url: httpx2.URL) -> Protego | FetchError:
        with self._locks.of(key := str(url)):
            if key not in self._known or self._known[key][0] < monotonic():
                rules = self._read(url)
                kept = _FAILURE_KEPT_SECONDS if isinstance(rules, FetchError) else _RULES_KEPT_SECONDS
                self._known[key] = (monotonic() + kept, rules)
            return self._known[key][1]

    def _read(self, url: httpx2.URL) -> Protego | FetchError:
        unread = FetchError("robots", "the site's robots.txt could not be read, so nothing there may be fetched")
        try:
            reply = self._download(url)
        except FetchError as error:
            # That a site is down says more than that its robots.txt is.
            return error if error.code in ("unreachable", "timeout", "refused") else unread
        if not httpx2.codes.is_success(reply.status) and not httpx2.codes.is_client_error(reply.status):
            return unread
        text = reply.body.decode("utf-8-sig", errors="replace")
        return Protego.parse(text.rpartition("\n")[0] if reply.is_cut_short else text)  # Half a rule is another rule.
