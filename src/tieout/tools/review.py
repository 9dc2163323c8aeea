"""Tools that check claims against their sources."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from tieout.checking.checker import Checked, Checker
from tieout.checking.findings import MAX_STATEMENT_CHARACTERS, Finding, Statement
from tieout.checking.gate import Review, review
from tieout.checking.judgements import judged
from tieout.errors import TieoutError
from tieout.evidence.claims import Claim
from tieout.evidence.quotes import Evidence
from tieout.library.library import Library
from tieout.models.entailment import entailments
from tieout.readers import read_file
from tieout.runtime.actions import Failure
from tieout.tools.documents import open_collection

NO_MODEL = {"no_model": "The entailment model cannot be loaded."}


class ClaimsToCheck(BaseModel, frozen=True, extra="forbid"):
    collection: str
    statements: tuple[Statement, ...]
    neural: bool = False


class Pair(BaseModel, frozen=True, extra="forbid"):
    claim: str = Field(max_length=MAX_STATEMENT_CHARACTERS)
    evidence: str


class Pairs(BaseModel, frozen=True, extra="forbid"):
    pairs: tuple[Pair, ...]
    neural: bool = False


class Findings(BaseModel, frozen=True):
    findings: tuple[Finding, ...]


class CitedClaims(BaseModel, frozen=True, extra="forbid"):
    collection: str
    claims: tuple[Claim, ...]
    evidence: tuple[Evidence, ...]


class Reviews(BaseModel, frozen=True):
    reviews: tuple[Review, ...]


def check_claims(library: Library, request: ClaimsToCheck) -> Findings:
    """Find each statement's evidence in a collection, and say whether it is supported, contradicted or unverified."""
    checker = open_collection(library, request.collection).view(Checker)
    return _findings([checker.check(statement) for statement in request.statements], neural=request.neural)


def check_pairs(request: Pairs) -> Findings:
    """Check each claim against its own text, which may hold tables with "|" between their cells."""
    checked = [
        Checker(read_file("evidence.md", pair.evidence.encode(errors="replace"))).check(Statement(text=pair.claim))
        for pair in request.pairs
    ]
    return _findings(checked, neural=request.neural)


def _findings(checked: Sequence[Checked], *, neural: bool) -> Findings:
    if not neural:
        return Findings(findings=tuple(one.finding for one in checked))
    try:
        chances = iter(entailments([one.question for one in checked if one.question]))
    except TieoutError as error:
        raise Failure("no_model", str(error)) from error
    return Findings(
        findings=tuple(judged(one.finding, next(chances)) if one.question else one.finding for one in checked)
    )


def review_claims(library: Library, request: CitedClaims) -> Reviews:
    """Check claims against the evidence that they cite. Each that fails comes back repaired, or marked as removed."""
    collection = open_collection(library, request.collection)
    evidence = {item.id: item for item in request.evidence}
    return Reviews(
        reviews=tuple(review(request.claims, evidence, collection.documents, lambda: collection.view(Checker)))
    )
