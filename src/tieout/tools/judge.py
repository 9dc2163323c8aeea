"""A language model as a judge of meaning: the requests that put questions to it, and the gate for its rulings."""

import hashlib
import re
from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator

from tieout.checking.questions import Question, Quote, Ruling, Stance
from tieout.evidence.copies import span_of
from tieout.models import ModelRequest, tokens_in
from tieout.models.choice import ModelChoice
from tieout.models.prompts import request_from
from tieout.models.proposals import MALFORMED, Proposals, Tally
from tieout.runtime.actions import Procedure
from tieout.tools.batches import asked_in_batches, batched

_MOST_IN_A_BATCH = 10  # Bounds the reply's length, and how many cases one text could sway.
_TOKENS_OF_MARKUP = 8  # Around each excerpt.
_SHORTEST_QUOTE_TOKENS = 5  # About three words, or five Chinese characters.
_ELLIPSIS = re.compile(r"\[?(?:\.{3}|…+)\]?")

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


class Judged(BaseModel, frozen=True):
    rulings: tuple[Ruling | None, ...]  # One to a question. None where there was no answer that passed the gate.
    tally: Tally


def judged(
    questions: Sequence[Question], models: ModelChoice, phase: str = "judge", most: int = _MOST_IN_A_BATCH
) -> Procedure[Judged]:
    """`phase` is what the result calls this work, if it has to do without an answer."""
    # Not serial numbers, so that the text of one case cannot name another.
    cases = {"k" + hashlib.sha256(f"{at}{q!r}".encode()).hexdigest()[:8]: q for at, q in enumerate(questions)}

    def request(batch: Sequence[str]) -> ModelRequest:
        return request_from(__package__, "judge", "judge", cases={case: cases[case] for case in batch})

    batches = batched(cases, lambda case: _size(cases[case]), models.capacity("judge"), most)
    answered, causes = yield from asked_in_batches("judge", list(batches), request, _Reply)
    rulings: dict[str, Ruling] = {}
    tally = Tally.without_answers(phase, causes)
    for batch, reply in answered:
        strays = (MALFORMED if p is None else "unknown_id" for p in reply.rulings if not p or p.id not in batch)
        tally += Tally.of(rejected=strays)
        for case in batch:
            found = _gated([p for p in reply.rulings if p and p.id == case], cases[case])
            if isinstance(found, Ruling):
                rulings[case] = found
            tally += Tally.of(kept=1) if isinstance(found, Ruling) else Tally.of(rejected=[found])
    return Judged(rulings=tuple(map(rulings.get, cases)), tally=tally)


def _size(question: Question) -> int:
    texts = (question.claim, *question.context, *(excerpt.setting + excerpt.text for excerpt in question.evidence))
    return sum(tokens_in(text) + _TOKENS_OF_MARKUP for text in texts)


def _gated(proposals: Sequence[_Proposal], question: Question) -> Ruling | Rejection:
    if len(proposals) != 1:
        return "repeated_id" if proposals else "no_ruling"
    [proposal] = proposals
    span = span_of(proposal.disputed or "", question.claim)
    disputed = question.claim[slice(*span)] if span else None
    if proposal.verdict == "not_stated":
        return Ruling(stance="not_stated", disputed=disputed)
    if question.is_opinion:
        return Ruling(stance=proposal.verdict, disputed=disputed)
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
