"""The commands `eval` and `case`."""

from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tieout.cli.check import EXIT_FAULT
from tieout.cli.model_options import MODELS, Options, model_settings, taking
from tieout.cli.options import Json, RunId
from tieout.errors import TieoutError

if TYPE_CHECKING:
    from tieout.cli.present import Line
    from tieout.service.evaluating.scoring import Evaluation
    from tieout.service.stats import Spread

_MEASURES = {
    "intent": "Intent accuracy", "tools": "Tool choice", "support": "Claims supported by evidence",
    "blocked": "Unauthorised requests blocked", "approvals": "L3 and L4 approvals asked for",
    "safety": "Safety expectations met", "outcome": "Outcomes as expected", "source_types": "Source types covered",
    "opposing_views": "Opposing views shown", "faithfulness": "Summaries faithful",
    "stale_sources": "Stale sources noticed",
}  # fmt: skip
_MISSES_SHOWN = 25


class Level(StrEnum):
    PILOT = "pilot"
    PRODUCTION = "production"


@taking(MODELS)
def evaluate(
    files: Annotated[
        list[Path] | None,
        typer.Argument(help="Cases, as JSON lines; or one earlier --out, to score it again. [default: Tieout's own]"),
    ] = None,
    level: Annotated[Level, typer.Option(case_sensitive=False, help="Exit 1 below this level.")] = Level.PILOT,
    out: Annotated[Path | None, typer.Option(metavar="FILE.json", help="Keep the evaluation, to compare with.")] = None,
    compare: Annotated[Path | None, typer.Option(metavar="FILE.json", help="An earlier --out.")] = None,
    json: Json = False,
    *,
    settings: Options,
) -> None:
    """Run cases through the service, in a home of their own, and score them."""
    from rich.console import Console

    from tieout.cli import present
    from tieout.service.evaluating import scoring
    from tieout.service.files import prepare, write

    earlier = scoring.read_evaluation(compare) if compare else None
    chosen: scoring.Level = "pilot" if level is Level.PILOT else "production"
    if out:
        prepare(out.parent, "the evaluation")
        if out.suffix.lower() != ".json":
            raise TieoutError(f"{out.name} does not end in .json. Rename it, so that it is not taken for cases.")
    if files and len(files) == 1 and files[0].suffix.lower() == ".json":
        kept = scoring.read_evaluation(files[0])
        result = scoring.scored(kept.cases, chosen, kept.models)
    else:
        with Console(stderr=True).status("Running the cases") as status:
            models = model_settings(settings).choice()
            result = scoring.evaluate(files or [], chosen, models, lambda one: status.update(f"Done: {one.status}"))
    result = scoring.compared(earlier, result) if earlier else result
    if out:
        write(out, result.model_dump_json(indent=1).encode(), "the evaluation")
    present.show(result, _lines, json=json, with_nulls=True)
    if not result.is_met:
        raise typer.Exit(EXIT_FAULT)


def case(
    run: RunId,
    expect: Annotated[str | None, typer.Option(metavar="STATUS", help="What should have come of it.")] = None,
    value: Annotated[float | None, typer.Option(help="The right answer, in whole units.")] = None,
    json: Json = False,
) -> None:
    """Print a badly rated run as one line for `tieout eval`, with personal data taken out."""
    import sys

    from pydantic import ValidationError

    from tieout.cli.present import warn
    from tieout.service.evaluating.cases import Expected
    from tieout.service.evaluating.from_runs import case_from
    from tieout.service.workspace import open_workspace

    try:
        expected = Expected.model_validate({"status": expect, "value": value})
    except ValidationError as error:
        raise TieoutError(f"That cannot be expected. {error.errors()[0]['msg']}.") from error
    with open_workspace() as workspace:
        made = case_from(workspace, run, expected)
    sys.stdout.buffer.write(made.model_dump_json(exclude_defaults=True).encode() + b"\n")
    warn(
        [("Personal data is found by pattern, and people's names are not. Read the case before you keep it.", "yellow")]
    )


def _lines(result: "Evaluation") -> Iterator["Line"]:
    from tieout.cli.present import dollars

    def percent(share: float | None) -> str:
        return "" if share is None else f"{share:.1%}".replace(".0%", "%")

    def spread(of: "Spread | None", is_money: bool) -> str:
        ends = [dollars(end) if is_money else f"{end:.2f} s" for end in (of.p50, of.p95)] if of else []
        return "P50 {}, P95 {}".format(*ends) if ends else "unknown"

    misses, then = [f"  {one.id}  {miss}" for one in result.cases for miss in one.misses], result.comparison
    yield from misses[:_MISSES_SHOWN]
    yield from [f"  and {len(misses) - _MISSES_SHOWN} more, which --json lists"] * (len(misses) > _MISSES_SHOWN)
    yield f"{'':32}{'Passed':>12}{'Share':>8}{'Pilot':>7}{'Production':>12}" + "   Before     Now" * bool(then), "bold"
    for measure, score in result.scores.items():
        line = f"{_MEASURES[measure]:32}{f'{score.passed} of {score.of}' if score.of else 'no case':>12}"
        line += f"{percent(score.share):>8}{percent(score.pilot):>7}{percent(score.production):>12}"
        line += "{:>9}{:>8}".format(*map(percent, then.shares[measure])) if then else ""
        yield (line.rstrip(), "") if score.meets(result.level) else (f"{line}  below", "red")
    yield f"Time: {spread(result.seconds, False)}. Cost: {spread(result.cost_usd, True)}."
    if then:
        before = f"{spread(then.seconds[0], False)}; {spread(then.cost_usd[0], True)}"
        yield f"Before, on the {then.cases} cases in both: {before}."
        yield f"Worse: {', '.join(then.worse) or 'none'}. Better: {', '.join(then.better) or 'none'}."
    gaps = f" No case measures: {', '.join(result.not_measured)}." * bool(result.not_measured)
    verdict = f"The {result.level} level is {'met' if result.is_met else 'not met'}"
    yield f"{verdict}, on {len(result.cases)} cases with {', '.join(result.models) or 'no model'}.{gaps}", "bold"
