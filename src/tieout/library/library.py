"""Stored files, their cached parses, and collections of them."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from pydantic import BaseModel, TypeAdapter
from sqlalchemy import select

from tieout.evidence.document import Document
from tieout.library.folders import Found, find_files
from tieout.readers import READER_VERSION, read_file
from tieout.store.database import Store
from tieout.store.tables import parses

View = TypeVar("View")
_DOCUMENTS = TypeAdapter(list[Document])


class _Entry(BaseModel, frozen=True):
    name: str
    parse: str | None = None
    refusal: str | None = None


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


class Library:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._parsed: dict[str, list[Document]] = {}
        self._collections: dict[str, Collection] = {}

    def ingest(self, paths: Sequence[Path]) -> Collection:
        entries = [self._entry(found) for found in find_files(paths)]
        return self.collection(self._store.put(_MANIFEST.dump_json(entries)))

    def collection(self, collection_id: str) -> Collection:
        """Raises `KeyError` for an id that this principal has not stored."""
        if collection_id not in self._collections:
            entries = _MANIFEST.validate_json(self._store.get(collection_id))
            documents = tuple(document for entry in entries for document in self._documents(entry))
            self._collections.setdefault(collection_id, Collection(collection_id, documents))
        return self._collections[collection_id]

    def _entry(self, found: Found) -> _Entry:
        if found.refusal:
            return _Entry(name=found.name, refusal=found.refusal)
        try:
            data = found.path.read_bytes()
        except OSError as error:
            return _Entry(name=found.name, refusal=f"it cannot be opened ({error.strerror})")
        suffix = PurePosixPath(found.name).suffix.lower()[:20]
        key = {"content": self._store.put(data), "reader": f"{READER_VERSION}{suffix}"}
        with self._store.engine.connect() as connection:
            parse = connection.scalar(select(parses.c.parse).filter_by(principal=self._store.principal, **key))
        if parse is None:
            documents = read_file(f"file{suffix}", data)  # Stored under no name of its own, so that copies share it.
            parse = self._store.put(_DOCUMENTS.dump_json(documents))
            self._parsed[parse] = documents
            self._store.add_once(parses, parse=parse, **key)
        return _Entry(name=found.name, parse=parse)

    def _documents(self, entry: _Entry) -> list[Document]:
        if entry.parse is None:
            return [Document(entry.name, "", problems=(entry.refusal or "",))]
        documents = self._parsed.get(entry.parse) or _DOCUMENTS.validate_json(self._store.get(entry.parse))
        return [replace(d, file=entry.name + d.file.removeprefix(documents[0].file)) for d in documents]
