"""The tools `show_passages` and `gate_findings`: what a model is shown of the sources, and what it may say of them."""

from collections.abc import Iterator
from itertools import chain, zip_longest

from pydantic import BaseModel, Field

from tieout.evidence.claims import Claim
from tieout.evidence.document import Document
from tieout.evidence.quotes import Evidence
from tieout.library.library import Library
from tieout.retrieval.index import MAX_QUERY_CHARACTERS
from tieout.tools.documents import open_collection
from tieout.tools.gate.figures import fault_in
from tieout.tools.gate.passages import Lines, Passages, Place, tokens_of
from tieout.tools.gate.sentences import Draft, Gate, Gated
from tieout.tools.gate.support import Support

_HITS, _WEAKEST = 40, 0.4  # For each query: a count, and a share of the best score.
_LIST_ITEMS = 6


class InSources(BaseModel, frozen=True, extra="forbid"):
    files: str = Field(description="The collection of the user's files.")
    pages: str | None = Field(default=None, description="The collection of fetched pages.")


class Wanted(InSources, frozen=True):
    only: tuple[str, ...] = Field(description="The sources that may be shown.")
    queries: tuple[str, ...]
    tokens: int = Field(ge=1)


class Drafts(InSources, frozen=True):
    drafts: tuple[Draft, ...]
    question: str
    grounds: dict[str, Claim] = Field(
        default={}, description="The findings so far, by the ids that the model was given."
    )
    evidence: tuple[Evidence, ...] = Field(default=(), description="What they cite.")


def show_passages(library: Library, request: Wanted) -> Lines:
    """List the passages that best match some queries, each with its source's title, up to a number of tokens."""
    passages = Passages.of(_documents(library, request))
    chosen: dict[Place, None] = {}
    room = request.tokens
    for file, number in _likeliest_first(library, request):
        for place in ((file, number), (file, 0)) if file in request.only else ():
            if place not in chosen and (size := tokens_of(list(passages.lines_at(place)))) <= room:
                chosen[place] = None
                room -= size
    return Lines(lines=tuple(passages.lines(chosen)))


def gate_findings(library: Library, request: Drafts) -> Gated:
    """Pass each sentence whose quotes are in their passages and whose figures all come from what it cites."""
    passages = Passages.of([*_documents(library, request), *library.pages_cited(request.evidence)])
    evidence = {quote.id: quote for quote in request.evidence}
    gate = _QuestionGate(passages, request.grounds, evidence, (request.question,))
    return Gated(results=tuple(map(gate.check, request.drafts)))


class _QuestionGate(Gate):
    def fault(self, text: str, support: Support) -> tuple[str, str] | None:
        """A name that the question gives, such as "H100", needs no citation for its digits."""
        return fault_in(
            text, support, " ".join(word for word in self.context[0].split() if not word.strip(",.?").isdigit())
        )


def _documents(library: Library, request: InSources) -> list[Document]:
    return [d for key in filter(None, (request.files, request.pages)) for d in open_collection(library, key).documents]


def _with_its_list(document: Document, number: int) -> list[int]:
    """A paragraph that ends in a colon is nothing without what follows."""
    last = number + _LIST_ITEMS * document.blocks[number].text.endswith((":", "："))
    return [n for n in range(number, min(last + 1, len(document.blocks))) if document.blocks[n].kind != "margin"]


def _likeliest_first(library: Library, request: Wanted) -> Iterator[Place]:
    rankings = []
    for key in filter(None, (request.files, request.pages)):
        index = open_collection(library, key).index
        for query in request.queries:
            matches = index.search(query[:MAX_QUERY_CHARACTERS], narrow=key == request.files).matches
            usable = [m for m in matches if m.page.document.file in request.only][:_HITS]
            close = (match for match in usable if match.score >= _WEAKEST * usable[0].score)
            rankings.append(
                [(m.page.document.file, n) for m in close for n in _with_its_list(m.page.document, m.block)]
            )
    return (place for place in chain.from_iterable(zip_longest(*rankings)) if place)
