"""A language model as a judge of meaning: the requests that put questions to it, and the gate for its rulings."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

from tieout.checking.questions import Question, Quote, Ruling, Stance
from tieout.evidence.copies import span_of
from tieout.models import tokens_in
from tieout.models.choice import ModelChoice
from tieout.models.faults import TOO_LONG
from tieout.models.prompts import request_from
from tieout.models.proposals import MALFORMED, Proposals, Tally
from tieout.runtime.actions import Ask, Outcome

PHASE = "judge"
_MOST_IN_A_BATCH = 10  # Bounds the reply's length, and how many cases one text could sway.
_TOKENS_OF_MARKUP = 8  # Around each excerpt.
_SHORTEST_QUOTE_TOKENS = 5  # About three words, or five Chinese characters.
_ELLIPSIS = re.compile(r"\[?(?:\.{3}|…+)\]?")

Batch = tuple[int, ...]  # Positions among the questions.
Rejection = Literal["no_quote", "quote_not_found", "quote_too_short", "repeated_id", "no_ruling"]


class _Cited(BaseModel, frozen=True):
    passage: int | None = None
    words: str


class _Proposal(BaseModel, frozen=True, coerce_numbers_to_str=True):
    id: str
    verdict: Annotated[Stance, BeforeValidator(lambda said: str(said).strip().lower().replace(" ", "_"))]
    quotes: tuple[_Cited, ...] | None = None
    disputed: str | None = None


class _Reply(BaseModel, frozen=True):
    rulings: Proposals[_Proposal]


@dataclass(frozen=True)
class Judging:
    """Questions on their way through the judge. Send `asks` and go on with `after`, until no asks remain."""

    questions: tuple[Question, ...]
    rulings: tuple[Ruling | None, ...]  # One to a question. None where there was no answer that passed the gate.
    waiting: tuple[Batch, ...]
    tally: Tally

    @classmethod
    def of(cls, questions: Sequence[Question], models: ModelChoice) -> "Judging":
        batches = tuple(_batches(questions, models.capacity("judge")))
        return cls(tuple(questions), (None,) * len(questions), batches, Tally())

    @property
    def asks(self) -> tuple[Ask, ...]:
        requests = (
            request_from(__package__, "judge", "judge", cases={self._id(at): self.questions[at] for at in batch})
            for batch in self.waiting
        )
        return tuple(Ask(request, _Reply) for request in requests)

    def after(self, outcomes: Sequence[Outcome]) -> "Judging":
        rulings, waiting, tally = list(self.rulings), list[Batch](), self.tally
        for batch, outcome in zip(self.waiting, outcomes, strict=True):
            if outcome.failure and outcome.failure.code == TOO_LONG and len(batch) > 1:
                waiting += batch[: len(batch) // 2], batch[len(batch) // 2 :]
            elif outcome.failure:
                tally += Tally.without_answer(PHASE, outcome.failure.message)
            else:
                proposals, ids = outcome.parsed(_Reply).rulings, {self._id(at): at for at in batch}
                strays = (MALFORMED if p is None else "unknown_id" for p in proposals if not p or p.id not in ids)
                tally += Tally.of(rejected=strays)
                for case, at in ids.items():
                    found = _gated([p for p in proposals if p and p.id == case], self.questions[at])
                    rulings[at] = found if isinstance(found, Ruling) else None
                    tally += Tally.of(kept=1) if isinstance(found, Ruling) else Tally.of(rejected=[found])
        return Judging(self.questions, tuple(rulings), tuple(waiting), tally)

    def _id(self, at: int) -> str:
        """Not a serial number, so that the text of one case cannot name another."""
        return "k" + hashlib.sha256(f"{at}{self.questions[at]!r}".encode()).hexdigest()[:6]


def _batches(questions: Sequence[Question], capacity: int) -> Iterator[Batch]:
    batch: list[int] = []
    used = 0
    for at, question in enumerate(questions):
        texts = (question.claim, *question.context, *(excerpt.setting + excerpt.text for excerpt in question.evidence))
        size = sum(tokens_in(text) + _TOKENS_OF_MARKUP for text in texts)
        if batch and (used + size > capacity or len(batch) == _MOST_IN_A_BATCH):
            yield tuple(batch)
            batch, used = [], 0
        batch.append(at)
        used += size
    if batch:
        yield tuple(batch)


def _gated(proposals: Sequence[_Proposal], question: Question) -> Ruling | Rejection:
    if len(proposals) != 1:
        return "repeated_id" if proposals else "no_ruling"
    [proposal] = proposals
    span = span_of(proposal.disputed or "", question.claim)
    disputed = question.claim[slice(*span)] if span else None
    if proposal.verdict == "not_stated":
        return Ruling(stance="not_stated", disputed=disputed)
    cited = [(c.passage, words) for c in proposal.quotes or () for words in _ELLIPSIS.split(c.words) if words.strip()]
    found = [_quote(words, passage, question) for passage, words in cited]
    quotes = tuple(dict.fromkeys(quote for quote in found if quote))
    if not found or None in found:
        return "quote_not_found" if found else "no_quote"
    if not any(_is_telling(quote, question) for quote in quotes):
        return "quote_too_short"
    return Ruling(stance=proposal.verdict, quotes=quotes, disputed=disputed)


def _quote(words: str, passage: int | None, question: Question) -> Quote | None:
    """The words as they stand in the passage named or, since models miscount, in another of the same case."""
    for at in sorted(range(len(question.evidence)), key=lambda at: at + 1 != passage):
        text = question.evidence[at].text
        if span := span_of(words, text):
            return Quote(excerpt=at, start=span[0], text=text[slice(*span)])
    return None


def _is_telling(quote: Quote, question: Question) -> bool:
    is_whole = span_of(question.evidence[quote.excerpt].text, quote.text) is not None
    return is_whole or tokens_in(quote.text) >= _SHORTEST_QUOTE_TOKENS
