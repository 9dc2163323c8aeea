"""The checker's findings on their way past a language model, if the run has one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tieout.checking.findings import Finding
from tieout.checking.judging.rulings import lapse_in, ruled
from tieout.models.choice import ModelChoice
from tieout.models.proposals import Tally
from tieout.runtime.actions import LlmCall, Outcome
from tieout.tools.judge import PHASE, Judging
from tieout.tools.review import Findings


@dataclass(frozen=True)
class Hearing:
    found: Findings
    judging: Judging | None

    @classmethod
    def of(cls, found: Findings, models: ModelChoice | None) -> "Hearing":
        return cls(found, Judging.of([case.question for case in found.cases.values()], models) if models else None)

    @property
    def next_call(self) -> LlmCall | None:
        return LlmCall(PHASE, self.judging.asks) if self.judging and self.judging.waiting else None

    def after(self, outcomes: Sequence[Outcome]) -> "Hearing":
        assert self.judging
        return replace(self, judging=self.judging.after(outcomes))

    def result(self) -> tuple[Sequence[Finding], Tally | None]:
        """The findings with each ruling that stands, and what became of the rulings."""
        if self.judging is None:
            return self.found.findings, None
        findings, lapses = list(self.found.findings), []
        for (at, case), ruling in zip(self.found.cases.items(), self.judging.rulings, strict=True):
            if ruling and (lapse := lapse_in(ruling, case)):
                lapses.append(lapse)
            elif ruling:
                findings[at] = ruled(findings[at], case, ruling)
        # The judge's own gate had counted these as kept.
        return findings, self.judging.tally + Tally.of(kept=-len(lapses), rejected=lapses)
