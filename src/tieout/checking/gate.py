"""The gate for what an agent says: a claim that cites its evidence is passed, repaired or removed."""

import re
from collections.abc import Callable, Mapping, Sequence

from pydantic import BaseModel

from tieout.checking.checker import Checker
from tieout.checking.findings import MAX_STATEMENT_CHARACTERS, Statement
from tieout.checking.sourcing import faults_in, stands
from tieout.evidence.claims import Claim
from tieout.evidence.document import Document
from tieout.evidence.quotes import Evidence

REMOVED = "A statement was removed here, because it failed the check against its sources."
_QUOTED = re.compile(r":? ?“.*”")


class Review(BaseModel, frozen=True):
    faults: tuple[str, ...] = ()
    meaning_supported: bool = False  # Without it, a claim that passes has had only its quotes and figures checked.
    replacement: Claim | None = None  # For a claim with faults: itself with better citations, or a note of its removal.
    evidence: tuple[Evidence, ...] = ()  # What the replacement newly cites.


def review(
    claims: Sequence[Claim],
    evidence: Mapping[str, Evidence],
    documents: Sequence[Document],
    whole: Callable[[], Checker],
    names: str = "",
) -> list[Review]:
    """`whole` gives a checker of all the documents, which is slow to build and is needed only for a repair."""
    by_file = {document.file: document for document in documents}
    standing = {
        key: item for key, item in evidence.items() if item.file in by_file and stands(item, by_file[item.file])
    }
    cited = Checker(documents, only={(item.file, item.block) for item in standing.values()})
    reviews = []
    for claim in claims:
        faults = faults_in(claim, evidence, by_file, names)
        quotes = [standing[key] for key in claim.evidence if key in standing]
        words = _QUOTED.sub("", claim.text)[:MAX_STATEMENT_CHARACTERS]
        finding = cited.check_at(words, quotes) if claim.kind == "fact" and quotes else None
        if finding and finding.verdict == "contradicted":
            faults.append(finding.reason)
        if faults:
            reviews.append(_mended(claim, tuple(faults), quotes, whole()))
        else:
            reviews.append(Review(meaning_supported=bool(finding and finding.verdict == "supported")))
    return reviews


def _mended(claim: Claim, faults: tuple[str, ...], quotes: Sequence[Evidence], checker: Checker) -> Review:
    finding = checker.check(Statement(text=claim.text[:MAX_STATEMENT_CHARACTERS])).finding
    if finding.verdict == "supported" and not finding.formula:
        recited = Claim(text=claim.text, kind="fact", evidence=tuple(item.id for item in finding.evidence))
        return Review(faults=faults, meaning_supported=True, replacement=recited, evidence=finding.evidence)
    # Its quotes stay, so that a risk does not vanish with the sentence that got it wrong.
    return Review(
        faults=faults, replacement=Claim(text=REMOVED, kind="inference", evidence=tuple(q.id for q in quotes))
    )
