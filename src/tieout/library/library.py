"""Stored files, their cached parses, and collections of them."""

import threading
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from pydantic import BaseModel, TypeAdapter
from sqlalchemy import bindparam, select

from tieout.evidence.document import Document
from tieout.evidence.quotes import Evidence
from tieout.library.uploads import Uploaded, files_in, upload
from tieout.readers import READER_VERSION, read_file
from tieout.store.database import Store, hash_of
from tieout.store.tables import parses

View = TypeVar("View")
_DOCUMENTS = TypeAdapter(list[Document])
# Built once: for a small file, building the statement takes longer than running it.
_PARSE_OF = select(parses.c.parse).filter_by(**{name: bindparam(name) for name in ("principal", "content", "reader")})


class _Entry(BaseModel, frozen=True):
    name: str
    parse: str | None = None
    refusal: str | None = None
    left_out: tuple[str, ...] = ()  # The file itself, or some of its attachments.
    is_from_the_web: bool = False


_MANIFEST = TypeAdapter(list[_Entry])


@dataclass
class Collection:
    """Documents as they stood when they were read. Its id is the hash of their names and parses."""

    id: str
    documents: tuple[Document, ...]
    _views: dict[object, Any] = field(default_factory=dict)
    _lock: threading.RLock = field(default_factory=threading.RLock)

    def view(self, build: Callable[[Sequence[Document]], View]) -> View:
        """Something derived from the documents, such as an index: built once, however many tools ask at once."""
        with self._lock:
            if build not in self._views:
                self._views[build] = build(self.documents)
            built: View = self._views[build]
            return built


def parses_of(store: Store, content: str) -> list[str]:
    """Each that some version of the readers has made of these bytes, the latest first."""
    rows = store.rows(select(*parses.c["reader", "parse"]).filter_by(principal=store.principal, content=content))
    latest_first = sorted(rows, key=lambda row: -int("".join(takewhile(str.isdigit, row.reader))))
    return list(dict.fromkeys(row.parse for row in latest_first))


def stored_parse(store: Store, parse: str) -> list[Document]:
    return _DOCUMENTS.validate_json(store.get(parse))


class Library:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._parsed: dict[str, list[Document]] = {}
        self._collections: dict[str, Collection] = {}

    def ingest(self, paths: Sequence[Path]) -> Collection:
        return self.read(upload(self._store, paths))

    def read(self, upload_id: str, beside: str | None = None) -> Collection:
        """`beside` is a collection to add the files to. A file takes the place of any there that has its name."""
        return self.of_files(files_in(self._store, upload_id), beside)

    def of_files(self, files: Iterable[Uploaded], beside: str | None = None) -> Collection:
        known = _MANIFEST.validate_json(self._store.get(beside)) if beside else []
        entries = {entry.name: entry for entry in (*known, *map(self._entry, files))}
        return self._collected(entries.values())

    def pages(self, snapshots: Iterable[tuple[str, str, str]]) -> Collection:
        """Fetched pages, each given by its URL, the hash of its stored bytes and its format's suffix."""
        entries = []
        for url, content, suffix in snapshots:
            self._store.hold(content)  # It may have been fetched by another run.
            entries.append(_Entry(name=url, parse=self._parse(content, suffix), is_from_the_web=True))
        return self._collected(entries)

    def pages_cited(self, evidence: Iterable[Evidence]) -> list[Document]:
        """The fetched pages that some quotes come from, as they stood then."""
        found: list[Document] = []
        for url, content in dict.fromkeys((quote.url, quote.version) for quote in evidence if quote.url):
            for parse in parses_of(self._store, content)[:1]:
                found += self._documents(_Entry(name=url, parse=parse, is_from_the_web=True))
        return found

    def without(self, collection_id: str, files: Set[str]) -> Collection:
        """The collection less the documents named."""
        entries = []
        for entry in _MANIFEST.validate_json(self._store.get(collection_id)):
            its_own = sorted(file for file in files if file.startswith(entry.name))
            entries.append(entry.model_copy(update={"left_out": (*entry.left_out, *its_own)}))
        return self._collected(entries)

    def collection(self, collection_id: str) -> Collection:
        """Raises `KeyError` for an id that this principal has not stored."""
        if collection_id not in self._collections:
            entries = _MANIFEST.validate_json(self._store.get(collection_id))
            documents = tuple(d for entry in entries for d in self._documents(entry) if d.file not in entry.left_out)
            self._collections.setdefault(collection_id, Collection(collection_id, documents))
        return self._collections[collection_id]

    def _collected(self, entries: Iterable[_Entry]) -> Collection:
        return self.collection(self._store.put(_MANIFEST.dump_json(list(entries))))

    def _entry(self, file: Uploaded) -> _Entry:
        suffix = PurePosixPath(file.name).suffix.lower()[:20]
        parse = file.content and self._parse(file.content, suffix, file.document)
        return _Entry(name=file.name, parse=parse, refusal=file.refusal)

    def _parse(self, content: str, suffix: str, document: str | None = None) -> str:
        # A kept document is parsed for itself, or a quick answer would show that someone else has the same file.
        scope = document or (self._store.cache_scope and hash_of(self._store.cache_scope)[:32])
        key = {"content": content, "reader": f"{READER_VERSION}{suffix} {scope}".rstrip()}
        parse: str | None = self._store.scalar(_PARSE_OF, principal=self._store.principal, **key)
        if parse is None:
            # Under no name of its own, so that copies share it.
            documents = read_file(f"file{suffix}", self._store.get(content))
            parse = replace(self._store, holder=content).put(_DOCUMENTS.dump_json(documents))
            self._parsed[parse] = documents
            self._store.add_once(parses, parse=parse, **key)
        return parse

    def _documents(self, entry: _Entry) -> list[Document]:
        if entry.parse is None:
            return [Document(entry.name, "", problems=(entry.refusal or "",))]
        if entry.parse not in self._parsed:
            self._parsed[entry.parse] = stored_parse(self._store, entry.parse)
        documents = self._parsed[entry.parse]
        url = entry.name if entry.is_from_the_web else None
        return [replace(d, file=entry.name + d.file.removeprefix(documents[0].file), url=url) for d in documents]
