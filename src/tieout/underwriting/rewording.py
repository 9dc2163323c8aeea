"""Questions merged by meaning and worded for the borrower, by a language model. It can drop and add nothing."""

import re
from collections.abc import Sequence

from pydantic import BaseModel

from tieout.models.prompts import request_from
from tieout.models.proposals import MALFORMED, Proposals, Tally
from tieout.retrieval.passages import terms_in
from tieout.runtime.actions import Ask, LlmCall, Procedure
from tieout.underwriting.packet import Question
from tieout.underwriting.proposals.figures import unsourced_in
from tieout.underwriting.proposals.sentences import MAX_CHARACTERS, is_out_of_place

_MOST_MERGED = 4
_OF_ANY_REQUEST = frozenset(terms_in("please provide explain confirm give document"))


class _Wording(BaseModel, frozen=True, coerce_numbers_to_str=True):
    covers: tuple[str, ...]
    text: str


class _Reply(BaseModel, frozen=True):
    questions: Proposals[_Wording]


class Reworded(BaseModel, frozen=True):
    questions: tuple[Question, ...]
    tally: Tally


def reworded(questions: Sequence[Question]) -> Procedure[Reworded]:
    """They keep their order. One that the model leaves out, or words in a way that fails, stays as it was."""
    by_id = {f"q{number}": question for number, question in enumerate(questions, 1)}
    request = request_from("tieout.underwriting", "questions", "questions", questions=by_id)
    [outcome] = yield LlmCall("reword", (Ask(request, _Reply),))
    if outcome.failure:
        return Reworded(questions=tuple(questions), tally=Tally.without_answers("questions", [outcome.failure.message]))
    merged: dict[str, Question] = {}
    tally = Tally()
    for wording in outcome.parsed(_Reply).questions:
        if wording is None or not wording.covers or any(n not in by_id or n in merged for n in wording.covers):
            tally += Tally.of(rejected=[MALFORMED if wording is None else "unknown_id"])
            continue
        originals, text = [by_id[name] for name in by_id if name in wording.covers], " ".join(wording.text.split())
        if fault := _fault(text, originals):
            tally += Tally.of(rejected=[fault])
        else:
            merged |= dict.fromkeys(wording.covers, _merged(text, originals))
            tally += Tally.of(kept=1)
    return Reworded(questions=tuple(dict.fromkeys(merged.get(n, old) for n, old in by_id.items())), tally=tally)


def _fault(text: str, originals: Sequence[Question]) -> str | None:
    if len(text) > MAX_CHARACTERS or len(originals) > _MOST_MERGED:
        return "wrong_length"
    if is_out_of_place(text, None):
        return "out_of_place"
    if unsourced_in(text, " ".join(question.text for question in originals)):
        return "figure_not_sourced"
    words = set(terms_in(text)) - _OF_ANY_REQUEST
    is_lost = any(unsourced_in(old.text, text) or words.isdisjoint(terms_in(old.text)) for old in originals)
    return "meaning_lost" if is_lost else None


def _merged(text: str, originals: Sequence[Question]) -> Question:
    """The first is the most pressing. A question with quotes is checked against them, so they must hold its figures."""
    is_unquoted = any(re.search(r"\d", question.text) and not question.evidence for question in originals)
    evidence = () if is_unquoted else tuple(dict.fromkeys(item for old in originals for item in old.evidence))
    return originals[0].model_copy(update={"text": text, "evidence": evidence, "replaces": tuple(originals)})
