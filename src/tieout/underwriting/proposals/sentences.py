"""The gate for a model's sentence about a deal, which may not misname one of its terms or voice another ruling."""

import re
from dataclasses import dataclass, replace

from pydantic import Field

from tieout.checking.language.cues import folded
from tieout.evidence.claims import Claim
from tieout.evidence.quotes import Evidence
from tieout.library.library import Library
from tieout.store.database import Store
from tieout.tools.gate.figures import fault_in
from tieout.tools.gate.sentences import Draft, Gate, Gated, points_elsewhere
from tieout.tools.gate.support import Support
from tieout.underwriting.clauses import is_negated
from tieout.underwriting.extraction.ledger import Ledger
from tieout.underwriting.packet import Ruling
from tieout.underwriting.proposals.naming import is_one_field, misnamed_term
from tieout.underwriting.proposals.selection import InLedger, open_room

_A_RULING = re.compile(
    r"\b(?:(?:deal|loan|facility|financing|transaction|request|application|investment|borrower)"
    r" (?:is|was|be|should|can|cannot|must|merits|deserves|warrants)|recommend\w*|we|committee|fit for|ready for)"
    r"(?: \w+){0,3}? (?P<verb>approv|declin|reject|defer)"
)
_AS_IT_IS = re.compile(
    r"\b(?:approv|fund)\w* (?:\w+ ){0,2}(?:without conditions|unconditionally)|^(?:none|no \w+) (?:is )?needed"
)
_PARTIES = {"operator_name": "operator", "borrower_entity": "borrower", "customer_name": "main customer"}
_VERBS = {"approv": "APPROVE", "declin": "DECLINE", "reject": "DECLINE", "defer": "DEFER"}


class Drafts(InLedger, frozen=True):
    drafts: tuple[Draft, ...]
    grounds: dict[str, Claim] = Field(description="What is established already, by the ids that the model was given.")
    evidence: tuple[Evidence, ...] = Field(description="What the grounds cite, beyond the ledger's.")
    ruling: Ruling | None = Field(default=None, description="The only one that a sentence may voice.")


def gate_sentences(library: Library, store: Store, request: Drafts) -> Gated:
    """Pass each sentence whose quotes are in their passages and whose figures all come from what it cites."""
    ledger, _, passages = open_room(library, store, request.ledger)
    passages.documents |= {page.file: page for page in library.pages_cited(request.evidence)}
    evidence = ledger.evidence | {quote.id: quote for quote in request.evidence}
    parties = tuple(
        f"The {role} is {ledger.deal[name].value}." for name, role in _PARTIES.items() if name in ledger.deal
    )
    gate = _DealGate(passages, request.grounds, evidence, parties, ledger=ledger, ruling=request.ruling)
    return Gated(results=tuple(map(gate.check, request.drafts)))


def is_out_of_place(text: str, ruling: Ruling | None) -> bool:
    """Whether it gives a link, an instruction to a reviewer, or any ruling but the one that has been made."""
    words = folded(text)
    if points_elsewhere(text) or (_AS_IT_IS.search(words) and ruling != "APPROVE"):
        return True
    # It may affirm the ruling that was made, or deny another.
    voiced = ((_VERBS[said["verb"]], is_negated(words, said.start("verb"))) for said in _A_RULING.finditer(words))
    return any((ruling or "").startswith(verb) == is_denied for verb, is_denied in voiced)


@dataclass(frozen=True, kw_only=True)
class _DealGate(Gate):
    ledger: Ledger
    ruling: Ruling | None

    def is_out_of_place(self, text: str) -> bool:
        return is_out_of_place(text, self.ruling)

    def fault(self, text: str, support: Support) -> tuple[str, str] | None:
        model = self.ledger.deal.get("gpu_model")
        if fault := fault_in(text, replace(support, name_one_thing=is_one_field), str(model.value) if model else ""):
            return fault
        detail = misnamed_term(text, support, self.ledger)
        return ("value_of_another_field", detail) if detail else None

    def kind_of(self, file: str) -> str:
        return self.ledger.profiles[file].description if file in self.ledger.profiles else "a web page"
