"""Options that several commands take."""

from collections.abc import Iterable
from typing import Annotated

import typer

from tieout.errors import TieoutError

Json = Annotated[bool, typer.Option("--json", help="Print one JSON value, and nothing else, on standard output.")]
Strict = Annotated[
    bool, typer.Option("--strict", help="Also exit 1 if a claim is unverified, or part of the draft is unread.")
]
Web = Annotated[bool, typer.Option("--web", help="Search the web too. No text from your files is sent.")]
Passwords = Annotated[
    list[str] | None,
    typer.Option(
        "--password", help="Opens locked PDFs. Give it once for each. [also: TIEOUT_PASSWORDS, one to a line]"
    ),
]
RunId = Annotated[str, typer.Argument(help="A run's id, or its first few characters.")]
Neural = Annotated[
    bool,
    typer.Option(
        "--neural", envvar="TIEOUT_NEURAL", help="Use the local models of the extra `neural`, downloading them once."
    ),
]


def pairs_in(arguments: Iterable[str]) -> dict[str, str]:
    pairs = {}
    for argument in arguments:
        key, has_a_value, value = argument.partition("=")
        if not has_a_value:
            raise TieoutError(f"{argument!r} gives no value. Write it as KEY=VALUE, in quotes if it has spaces.")
        pairs[key.strip()] = value
    return pairs
