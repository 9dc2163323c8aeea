"""What an entailment model is asked, and what its answer may do to a finding."""

from collections.abc import Sequence

from tieout.checking.findings import Finding
from tieout.checking.judging.matters import Matter
from tieout.checking.language.words import is_chinese
from tieout.checking.passages import Passage

_ACCEPTED = 0.75  # The chance of entailment that settles what the wording left open.
_DOUBTED = 0.02  # Below it, the support that the wording gave is withdrawn.
_PREMISE_CHARACTERS, _PREMISE_BLOCKS = 1_400, 4


def premise_and_claim(matter: Matter) -> tuple[str, str] | None:
    """None where a guard has failed, and for Chinese, where the models tried do worse than rules."""
    is_settled = not matter.readings and all(part.outcome == "matches" for part in matter.ties)
    is_doubted = any(part.outcome == "doubtful" for part in matter.readings)
    if is_settled or is_doubted or not matter.passages or is_chinese(matter.text):
        return None
    return _premise(matter.passages), matter.text


def _premise(passages: Sequence[Passage]) -> str:
    """The passages in their documents' order, with as much of the prose around the first as there is room for."""
    main, blocks = passages[0], passages[0].source.document.blocks
    near = range(max(0, main.index - _PREMISE_BLOCKS), min(len(blocks), main.index + _PREMISE_BLOCKS + 1))
    around = [passage for index in near if not blocks[index].cells for passage in main.source.passages(index)]
    at = around.index(main) if main in around else len(around) // 2
    chosen = dict.fromkeys(passages)
    for _, passage in sorted(enumerate(around), key=lambda placed: abs(placed[0] - at)):
        if sum(len(other.text) for other in {*chosen, passage}) > _PREMISE_CHARACTERS:
            break
        chosen[passage] = None
    return " ".join(p.text for p in sorted(chosen, key=lambda p: (p.source.document.file, p.index, p.start)))


def judged(finding: Finding, entailment: float) -> Finding:
    """A model can give support or withdraw it. It is too often wrong to be let contradict."""
    update: dict[str, object] = {"methods": (*finding.methods, "entailment")}
    if finding.verdict == "unverified" and entailment >= _ACCEPTED:
        reason = f"The wording differs, but the entailment model finds that the passage implies it ({entailment:.0%})."
        update |= {"verdict": "supported", "quote_found": True, "meaning_supported": True, "reason": reason}
    elif finding.verdict == "supported" and entailment < _DOUBTED:
        reason = "The wording is close, but the entailment model finds that the passage does not imply it."
        update |= {"verdict": "unverified", "meaning_supported": None, "reason": reason}
    return finding.model_copy(update=update)
