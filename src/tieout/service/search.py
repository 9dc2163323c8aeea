"""Finding the passages of some files that answer a query."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from tieout.errors import TieoutError
from tieout.evidence.document import Source
from tieout.library.library import Collection, Library
from tieout.models import neural
from tieout.retrieval.hits import Hit, hits_of
from tieout.retrieval.index import MAX_QUERY_CHARACTERS
from tieout.retrieval.reranking import CANDIDATES, Judge, reranked
from tieout.service.workspace import Workspace


class Query(BaseModel, frozen=True):
    """A line of a file of queries. Other keys are ignored, so that a line may carry its answer."""

    id: str | int
    query: str


class Narrowing(BaseModel, frozen=True):
    by: tuple[str, ...] = Field(description="The company, form and periods in the query that ruled files out.")
    files: tuple[str, ...] = Field(description="The files that were left to search.")


class Answer(BaseModel, frozen=True):
    hits: tuple[Hit, ...]
    narrowed: Narrowing | None = None


class Found(Answer, frozen=True):
    sources: tuple[Source, ...]


class Result(Answer, frozen=True):
    id: str | int


class Results(BaseModel, frozen=True):
    results: tuple[Result, ...]
    sources: tuple[Source, ...]


class Options(BaseModel, frozen=True, extra="forbid"):
    top: int = Field(default=10, ge=1)
    narrow: bool = True
    neural: bool = False


def search(workspace: Workspace, query: str, paths: Sequence[Path], options: Options) -> Found:
    must_be_a_query(query)
    judges = _judges() if options.neural else ()
    collection = Library(workspace.store).ingest(paths, workspace.passwords)
    return Found(**dict(answer(collection, query, options, judges)), sources=_sources(collection))


def search_each(workspace: Workspace, queries: Path, paths: Sequence[Path], options: Options) -> Results:
    asked = _read_queries(queries)
    judges = _judges() if options.neural else ()
    collection = Library(workspace.store).ingest(paths, workspace.passwords)
    results = tuple(Result(id=line.id, **dict(answer(collection, line.query, options, judges))) for line in asked)
    return Results(results=results, sources=_sources(collection))


def _judges() -> tuple[Judge, ...]:
    """Loaded before any file is read, so that a missing model is reported at once."""
    settings = neural.NeuralSettings()
    return (
        partial(neural.similarities, neural.embedder(settings.embedding_model)),
        partial(neural.relevances, neural.cross_encoder(settings.reranking_model)),
    )


def answer(collection: Collection, query: str, options: Options, judges: Sequence[Judge] = ()) -> Answer:
    ranking = collection.index.search(query, narrow=options.narrow)
    narrowed = Narrowing(by=ranking.narrowed_by, files=ranking.files) if ranking.narrowed_by else None
    if judges:
        hits = reranked(query, hits_of(ranking, max(options.top, CANDIDATES)), judges)[: options.top]
    else:
        hits = hits_of(ranking, options.top)
    return Answer(hits=tuple(hits), narrowed=narrowed)


def _sources(collection: Collection) -> tuple[Source, ...]:
    return tuple(document.source for document in collection.documents)


def must_be_a_query(query: str) -> None:
    if fault := _fault(query):
        raise TieoutError(f"The query {fault}.")


def _fault(query: str) -> str | None:
    if not any(map(str.isalnum, query)):
        return "has no words. Give some to look for"
    if len(query) > MAX_QUERY_CHARACTERS:
        return f"is over {MAX_QUERY_CHARACTERS:,} characters. Shorten it"
    return None


def _read_queries(path: Path) -> list[Query]:
    try:
        lines = path.read_text("utf-8-sig").split("\n")  # Not `splitlines`: a JSON string may hold U+2028.
    except OSError as error:
        raise TieoutError(f"{path} cannot be opened ({error.strerror}). Check the path.") from error
    except UnicodeDecodeError as error:
        raise TieoutError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    queries = [_query(line, f"{path}, line {number}") for number, line in enumerate(lines, 1) if line.strip()]
    if not queries:
        raise TieoutError(f'{path} holds no queries. Write one to a line, as {{"id": "q1", "query": "..."}}.')
    return queries


def _query(line: str, place: str) -> Query:
    try:
        query = Query.model_validate_json(line)
    except ValidationError as error:
        key = error.errors()[0]["loc"][:1]
        problem = f'"{key[0]}" is missing or of the wrong type' if key else "it is not a JSON object"
        raise TieoutError(f'{place}: {problem}. Write it as {{"id": "q1", "query": "..."}}.') from error
    if fault := _fault(query.query):
        raise TieoutError(f"{place}: the query {fault}.")
    return query
