"""Judging what a challenged expert's search turns up: does it release, waive or amend the fault?"""

import re
from collections.abc import Iterator
from datetime import date
from typing import Literal

from pydantic import BaseModel

from tieout.evidence.claims import Claim
from tieout.evidence.quotes import Evidence, cut
from tieout.evidence.sentences import sentences
from tieout.library.library import Library
from tieout.store.database import Store
from tieout.underwriting.clauses import has_happened
from tieout.underwriting.cues import Cues, folded
from tieout.underwriting.experts.assessment import open_case
from tieout.underwriting.experts.case import Case
from tieout.underwriting.packet import Concern, Role
from tieout.underwriting.wording import say

# For each fault that a paper can cure: what the paper would be about, and the words that cure it.
_CURES = {
    "termination_for_convenience": (
        "terminate convenience without cause right",
        "deleted|removed|struck|waive[ds]|ceases? to (apply|have effect)|of no (further )?(force|effect)",
    ),
    "assignment_restricted": ("assignment assign pledge", "consents?|consented|waive[ds]|deleted"),
    "prior_lien": ("lien security charge pledge", "release[ds]|discharged|terminated|subordinate[ds]|paid off"),
    "certification_gap": ("soc 27001 certification", "waive[ds]|deleted"),
    "going_concern": ("going concern doubt", "alleviated|resolved|removed"),
    "material_weakness": ("weakness restatement", "remediated|remedied|reissued"),
    "cooling_mismatch": ("liquid cooling retrofit", "commissioned|installed|completed"),
    "delivery_delay": ("cancellation long-stop longstop", "waive[ds]|deleted|extended"),
    "export_control": ("export licence license", "granted|issued"),
    "litigation": ("claim lawsuit litigation proceedings", "settled|dismissed|withdrawn"),
}
_GENERAL_QUERY = "amendment waiver release consent deleted"
_SECTION_NUMBER = re.compile(r"\(?(\d{1,2}(?:\.\d{1,2})?)\b")
_AUTHORITY_TO_CURE = 3  # A record or better. Below that, a paper only reports a cure.


class Weighing(BaseModel, frozen=True, extra="forbid"):
    ledger: str
    role: Role
    concern: Concern
    grounds: tuple[Evidence, ...]
    hits: tuple[Evidence, ...]


class Answer(BaseModel, frozen=True):
    """An expert's reply to the committee."""

    position: Literal["upholds", "lowers", "withdraws"]
    claim: Claim
    authority: int  # Of the best document that the claim cites.
    evidence: tuple[Evidence, ...] = ()


def counter_query(topic: str) -> str:
    return f"{_GENERAL_QUERY} {' '.join(_CURES.get(topic, ())).replace('|', ' ')}"


def weigh_counter_evidence(library: Library, store: Store, request: Weighing) -> Answer:
    """Say whether any search hit cures a concern: a later signed paper or record withdraws it, and a report lowers it."""
    case = open_case(library, store, request.ledger, request.role)
    cures = list(_cures(case, request)) if request.concern.topic in _CURES else []
    if not cures:
        claim = say("A search of the room found no release, waiver or amendment that answers it.", kind="inference")
        return Answer(position="upholds", claim=claim, authority=0)
    cure = max(cures, key=lambda quote: case.ledger.profiles[quote.file].authority)
    profile = case.ledger.profiles[cure.file]
    if profile.authority >= _AUTHORITY_TO_CURE:
        claim = say(f"It is answered by {profile.description}: {{quote}}", quote=cure)
        return Answer(position="withdraws", claim=claim, authority=profile.authority, evidence=(cure,))
    claim = say(f"A cure is reported, but only in {profile.description}: {{quote}}", quote=cure)
    return Answer(position="lowers", claim=claim, authority=profile.authority, evidence=(cure,))


def _cures(case: Case, request: Weighing) -> Iterator[Evidence]:
    about, cure = _CURES[request.concern.topic]
    documents = {document.file: document for document in case.collection.documents}
    grounds = request.grounds
    numbers = {
        found[1]
        for ground in grounds[:1]
        for text in (documents[ground.file].blocks[ground.block].text, re.sub(r"^\D{0,9}", "", ground.section or ""))
        if (found := _SECTION_NUMBER.match(text))
    }
    same_matter = Cues(
        *(f"{word}*" for word in about.split() if len(word) > 5 or word in ("lien", "soc", "claim")),
        *(f"(section|clause|article|paragraph) {re.escape(n)}(?!\\.?\\d)" for n in numbers),
    )
    arose = case.ledger.profiles[grounds[0].file] if grounds else None
    for hit in request.hits:
        profile, document = case.ledger.profiles[hit.file], documents[hit.file]
        is_later = (
            arose
            and hit.file != arose.file
            and (profile.form == "amendment" or (profile.dated or date.min) > (arose.dated or date.max))
        )
        is_other_deal_paper = arose and profile.subject in {"customer", "site", "hardware", "financing"} - {
            arose.subject
        }
        block = document.blocks[hit.block]
        if (
            not is_later
            or block.hidden
            or profile.status == "unsigned"
            or (is_other_deal_paper and request.concern.topic != "cooling_mismatch")
        ):
            continue
        for start, end in sentences(block.text):
            sentence = folded(block.text[start:end])
            if same_matter.search(sentence) and has_happened(Cues(cure), sentence):
                yield cut(document, hit.block, start, end)
