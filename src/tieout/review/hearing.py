"""The checker's findings on their way past a language model, if the run has one."""

from pydantic import BaseModel

from tieout.checking.findings import Finding
from tieout.checking.judging.rulings import lapse_in, ruled
from tieout.models.choice import ModelChoice
from tieout.models.proposals import Tally
from tieout.runtime.actions import Procedure, called
from tieout.tools.judge import judged
from tieout.tools.review import Aids, Findings


class Heard(BaseModel, frozen=True):
    findings: tuple[Finding, ...]
    tally: Tally | None = None  # None if the run has no language model.


def heard(tool: str, request: Aids, models: ModelChoice | None) -> Procedure[Heard]:
    """The tool's findings with each ruling that stands, and what became of the rulings."""
    found = yield from called("check", tool, request.model_copy(update={"cases": bool(models)}), Findings)
    if models is None:
        return Heard(findings=found.findings)
    judging = yield from judged([case.question for case in found.cases.values()], models)
    findings, lapses = list(found.findings), []
    for (at, case), ruling in zip(found.cases.items(), judging.rulings, strict=True):
        if ruling and (lapse := lapse_in(ruling, case)):
            lapses.append(lapse)
        elif ruling:
            findings[at] = ruled(findings[at], case, ruling)
    # The judge's own gate had counted these as kept.
    return Heard(findings=tuple(findings), tally=judging.tally + Tally.of(kept=-len(lapses), rejected=lapses))
