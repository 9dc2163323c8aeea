"""`tieout check`, and its results as terminal text."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from tieout.cli.model_options import MODELS, DryRun, Options, model_settings, taking
from tieout.cli.options import Json, Neural, Passwords, Strict
from tieout.errors import TieoutError

if TYPE_CHECKING:
    from tieout.cli.present import Line
    from tieout.reports.checked import CheckedClaims, CheckedDraft

EXIT_FAULT = 1
_AGAINST = "--against"
_UNVERIFIED_SHOWN, _FILES_SHOWN = 20, 6


class CheckCommand(TyperCommand):
    """Lets one `--against` take several paths, as a shell's wildcard gives them."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        repeated: list[str] = []
        for argument in args:
            follows_a_source = repeated[-2:-1] == [_AGAINST] or "".join(repeated[-1:]).startswith(f"{_AGAINST}=")
            repeated += [_AGAINST, argument] if follows_a_source and not argument.startswith("-") else [argument]
        return super().parse_args(ctx, repeated)


@taking(MODELS)
def check(
    draft: Annotated[Path | None, typer.Argument(metavar="DRAFT", help="A Markdown, DOCX, PDF or PPTX file.")] = None,
    against: Annotated[
        list[Path] | None, typer.Option(metavar="PATH...", help="The files or folders that it should rest on.")
    ] = None,
    pairs: Annotated[
        Path | None,
        typer.Option(help='In place of DRAFT, a file with a JSON object to a line: {"id", "claim", "evidence"}.'),
    ] = None,
    strict: Strict = False,
    out: Annotated[
        Path | None, typer.Option(help="The folder to write the marked copy in. [default: TIEOUT_HOME/checks]")
    ] = None,
    neural: Neural = False,
    passwords: Passwords = None,
    json: Json = False,
    dry_run: DryRun = False,
    *,
    settings: Options,
) -> None:
    """Check each claim of a draft against its sources. Exits 1 if one is contradicted."""
    if pairs and (draft or against or out):
        raise TieoutError("--pairs brings its own claims and evidence, so it takes no DRAFT, --against or --out.")
    if not pairs and not (draft and against):
        raise TieoutError("Give the draft and then its sources, as in: tieout check note.md --against filings/")
    from tieout.cli import present
    from tieout.cli.watching import watching
    from tieout.service import checking
    from tieout.service.estimating import estimate
    from tieout.service.workspace import open_workspace

    model = model_settings(settings)
    with open_workspace(passwords=passwords) as workspace, watching(partial(show_check, json=json)) as watcher:
        if dry_run:
            plan = (
                checking.plan_for_draft(workspace, draft, against or (), out, neural, model)
                if draft
                else checking.plan_for_pairs(workspace, pairs or Path(), neural, model)
            )
            return present.show(estimate(workspace, plan), present.estimate, json=json)
        result = (
            checking.check(workspace, draft, against or (), out, neural, model, watcher)
            if draft
            else checking.check_pairs(workspace, pairs or Path(), neural, model, watcher)
        )
    show_check(result, json=json)
    raise typer.Exit(0 if result.passes(strict=strict) else EXIT_FAULT)


def show_check(result: "CheckedClaims", *, json: bool) -> None:
    from tieout.cli import present
    from tieout.reports.checked import CheckedDraft

    if not isinstance(result, CheckedDraft):
        return present.show(result, _pairs, json=json)
    if json:
        present.warn(_unread(result))
    return present.show(result, _draft, json=json)


def _pairs(result: "CheckedClaims") -> Iterator["Line"]:
    yield from _findings(result, by_id=True)
    yield from _verdict(result)
    yield f"Steps: tieout trace {result.run_id}"


def _draft(result: "CheckedDraft") -> Iterator["Line"]:
    from tieout.reports.checked import tally

    yield from _findings(result)
    yield from _verdict(result)
    yield from _unread(result)
    yield from (f"Not used as a source: {item.file}: {item.reason}" for item in result.set_aside[:_FILES_SHOWN])
    if result.left_out:
        yield f"Not checked: {tally(result.left_out)}"
    yield f"Marked copy: {result.html}", "bold"
    yield f"Steps: tieout trace {result.run_id}"


def _verdict(result: "CheckedClaims") -> Iterator["Line"]:
    style = "bold green" if result.passes(strict=True) else "bold yellow" if result.passes() else "bold red"
    yield f"{result.headline}. {result.counts}", style
    if result.model_note:
        yield result.model_note
    if result.model_warning:
        yield result.model_warning, "bold yellow"


def _findings(result: "CheckedClaims", *, by_id: bool = False) -> Iterator["Line"]:
    places = {quote.id: f"{quote.file}, {quote.place}" for quote in result.evidence}
    for verdict, style, most in (("contradicted", "red", None), ("unverified", "yellow", _UNVERIFIED_SHOWN)):
        claims = [claim for claim in result.claims if claim.verdict == verdict]
        if not claims:
            continue
        yield verdict.capitalize(), f"bold {style}"
        for claim in claims[:most]:
            yield f"  {claim.id if by_id else claim.place}: {claim.statement}", style
            yield f"      {claim.reason}"
            if claim.source_says and claim.source_says not in claim.reason:
                yield f"      The source says: {claim.source_says}"
            if verdict == "contradicted" and not by_id:
                yield f"      In {'; '.join(dict.fromkeys(places[item] for item in claim.evidence))}"
        if most and len(claims) > most:
            yield f"  and {len(claims) - most} more, which --json lists"
        yield ""


def _unread(result: "CheckedDraft") -> Iterator["Line"]:
    if result.draft.status != "read":
        yield f"Part of the draft was not read, and so not checked: {result.draft.reason}", "bold yellow"
    unread = [source for source in result.sources if source.status != "read"]
    yield from ((f"Not read in full: {source.file}: {source.reason}", "yellow") for source in unread[:_FILES_SHOWN])
    if len(unread) > _FILES_SHOWN:
        yield f"and {len(unread) - _FILES_SHOWN} more, which the marked copy lists", "yellow"
