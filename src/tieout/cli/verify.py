"""The `verify` command."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tieout.cli.check import EXIT_FAULT
from tieout.cli.options import Json

if TYPE_CHECKING:
    from tieout.cli.present import Line
    from tieout.service.verifying.bundles import Verification

_LIMITS = (
    "This shows that the bundle agrees with itself. It does not show that the sources are true or complete, that a "
    "quote means what is said of it, or who made or approved the bundle. For the last, ask its sender for the SHA-256."
)


def verify(bundle: Annotated[Path, typer.Argument(help="A zip from `tieout export`.")], json: Json = False) -> None:
    """Find a bundle's quotes again and recompute its figures, with no database, model or network.

    It exits 1 if anything has been altered or does not tie out.
    """
    from tieout.cli import present
    from tieout.service.verifying import bundles

    present.show(result := bundles.verify(bundle), _lines, json=json)
    if result.faults:
        raise typer.Exit(EXIT_FAULT)


def _lines(result: "Verification") -> Iterator["Line"]:
    count = len(result.faults)
    headline = f"{count} fault{'s' * (count > 1)}." if count else "No fault was found."
    yield headline + " Some of it could not be checked." * bool(result.unchecked), "bold red" if count else "bold"
    yield from ((f"  Fault: {fault}", "red") for fault in result.faults)
    yield from ((f"  Not checked: {note}", "yellow") for note in result.unchecked)
    yield f"Files: {result.files}. Quotes found: {result.quotes_found}. Sums recomputed: {result.figures_recomputed}."
    if result.standing:
        yield f"It says that it is of run {result.run_id}: {result.standing}"
    yield f"SHA-256: {result.sha256}"
    yield _LIMITS, "dim"
