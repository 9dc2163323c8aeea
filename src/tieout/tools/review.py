"""Tools that check claims against their sources."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from tieout.checking.checker import Checked, Checker
from tieout.checking.findings import MAX_STATEMENT_CHARACTERS, Finding, Statement
from tieout.checking.gate import Review, review
from tieout.checking.judging.cases import Case, case_of
from tieout.checking.judging.entailment import judged, premise_and_claim
from tieout.errors import TieoutError
from tieout.evidence.claims import Claim
from tieout.evidence.quotes import Evidence
from tieout.library.library import Library
from tieout.models.entailment import entailments
from tieout.readers import read_file
from tieout.runtime.actions import Failure
from tieout.tools.documents import open_collection

NO_MODEL = {"no_model": "The entailment model cannot be loaded."}


class Aids(BaseModel, frozen=True, extra="forbid"):
    neural: bool = Field(default=False, description="Let the entailment model judge meaning.")
    cases: bool = Field(default=False, description="Also return the questions to put to a language model.")


class ClaimsToCheck(Aids, frozen=True):
    collection: str
    statements: tuple[Statement, ...]


class Pair(BaseModel, frozen=True, extra="forbid"):
    claim: str = Field(max_length=MAX_STATEMENT_CHARACTERS)
    evidence: str


class Pairs(Aids, frozen=True):
    pairs: tuple[Pair, ...]


class Findings(BaseModel, frozen=True):
    findings: tuple[Finding, ...]
    cases: dict[int, Case] = Field(default={}, description="By the position of the finding that each could change.")


class CitedClaims(BaseModel, frozen=True, extra="forbid"):
    collection: str
    claims: tuple[Claim, ...]
    evidence: tuple[Evidence, ...] = Field(description="From the collection, or from pages that were fetched.")
    names: str = Field(default="", description="Titles, labels and periods that a claim may repeat with no quote.")


class Reviews(BaseModel, frozen=True):
    reviews: tuple[Review, ...]


def check_claims(library: Library, request: ClaimsToCheck) -> Findings:
    """Find each statement's evidence in a collection, and say whether it is supported, contradicted or unverified."""
    checker = open_collection(library, request.collection).view(Checker)
    return _findings([checker.check(statement) for statement in request.statements], request)


def check_pairs(request: Pairs) -> Findings:
    """Check each claim against its own text, which may hold tables with "|" between their cells."""
    checked = [
        Checker(read_file("evidence.md", pair.evidence.encode(errors="replace"))).check(Statement(text=pair.claim))
        for pair in request.pairs
    ]
    return _findings(checked, request)


def _findings(checked: Sequence[Checked], aids: Aids) -> Findings:
    findings = [one.finding for one in checked]
    matters = {at: one.matter for at, one in enumerate(checked) if one.matter}
    if aids.neural:
        questions = {at: question for at, matter in matters.items() if (question := premise_and_claim(matter))}
        try:
            chances = entailments(list(questions.values()))
        except TieoutError as error:
            raise Failure("no_model", str(error)) from error
        for at, chance in zip(questions, chances, strict=True):
            findings[at] = judged(findings[at], chance)
    cases = {at: case for at, matter in matters.items() if aids.cases and (case := case_of(matter))}
    return Findings(findings=tuple(findings), cases=cases)


def citation_check(library: Library, request: CitedClaims) -> Reviews:
    """Check claims against the evidence that they cite. Each that fails comes back repaired, or marked as removed."""
    collection = open_collection(library, request.collection)
    evidence = {item.id: item for item in request.evidence}
    documents = (*collection.documents, *library.pages_cited(request.evidence))
    reviews = review(request.claims, evidence, documents, lambda: collection.view(Checker), request.names)
    return Reviews(reviews=tuple(reviews))
