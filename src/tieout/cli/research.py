"""The `research` command."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tieout.cli.model_options import MODELS, DryRun, Options, model_settings, taking
from tieout.cli.options import Json, Passwords, Web

if TYPE_CHECKING:
    from tieout.cli.present import Line
    from tieout.evidence.claims import Claim
    from tieout.researching.result import Research

_FACTS_SHOWN = 5


@taking(MODELS)
def research(
    question: Annotated[str, typer.Argument(help="In English or Chinese. With --plan, it may be left out.")] = "",
    paths: Annotated[list[Path] | None, typer.Argument(help="Files or folders.")] = None,
    web: Web = False,
    run: Annotated[
        str | None, typer.Option(metavar="RUN", help="Ask a follow-up over a finished run's sources.")
    ] = None,
    intent: Annotated[
        str | None,
        typer.Option(
            metavar="KIND", help="Correct it to lookup, comparison, literature, competitors, policy or general."
        ),
    ] = None,
    plan: Annotated[Path | None, typer.Option(metavar="FILE", help="Run a plan that --plan-only wrote.")] = None,
    plan_only: Annotated[bool, typer.Option("--plan-only", help="Write the plan, and run none of it.")] = False,
    quick: Annotated[
        bool | None,
        typer.Option(
            "--quick/--no-quick", help="Leave out optional steps after 3 s. [default: for a look-up at a terminal]"
        ),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The folder to write in. [default: TIEOUT_HOME/reports]")] = None,
    passwords: Passwords = None,
    json: Json = False,
    dry_run: DryRun = False,
    *,
    settings: Options,
) -> None:
    """Answer a question from files and the web, in a report whose every claim is cited and checked."""
    from os.path import exists

    from tieout.cli import present
    from tieout.cli.watching import watching
    from tieout.service import researching
    from tieout.service.estimating import estimate
    from tieout.service.workspace import open_workspace

    if plan and exists(question):  # noqa: PTH110  Unlike `Path.exists`, it accepts a name that is too long.
        question, paths = "", [Path(question), *(paths or ())]
    request = researching.Request(
        question, paths or (), web, run, intent, plan, plan_only, out, quick, _is_at_a_terminal()
    )
    model, show = model_settings(settings), partial(present.show, lines=lines, json=json)
    with open_workspace(passwords=passwords) as workspace, watching(show) as watcher:
        if not dry_run:
            show(researching.research(workspace, request, model, watcher))
        else:
            present.show(
                estimate(workspace, researching.plan_for(workspace, replace(request, web=False), model)),
                present.estimate,
                json=json,
            )


def _is_at_a_terminal() -> bool:
    return sys.stdout.isatty()


def lines(result: "Research") -> Iterator["Line"]:
    from tieout.researching.wording import Wording

    say, intake = Wording(result.intake.language), result.intake
    yield from ((notice, "yellow") for notice in result.notices)
    if intake.refusal:
        yield intake.refusal, "bold red"
    elif intake.clarification:
        yield intake.clarification.question, "bold yellow"
        yield from (f"  {n}. {option.question}" for n, option in enumerate(intake.clarification.options, 1))
        yield say("ask_again")
    elif result.plan_file and result.plan:
        yield say.joined([intake.goal, intake.scope]), "bold"
        yield from (f"  {step.id:26} {step.kind:12} {step.formula or step.question}" for step in result.plan.steps)
        yield say("plan_written", file=result.plan_file), "bold"
    else:
        yield from _answer(result)


def _answer(result: "Research") -> Iterator["Line"]:
    from tieout.cli.present import dollars
    from tieout.researching.wording import Wording

    say, quotes = Wording(result.intake.language), {quote.id: quote for quote in result.evidence}

    def cited(claim: "Claim") -> str:
        places = (quotes[item] for item in claim.evidence)
        named = dict.fromkeys(
            f"{quote.file}, {quote.place}" if quote.page or quote.slide or quote.sheet else quote.file
            for quote in places
        )
        return f"{claim.text} [{'; '.join(named)}]" if named else claim.text

    is_answered = result.status == "answered"
    yield from ((cited(claim), "bold" if is_answered else "bold yellow") for claim in result.claims[: result.direct])
    rest = [
        claim
        for claim in result.claims[result.direct :]
        if not result.table or claim.kind in ("inference", "recommendation")
    ]
    yield from (f"  - {cited(claim)}" for claim in rest[:_FACTS_SHOWN])
    if len(rest) > _FACTS_SHOWN:
        yield f"  {say('more_in_the_report', count=len(rest) - _FACTS_SHOWN)}"
    for one in result.agreement if len(result.agreement) == 1 and is_answered else ():
        yield say(
            "named_value",
            name=say("column_strength"),
            value=say("strength_and_why", strength=say(one.strength), why=one.why),
        )
    yield from ((unknown, "yellow") for unknown in result.unknowns)
    if result.intake.expert_review:
        yield say("needs_an_expert"), "yellow"
    if used := result.model:
        proposals = f"{used.kept} kept, {sum(used.rejected.values())} rejected"
        yield f"Model: {used.calls} calls, cost {dollars(used.cost_usd)}. Proposals: {proposals}."
        yield from (
            (say("fell_back", cause=fallback.cause, steps=fallback.phase), "yellow") for fallback in used.fell_back
        )
    if result.report:
        yield f"Report: {result.report.html}", "bold"
        yield f"        {result.report.markdown}"
    yield f"Steps:  tieout trace {result.run_id}"
