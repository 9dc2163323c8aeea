"""Snapshots of pages: taking one, and finding it again while it is fresh."""

import hashlib
from datetime import UTC, datetime, timedelta
from pathlib import PurePosixPath

import httpx2
from sqlalchemy import select

from tieout.store.database import Store
from tieout.store.tables import snapshots
from tieout.web.downloads import Downloader, web_url
from tieout.web.fetching import Snapshot
from tieout.web.formats import readable
from tieout.web.hosts import domains_over, host_of
from tieout.web.metadata import metadata_of
from tieout.web.pacing import Locks
from tieout.web.papers import dois_in
from tieout.web.transport import Reply

_FRESH_FOR = timedelta(days=1)
_EVER = datetime.fromtimestamp(0, UTC)


class Snapshots:
    def __init__(self, store: Store, downloader: Downloader, allowed_hosts: tuple[str, ...]) -> None:
        self._store, self._downloader, self._allowed = store, downloader, frozenset(allowed_hosts)
        self._locks = Locks()

    def of(self, asked: str) -> Snapshot:
        url = web_url(asked)
        with self._locks.of(key := _key_of(url)):
            if fresh := self.latest(asked, since=datetime.now(UTC) - _FRESH_FOR):
                return fresh
            replies = self._downloader.page(url)
            snapshot = self._taken(asked, replies)
            self._store.add_once(
                snapshots,
                url=key,
                fetched_at=snapshot.fetched_at,
                allowed_hosts=sorted(self._allowed & {host_of(str(reply.url)) for reply in replies}),
                snapshot=snapshot.model_dump(mode="json"),
            )
            return snapshot

    def latest(self, asked: str, since: datetime = _EVER) -> Snapshot | None:
        query = (
            select(snapshots.c.snapshot, snapshots.c.allowed_hosts)
            .filter_by(principal=self._store.principal, url=_key_of(web_url(asked)))
            .where(snapshots.c.fetched_at > since)
            .order_by(snapshots.c.fetched_at.desc())
            .limit(1)
        )
        allowed = (row.snapshot for row in self._store.rows(query) if self._allowed.issuperset(row.allowed_hosts))
        return next((Snapshot.model_validate(one | {"url": asked, "cached": True}) for one in allowed), None)

    def _taken(self, asked: str, replies: list[Reply]) -> Snapshot:
        page, now = replies[-1], datetime.now(UTC)
        suffix, data = readable(page.body, page.headers.get("Content-Type", ""), page.url.path)
        stated = metadata_of(suffix, data, str(page.url))
        # A day's grace for time zones. Any later date is an embargo or a mistake.
        is_past = stated.published and stated.published <= now.date() + timedelta(days=1)
        return Snapshot(
            url=asked,
            final_url=str(page.url),
            title=stated.title or PurePosixPath(page.url.path).name or host_of(str(page.url)),
            published=stated.published if is_past else None,
            fetched_at=now,
            content=self._store.put(data),
            suffix=suffix,
            canonical=stated.canonical,
            doi=stated.doi or next((doi for reply in replies for doi in _resolved_dois(reply.url)), None),
        )


def _key_of(url: httpx2.URL) -> str:
    return hashlib.sha256(str(url).encode()).hexdigest()


def _resolved_dois(url: httpx2.URL) -> list[str]:
    return dois_in(url.path) if "doi.org" in domains_over(host_of(str(url))) else []
