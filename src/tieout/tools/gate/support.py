"""What a model's sentence cites, and the figures in it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from tieout.checking.mentions import Mention, mentions_of
from tieout.checking.sourcing import is_same_figure
from tieout.evidence.claims import Claim
from tieout.evidence.document import Block, Document
from tieout.evidence.numbers import Figure, figures_in
from tieout.evidence.quotes import Evidence
from tieout.tools.gate.passages import setting_of


@dataclass(frozen=True)
class Support:
    documents: Mapping[str, Document]
    quotes: Sequence[Evidence]
    grounds: Sequence[Claim]
    name_one_thing: Callable[[Mention, Mention], bool] | None = None  # By a workflow's own vocabulary.

    @cached_property
    def quoted(self) -> list[Mention]:
        """At the scale of their tables, so that 30,000 in thousands is no source for $30,000."""
        found: list[Mention] = []
        for quote in self.quotes:
            document = self.documents[quote.file]
            in_block = mentions_of(document, quote.block, document.blocks[quote.block])
            found += (m for m in in_block if m.figure.start < quote.end and m.figure.end > quote.start)
        return found

    @cached_property
    def mentions(self) -> list[Mention]:
        return [*self.quoted, *(mention for ground in self.grounds for mention in mentions_in_text(ground.text))]

    @cached_property
    def text(self) -> str:
        """With the names, headings and columns from which a sentence may take a year or a clause's number."""
        words = [ground.text for ground in self.grounds]
        for quote in self.quotes:
            document = self.documents[quote.file]
            block = document.blocks[quote.block]
            words += (quote.file, setting_of(document, block), block.text)
        return "\n".join(words)

    def grounds_with_figures_of(self, text: str) -> list[Claim]:
        unquoted = [figure for figure in figures_in(text) if not sources_of(figure, self.quoted)]
        first = (next((g for g in self.grounds if sources_of(f, mentions_in_text(g.text))), None) for f in unquoted)
        return list(dict.fromkeys(filter(None, first)))


def mentions_in_text(text: str) -> list[Mention]:
    """The figures of a sentence, read as a document's would be."""
    document = Document("", "", (Block(text),))
    return list(mentions_of(document, 0, document.blocks[0]))


def sources_of(figure: Figure, known: Sequence[Mention]) -> list[Mention]:
    """Only a table's cell may drop its unit: a count in prose is no source for a sum, nor hours for a bare number."""
    bare = {"number", "multiple"}
    alike = (m for m in known if m.figure.alone or (m.figure.kind in bare) == (figure.kind in bare))
    return [mention for mention in alike if is_same_figure(mention.figure, figure)]
