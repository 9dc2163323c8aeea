"""The `tieout` command. Each command imports its work when it runs, so that `--help` stays quick."""

import atexit
import gc
import sys
from pathlib import Path
from typing import Annotated

import typer

from tieout.cli import admin, approving, evaluating, insight, runs, serving
from tieout.cli.check import CheckCommand, check
from tieout.cli.doctor import doctor
from tieout.cli.options import Json, Passwords
from tieout.cli.research import research
from tieout.cli.search import search
from tieout.cli.underwrite import diff, settings, underwrite
from tieout.cli.verify import verify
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
def read(
    paths: Annotated[list[Path], typer.Argument(help="Files or folders.")],
    figures: Annotated[bool, typer.Option("--figures", help="Show each block's figures under it.")] = False,
    passwords: Passwords = None,
    json: Json = False,
) -> None:
    """Show what is read from some files, and what cannot be."""
    from tieout.cli import present
    from tieout.service import reading
    from tieout.service.workspace import open_workspace

    with open_workspace(passwords=passwords) as workspace:
        result = reading.read(workspace, paths)
    present.show(result, lambda shown: present.reading(shown, figures=figures), json=json)


for command in (runs.runs, runs.show, runs.pause, runs.edit, runs.resume, runs.cancel, runs.takeover, runs.worker):
    app.command()(command)
for command in (insight.trace, insight.traces, insight.replay, insight.feedback, insight.stats, insight.tools):
    app.command()(command)
for command in (approving.export, verify, approving.submit, approving.release, approving.delete):
    app.command()(command)
for command in (approving.approvals, approving.approve, approving.sample, serving.serve, serving.mcp):
    app.command()(command)
app.command("eval")(evaluating.evaluate)
app.command()(evaluating.case)
app.command()(doctor)
app.add_typer(admin.app, name="admin")


def main() -> None:
    # Nearly all that a run allocates lives to its end, so frequent sweeps, and one at exit, only cost time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        app()
    except TieoutError as error:
        print(f"tieout: {' '.join(str(error).splitlines())}", file=sys.stderr)
        sys.exit(EXIT_STOPPED if isinstance(error, RunStopped) else EXIT_BAD_INPUT)
