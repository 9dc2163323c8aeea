"""A question for a language model, with what its ruling must quote in order to stand."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from pydantic import BaseModel, Field

from tieout.checking.figures.phrasing import described
from tieout.checking.judging.excerpts import excerpts_of, passages_for
from tieout.checking.judging.matters import Matter
from tieout.checking.language.words import is_chinese
from tieout.checking.passages import Passage
from tieout.checking.prose.support import Said
from tieout.checking.prose.wording import is_dated_alike
from tieout.checking.questions import Excerpt, Question
from tieout.evidence.quotes import Evidence

Lapse = Literal["quote_off_topic", "figure_not_quoted", "date_not_quoted"]
_WORKED_OUT = "worked out by code"  # The judge's instructions name it.


class Need(BaseModel, frozen=True):
    lapse: Lapse = Field(description="What it is to quote none of them.")
    excerpts: tuple[int, ...] = Field(description="Positions in the question's evidence. Any one will do.")


class Case(BaseModel, frozen=True):
    question: Question
    quotes: tuple[Evidence, ...] = Field(description="One to an excerpt, but for the calculations that end them.")
    figures: tuple[Evidence, ...] = Field(description="Where the claim's figures were tied.")
    needs: tuple[Need, ...]


def case_of(matter: Matter) -> Case | None:
    """None if there is nothing to show."""
    shown = [(passage, *piece) for passage in passages_for(matter) for piece in excerpts_of(passage)]
    if not shown:
        return None
    passages, excerpts, quotes = zip(*shown, strict=True)
    calculations = (
        Excerpt(text=f"{part.formula}, from: {'; '.join(map(described, part.entries))}", setting=_WORKED_OUT)
        for part in matter.ties
        if part.formula
    )
    return Case(
        question=Question(claim=matter.text, evidence=(*excerpts, *calculations), context=(*matter.context[::-1],)),
        quotes=quotes,
        figures=tuple(entry.evidence for part in matter.ties for entry in part.entries),
        needs=tuple(_needs(matter, passages)),
    )


def _needs(matter: Matter, shown: Sequence[Passage]) -> Iterator[Need]:
    def need(lapse: Lapse, are_fit: Iterable[bool]) -> Need:
        return Need(lapse=lapse, excerpts=tuple(at for at, is_fit in enumerate(are_fit) if is_fit))

    said = [Said.of(passage) for passage in shown]
    yield need("quote_off_topic", (_is_on_topic(one, matter) for one in said))
    for entry in (part.entries[0] for part in matter.ties if part.outcome == "unworded"):
        yield need("figure_not_quoted", (passage == entry.passage for passage in shown))
    for number in matter.numbers:
        yield need("figure_not_quoted", (number.within(one.bag) for one in said))
    for when in matter.dates:  # A sentence with no date of its own may take it from those around it.
        yield need("date_not_quoted", (is_dated_alike(when, [p] if _is_dated(p) else shown) for p in shown))


def _is_on_topic(said: Said, matter: Matter) -> bool:
    is_translated = is_chinese(said.passage.text) != is_chinese(matter.text)
    words = (word for inquiry in matter.inquiries for word in inquiry.sentence.words if word.is_content)
    return is_translated or said.passage in matter.passages or any(map(said.has, words))


def _is_dated(passage: Passage) -> bool:
    return any(when.is_dated for when in passage.sentence.whens)
