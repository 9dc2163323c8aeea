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
ModelName = Annotated[
    str | None,
    typer.Option(
        "--model", metavar="NAME", help="A language model, as PROVIDER:MODEL. [default: TIEOUT_MODEL, or none]"
    ),
]
