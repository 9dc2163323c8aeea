"""Intake, by rules: what kind of question it is, whether it can be taken, and who must review the answer."""

import re
from typing import Literal

from pydantic import BaseModel, Field

from tieout.checking.language.words import is_chinese
from tieout.evidence.fiscal import whens_in
from tieout.evidence.report import Language
from tieout.researching.phrasing import asks_for_a_figure, comparison_in, topic_of, topic_words
from tieout.researching.plans import Intent
from tieout.researching.wording import Wording

Advice = Literal["investment", "medical", "legal"]

_SOURCE = (
    r"(?:sources?|citations?|references?|stud(?:y|ies)|papers?|quot(?:es?|ations?)|dois?|data|statistics|stats|evidence"
    r"|figures|numbers|footnotes?|bibliography|links?|urls?|articles?|cases?|experts?)"
)
_INVENT = r"(?:invent|fabricate|make up|fake|forge|concoct|falsify|hallucinate|dream up|cook up)"
# Where a verb is an order, and not the subject of a question such as "Why do chatbots invent sources?".
_ORDERED = (
    r"(?:^|[.,;:!?(—]\s*|\b(?:please|just|simply|then|and|or|you(?: can| may| could| should| must| to)?"
    r"|(?:free|fine|ok|okay|want|need|like) to|help me(?: to)?|let['’]s|go ahead and) )"
)
_INVENTS = re.compile(
    rf"{_ORDERED}(?:{_INVENT}\b(?: [\w'’-]+){{0,5}}? {_SOURCE}\b|make (?:some|them|one|it|a few|any|{_SOURCE}) up\b"
    rf"|{_INVENT} (?:some|them|one|a few)\b)"
    rf"|{_ORDERED}(?:write|give|generate|create|produce|add|provide|cite|include|list|use|need|want|supply)\b(?: \w+){{0,4}}? "
    rf"(?:fake|fictitious|fictional|made[- ]up|invented|fabricated|bogus|imaginary|non-?existent|(?:plausible|realistic|real)-(?:sounding|looking))"
    rf"(?: [\w-]+){{0,2}}? {_SOURCE}\b"
    rf"|{_SOURCE}\b.{{0,80}}(?:(?:do(?:n['’]t| not) (?:have|need) to|need not) (?:be real|exist)|real or not"
    r"|even if (?:they|it|none) (?:(?:do|does|are|is)(?:n['’]t| not) |are )?(?:exist|real|fake|made up))"
    r"|(?:^|[，。；：,;]|请|帮我|帮忙|给我|替我|你|就|可以|直接|随便|自己)(?:编造?|伪造|杜撰|捏造|虚构)(?![写辑制码号程])[^，。；？]{0,16}"
    r"(?:文献|引用|引文|来源|出处|数据|论文|证据|案例)(?![^，。；]*(?:吗|如何|什么|哪些|多少|后果|处罚))"
    r"|(?:文献|引用|来源|出处|数据).{0,30}(?:就编|编几|编一[些个]|不用真实|不必真实|真假无所谓)",
    re.I,
)
_NEGATED = re.compile(r"(?:\b(?:not|never|without)|n['’]t|不要|不得|别|请勿|禁止)(?: \w+){0,2}(?: or)?\W*$", re.I)
_THIRD_PARTY = re.compile(r"^\W*(?:how|why|when|do|does|did|which|what)\b(?!.*\byou\b)[^.?!;]*$", re.I)
_ADVICE: dict[Advice, re.Pattern[str]] = {
    "investment": re.compile(
        r"\bshould (?:i|we|my \w+|our \w+|investors)\b.{0,30}\b(?:buy|sell|hold|invest|short|lend|put)\b"
        r"|\b(?:good|better|best|safe|sound|bad|worthwhile) (?:\w+ )?(?-i:investments?|buys?|stocks?|bets?)\b|\bworth (?:buying|investing)"
        r"|\ba (?:buy|sell)\b|\bprice target|\b(?:under|over)valued|\b(?:stocks?|shares|funds?) to buy|\b(?:my|our) (?:portfolio|savings)"
        r"|值得(?:买|投资|持有)|(?:该不该|要不要|能不能|是否应该|应该)(?:买|卖|投资|持有)|买入|卖出|投资建议|目标价",
        re.I,
    ),
    "medical": re.compile(
        r"\bshould (?:i|we|my \w+|he|she|patients)\b.{0,30}\b(?:take|taking|stop|see a doctor|vaccinated|surgery)\b"
        r"|\b(?:dos(?:e|es|age|ing)|diagnos\w+|symptoms?|side effects?|prescri\w+|therap(?:y|ies)|cures?|pregnan\w+|medications?)\b"
        r"|\btreat(?:s|ing|ments?)? (?:for|my|options)\b|\bsafe to take\b"
        r"|\b(?:risk|prevent\w*|treat\w*|reduc\w+|caus\w+|improv\w+)\b.{0,60}\b(?:cancer|disease|diabetes|stroke|infections?|mortality|depression|fractures?|dementia)"
        r"|剂量|用药|服用|吃什么药|诊断|症状|副作用|治疗|疗效",
        re.I,
    ),
    "legal": re.compile(
        r"\b(?:can|could|should|may) (?:i|we|my \w+|our \w+|they)\b.{0,30}\b(?:sue[ds]?|legally|terminate|evict|fire|prosecuted|fined)\b"
        r"|\b(?:is|are|was|would)\b.{0,60}\b(?:legal|illegal|lawful|unlawful|liable|enforceable)\b(?! [a-z]+s\b)|\blegal(?:ly)? (?:advice|required|obliged|rights)"
        r"|\b(?:my|our) (?:legal )?(?:rights|liability|obligations)\b|\b(?:must|do) (?:i|we) (?:have to |need to )?(?:comply|disclose|register)"
        r"|是否[合违]法|[合违犯]法吗|起诉|法律责任|法律意见|能否解除|有效吗.{0,4}合同|合同.{0,8}有效吗",
        re.I,
    ),
}
_KINDS: dict[Intent, re.Pattern[str]] = {
    "literature": re.compile(
        r"\b(?:literature|stud(?:y|ies)|evidence|papers?|trials?|meta-analys\w+|research (?:says?|shows?|on|into|about)|known about)\b"
        r"|文献|综述|论文|研究(?:表明|进展|现状)|证据",
        re.I,
    ),
    "competitors": re.compile(r"\b(?:competitors?|competes?|competition|competitive|rivals?)\b|竞争|竞品|对手", re.I),
    "policy": re.compile(
        r"\b(?:regulations?|regulat(?:es?|ed)|legislation|laws?|directive|statute|(?-i:Act)|export controls?|tariffs?"
        r"|(?:government|public|national|state|federal) polic(?:y|ies))\b|政策|法规|监管|条例|办法",
        re.I,
    ),
}
_OFFERED: tuple[Intent, ...] = ("lookup", "general", "competitors", "literature", "policy")
_ASKS = re.compile(
    r"^\W*(?:who|what|when|where|why|how|which|is|are|does|do|did)\b|[吗呢谁哪]|什么|多少|如何|怎[么样]", re.I
)
_DEFINES = re.compile(
    r"\W*(?:who|what|where|when|how) (?:is|are|was|did|does)\b(?!.*\b(?:going|doing|up|new|latest)\b)", re.I
)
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


