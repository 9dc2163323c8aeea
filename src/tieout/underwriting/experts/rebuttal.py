"""Judging what a challenged expert's search turns up: does it release, waive or amend the fault?"""

import re
from collections.abc import Iterator
from datetime import date
from typing import Literal

from pydantic import BaseModel

from tieout.checking.language.cues import folded
from tieout.evidence.claims import Claim
from tieout.evidence.quotes import Evidence, cut
from tieout.evidence.sentences import sentences
from tieout.library.library import Library
from tieout.models.proposals import Tally
from tieout.store.database import Store
from tieout.underwriting.clauses import has_happened
from tieout.underwriting.cues import Cues
from tieout.underwriting.experts.assessment import open_case
from tieout.underwriting.experts.case import Case
from tieout.underwriting.experts.liens import third_party_marks
from tieout.underwriting.extraction.profiles import Profile
from tieout.underwriting.packet import Concern
from tieout.underwriting.topics import topics

_GENERAL_QUERY = "amendment waiver release consent deleted"
_SECTION_NUMBER = re.compile(r"(?:section |clause |article |第 ?)?\(?(\d{1,2}(?:\.\d{1,2})?)(?![A-Za-z\d])", re.I)
AUTHORITY_TO_CURE = 3  # A record or better. Below that, a paper only reports a cure.


class Weighing(BaseModel, frozen=True, extra="forbid"):
    ledger: str
    concern: Concern
    grounds: tuple[Evidence, ...]
    hits: tuple[Evidence, ...]


class Challenge(BaseModel, frozen=True):
    concern: Concern
    may_argue: bool = False  # Whether a model may look further, if the rules find no answer.


class Answer(BaseModel, frozen=True):
    """An expert's reply to the committee."""

    position: Literal["upholds", "lowers", "withdraws"]
    claim: Claim
    authority: int  # Of the best document that the claim cites.
    evidence: tuple[Evidence, ...] = ()
    tally: Tally = Tally()


def counter_query(topic: str) -> str:
    return f"{_GENERAL_QUERY} {topics()[topic].about} {topics()[topic].cured_by}".replace("|", " ")


def weigh_counter_evidence(library: Library, store: Store, request: Weighing) -> Answer:
    """Say whether a search hit cures a concern. A later signed paper or record withdraws it; a report lowers it."""
    case = open_case(library, store, request.ledger)
    if (
        not topics()[request.concern.topic].cured_by
        or not request.grounds
        or any(quote.url for quote in request.grounds)
    ):
        text = "No waiver can answer it: it follows from the adopted figures, which take in any signed amendment."
        text = text if request.concern.proposed_by == "rule" else "It is not a kind of fault that a waiver cures."
        return Answer(position="upholds", claim=case.say(text, kind="inference"), authority=0)
    cures = list(_cures(case, request))
    if not cures:
        claim = case.say(
            "A search of the room found no release, waiver or amendment that answers it.", kind="inference"
        )
        return Answer(position="upholds", claim=claim, authority=0)
    cure = max(cures, key=lambda quote: case.ledger.profiles[quote.file].authority)
    profile = case.ledger.profiles[cure.file]
    paper = case.words(profile.description)
    if profile.authority >= AUTHORITY_TO_CURE:
        claim = case.say("The fault was cured by {paper}: {quote}", paper=paper, quote=cure)
        return Answer(position="withdraws", claim=claim, authority=profile.authority, evidence=(cure,))
    claim = case.say("A cure is reported, but only in {paper}: {quote}", paper=paper, quote=cure)
    return Answer(position="lowers", claim=claim, authority=profile.authority, evidence=(cure,))


def _cures(case: Case, request: Weighing) -> Iterator[Evidence]:
    topic, ground = topics()[request.concern.topic], request.grounds[0]
    documents = {document.file: document for document in case.collection.documents}
    # An amendment may name the clause only by its number.
    openings = (documents[ground.file].blocks[ground.block].text, ground.section or "")
    numbers = {re.escape(found[1]) for text in openings if (found := _SECTION_NUMBER.match(text))}
    same_matter = Cues(
        topic.about, *(rf"((section|clause|article|paragraph) |第\s?){number}(?!\.?\d)" for number in sorted(numbers))
    )
    marks = {
        mark
        for quote in request.grounds
        for mark in third_party_marks(case, documents[quote.file].blocks[quote.block].text)
    }
    for hit in request.hits:
        document = documents[hit.file]
        block = document.blocks[hit.block]
        if block.hidden or not can_cure(case.ledger.profiles[hit.file], case.ledger.profiles[ground.file]):
            continue
        if topic.same_party and not any(mark in folded(" ".join(b.text for b in document.blocks)) for mark in marks):
            continue
        for start, end in sentences(block.text):
            sentence = folded(block.text[start:end])
            if same_matter.search(sentence) and has_happened(Cues(topic.cured_by), sentence):
                yield cut(document, hit.block, start, end)


def can_cure(paper: Profile, fault: Profile) -> bool:
    """It must come later, be signed, and not belong to another of the deal's contracts."""
    is_later = (paper.dated or date.min) > (fault.dated or date.max)
    if paper.form == "amendment":  # Its opening may give only the date of the contract that it amends.
        is_later = (paper.dated or date.max) >= (fault.dated or date.min)
    is_elsewhere = paper.is_contract and paper.subject != fault.subject
    return paper.file != fault.file and is_later and paper.status != "unsigned" and not is_elsewhere
