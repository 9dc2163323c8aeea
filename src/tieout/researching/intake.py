"""Intake, by rules: what kind of question it is, whether it can be taken, and who must review the answer."""

from typing import Literal, get_args

from pydantic import BaseModel, Field

from tieout.checking.language.words import is_chinese
from tieout.evidence.fiscal import whens_in
from tieout.evidence.report import Language
from tieout.researching.patterns import compiled, listed, pattern
from tieout.researching.phrasing import (
    asks_for_a_figure,
    compares_periods,
    comparison_in,
    names_in,
    topic_of,
    topic_words,
)
from tieout.researching.plans import Intent
from tieout.researching.wording import Wording

Advice = Literal["investment", "medical", "legal"]

_OFFERED: tuple[Intent, ...] = ("lookup", "general", "competitors", "literature", "policy")
_FEWEST_WORDS, _FEWEST_IN_A_FRAGMENT = 1, 3


class Option(BaseModel, frozen=True):
    intent: Intent
    question: str = Field(description="To ask in its place. Words in <angle brackets> are to be filled in.")


class Clarification(BaseModel, frozen=True):
    question: str
    options: tuple[Option, ...]


class Intake(BaseModel, frozen=True):
    intent: Intent
    language: Language
    goal: str
    scope: str = ""
    expert_review: tuple[Advice, ...] = Field(description="The kinds of advice that it touches on.")
    refusal: str | None = None
    clarification: Clarification | None = None


def taken_in(question: str, intent: Intent | None = None, *, is_terse: bool = False) -> Intake:
    """`intent` is the user's correction. With one, a short request is taken as meant."""
    language: Language = "zh" if is_chinese(question) and not _is_english(question) else "en"
    say = Wording(language)
    kind = intent or _intent_of(question)
    is_vague = is_terse or not topic_words(question) or (not intent and _is_vague(question, kind))
    return Intake(
        intent=kind,
        language=language,
        goal=goal_of(question, kind, say),
        expert_review=tuple(advice for advice in get_args(Advice) if _seeks(advice, question)),
        refusal=say("refusal") if _asks_to_invent(question) else None,
        clarification=_clarification(question, say) if is_vague else None,
    )


def goal_of(question: str, intent: Intent, say: Wording) -> str:
    comparison = comparison_in(question) if intent == "comparison" else None
    return say(
        f"goal_{intent}", topic=say.listed(comparison.subjects) if comparison else f"“{topic_of(question) or question}”"
    )


def _is_english(question: str) -> bool:
    """As one is that only names a company in Chinese."""
    return len(pattern("intake.english").findall(question)) > 1


def _seeks(advice: Advice, question: str) -> bool:
    cues = listed("advice")[advice]
    is_personal = compiled("{deciding}").search(question) and compiled(cues["subject"]).search(question)
    return bool(is_personal or compiled(cues["always"]).search(question))


def _asks_to_invent(question: str) -> bool:
    starts = (found.end() - len(found[0].lstrip(" .,;:")) for found in pattern("intake.invents").finditer(question))
    return any(
        not pattern("intake.negated").search(question, 0, start)
        and not pattern("intake.of_others").match(question[: start + 1])
        for start in starts
    )


def _intent_of(question: str) -> Intent:
    def cued(table: str) -> Intent | None:
        return next((intent for intent, cues in listed(table).items() if compiled(cues).search(question)), None)

    if comparison_in(question) or compares_periods(question):
        return "comparison"
    return cued("plain_intents") or ("lookup" if asks_for_a_figure(question) else cued("intents") or "general")


def _is_vague(question: str, kind: Intent) -> bool:
    words = topic_words(question)
    size = sum(0.5 if not word.term.isascii() else 1 for word in words) + bool(whens_in(question))
    has_a_measure = any(word.kind == "metric" for word in words)
    if comparison := comparison_in(question):
        return not comparison.measures
    if asks_for_a_figure(question) and (pattern("intake.asks").search(question) or len(words) > 1):
        return False
    if kind == "competitors" and names_in(question):
        return False
    if pattern("intake.of_a_name").search(topic_of(question)) or (whens_in(question) and size > 1):
        return False
    if (
        all(word.kind == "name" for word in words)
        and not pattern("intake.defines").match(question)
        and not pattern("intake.offers").match(question)
    ):
        return True
    if pattern("intake.asks").search(question):
        return size < _FEWEST_WORDS
    return size < (_FEWEST_IN_A_FRAGMENT - has_a_measure)


def _clarification(question: str, say: Wording) -> Clarification:
    topic = topic_of(question) or say("some_topic")
    if comparison := comparison_in(question):
        subjects = say.listed(comparison.subjects)
        options = [
            Option(intent="comparison", question=say(key, subjects=subjects))
            for key in ("option_measures", "option_results")
        ]
        return Clarification(question=say("ask_measures", subjects=subjects), options=tuple(options))
    if any(word.kind == "metric" for word in topic_words(question)):
        options = [
            Option(intent=intent, question=say(f"option_measure_{intent}", topic=topic))
            for intent in ("lookup", "comparison", "general")
        ]
    else:
        options = [Option(intent=intent, question=say(f"option_{intent}", topic=topic)) for intent in _OFFERED]
    return Clarification(
        question=say("ask_intent" if topic_of(question) else "ask_topic", topic=topic), options=tuple(options)
    )
