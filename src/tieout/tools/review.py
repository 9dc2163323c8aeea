"""Tools that check claims against their sources."""

from pydantic import BaseModel, Field

from tieout.checking.checker import Checker
from tieout.checking.findings import MAX_STATEMENT_CHARACTERS, Finding, Statement
from tieout.checking.sourcing import faults_in
from tieout.evidence.claims import Claim
from tieout.evidence.quotes import Evidence
from tieout.library.library import Library
from tieout.readers import read_file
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


class Faults(BaseModel, frozen=True):
    faults: tuple[tuple[str, ...], ...]


def check_claims(library: Library, request: ClaimsToCheck) -> Findings:
    """Find each statement's evidence in a collection, and say whether it is supported, contradicted or unverified."""
    checker = open_collection(library, request.collection).view(Checker)
    return Findings(findings=tuple(checker.check(statement).finding for statement in request.statements))


def check_pairs(request: Pairs) -> Findings:
    """Check each claim against its own text, which may hold tables with "|" between their cells."""
    checked = (
        Checker(read_file("evidence.md", pair.evidence.encode(errors="replace"))).check(Statement(text=pair.claim))
        for pair in request.pairs
    )
    return Findings(findings=tuple(one.finding for one in checked))


def check_sourcing(library: Library, request: CitedClaims) -> Faults:
    """For each claim, list the quotes that are not in their file, and the numbers that have no source."""
    documents = {document.file: document for document in open_collection(library, request.collection).documents}
    evidence = {item.id: item for item in request.evidence}
    return Faults(faults=tuple(tuple(faults_in(claim, evidence, documents)) for claim in request.claims))
