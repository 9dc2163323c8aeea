"""The three things that a check can say of a room: a finding, a strength or a question."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from tieout.evidence.claims import Claim, ClaimKind
from tieout.underwriting.clauses import Clause, Passage
from tieout.underwriting.credit.appraisal import Appraisal
from tieout.underwriting.dossier import Dossier
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.packet import Concern, Question, Severity, Strength
from tieout.underwriting.terms import Incomputable
from tieout.underwriting.wording import Part, upper_first

Result = Concern | Strength | Question
Cure = Literal["condition", "reopens", "impossible"]
CRITICAL, HIGH, MEDIUM, LOW = Severity


@dataclass
class Case(Dossier):
    @cached_property
    def credit(self) -> Appraisal | None:
        """None if it cannot be run. The check of debt cover asks why."""
        try:
            return Appraisal.of(self)
        except Incomputable:
            return None

    def say(self, template: str, *cited: Part | None, kind: ClaimKind | None = None, **parts: Part) -> Claim:
        return self.words.say(template, *cited, kind=kind, **parts)

    def quoting(self, template: str, passages: Sequence[Passage], *cited: Part | None, **parts: Part) -> Claim:
        """A claim whose {quote} is the first passage, and which cites the others."""
        first, *others = self.cite_each_file(passages)
        return self.say(template, *others, *cited, kind=None, quote=first, **parts)

    def remedy(self, template: str, **parts: Part) -> Claim:
        """{funder} and {funding} are the lender and the first draw, or the investor and closing."""
        words = self.words
        if self.role == "equity":
            return self.say(template, kind=None, funder=words("the investor"), funding=words("closing"), **parts)
        return self.say(template, kind=None, funder=words("the lender"), funding=words("the first draw"), **parts)

    def finding(
        self,
        topic: str,
        severity: Severity,
        claim: Claim,
        remedy: str | Claim,
        *,
        cause: str | None = None,
        cure: Cure = "condition",
        holds_anyway: bool = False,
    ) -> Concern:
        """One that rests on an assumption says so, and is at most HIGH unless it `holds_anyway`."""
        remedy = self.remedy(remedy) if isinstance(remedy, str) else remedy
        capped = severity is CRITICAL and _is_assumed(claim) and not holds_anyway
        return Concern(
            **dict(_with_the_sums_of(remedy, self._owning_up(claim))),
            topic=topic,
            severity=HIGH if capped else severity,
            capped=capped,
            mitigation=remedy.text,
            cause=cause or topic,
            cure=cure,
        )

    def strength(self, topic: str, claim: Claim) -> Strength:
        return Strength(**dict(self._owning_up(claim)), topic=topic)

    def judged(self, topic: str, severity: Severity | None, claim: Claim, remedy: str | Claim) -> Concern | Strength:
        """A measurement is a finding if it reaches a severity, and a strength if not."""
        return self.finding(topic, severity, claim, remedy) if severity else self.strength(topic, claim)

    def ask(self, template: str, priority: Severity, subject: str, **parts: str) -> Question:
        return Question(text=upper_first(self.words(template, **parts)), priority=priority, subject=subject)

    def ask_for(self, name: str, priority: Severity) -> Question:
        return self.ask("Please provide {paper}.", priority, name, paper=self.words(field_specs()[name].ask))

    def ask_for_a_rate(self, currencies: Iterable[str], priority: Severity) -> Question:
        one, other = sorted(currencies)
        text = "Please state the exchange rate between {one} and {other} that the deal assumes, with its date."
        return self.ask(text, priority, f"exchange rate {one} {other}", one=one, other=other)

    def lacking(self, *names: str, priority: Severity = MEDIUM) -> Iterator[Question]:
        """A question for each input that the room does not state."""
        for name in names:
            if name not in self.ledger.deal and field_specs()[name].role in (None, self.role):
                yield self.ask_for(name, LOW if self.ledger.is_company_only else priority)

    def _owning_up(self, claim: Claim) -> Claim:
        bases = {operand.basis for operand in claim.operands}
        text = self.words.sentences(
            claim.text,
            self.words("Some inputs are assumed.") if "assumed" in bases else None,
            self.words("It uses the analyst's correction.") if "analyst" in bases else None,
        )
        return claim.model_copy(update={"text": text})


Check = Callable[[Case], Iterable[Result]]


@dataclass(frozen=True)
class Expert:
    domain: str
    inputs: tuple[str, ...]  # The fields that its confidence rests on.
    checks: tuple[Check, ...] = ()
    deal_checks: tuple[Check, ...] = ()  # Of one fleet and its financing, which a company's filings do not describe.
    clauses: tuple[Clause, ...] = ()  # What it searches the whole room for.
    asks: Mapping[str, str] = field(default_factory=dict)  # Papers that it wants, and cues for their titles.


def _is_assumed(claim: Claim) -> bool:
    return any(operand.basis == "assumed" for operand in claim.operands)


def _with_the_sums_of(remedy: Claim, claim: Claim) -> Claim:
    """So that a number in the remedy is cited and checked with its finding."""
    parts = ("evidence", "operands", "calculations")
    joined = {part: tuple(dict.fromkeys(getattr(claim, part) + getattr(remedy, part))) for part in parts}
    return claim.model_copy(
        update=joined | {"formula": "; ".join(filter(None, [claim.formula, remedy.formula])) or None}
    )
