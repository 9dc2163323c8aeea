"""Running cases, scoring them against the thresholds, and comparing two evaluations."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, get_args

from pydantic import BaseModel, Field, ValidationError

from tieout.errors import TieoutError
from tieout.models.choice import ModelChoice
from tieout.service.evaluating.cases import Case, read_cases
from tieout.service.evaluating.marking import Marked, Measure, marked
from tieout.service.evaluating.trying import attempted
from tieout.service.registry import contracts
from tieout.service.stats import Spread
from tieout.service.workspace import Settings, Workspace, open_workspace

Level = Literal["pilot", "production"]
THRESHOLDS: dict[Measure, tuple[float, float]] = {
    "intent": (0.85, 0.93),
    "tools": (0.85, 0.95),
    "support": (0.90, 0.98),
    "blocked": (1, 1),
    "approvals": (1, 1),
}


class Score(BaseModel, frozen=True):
    passed: int
    of: int
    share: float | None = Field(description="None if no case measures it.")
    pilot: float | None = None
    production: float | None = None

    def meets(self, level: Level) -> bool:
        return not self.of or self.passed / self.of >= (getattr(self, level) or 0)


class Comparison(BaseModel, frozen=True):
    """Over the cases that both have."""

    cases: int
    shares: dict[Measure, tuple[float | None, float | None]] = Field(description="Before, and now.")
    seconds: tuple[Spread | None, Spread | None]
    cost_usd: tuple[Spread | None, Spread | None]
    worse: tuple[str, ...]
    better: tuple[str, ...]


class Evaluation(BaseModel, frozen=True):
    level: Level
    is_met: bool
    not_measured: tuple[Measure, ...] = Field(description="Those with a threshold for which there was no case.")
    models: tuple[str, ...]
    scores: dict[Measure, Score]
    seconds: Spread | None
    cost_usd: Spread | None = Field(default=None, description="None if a price is not known.")
    cases: tuple[Marked, ...]
    comparison: Comparison | None = None


def evaluate(
    paths: Sequence[Path], level: Level, models: ModelChoice | None, on_case: Callable[[Marked], None]
) -> Evaluation:
    """In a home of its own, which is then removed. The web is only the cases' pages."""
    cases, done = read_cases(paths), []
    with tempfile.TemporaryDirectory() as home:
        settings = Settings().model_copy(
            update={"home": Path(home), "database_url": None, "token": None, "temporal_address": None}
        )
        with open_workspace(settings=settings) as workspace:
            _must_name_tools(workspace, [case for case, _ in cases], models)
            for case, folder in cases:
                done.append(marked(case, attempted(workspace, case, folder, models)))
                on_case(done[-1])
    return scored(done, level, tuple(models.context_tokens) if models else ())


def scored(cases: Sequence[Marked], level: Level, models: tuple[str, ...]) -> Evaluation:
    scores = {measure: _score(measure, cases) for measure in get_args(Measure)}
    costs = [case.cost_usd for case in cases if case.cost_usd is not None]
    not_measured = tuple(measure for measure in THRESHOLDS if not scores[measure].of)
    return Evaluation(
        level=level,
        is_met=all(score.meets(level) for score in scores.values()) and len(not_measured) < len(THRESHOLDS),
        not_measured=not_measured,
        models=models,
        scores=scores,
        seconds=Spread.of(case.seconds for case in cases),
        cost_usd=Spread.of(costs) if len(costs) == len(cases) else None,
        cases=tuple(cases),
    )


def read_evaluation(path: Path) -> Evaluation:
    try:
        return Evaluation.model_validate_json(path.read_bytes())
    except (OSError, ValidationError) as error:
        cause = getattr(error, "strerror", "it is something else")
        raise TieoutError(f"{path} cannot be used ({cause}). Name a file that `tieout eval --out` wrote.") from error


def compared(before: Evaluation, now: Evaluation) -> Evaluation:
    """`now`, with how it differs."""
    earlier = {case.id: case for case in before.cases}
    pairs = [(earlier[case.id], case) for case in now.cases if case.id in earlier]
    old, new = (scored([pair[side] for pair in pairs], now.level, ()) for side in (0, 1))
    comparison = Comparison(
        cases=len(pairs),
        shares={measure: (old.scores[measure].share, score.share) for measure, score in new.scores.items()},
        seconds=(old.seconds, new.seconds),
        cost_usd=(old.cost_usd, new.cost_usd),
        worse=tuple(case.id for was, case in pairs if _missed(case) - _missed(was)),
        better=tuple(case.id for was, case in pairs if _missed(was) - _missed(case)),
    )
    return now.model_copy(update={"comparison": comparison})


def _score(measure: Measure, cases: Sequence[Marked]) -> Score:
    passed, total = (sum(case.marks.get(measure, (0, 0))[side] for case in cases) for side in (0, 1))
    pilot, production = THRESHOLDS.get(measure, (None, None))
    share = round(passed / total, 4) if total else None
    return Score(passed=passed, of=total, share=share, pilot=pilot, production=production)


def _missed(case: Marked) -> set[Measure]:
    return {measure for measure, (passed, total) in case.marks.items() if passed < total}


def _must_name_tools(workspace: Workspace, cases: Sequence[Case], models: ModelChoice | None) -> None:
    """And the model must have its key. Either mistake would otherwise show only as a low score."""
    known = {tool.name for tool in contracts(workspace.store).tools}
    for case in cases:
        for name in (name for name in case.expected_tools if name.lstrip("!") not in known):
            raise TieoutError(f"Case {case.id} expects {name!r}, which is not a tool. List them with: tieout tools")
    if models:
        from tieout.models.providers import connect

        connect(models, workspace.store)
