"""The claims of a draft as they are gathered, and the passages that are left out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tieout.reports.checked import LeftOut, Position, Stretch
from tieout.review.citations import mentions_in
from tieout.review.drafts import MAX_CLAIMS
from tieout.review.prose import Prose, Sentence
from tieout.review.shelf import Shelf
from tieout.runtime.actions import Failure


@dataclass
class Pending:
    """A claim whose sources may yet be given, by a line further down."""

    text: str
    statement: str
    context: tuple[str, ...]
    references: tuple[str, ...]
    place: Position


@dataclass
class Worksheet:
    shelf: Shelf
    is_markdown: bool
    notes: Mapping[str, str] = field(default_factory=dict)  # Those of the page being read.
    claims: list[Pending] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)

    def prose(self, text: str) -> Prose:
        return Prose(text, mentions_in(text, self.notes, self.shelf), is_markdown=self.is_markdown)

    def claim(
        self, sentence: Sentence, statement: str, context: Sequence[str], inherited: Sequence[str], place: Position
    ) -> Stretch:
        """`inherited` is what its caption, lead-in or row cites. A citation of its own comes first."""
        if len(self.claims) == MAX_CLAIMS:
            raise Failure("bad_draft", f"The draft has over {MAX_CLAIMS:,} claims. Check it in parts.")
        around = tuple(dict.fromkeys(filter(None, context)))
        self.claims.append(Pending(sentence.written, statement, around, (*(sentence.references or inherited),), place))
        return Stretch(text=sentence.shown, claim=len(self.claims) - 1)

    def leave(self, sentence: Sentence, reason: str, place: Position) -> Stretch:
        self.left_out.append(LeftOut(text=sentence.written, reason=reason, place=place))
        return Stretch(text=sentence.shown, left_out=reason)

    def attribute(self, first: int, references: Sequence[str]) -> None:
        """Give these references to the claims from `first` on that have none of their own."""
        for claim in self.claims[first:]:
            claim.references = claim.references or tuple(references)
