"""The `check_sourcing` tool."""

from pydantic import BaseModel

from tieout.checking.sourcing import faults_in
from tieout.evidence.claims import Claim
from tieout.evidence.quotes import Evidence
from tieout.library.library import Library
from tieout.tools.documents import open_collection


class CitedClaims(BaseModel, frozen=True, extra="forbid"):
    collection: str
    claims: tuple[Claim, ...]
    evidence: tuple[Evidence, ...]


class Faults(BaseModel, frozen=True):
    faults: tuple[tuple[str, ...], ...]


def check_sourcing(library: Library, request: CitedClaims) -> Faults:
    """For each claim, list the quotes that are not in their file, and the numbers that have no source."""
    documents = {document.file: document for document in open_collection(library, request.collection).documents}
    evidence = {item.id: item for item in request.evidence}
    return Faults(faults=tuple(tuple(faults_in(claim, evidence, documents)) for claim in request.claims))
