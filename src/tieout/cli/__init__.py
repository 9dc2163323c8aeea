"""The `tieout` command. Each command imports its work when it runs, so that `--help` stays quick."""

import atexit
import gc
import sys
from pathlib import Path
from typing import Annotated

import typer

from tieout.cli.check import EXIT_FAULT, CheckCommand, check, show_check
from tieout.cli.model_options import BUDGET, Options, taking
from tieout.cli.options import Json, RunId, Strict
from tieout.cli.research import lines as research_lines
from tieout.cli.research import research
from tieout.cli.search import search
from tieout.cli.underwrite import diff, settings, underwrite
from tieout.errors import RunStopped, TieoutError

EXIT_BAD_INPUT, EXIT_STOPPED = 2, 3

app = typer.Typer(
    help="Research and due diligence in which every claim is tied to its source and checked.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(underwrite)
app.command()(diff)
app.command()(settings)
app.command(cls=CheckCommand)(check)
app.command()(research)
app.command()(search)


@app.command()
@taking(BUDGET)
def resume(run: RunId, strict: Strict = False, json: Json = False, *, settings: Options) -> None:
    """Go on with a run that stopped, and print what its command would have. No finished call is repeated."""
    from tieout.cli import present, present_packet
    from tieout.models.settings import ModelSettings
    from tieout.reports.checked import CheckedClaims
    from tieout.researching.result import Research
    from tieout.service import resuming
    from tieout.service.workspace import open_workspace
    from tieout.underwriting.packet import Packet

    def show(result: Packet | Research | CheckedClaims) -> None:
        if isinstance(result, Packet):
            present.show(result, present_packet.packet, json=json)
        elif isinstance(result, Research):
            present.show(result, research_lines, json=json)
        else:
            show_check(result, json=json)

    with open_workspace() as workspace, present.even_if_stopped(show):
        result = resuming.resume(workspace, run, ModelSettings(**settings).budget, present_packet.progress)
    show(result)
    if isinstance(result, CheckedClaims) and not result.passes(strict=strict):
        raise typer.Exit(EXIT_FAULT)


@app.command()
def read(
    paths: Annotated[list[Path], typer.Argument(help="Files or folders.")],
    figures: Annotated[bool, typer.Option("--figures", help="Show each block's figures under it.")] = False,
    json: Json = False,
) -> None:
    """Show what is read from some files, and what cannot be."""
    from tieout.cli import present
    from tieout.service import reading
    from tieout.service.workspace import open_workspace

    with open_workspace() as workspace:
        result = reading.read(workspace, paths)
    present.show(result, lambda shown: present.reading(shown, figures=figures), json=json)


@app.command()
def runs(json: Json = False) -> None:
    """List past runs, newest first."""
    from tieout.cli import present
    from tieout.service import history
    from tieout.service.workspace import open_workspace

    with open_workspace() as workspace:
        present.show(history.runs(workspace), present.runs, json=json)


@app.command()
def trace(run: RunId, json: Json = False) -> None:
    """Show every step of a run. The JSON has each one's input and output."""
    from tieout.cli import present
    from tieout.service import history
    from tieout.service.workspace import open_workspace

    with open_workspace() as workspace:
        present.show(history.trace(workspace, run), present.trace, json=json)


@app.command()
def tools(json: Json = False) -> None:
    """List the tools that agents call. The JSON has their whole contracts."""
    from tieout.cli import present
    from tieout.service import history
    from tieout.service.workspace import open_workspace

    with open_workspace() as workspace:
        present.show(history.contracts(workspace), present.contracts, json=json)


def main() -> None:
    # Nearly all that a run allocates lives to its end, so frequent sweeps, and one at exit, only cost time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        app()
    except TieoutError as error:
        print(f"tieout: {' '.join(str(error).splitlines())}", file=sys.stderr)
        sys.exit(EXIT_STOPPED if isinstance(error, RunStopped) else EXIT_BAD_INPUT)
