"""Taking a model's sentences through the gate and past the judge, and the grounds that they may rest on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from tieout.evidence.claims import Claim
from tieout.evidence.quotes import Evidence
from tieout.models.choice import ModelChoice
from tieout.models.proposals import Tally
from tieout.runtime.actions import Procedure, called
from tieout.tools.gate.sentences import Draft, Gated, Passed, Refused, past_the_judge
from tieout.underwriting.amounts import shown
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.extraction.ledger import Ledger
from tieout.underwriting.packet import Fact, Ruling
from tieout.underwriting.proposals.sentences import Drafts
from tieout.underwriting.wording import say


@dataclass(frozen=True)
class Verifier:
    ledger_id: str
    models: ModelChoice
    phase: str  # What the memo calls this work, if it has to do without an answer.
    grounds: Mapping[str, Claim]
    evidence: Sequence[Evidence]
    ruling: Ruling | None = None

    def gated(self, drafts: Sequence[Draft]) -> Procedure[Sequence[Passed | Refused]]:
        """By code alone, at no cost."""
        if not drafts:
            return ()
        used = {name: self.grounds[name] for draft in drafts for name in draft.uses if name in self.grounds}
        request = Drafts(
            ledger=self.ledger_id, drafts=tuple(drafts), grounds=used, evidence=tuple(self.evidence), ruling=self.ruling
        )
        return (yield from called("gate", "gate_sentences", request, Gated)).results

    def verified(self, drafts: Sequence[Draft]) -> Procedure[tuple[list[Passed | Refused], Tally]]:
        return (yield from past_the_judge((yield from self.gated(drafts)), self.models, self.phase))


def deal_grounds(ledger: Ledger) -> dict[str, Claim]:
    named = ledger.named_facts.items()
    return {name: ground_of(fact, ledger, "" if name in ledger.deal else " (not adopted)") for name, fact in named}


def ground_of(fact: Fact, ledger: Ledger, note: str = "") -> Claim:
    period = f" in {fact.period}" if fact.period else ""
    if fact.period and fact.as_of and fact.as_of in fact.period:  # In words that the period parser reads back.
        day = shown(date.fromisoformat(fact.as_of).toordinal(), "date")
        period = f" for the {fact.months} months ended {day}" if fact.months else f" at {day}"
    label, where = f"{field_specs()[fact.field].label}{period}", ledger.paper_of(fact)
    return say("{label}: {fact}, in {where}{note}.", label=label, fact=fact, where=where, note=note)
