"""Options that several commands take."""

from typing import Annotated

import typer

Json = Annotated[bool, typer.Option("--json", help="Print one JSON value, and nothing else, on standard output.")]
Neural = Annotated[
    bool,
    typer.Option(
        "--neural", envvar="TIEOUT_NEURAL", help="Use the local models of the extra `neural`, downloading them once."
    ),
]
