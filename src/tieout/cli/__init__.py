"""The `tieout` command. Each command imports its work when it runs, so that `--help` stays quick."""

import atexit
import gc
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tieout.cli.check import CheckCommand, check
from tieout.cli.options import Json
from tieout.cli.search import search
from tieout.errors import RunStopped, TieoutError

EXIT_BAD_INPUT, EXIT_STOPPED = 2, 3

app = typer.Typer(
    help="Research and due diligence in which every claim is tied to its source and checked.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command(cls=CheckCommand)(check)
app.command()(search)


class MemoKind(StrEnum):
    DEBT_SENIOR = "debt-senior"
    EQUITY = "equity"


@app.command()
def underwrite(
    room: Annotated[Path, typer.Argument(help="The folder of the borrower's documents.")],
    role: Annotated[
        MemoKind, typer.Option("--as", case_sensitive=False, help="Whose memo to write.")
    ] = MemoKind.DEBT_SENIOR,
    out: Annotated[
        Path | None, typer.Option(help="The folder to write the memo in. [default: TIEOUT_HOME/memos]")
    ] = None,
    json: Json = False,
) -> None:
    """Write a committee memo from a data room."""
    from tieout.cli import present, present_packet
    from tieout.service import underwriting
    from tieout.service.workspace import open_workspace

    with open_workspace() as workspace:
        packet = underwriting.underwrite(workspace, room, role.value, out, present_packet.progress)
    present.show(packet, present_packet.packet, json=json)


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
def trace(
    run: Annotated[str, typer.Argument(help="A run's id, or its first few characters.")], json: Json = False
) -> None:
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
