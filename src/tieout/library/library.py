"""Stored files, their cached parses, and collections of them."""

import hashlib
import threading
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from pydantic import BaseModel, TypeAdapter
from sqlalchemy import bindparam, select

from tieout.evidence.document import Document
from tieout.library.folders import Found, find_files
from tieout.readers import READER_VERSION, read_file
from tieout.store.database import Store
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

    def without(self, collection_id: str, files: Set[str]) -> Collection:
        """The collection less the documents named."""
        entries = []
        for entry in _MANIFEST.validate_json(self._store.get(collection_id)):
            its_own = sorted(file for file in files if file.startswith(entry.name))
            entries.append(entry.model_copy(update={"left_out": (*entry.left_out, *its_own)}))
        return self.collection(self._store.put(_MANIFEST.dump_json(entries)))

    def collection(self, collection_id: str) -> Collection:
        """Raises `KeyError` for an id that this principal has not stored."""
        if collection_id not in self._collections:
            entries = _MANIFEST.validate_json(self._store.get(collection_id))
            documents = tuple(d for entry in entries for d in self._documents(entry) if d.file not in entry.left_out)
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
        key = {"content": hashlib.sha256(data).hexdigest(), "reader": f"{READER_VERSION}{suffix}"}
        with self._store.engine.connect() as connection:
            parse = connection.scalar(_PARSE_OF, {"principal": self._store.principal, **key})
        if parse is None:
            self._store.put(data)  # Before its parse, so that a file with a parse is always stored.
            documents = read_file(f"file{suffix}", data)  # Stored under no name of its own, so that copies share it.
            parse = self._store.put(_DOCUMENTS.dump_json(documents))
            self._parsed[parse] = documents
            self._store.add_once(parses, parse=parse, **key)
        return _Entry(name=found.name, parse=parse)

    def _documents(self, entry: _Entry) -> list[Document]:
        if entry.parse is None:
            return [Document(entry.name, "", problems=(entry.refusal or "",))]
        if entry.parse not in self._parsed:
            self._parsed[entry.parse] = _DOCUMENTS.validate_json(self._store.get(entry.parse))
        documents = self._parsed[entry.parse]
        return [replace(d, file=entry.name + d.file.removeprefix(documents[0].file)) for d in documents]
