"""Questions merged by meaning and worded for the borrower, by a language model. It can drop and add nothing."""

import re
from collections.abc import Sequence

from pydantic import BaseModel

from tieout.checking.questions import Excerpt
from tieout.checking.questions import Question as Case
from tieout.evidence.claims import Claim
from tieout.evidence.numbers import figures_in
from tieout.evidence.report import Language
from tieout.models.choice import ModelChoice
from tieout.models.prompts import request_from
from tieout.models.proposals import MALFORMED, Proposals, Tally
from tieout.retrieval.passages import terms_in
from tieout.runtime.actions import Ask, LlmCall, Procedure
from tieout.tools.gate.figures import fault_in
from tieout.tools.gate.sentences import MAX_CHARACTERS
from tieout.tools.gate.support import Support, mentions_in_text, sources_of
from tieout.tools.judge import judged
from tieout.underwriting.packet import Question
from tieout.underwriting.proposals.naming import is_one_field
from tieout.underwriting.proposals.sentences import is_out_of_place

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


def reworded(questions: Sequence[Question], models: ModelChoice, language: Language) -> Procedure[Reworded]:
    """They keep their order. One that the model leaves out, or words in a way that fails, stays as it was."""
    by_id = {f"q{number}": question for number, question in enumerate(questions, 1)}
    request = request_from(
        "tieout.underwriting", "questions", "questions", follow_ups=1, questions=by_id, language=language
    )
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
    proposed = list(dict.fromkeys(merged.values()))
    cases = [
        Case(
            claim=new.text,
            evidence=tuple(Excerpt(text=t) for old in new.replaces for t in (old.text, old.why) if t),
            is_opinion=True,
        )
        for new in proposed
    ]
    judging = yield from judged(cases, models, "questions", len(by_id))
    for new, ruling in zip(proposed, judging.rulings, strict=True):
        if ruling and ruling.stance == "supported":
            tally += Tally.of(kept=1)
        else:
            merged = {name: question for name, question in merged.items() if question != new}
            tally += Tally.of(rejected=["not_supported" if ruling else "not_judged"])
    tally += Tally(fell_back=judging.tally.fell_back)
    return Reworded(questions=tuple(dict.fromkeys(merged.get(n, old) for n, old in by_id.items())), tally=tally)


def _fault(text: str, originals: Sequence[Question]) -> str | None:
    if len(text) > MAX_CHARACTERS or len(originals) > _MOST_MERGED:
        return "wrong_length"
    if is_out_of_place(text, None):
        return "out_of_place"
    grounds = [Claim(text=old.text, kind="recommendation") for old in originals]
    if fault := fault_in(text, Support({}, (), grounds, is_one_field)):
        return fault[0]
    words = set(terms_in(text)) - _OF_ANY_REQUEST
    is_lost = any(_loses_a_figure(old.text, text) or words.isdisjoint(terms_in(old.text)) for old in originals)
    return "meaning_lost" if is_lost else None


def _loses_a_figure(old: str, new: str) -> bool:
    kept = mentions_in_text(new)
    return any(not sources_of(f, kept) for f in figures_in(old) if re.search(r"\d", old[f.start : f.end]))


def _merged(text: str, originals: Sequence[Question]) -> Question:
    """The first is the most pressing. A question with quotes is checked against them, so they must hold its figures."""
    is_unquoted = any(re.search(r"\d", question.text) and not question.evidence for question in originals)
    evidence = () if is_unquoted else tuple(dict.fromkeys(item for old in originals for item in old.evidence))
    return originals[0].model_copy(update={"text": text, "evidence": evidence, "replaces": tuple(originals)})
