"""Tools that read and search documents."""

from pydantic import BaseModel, Field

from tieout.evidence.document import Source
from tieout.evidence.quotes import Evidence
from tieout.library.library import Collection, Library
from tieout.retrieval.hits import quote
from tieout.retrieval.index import MAX_QUERY_CHARACTERS
from tieout.runtime.actions import Failure

UNKNOWN_COLLECTION = {"not_found": "No collection has that id."}


class Upload(BaseModel, frozen=True, extra="forbid"):
    upload: str = Field(description="Files that were stored when the run began.")
    beside: str | None = Field(default=None, description="A collection that they are to be added to.")


class Ingested(BaseModel, frozen=True):
    collection: str
    sources: tuple[Source, ...]


class Search(BaseModel, frozen=True, extra="forbid"):
    collection: str
    query: str = Field(min_length=1, max_length=MAX_QUERY_CHARACTERS)
    top: int = Field(default=8, ge=1, le=100)
    narrow: bool = Field(default=False, description="Keep to the files of a company, period or form in the query.")


class Hits(BaseModel, frozen=True):
    hits: tuple[Evidence, ...]


def open_collection(library: Library, collection_id: str) -> Collection:
    try:
        return library.collection(collection_id)
    except KeyError:
        raise Failure("not_found", f"no collection has the id {collection_id}") from None


def read_documents(library: Library, request: Upload) -> Ingested:
    """Read every file of an upload, and say how much of each could be read."""
    collection = library.read(request.upload, request.beside)
    return Ingested(collection=collection.id, sources=tuple(document.source for document in collection.documents))


def search_documents(library: Library, request: Search) -> Hits:
    """Find the passages of a collection that best match some words, best first."""
    index = open_collection(library, request.collection).index
    ranking = index.search(request.query, narrow=request.narrow, top=request.top)
    return Hits(hits=tuple(quote(match, ranking.weights) for match in ranking.matches))
