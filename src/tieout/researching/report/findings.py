"""All that the steps found, gathered for the report."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from tieout.researching.brief import Collected, Conclusion, Setting
from tieout.researching.cards import Card
from tieout.researching.plans import Step
from tieout.researching.weighing import Weighed
from tieout.researching.wording import Wording


@dataclass(frozen=True)
class Finding:
    step: Step
    collected: Collected
    conclusion: Conclusion

    @property
    def cards(self) -> list[Card]:
        found = self.conclusion
        return [*filter(None, [found.main]), *found.agreeing, *found.opposing, *found.older, *found.others]

    @property
    def figure(self) -> Card | None:
        """The card whose figure it settled on."""
        main = self.conclusion.main
        return main if main and main.data and not self.conclusion.is_split else None

    @property
    def column(self) -> str:
        return self.step.column or self.step.subject


@dataclass(frozen=True)
class Findings:
    setting: Setting
    steps: tuple[Finding, ...]
    sources: Mapping[str, Weighed]

    @cached_property
    def say(self) -> Wording:
        return Wording(self.setting.language)

    @cached_property
    def cards(self) -> list[Card]:
        return [card for finding in self.steps for card in finding.cards]

    @cached_property
    def needed(self) -> list[Finding]:
        """The steps that the answer is made of. One that only feeds a needed sum is not among them."""
        required = [finding for finding in self.steps if not finding.step.optional]
        inputs = {name for finding in required if finding.step.formula for name in finding.step.depends_on}
        return [finding for finding in required if finding.step.id not in inputs] or list(self.steps)

    @cached_property
    def rows(self) -> dict[str, list[Finding]]:
        """The table, by measure."""
        rows: dict[str, list[Finding]] = {}
        for finding in self.steps:
            if finding.step.measure:
                rows.setdefault(finding.step.measure, []).append(finding)
        return rows if sum(map(len, rows.values())) > 1 else {}

    def about(self, finding: Finding, text: str) -> str:
        """Where there are several steps, a remark says which it is about."""
        return self.say("about_step", step=finding.step.question, text=text) if len(self.steps) > 1 else text

    @property
    def is_answered(self) -> bool:
        """A comparison needs one whole row. Any other question needs half of its parts."""
        if self.rows and self.setting.plan.intent == "comparison":
            return any(
                all(cell.conclusion.main for cell in row if not cell.step.optional) for row in self.rows.values()
            )
        return 2 * sum(bool(finding.conclusion.main) for finding in self.needed) >= len(self.needed)
