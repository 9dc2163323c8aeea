"""What a model's judgement of meaning may do to a finding. The checker asks for none where a figure has failed."""

from tieout.checking.findings import Finding

_ACCEPTED = 0.75  # The chance of entailment that settles what the wording left open.
_DOUBTED = 0.02  # Below it, the support that the wording gave is withdrawn.


def judged(finding: Finding, entailment: float) -> Finding:
    """A model can give support or withdraw it. It is too often wrong to be let contradict."""
    update: dict[str, object] = {"methods": (*finding.methods, "entailment")}
    if finding.verdict == "unverified" and entailment >= _ACCEPTED:
        reason = f"The wording differs, and the entailment model finds that the passage implies it ({entailment:.0%})."
        update |= {"verdict": "supported", "quote_found": True, "meaning_supported": True, "reason": reason}
    elif finding.verdict == "supported" and entailment < _DOUBTED:
        reason = f"The wording is close, but the entailment model finds that the passage does not imply it ({entailment:.0%})."
        update |= {"verdict": "unverified", "meaning_supported": None, "reason": reason}
    return finding.model_copy(update=update)
