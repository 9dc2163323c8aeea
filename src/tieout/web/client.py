"""The one door to the web. What it needs is imported on first use, so a run without the web pays nothing."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from tieout.store.database import Store
from tieout.web.addresses import Resolver, system_resolver
from tieout.web.fetching import Snapshot
from tieout.web.papers import PaperRecord
from tieout.web.search import Searched, WebQuery
from tieout.web.settings import WebSettings

if TYPE_CHECKING:
    from tieout.web.snapshots import Snapshots
    from tieout.web.transport import Transport


class Web:
    """Many threads may share one. Its calls block, so none may be made on an event loop.

    Without `settings`, the first call reads them from the environment, and raises `TieoutError` if one is wrong.
    """

    def __init__(
        self,
        store: Store,
        settings: WebSettings | None = None,
        resolve: Resolver = system_resolver,
        transport: Transport | None = None,
    ) -> None:
        self._store, self._settings, self._resolve, self._transport = store, settings, resolve, transport
        self._parts: tuple[Transport, Snapshots] | None = None
        self._lock = threading.Lock()

    def search(self, query: WebQuery, *, backup_first: bool = False) -> Searched:
        """A provider's fault is never raised: it is one of the attempts."""
        from tieout.web.fallback import search

        transport, _ = self._opened()
        return search(query, transport, backup_first)

    def fetch(self, url: str) -> Snapshot:
        """Raises `FetchError`."""
        _, snapshots = self._opened()
        return snapshots.of(url)

    def stored(self, url: str) -> Snapshot | None:
        """The page as it was last fetched. Raises `FetchError` for a bad URL."""
        _, snapshots = self._opened()
        return snapshots.latest(url)

    def paper(self, doi: str, title: str | None = None) -> PaperRecord:
        """Whether the DOI exists, is of a paper with this title, and has not been retracted."""
        from tieout.web.records import record_of

        transport, _ = self._opened()
        return record_of(doi, title, transport)

    def _opened(self) -> tuple[Transport, Snapshots]:
        from tieout.web.downloads import Downloader
        from tieout.web.snapshots import Snapshots
        from tieout.web.transport import Transport

        with self._lock:
            if self._parts is None:
                transport = self._transport or Transport(self._settings or WebSettings())
                downloader = Downloader(transport, self._resolve)
                self._parts = transport, Snapshots(self._store, downloader, transport.settings.allowed_hosts)
            return self._parts
