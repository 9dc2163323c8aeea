"""A language model's reading of the sources for one step, and the gate for what it finds and wants to search for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import BaseModel, BeforeValidator

from tieout.checking.language.clauses import read_sentence
from tieout.checking.language.signs import sign_in
from tieout.evidence import units
from tieout.evidence.copies import span_of
from tieout.evidence.numbers import figures_in
from tieout.models.choice import ModelChoice
from tieout.models.faults import TOO_LONG
from tieout.models.prompts import request_from
from tieout.models.proposals import MALFORMED, Proposals, Tally
from tieout.researching.brief import Setting
from tieout.researching.by_model.gate import Drafts, Wanted
from tieout.researching.cards import Card, Looking, Quantity, Stance
from tieout.researching.plans import Step
from tieout.researching.weighing import Weighed
from tieout.researching.wording import Wording
from tieout.retrieval.terms import stems
from tieout.runtime.actions import Ask, LlmCall, Outcome, Procedure, called
from tieout.tools.gate.passages import Cited, Lines
from tieout.tools.gate.sentences import (
    MAX_CHARACTERS,
    Draft,
    Gated,
    Passed,
    Refused,
    past_the_judge,
    points_elsewhere,
    tally_of,
)

MOST_FINDINGS, _MOST_QUERIES, _MOST_GAPS = 8, 2, 2
_MOST_SHOWN_TOKENS, _LONGEST_QUERY, _LONGEST_GAP = 12_000, 200, 300


class _Finding(BaseModel, frozen=True, coerce_numbers_to_str=True):
    text: str
    quotes: tuple[Cited, ...]
    stance: Annotated[Stance, BeforeValidator(lambda said: str(said).strip().lower())] = "answers"
    figure: str | None = None


class _Reply(BaseModel, frozen=True):
    findings: Proposals[_Finding] = ()
    gaps: tuple[str, ...] = ()
    queries: tuple[str, ...] = ()


@dataclass(frozen=True)
class Queries:
    for_files: list[str]
    for_the_web: list[str]


@dataclass(frozen=True)
class Reading:
    cards: list[Card] | None = None  # None where the rules' cards are to stand, for want of a usable answer.
    gaps: tuple[str, ...] = ()
    tally: Tally = field(default_factory=Tally)


@dataclass
class Reader:
    step: Step
    setting: Setting
    models: ModelChoice
    reply: _Reply | None = None
    shown: Lines = field(default_factory=lambda: Lines(lines=()))
    tally: Tally = field(default_factory=Tally)

    def read(
        self, looking: Looking, sources: Mapping[str, Weighed], also: Sequence[str], *, may_search: bool
    ) -> Procedure[Queries | None]:
        """Returns what it wants searched, if it does."""
        usable = tuple(file for file, source in sources.items() if not source.set_aside and not source.copy_of)
        tokens, step = min(_MOST_SHOWN_TOKENS, self.models.capacity("extraction")), self.step
        for share in (1, 4):
            wanted = Wanted(
                files=looking.files, pages=looking.pages, only=usable, tokens=tokens // share,
                queries=(step.question, step.keywords, step.opposite, *also),
            )  # fmt: skip
            self.shown = yield from called("select", "show_passages", wanted, Lines)
            if not self.shown.lines and not may_search:
                return None
            outcome = yield from self._ask(sources, may_search=may_search)
            if not outcome.failure or outcome.failure.code != TOO_LONG:
                break
        if outcome.failure:
            self.tally += Tally.without_answers(step.id, [outcome.failure.message])
            return None
        self.reply = outcome.parsed(_Reply)
        queries = [
            query[:_LONGEST_QUERY] for query in self.reply.queries[:_MOST_QUERIES] if may_search and stems(query)
        ]
        return Queries(queries, self._public(queries, sources)) if queries else None

    def _ask(
        self, sources: Mapping[str, Weighed], faults: Sequence[str] = (), *, may_search: bool
    ) -> Procedure[Outcome]:
        request = request_from(
            __package__, "read", "extraction", follow_ups=1 if faults else 2 + may_search, step=self.step,
            question=self.setting.plan.question, language=self.setting.language, lines=self.shown.lines,
            sources=sources, may_search=may_search, most=MOST_FINDINGS, faults=faults,
        )  # fmt: skip
        [outcome] = yield LlmCall("read", (Ask(request, _Reply),))
        return outcome

    def _public(self, queries: Sequence[str], sources: Mapping[str, Weighed]) -> list[str]:
        """Once it has seen any private text, it may search the web only with words that it has from elsewhere."""
        if not self.setting.web:
            return []
        if all(sources[line.file].classification == "external" for line in self.shown.lines):
            return list(queries)
        known = [
            self.setting.plan.model_dump_json(),
            *(line.text for line in self.shown.lines if sources[line.file].url),
        ]
        allowed = [query for query in queries if is_made_of(query, known)]
        self.tally += Tally.of(rejected=["private_words_in_a_query"] * (len(queries) - len(allowed)))
        return allowed

    def verified(self, looking: Looking, sources: Mapping[str, Weighed]) -> Procedure[Reading]:
        """Findings that fail the gate are sent back once: a slip of wording should not lose a true one."""
        if self.reply is None:
            return Reading(tally=self.tally)
        findings, gated = yield from self._gated(self.reply, looking)
        failed = [(one, result) for one, result in zip(findings, gated, strict=True) if isinstance(result, Refused)]
        if faults := [f"{one.text[:MAX_CHARACTERS]} ({result.reason}: {result.detail})" for one, result in failed]:
            ids = {cited.passage for one, _ in failed for cited in one.quotes}
            files = {line.file for line in self.shown.lines if line.id in ids}
            self.shown = Lines(lines=tuple(line for line in self.shown.lines if line.file in files or not files))
            outcome = yield from self._ask(sources, faults, may_search=False)
            if not outcome.failure:
                mended, again = yield from self._gated(outcome.parsed(_Reply), looking)
                new = [
                    pair
                    for pair in zip(mended, again, strict=True)
                    if isinstance(pair[1], Passed) and pair[1] not in gated
                ]
                findings, gated = [*findings, *(one for one, _ in new)], [*gated, *(result for _, result in new)]
        results, judging = yield from past_the_judge(gated, self.models, self.step.id)
        cards = [
            self._card(one, result) for one, result in zip(findings, results, strict=True) if isinstance(result, Passed)
        ]
        tally = (
            self.tally + judging + tally_of(results) + Tally.of(rejected=[MALFORMED] * self.reply.findings.count(None))
        )
        gaps = tuple(
            gap for gap in self.reply.gaps[:_MOST_GAPS] if is_a_plain_gap(gap, self.setting.plan.model_dump_json())
        )
        return Reading(cards if cards or not findings else None, gaps, tally)

    def _gated(self, reply: _Reply, looking: Looking) -> Procedure[tuple[list[_Finding], list[Passed | Refused]]]:
        findings = [finding for finding in reply.findings[:MOST_FINDINGS] if finding]
        drafts = tuple(Draft(text=finding.text, quotes=finding.quotes) for finding in findings)
        request = Drafts(files=looking.files, pages=looking.pages, drafts=drafts, question=self.step.question)
        return findings, list((yield from called("gate", "gate_findings", request, Gated)).results)

    def _card(self, finding: _Finding, passed: Passed) -> Card:
        data = (
            _figure_of(finding, passed.claim.text, Wording(self.setting.language))
            if self.step.kind == "lookup"
            else None
        )
        return Card.of(self.step.id, finding.stance, passed.claim, passed.quotes, summary=passed.claim.text, data=data)


def is_made_of(query: str, texts: Iterable[str]) -> bool:
    """Whether each of its words, and each pair of its Chinese characters, is in one of the texts."""
    whole = " ".join(texts)
    pairs = (query[at : at + 2] for at in range(len(query) - 1))
    return {*stems(query)} <= {*stems(whole)} and all(
        pair in whole for pair in pairs if min(pair) >= "一" and max(pair) <= "鿿"
    )


def is_a_plain_gap(text: str, plan: str) -> bool:
    """A note of what is not known cites nothing, so it may hold no figure or quotation of its own."""
    has_its_own = any(
        text[f.start : f.end] not in plan for f in figures_in(text) if any(map(str.isdigit, text[f.start : f.end]))
    )
    return 0 < len(text.strip()) <= _LONGEST_GAP and not (
        has_its_own or points_elsewhere(text) or any(mark in text for mark in '"“')
    )


def _figure_of(finding: _Finding, text: str, say: Wording) -> Quantity | None:
    """The figure that it points to in its own sentence, which the gate has traced to a quote."""
    span = span_of(finding.figure or "", text)
    for assertion in read_sentence(text, figures_in(text)).assertions if span and finding.stance != "related" else ():
        figure = assertion.figure
        if span and figure.start < span[1] and span[0] < figure.end:
            is_a_loss = any(word.kind == "loss" for word in assertion.words) and sign_in(text, assertion) < 0
            is_a_fall = assertion.role == "change" and assertion.direction < 0
            value = -abs(figure.value) if is_a_loss or is_a_fall else figure.value
            unit = "USD" if figure.unit == units.DOLLAR else figure.unit
            return Quantity.stated(value, unit, figure, say)
    return None