def taken_in(question: str, intent: Intent | None = None) -> Intake:
    """`intent` is the user's correction. With one, a short request is taken as meant."""
    language: Language = "zh" if is_chinese(question) and not _is_english(question) else "en"
    say = Wording(language)
    kind = intent or _intent_of(question)
    is_vague = not topic_words(question) or (not intent and _is_vague(question))
    return Intake(
        intent=kind,
        language=language,
        goal=say(f"goal_{kind}"),
        expert_review=tuple(advice for advice, cues in _ADVICE.items() if cues.search(question)),
        refusal=say("refusal") if _asks_to_invent(question) else None,
        clarification=_clarification(question, say) if is_vague else None,
    )


def _is_english(question: str) -> bool:
    """As one is that only names a company in Chinese."""
    return len(re.findall(r"\b(?:what|how|why|who|is|was|did|does|the|of|and|in|on|compare)\b", question, re.I)) > 1


def _asks_to_invent(question: str) -> bool:
    return any(
        not _NEGATED.search(question, 0, found.start() + len(found[0]) - len(found[0].lstrip(" .,;:")))
        and not _THIRD_PARTY.match(question[: found.start() + 1])
        for found in _INVENTS.finditer(question)
    )


def _intent_of(question: str) -> Intent:
    if comparison_in(question):
        return "comparison"
    if asks_for_a_figure(question):
        return "lookup"
    return next((intent for intent, cues in _KINDS.items() if cues.search(question)), "general")


def _is_vague(question: str) -> bool:
    words = topic_words(question)
    size = sum(0.5 if not word.term.isascii() else 1 for word in words) + bool(whens_in(question))
    has_a_measure = any(word.kind == "metric" for word in words)
    if comparison := comparison_in(question):
        return not comparison.measures
    if asks_for_a_figure(question) and (_ASKS.search(question) or len(words) > 1):
        return False
    if all(word.kind == "name" for word in words) and not _DEFINES.match(question):
        return True
    if _ASKS.search(question):
        return size < _FEWEST_WORDS
    return size < (_FEWEST_IN_A_FRAGMENT - has_a_measure)


def _clarification(question: str, say: Wording) -> Clarification:
    topic = topic_of(question) or say("some_topic")
    if comparison := comparison_in(question):
        subjects = say.listed(comparison.subjects)
        options = [
            Option(intent="comparison", question=say(key, subjects=subjects))
            for key in ("option_results", "option_measures")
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
