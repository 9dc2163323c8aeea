"""Choosing the passages that a model is shown."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

from pydantic import BaseModel, Field

from tieout.checking.mentions import Mention, mentions_in
from tieout.evidence.document import Document
from tieout.evidence.quotes import Evidence
from tieout.library.library import Collection, Library
from tieout.models import tokens_in
from tieout.retrieval.index import MAX_QUERY_CHARACTERS
from tieout.store.database import Store
from tieout.tools.documents import open_collection
from tieout.tools.gate.passages import Lines, Passages, Place, tokens_of
from tieout.underwriting.extraction.adoption import open_ledger
from tieout.underwriting.extraction.companies import companies_in
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.extraction.ledger import Ledger
from tieout.underwriting.extraction.ranker import factor_for

MOST_SHOWN_TOKENS = 24_000  # Of a room, in one request about a few matters.
_LONG_DOCUMENT_TOKENS = 12_000
_OPENING_BLOCKS = 25
_HITS = 60  # For each query.
_TITLE_BLOCKS = 2


class InLedger(BaseModel, frozen=True, extra="forbid"):
    ledger: str


class Wanted(InLedger, frozen=True):
    queries: tuple[str, ...]
    tokens: int = Field(ge=1, description="The most to return. A room that is smaller is returned whole.")
    cited: tuple[Evidence, ...] = Field(default=(), description="Their passages come before any search hit.")


def open_room(library: Library, store: Store, ledger_id: str) -> tuple[Ledger, Collection, Passages]:
    ledger = open_ledger(store, ledger_id)
    collection = open_collection(library, ledger.collection)
    return ledger, collection, Passages.of(collection.documents, ledger.planted)


def passages_with_facts(library: Library, store: Store, request: InLedger) -> Lines:
    """List the passages that could hold a fact: all of a short document; of a long one, those with a fit figure."""
    _, collection, passages = open_room(library, store, request.ledger)
    mentions, sizes = collection.view(mentions_in), collection.view(_sizes)
    places = (
        (file, number)
        for file, document in passages.documents.items()
        for number in _could_hold_a_fact(document, mentions(file), sizes[file])
    )
    return Lines(lines=tuple(passages.lines(places)))


def passages_about(library: Library, store: Store, request: Wanted) -> Lines:
    """List the passages that best match some queries, with their neighbours, up to a number of tokens."""
    _, collection, passages = open_room(library, store, request.ledger)
    if sum(collection.view(_sizes).values()) <= request.tokens:
        lines = passages.lines(passages.everywhere())
        if tokens_of(lines) <= request.tokens:
            return Lines(lines=tuple(lines), is_everything=True)
    chosen: dict[Place, None] = {}
    room = request.tokens
    for place in _likeliest_first(collection, passages, request):
        if place not in chosen and (size := tokens_of(list(passages.lines_at(place)))) <= room:
            chosen[place] = None
            room -= size
    return Lines(lines=tuple(passages.lines(chosen)))


def _likeliest_first(collection: Collection, passages: Passages, request: Wanted) -> Iterator[Place]:
    index = collection.index
    rankings = [
        [
            (m.page.document.file, m.block)
            for m in index.search(query[:MAX_QUERY_CHARACTERS], narrow=False, top=_HITS).matches
        ]
        for query in request.queries
        if query.strip()
    ]
    hits = (place for place in chain.from_iterable(zip_longest(*rankings)) if place)
    for file, number in chain(((quote.file, quote.block) for quote in request.cited if not quote.url), hits):
        blocks = passages.documents[file].blocks
        is_prose = not blocks[number].cells  # The next paragraph often says that a fault was cured.
        yield from ((file, n) for n in (number, *[number + 1] * is_prose, *range(_TITLE_BLOCKS)) if n < len(blocks))
    # Search finds nothing in a language that the queries do not use, so any room that is left goes to short files.
    sizes = collection.view(_sizes)
    for file in sorted(passages.documents, key=sizes.__getitem__):
        if sizes[file] <= _LONG_DOCUMENT_TOKENS:
            yield from ((file, number) for number in range(len(passages.documents[file].blocks)))


def _could_hold_a_fact(document: Document, mentions: Sequence[Mention], size: int) -> set[int]:
    if size <= _LONG_DOCUMENT_TOKENS:
        return set(range(len(document.blocks)))
    found = set(range(min(_OPENING_BLOCKS, len(document.blocks))))
    for mention in mentions:
        if mention.block not in found and _could_be_a_value(mention):
            found.add(mention.block)
    first_named = {
        name: n for n, block in reversed([*enumerate(document.blocks)]) for name, _ in companies_in(block.text)
    }
    return found | set(first_named.values())


def _could_be_a_value(mention: Mention) -> bool:
    """Nearly any date or bare number has the shape of some field, so those need a word that names it as well."""
    figure = mention.figure
    for spec in field_specs().values():
        if spec.kind != "name" and (factor := factor_for(spec, mention)) is not None:
            is_vague = figure.kind == "date" or (figure.kind == "number" and not figure.alone)
            is_cued = not is_vague or spec.names.search(mention.around) or spec.hints.search(mention.around)
            if is_cued and spec.range[0] <= abs(figure.value * factor) <= spec.range[1]:
                return True
    return False


def _sizes(documents: Sequence[Document]) -> dict[str, int]:
    return {document.file: sum(tokens_in(block.text) for block in document.blocks) for document in documents}
