"""One filing: when it speaks, its sentences, and how what it says becomes a statement."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import PurePosixPath

from tieout.checking.language.cues import FIGURE, folded
from tieout.checking.mentions import Mention
from tieout.evidence import units
from tieout.evidence.document import Document
from tieout.evidence.numbers import Figure, tidy
from tieout.evidence.periods import Period, dates_in
from tieout.evidence.quotes import Evidence
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.extraction.filings.sentence import Sentence, sentences_of
from tieout.underwriting.extraction.filings.vocabulary import cues, listed
from tieout.underwriting.extraction.profiles import Profile
from tieout.underwriting.extraction.ranker import NAMED
from tieout.underwriting.extraction.statements import Disclosure, Statement, period_details, stated, unit_of

COVER_BLOCKS = 80
_DATELINE = 90  # Characters. A date in a shorter line dates the document.
_PROSE_CELL = 40  # A row with a cell this long, and no other but its bullet, is a list item.


@dataclass(frozen=True)
class Filing:
    document: Document
    profile: Profile
    mentions: Sequence[Mention]
    currency: str  # The room's.

    @cached_property
    def issued(self) -> date | None:
        """The last day that its cover or dateline names, which is about when it was published."""
        days = [self.profile.dated] if self.profile.dated else []
        for block in self.document.blocks[:COVER_BLOCKS] if self.profile.form != "call" or not days else ():
            for found in dates_in(block.text):
                before = folded(block.text[max(0, found.start - 60) : found.start])
                phrase = f"{before}{FIGURE}{folded(block.text[found.end : found.end + 12])}"
                is_dating = len(block.text) < _DATELINE or cues("filing.dating").search(phrase)
                if found.day and found.days == 1 and is_dating and not cues("filing.ahead").search(before):
                    days.append(found.day)
        return max(days, default=None)

    @cached_property
    def is_periodic_report(self) -> bool:
        """An annual or quarterly report recounts years of history, where a release tells what is new."""
        name = folded(PurePosixPath(self.document.file).stem).split("_")
        return any(cues("filing.periodic_report").search(text) for text in (*name, *self.texts[:COVER_BLOCKS]))

    @cached_property
    def texts(self) -> list[str]:
        return [folded(block.text) for block in self.document.blocks]

    @cached_property
    def by_block(self) -> dict[int, list[Mention]]:
        found = defaultdict(list)
        for mention in self.mentions:
            found[mention.block].append(mention)
        return dict(found)

    def blocks_with(self, anchors: str) -> list[int]:
        words = listed(anchors)
        return [number for number, text in enumerate(self.texts) if any(map(text.__contains__, words))]

    def sentences(self, anchors: str) -> Iterator[Sentence]:
        """The company's own sentences, in the paragraphs that have one of the anchors."""
        for number in self.blocks_with(anchors):
            block = self.document.blocks[number]
            is_table = len(block.cells) > 2 or (
                block.cells and block.cells[-1].end - block.cells[-1].start < _PROSE_CELL
            )
            is_asked = self.profile.form == "call" and cues("filing.questioner").search(folded(block.section))
            if not (block.hidden or block.kind == "margin" or is_table or is_asked):
                figures = [mention.figure for mention in self.by_block.get(number, ())]
                yield from (s for s in sentences_of(self.document, number, figures) if not s.text.endswith("?"))

    def figure_statement(
        self,
        field: str,
        figure: Figure,
        quote: Evidence,
        *,
        scope: str | None = None,
        period: Period | None = None,
        score: float = NAMED,
    ) -> Statement | None:
        """The figure as a value of the field, unless it is too large or small to be one."""
        spec = field_specs()[field]
        factor = units.conversion(figure.unit or "", spec.unit or "%") or 1
        value = figure.stated if spec.kind == "date" else tidy(figure.value * factor)
        lowest = 0 if field == "interest_rate_pct" else spec.range[0]  # Convertible notes may pay no interest.
        if not isinstance(value, str) and not lowest <= value <= spec.range[1]:
            return None
        details = period_details(spec, period) | {
            "unit": unit_of(spec, figure.unit, self.profile.currency or self.currency),
            "precision": tidy(figure.precision * factor),
        }
        statement = self.statement(field, value, quote, score, scope=scope, **details)
        return statement.model_copy(update={"period": period, "approximate": figure.approximate})

    def statement(self, field: str, value: float | str, quote: Evidence, score: float, **details: object) -> Statement:
        dated = {"as_of": self.issued and self.issued.isoformat()} | details
        revises = cues("filing.revision").search(folded(quote.quote)) is not None
        statement = stated(field, value, self.profile, [quote], score, **dated)
        return statement.model_copy(update={"disclosure": Disclosure(issued=self.issued, revises=revises)})
