"""Searching kept documents. Only what the user may read is indexed, so nothing else sways a rank."""

from collections.abc import Sequence

from pydantic import BaseModel

from tieout.evidence.document import Source
from tieout.library.library import Collection, Library
from tieout.library.uploads import Uploaded
from tieout.policy import audit, resources, switches
from tieout.policy.risk import Risk, Subject, risk_of
from tieout.policy.tenants import strictest
from tieout.retrieval.hits import Hit
from tieout.service import documents, search
from tieout.service.origins import as_files
from tieout.service.remembering import Memory
from tieout.service.workspace import Workspace
from tieout.store.team_tables import resources as table

_SHELVES = Memory[Collection](16)


class DocumentHit(Hit, frozen=True):
    document_id: str


class Hits(BaseModel, frozen=True):
    hits: tuple[DocumentHit, ...]
    unread: tuple[Source, ...]
    risk: Risk


def find(workspace: Workspace, query: str, collection_id: str | None, document_ids: Sequence[str], top: int) -> Hits:
    """With no collection or documents named, in all that the user may read."""
    store, actor = workspace.store, workspace.actor
    named = resources.require(store, actor, collection_id, "collection") if collection_id else None
    if named or document_ids:
        readable = documents.chosen(workspace, named, document_ids)
    else:
        readable = list(resources.listed(store, actor, None, table.c.kind == "document"))[::-1]
    switches.must_be_on(store, "search", "search_documents")
    search.must_be_a_query(query)
    files, (risk, _) = as_files(readable), risk_of("search", Subject(strictest(d.classification for d in readable)))
    shelf = _SHELVES.get((store, *files), lambda: Library(store).of_files(files))
    hits = search.answer(shelf, query, search.Options(top=top)).hits
    audit.record(store, actor.name, "search", collection_id, risk=risk, documents=len(files))
    return Hits(
        hits=tuple(DocumentHit(**dict(hit), document_id=_document_of(hit.file, files)) for hit in hits),
        unread=tuple(source for document in shelf.documents if (source := document.source).status != "read"),
        risk=risk,
    )


def _document_of(file: str, files: Sequence[Uploaded]) -> str:
    holders = (one for one in files if file == one.name or file.startswith(f"{one.name}/"))
    return max(holders, key=lambda one: len(one.name)).document or ""
