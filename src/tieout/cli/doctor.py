"""The `doctor` command."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from tieout.cli.check import EXIT_FAULT
from tieout.cli.options import Json

if TYPE_CHECKING:
    from tieout.cli.present import Line
    from tieout.service.doctor import Diagnosis

_STYLES = {"works": "green", "untried": "", "absent": "", "broken": "red"}


def doctor(
    online: Annotated[bool, typer.Option("--online", help="Also ask the model one word, and make one search.")] = False,
    json: Json = False,
) -> None:
    """Say which extras, fonts, models and services work, and how to get the rest.

    It exits 1 if something that is set up does not work.
    """
    from tieout.cli import present
    from tieout.service.doctor import diagnose

    present.show(result := diagnose(online=online), _lines, json=json)
    if any(finding.state == "broken" for finding in result.findings):
        raise typer.Exit(EXIT_FAULT)


def _lines(result: "Diagnosis") -> Iterator["Line"]:
    yield f"Tieout {result.version}", "bold"
    for finding in result.findings:
        yield f"{finding.state:9}{finding.name:16}{finding.detail}", _STYLES[finding.state]
