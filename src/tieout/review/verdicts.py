"""A claim with its finding. The checker sees only citations that lead somewhere: the others are weighed here."""

from collections.abc import Sequence

from tieout.checking.findings import Finding
from tieout.evidence.quotes import Evidence
from tieout.reports.checked import CheckedClaim
from tieout.review.splitting import DraftClaim


def checked(claim_id: str | int, claim: DraftClaim, finding: Finding) -> CheckedClaim:
    finding = _with_broken_citations(claim, finding)
    return CheckedClaim(
        id=claim_id,
        text=claim.text,
        statement=claim.statement.text,
        place=claim.place,
        cites=claim.cites,
        evidence=tuple(dict.fromkeys(quote.id for quote in finding.evidence)),
        **finding.model_dump(exclude={"evidence"}),
    )


def evidence_of(findings: Sequence[Finding]) -> tuple[Evidence, ...]:
    return tuple({quote.id: quote for finding in findings for quote in finding.evidence}.values())


def _with_broken_citations(claim: DraftClaim, finding: Finding) -> Finding:
    faults = " ".join(f"It cites “{cite.text}”, but {cite.fault}." for cite in claim.cites if cite.fault)
    if not faults:
        return finding
    if finding.verdict != "supported" or claim.statement.cited:  # Another of its citations may have borne it out.
        return finding.model_copy(update={"reason": f"{finding.reason} {faults}"})
    found = "; ".join(dict.fromkeys(f"{quote.file}, {quote.place}" for quote in finding.evidence))
    reason = f"{faults} Support was found in {found}."
    return finding.model_copy(update={"verdict": "unverified", "found_elsewhere": True, "reason": reason})
