"""What a check sees, and the three things that it can say: a finding, a strength or a question."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from tieout.evidence.claims import Claim
from tieout.evidence.quotes import Evidence
from tieout.library.library import Collection
from tieout.underwriting.clauses import Clause, Passage, Stance, folded_blocks, passages_in
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.extraction.ledger import Ledger
from tieout.underwriting.packet import Concern, Fact, Question, Role, Severity, Strength
from tieout.underwriting.reference import Gpu, gpus, policy
from tieout.underwriting.terms import Term
from tieout.underwriting.wording import Part, say

Result = Concern | Strength | Question
CRITICAL, HIGH, MEDIUM, LOW = Severity
_LONG_DOCUMENT_BLOCKS = 300


@dataclass
class Case:
    ledger: Ledger
    collection: Collection
    role: Role
    leads: Sequence[Evidence] = ()  # Search hits, which are read wherever they stand.
    quoted: dict[str, Evidence] = field(default_factory=dict)

    def fact(self, name: str) -> Fact | None:
        return self.ledger.deal.get(name)

    def term(self, name: str) -> Term | None:
        return Term.of(fact) if (fact := self.fact(name)) else None

    def stated(self, name: str, *forms: str) -> list[Fact]:
        """Every usable value of a field, or those in documents of the given forms."""
        return [
            fact
            for fact in self.ledger.facts
            if fact.field == name
            and fact.status not in ("superseded", "implausible")
            and (not forms or self.ledger.profiles[fact.file].form in forms)
        ]

    def rivals(self, name: str) -> list[Fact]:
        """The values that conflict with the adopted one."""
        return [fact for conflict in self.ledger.conflicts if conflict.field == name for fact in conflict.values[1:]]

    def signed(self, name: str) -> Term | None:
        fact = self.fact(name)
        return Term.of(fact) if fact and fact.status == "signed" else None

    def amount_asked(self) -> Fact | None:
        """Beside a valuation, committed equity is the round. Without one it is the sponsor's own money."""
        if self.role == "debt-senior":
            return self.fact("facility_amount")
        return self.fact("investment_amount") or (self.fact("pre_money_valuation") and self.fact("equity_committed"))

    def gpu(self) -> Gpu | None:
        model = self.fact("gpu_model")
        return gpus().models.get(str(model.value)) if model else None

    def reference(self, name: str, value: float, unit: str | None = None, source: str | None = None) -> Term:
        """A figure from the GPU table. One without a source is an estimate, and counts as an assumption."""
        note = f"reference figure as of {gpus().as_of:%B %Y}, {source or 'an estimate'}"
        return Term.given(name, value, "reference" if source else "assumed", unit, note)

    def find(self, clause: Clause, stance: Stance | None = "asserted") -> list[Passage]:
        """The clause's passages, those with most authority first."""
        anchors = clause.anchors.replace("|", " ").split()
        texts = self.collection.view(folded_blocks)
        leads = {(lead.file, lead.block) for lead in self.leads if not clause.only_home}
        found: list[Passage] = []
        for document in (document for document in self.collection.documents if document.blocks):
            profile = self.ledger.profiles[document.file]
            numbers: Iterable[int] = range(len(document.blocks))
            if not clause.belongs_in(profile):
                # A contract that names an event, as a default or a warranty, does not say that it has happened.
                numbers = sorted(n for file, n in leads if file == document.file and not profile.is_contract)
            elif len(document.blocks) > _LONG_DOCUMENT_BLOCKS:
                numbers = [n for n, text in enumerate(texts[document.file]) if any(map(text.__contains__, anchors))]
            found += (passage for number in numbers for passage in passages_in(clause, document, profile, number))
        found = [passage for passage in found if stance in (None, passage.stance)]
        return sorted(found, key=lambda passage: -passage.profile.authority)

    def cite(self, passage: Passage | Evidence) -> Evidence:
        evidence = passage.evidence if isinstance(passage, Passage) else passage
        self.quoted[evidence.id] = evidence
        return evidence

    def cite_each_file(self, passages: Iterable[Passage]) -> list[Evidence]:
        """The first passage of each file, for the first few files."""
        first: dict[str, Passage] = {}
        for passage in passages:
            first.setdefault(passage.document.file, passage)
        return [self.cite(passage) for passage in list(first.values())[:4]]

    def quoting(self, template: str, passages: Sequence[Passage], *cited: Part | None, **parts: Part) -> Claim:
        """A claim whose {quote} is the first passage, and which cites the others."""
        first, *others = self.cite_each_file(passages)
        return say(template, *others, *cited, kind=None, quote=first, **parts)

    def lacking(self, *names: str, priority: Severity = MEDIUM) -> Iterator[Question]:
        """A question for each input that the room does not state."""
        for name in names:
            spec = field_specs()[name]
            if name not in self.ledger.deal and spec.role in (None, self.role):
                yield ask(f"Please provide {spec.ask}.", LOW if self.ledger.is_company_only else priority, name)


Check = Callable[[Case], Iterable[Result]]


@dataclass(frozen=True)
class Expert:
    domain: str
    inputs: tuple[str, ...]  # The fields that its confidence rests on.
    checks: tuple[Check, ...]
    clauses: tuple[Clause, ...] = ()  # What it searches the whole room for.
    asks: Mapping[str, str] = field(default_factory=dict)  # Papers that it wants, and cues for their titles.


def graded(scale_name: str, term: Term) -> tuple[Severity | None, Term]:
    """The worst severity that a value reaches, if any, and the policy's limit: the first threshold on its scale."""
    scale = policy().scales[scale_name]
    levels = scale.above or scale.below
    reached = [level for level, limit in levels.items() if (term.value > limit if scale.above else term.value < limit)]
    worst = max(reached, key=lambda level: level.weight, default=None)
    first = levels[min(levels, key=lambda level: level.weight)]
    return worst, Term.given(f"{scale_name}_limit", first, "policy", term.unit)


def limit(name: str, unit: str | None = None) -> Term:
    return Term.given(name, policy().limits[name], "policy", unit)


def assumed(name: str, unit: str | None = None) -> Term:
    return Term.given(
        f"assumed_{name}", policy().defaults[name], "assumed", unit, "a default, as the room does not say"
    )


def finding(
    topic: str,
    severity: Severity,
    claim: Claim,
    mitigation: str,
    *,
    cause: str | None = None,
    cure: Literal["condition", "reopens", "impossible"] = "condition",
) -> Concern:
    """A finding that rests on an assumption says so, and is at most HIGH."""
    capped = severity is CRITICAL and _is_assumed(claim)
    return Concern(
        **dict(_owning_up(claim)),
        topic=topic,
        severity=HIGH if capped else severity,
        capped=capped,
        mitigation=mitigation,
        cause=cause or topic,
        cure=cure,
    )


def strength(topic: str, claim: Claim) -> Strength:
    return Strength(**dict(_owning_up(claim)), topic=topic)


def _is_assumed(claim: Claim) -> bool:
    return any(operand.basis == "assumed" for operand in claim.operands)


def _owning_up(claim: Claim) -> Claim:
    return claim.model_copy(update={"text": f"{claim.text} Some inputs are assumed."}) if _is_assumed(claim) else claim


def judged(topic: str, severity: Severity | None, claim: Claim, mitigation: str) -> Concern | Strength:
    """A measurement is a finding if it reaches a severity, and a strength if not."""
    return finding(topic, severity, claim, mitigation) if severity else strength(topic, claim)


def ask(text: str, priority: Severity, subject: str) -> Question:
    return Question(text=text, priority=priority, subject=subject)
