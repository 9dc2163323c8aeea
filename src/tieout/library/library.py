"""Stored files, their cached parses, and collections of them."""

import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple, TypeVar

from pydantic import BaseModel, TypeAdapter
from sqlalchemy import select

from tieout.evidence.document import Document
from tieout.evidence.quotes import Evidence
from tieout.library import helpers
from tieout.library.digests import DIGEST, PARSE_OF, Digests
from tieout.library.parsing import DOCUMENTS, parse_of
from tieout.library.uploads import Uploaded, files_in, upload
from tieout.readers import READER_VERSION, may_hold_scans, ocr
from tieout.retrieval.index import Index
from tieout.retrieval.postings import postings_of
from tieout.store.database import Store, hash_of
from tieout.store.tables import parses

View = TypeVar("View")
PARSING_SECONDS, _SECONDS_PER_MB, _SLOWER_WITH_OCR = 120, 30, 10


class _Entry(BaseModel, frozen=True):
    name: str
    parse: str | None = None
    refusal: str | None = None
    left_out: tuple[str, ...] = ()  # The file itself, or some of its attachments.
    is_from_the_web: bool = False


class _Original(NamedTuple):
    content: str
    suffix: str
    document: str | None


_MANIFEST = TypeAdapter(list[_Entry])


@dataclass
class Collection:
    """Documents as they stood when they were read. Its id is the hash of their names and parses."""

    id: str
    documents: tuple[Document, ...]
    digests: Digests
    _views: dict[object, Any] = field(default_factory=dict)
    _locks: "dict[object, threading.Lock]" = field(default_factory=dict)

    def view(self, build: Callable[[Sequence[Document]], View]) -> View:
        return self.once(build, partial(build, self.documents))

    def once(self, key: Hashable, build: Callable[[], View]) -> View:
        """Something derived from the documents: built once, however many tools ask at once."""
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._views:
                self._views[key] = build()
            built: View = self._views[key]
            return built

    @property
    def index(self) -> Index:
        def postings(documents: Sequence[Document]) -> list[bytes]:
            return self.digests.of(postings_of, [(document, "") for document in documents])

        return self.once(Index, partial(Index, self.documents, postings))


def parses_of(store: Store, content: str) -> list[str]:
    """Each that some version of the readers has made of these bytes, the latest first."""
    rows = store.rows(select(*parses.c["reader", "parse"]).filter_by(principal=store.principal, content=content))
    rows = [row for row in rows if not row.reader.startswith(DIGEST)]
    latest_first = sorted(rows, key=lambda row: -int("".join(takewhile(str.isdigit, row.reader))))
    return list(dict.fromkeys(row.parse for row in latest_first))


def stored_parse(store: Store, parse: str) -> list[Document]:
    return DOCUMENTS.validate_json(store.get(parse))


class Library:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._parsed: dict[str, list[Document]] = {}
        self._collections: dict[str, Collection] = {}

    def ingest(self, paths: Sequence[Path], passwords: Sequence[str] = ()) -> Collection:
        return self.read(upload(self._store, paths, passwords))

    def read(self, upload_id: str, beside: str | None = None) -> Collection:
        """`beside` is a collection to add the files to. A file takes the place of any there that has its name."""
        return self.of_files(files_in(self._store, upload_id), beside)

    def of_files(self, files: Iterable[Uploaded], beside: str | None = None) -> Collection:
        known = _MANIFEST.validate_json(self._store.get(beside)) if beside else []
        entries = {entry.name: entry for entry in (*known, *self._entries(list(files)))}
        return self._collected(entries.values())

    def pages(self, snapshots: Iterable[tuple[str, str, str]]) -> Collection:
        """Fetched pages, each given by its URL, the hash of its stored bytes and its format's suffix."""
        entries = []
        for url, content, suffix in snapshots:
            self._store.hold(content)  # It may have been fetched by another run.
            parsed = self._parse(_Original(content, suffix, None), with_ocr=False)
            entries.append(parsed.model_copy(update={"name": url, "is_from_the_web": True}))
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
            held = [(d, entry) for entry in entries for d in self._documents(entry) if d.file not in entry.left_out]
            digests = Digests(self._store, {document.file: entry.parse or "" for document, entry in held})
            self._collections.setdefault(collection_id, Collection(collection_id, tuple(d for d, _ in held), digests))
        return self._collections[collection_id]

    def _collected(self, entries: Iterable[_Entry]) -> Collection:
        return self.collection(self._store.put(_MANIFEST.dump_json(list(entries))))

    def _entries(self, files: Sequence[Uploaded]) -> Iterator[_Entry]:
        originals = {
            file: _Original(file.content, PurePosixPath(file.name).suffix.lower()[:20], file.document)
            for file in files
            if file.content
        }
        distinct = dict.fromkeys(originals.values())
        parsed = dict(
            zip(distinct, helpers.side_by_side(partial(self._parse, with_ocr=ocr.is_on()), distinct), strict=True)
        )
        for file in files:
            entry = parsed[originals[file]] if file.content else _Entry(name="", refusal=file.refusal)
            yield entry.model_copy(update={"name": file.name})

    def _parse(self, original: _Original, *, with_ocr: bool) -> _Entry:
        """With no name yet."""
        content, suffix, document = original
        with_ocr = with_ocr and may_hold_scans(suffix)
        # A kept document is parsed for itself, or a quick answer would show that someone else has the same file.
        scope = document or (self._store.cache_scope and hash_of(self._store.cache_scope)[:32])
        key = {"content": content, "reader": f"{READER_VERSION}{suffix}{'+ocr' * with_ocr} {scope}".rstrip()}
        if parse := self._store.scalar(PARSE_OF, principal=self._store.principal, **key):
            return _Entry(name="", parse=parse)
        data = self._store.get(content)
        seconds = PARSING_SECONDS + _SECONDS_PER_MB * len(data) / 2**20
        seconds *= _SLOWER_WITH_OCR if with_ocr else 1
        try:
            parsed = helpers.apart(parse_of, suffix, data, with_ocr, seconds=seconds)
        except helpers.Lost as lost:  # It is not remembered, since the machine may have been at fault.
            cause = f"reading it took over {seconds:.0f} seconds" if lost.is_overdue else "it crashed its reader"
            return _Entry(name="", refusal=f"{cause}; save it anew, or split it")
        parse = replace(self._store, holder=content).put(parsed)
        self._parsed[parse] = DOCUMENTS.validate_json(parsed)
        self._store.add_once(parses, parse=parse, **key)
        return _Entry(name="", parse=parse)

    def _documents(self, entry: _Entry) -> list[Document]:
        if entry.parse is None:
            return [Document(entry.name, "", problems=(entry.refusal or "",))]
        if entry.parse not in self._parsed:
            self._parsed[entry.parse] = stored_parse(self._store, entry.parse)
        documents = self._parsed[entry.parse]
        url = entry.name if entry.is_from_the_web else None
        return [replace(d, file=entry.name + d.file.removeprefix(documents[0].file), url=url) for d in documents]
