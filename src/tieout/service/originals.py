"""From a run's quote back to the stored file that it was cut from."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from tieout.checking.sourcing import stands
from tieout.evidence.document import Document
from tieout.evidence.quotes import Evidence
from tieout.library.library import parses_of, stored_parse
from tieout.library.uploads import Uploaded, files_in
from tieout.policy import resources
from tieout.policy.errors import not_found
from tieout.readers import attachment_in
from tieout.runtime.journal import Journal
from tieout.service.remembering import Memory
from tieout.store.database import Store

_PARSES = Memory[tuple[Document, ...]](12)


@dataclass(frozen=True)
class Original:
    store: Store
    upload: Uploaded  # The file itself, or the one that it is attached to.
    parse: tuple[Document, ...]  # Of the upload and its attachments, under names that give only their formats.
    document: Document

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.document.file).suffix.lower()

    def data(self) -> bytes:
        outer = self.store.get(self.upload.content or "")
        is_itself = self.upload.content == self.document.version
        return outer if is_itself else attachment_in(self.parse[0].file, outer, self.document.version)


@dataclass(frozen=True)
class Originals:
    """Whoever may read a run may read all that it read, so nothing here asks again."""

    store: Store
    run_id: str

    @cached_property
    def uploads(self) -> tuple[Uploaded, ...]:
        """Those of the run, and of any that it follows up."""
        return tuple(_uploads(self.store, self.run_id))

    def of(self, quote: Evidence) -> Original:
        own = [Uploaded(name=quote.url, content=quote.version)] if quote.url else self.uploads
        for upload in (file for file in own if file.content and f"{quote.file}/".startswith(f"{file.name}/")):
            for parse in (_parse(self.store, one) for one in parses_of(self.store, upload.content or "")):
                if document := next((document for document in parse if stands(quote, document)), None):
                    return Original(self.store, upload, parse, document)
        raise not_found("source")


def _uploads(store: Store, run_id: str) -> Iterator[Uploaded]:
    for origin in Journal(store, run_id).state.plan.origins:
        yield from files_in(store, origin.upload)
    for source in resources.load(store, resources.load(store, [run_id])[run_id].sources).values():
        if source.kind == "run":
            yield from _uploads(store, source.id)


def _parse(store: Store, parse: str) -> tuple[Document, ...]:
    return _PARSES.get((store.principal, parse), lambda: tuple(stored_parse(store, parse)))
