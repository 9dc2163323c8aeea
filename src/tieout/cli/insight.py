"""The commands that explain runs: `trace`, `traces`, `replay`, `feedback`, `stats` and `tools`."""

from enum import StrEnum
from typing import Annotated

import typer

from tieout.cli.check import EXIT_FAULT
from tieout.cli.options import Json, RunId

Level = StrEnum("Level", {"L0": "L0", "L1": "L1", "L2": "L2", "L3": "L3", "L4": "L4"})
Kind = StrEnum("Kind", ["decompose", "state", "tool", "plan", "reflect", "stop", "evaluate"])


def trace(
    run: RunId,
    payloads: Annotated[
        bool,
        typer.Option("--payloads", help="Put each step's input and output in the JSON. They hold documents' text."),
    ] = False,
    json: Json = False,
) -> None:
    """Show every step of a run."""
    from tieout.cli import present, present_traces
    from tieout.service import history
    from tieout.service.workspace import open_workspace

    with open_workspace() as workspace:
        found = history.trace(workspace, run, payloads=payloads)
    present.show(found, present_traces.trace, json=json or payloads, with_nulls=True)


def traces(
    run: Annotated[str | None, typer.Option("--run", metavar="RUN", help="Of this run.")] = None,
    user: Annotated[str | None, typer.Option(metavar="NAME", help="Of the runs that this user started.")] = None,
    tool: Annotated[str | None, typer.Option(metavar="NAME", help="Calls to this tool or model.")] = None,
    risk: Annotated[Level | None, typer.Option(case_sensitive=False, help="Calls of this risk level.")] = None,
    decision: Annotated[Kind | None, typer.Option(case_sensitive=False, help="Decisions of this kind.")] = None,
    failed: Annotated[bool, typer.Option("--failed", help="Those with an error code.")] = False,
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, help="The most to show: the latest.")] = 200,
    json: Json = False,
) -> None:
    """Search the decisions of all runs. They hold ids and summaries, and no text from a document."""
    from tieout.cli import present, present_traces
    from tieout.models.replies import storable
    from tieout.runtime.probes import ProbeFilter
    from tieout.service import history
    from tieout.service.workspace import open_workspace

    given = {"run": run, "user": user, "tool": tool, "risk": risk, "decision": decision}
    wanted = ProbeFilter.model_validate(
        {k: storable(v) for k, v in given.items() if v is not None} | {"failed": failed}
    )
    with open_workspace() as workspace:
        present.show(history.traces(workspace, wanted, limit), present_traces.probes, json=json)


def replay(run: RunId, json: Json = False) -> None:
    """Reproduce a run from its journal, with no model or network. Exits 1 at the first step that differs."""
    from tieout.cli import present, present_traces
    from tieout.service import replaying
    from tieout.service.workspace import open_workspace

    with open_workspace() as workspace:
        result = replaying.replay(workspace, run)
    present.show(result, present_traces.replay, json=json)
    raise typer.Exit(EXIT_FAULT if result.difference else 0)


def feedback(
    run: RunId,
    rating: Annotated[str | None, typer.Option(metavar="1-5", help="Or bad, which is 1, or good, which is 5.")] = None,
    claim: Annotated[str | None, typer.Option(metavar="ID|WORDS", help="One claim, in place of the run.")] = None,
    comment: Annotated[str | None, typer.Option(metavar="TEXT", help="What was wrong, or right.")] = None,
    json: Json = False,
) -> None:
    """Rate a run or one claim, and see what made the claim. With no option, list the claims."""
    from tieout.cli import present, present_ratings
    from tieout.service import feedback as rating_runs
    from tieout.service.workspace import open_workspace

    with open_workspace() as workspace:
        present.show(rating_runs.feedback(workspace, run, rating, claim, comment), present_ratings.feedback, json=json)


def stats(
    days: Annotated[int | None, typer.Option(min=1, max=36_500, help="Only runs from the last so many days.")] = None,
    baseline_minutes: Annotated[float | None, typer.Option(help="For net benefit: a run's work, done by hand.")] = None,
    review_minutes: Annotated[float | None, typer.Option(help="And the time to review a run's result.")] = None,
    hourly_cost: Annotated[float | None, typer.Option(help="And what an hour costs, in dollars.")] = None,
    json: Json = False,
) -> None:
    """Show what runs cost and how long they take, which tools fail, how results are rated, and the net benefit."""
    from tieout.cli import present, present_ratings
    from tieout.service import stats as counting
    from tieout.service.workspace import open_workspace

    baseline = counting.baseline_of(baseline_minutes, review_minutes, hourly_cost)
    with open_workspace() as workspace:
        present.show(counting.stats(workspace, days, baseline), present_ratings.stats, json=json)


def tools(json: Json = False) -> None:
    """List the tools that agents call. The JSON has their whole contracts."""
    from tieout.cli import present, present_traces
    from tieout.service.registry import contracts
    from tieout.service.workspace import open_workspace

    with open_workspace() as workspace:
        present.show(contracts(workspace.store), present_traces.contracts, json=json)
