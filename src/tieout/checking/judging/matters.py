"""A statement whose verdict rests on meaning: every figure in it has tied, and no wording rules it out."""

from collections.abc import Sequence
from dataclasses import dataclass

from tieout.checking.figures.ties import Tie
from tieout.checking.language.words import Word
from tieout.checking.passages import Passage
from tieout.checking.prose.wording import Reading
from tieout.checking.sources import Inquiry
from tieout.evidence.fiscal import When


@dataclass(frozen=True)
class Matter:
    text: str
    context: Sequence[str]
    inquiries: Sequence[Inquiry]  # One to a sentence.
    ties: Sequence[Tie]
    readings: Sequence[Reading]

    @property
    def is_open(self) -> bool:
        """A figure that is tied to a table's cell leaves nothing to judge, since every word had to match."""
        outcomes = {part.outcome for part in self.ties} | {part.outcome for part in self.readings}
        is_tabular = outcomes <= {"matches"} and all(entry.is_cell for part in self.ties for entry in part.entries)
        return not is_tabular and outcomes.isdisjoint(("differs", "unsettled", "contradicted"))

    @property
    def passages(self) -> list[Passage]:
        """Those that the rules went by."""
        of_figures = [entry.passage for part in self.ties for entry in part.entries]
        return of_figures + [passage for part in self.readings for passage in part.passages]

    @property
    def numbers(self) -> list[Word]:
        """Those that name a thing, as in "five-year loan", and so were not tied as figures."""
        return [word for inquiry in self.inquiries for word in inquiry.sentence.words if word.is_number]

    @property
    def dates(self) -> list[When]:
        """Those of the clauses that hold no figure. A figure's own period is tied with it."""
        clauses = ((inquiry.sentence, clause) for inquiry in self.inquiries for clause in inquiry.sentence.remarks)
        return [when for sentence, clause in clauses for when in sentence.whens_between(*clause) if when.is_dated]
