"""The commands that need confirming: `export`, `submit`, `release` and `delete`; and those that confirm."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tieout.cli.options import Json, RunId
from tieout.errors import TieoutError

Yes = Annotated[bool, typer.Option("--yes", "-y", help="Confirm the preview without being asked.")]
Token = Annotated[str | None, typer.Option("--approval-token", metavar="TOKEN", help="Confirm an earlier preview.")]
HandOff = Annotated[bool, typer.Option("--hand-off", help="Confirm nothing, and leave it to the reviewers.")]
Key = Annotated[
    str | None, typer.Option("--idempotency-key", metavar="KEY", help="A retry with it does nothing twice.")
]


class Format(StrEnum):
    PDF = "pdf"
    DOCX = "docx"
    XLSX = "xlsx"
    BUNDLE = "bundle"
    HTML = "html"
    MD = "md"


_BY_SUFFIX = {f".{one}": one for one in Format} | {".zip": Format.BUNDLE, ".htm": Format.HTML, ".markdown": Format.MD}


class Redaction(StrEnum):
    ALL = "all"
    UNVERIFIED_CLAIM = "unverified_claim"
    PERSONAL_DATA = "personal_data"
    CLASSIFIED_SOURCE = "classified_source"
    LONG_QUOTATION = "long_quotation"
    PROMISE = "promise"


def export(
    run: RunId,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The file to write.")],
    format_: Annotated[
        Format | None, typer.Option("--format", case_sensitive=False, help="[default: by FILE's name]")
    ] = None,
    redact: Annotated[list[Redaction] | None, typer.Option(help="Take out findings of this kind. Repeatable.")] = None,
    recipient: Annotated[
        str | None, typer.Option("--for", metavar="USER", help="Put in a bundle the sources that this user may read.")
    ] = None,
    yes: Yes = False,
    token: Token = None,
    hand_off: HandOff = False,
    key: Key = None,
    json: Json = False,
) -> None:
    """Write a run's report to a file, after a preview of what it holds that should perhaps not leave."""
    from tieout.cli.confirming import Asking, see_through
    from tieout.policy.people import plain_name

    if not (chosen := format_ or _BY_SUFFIX.get(out.suffix.lower())):
        raise TieoutError(
            f"{out.name} does not end in .pdf, .docx, .xlsx, .zip, .html or .md. Rename it, or give --format."
        )
    kinds = [k.value for k in Redaction if k != Redaction.ALL and {k, Redaction.ALL}.intersection(redact or ())]
    details = {"format": chosen.value, "redact": kinds, "recipient": recipient and plain_name(recipient)}
    see_through(Asking(yes, token, hand_off, key, json, out), "export", run, **details)


def submit(run: RunId, yes: Yes = False, token: Token = None, key: Key = None, json: Json = False) -> None:
    """Submit a run's report to the tenant's reviewers."""
    from tieout.cli.confirming import Asking, see_through

    see_through(Asking(yes, token, False, key, json), "submit", run)


def release(
    run: RunId, yes: Yes = False, token: Token = None, hand_off: HandOff = False, key: Key = None, json: Json = False
) -> None:
    """Make a report final. It takes two people, or a tenant's only user twice."""
    from tieout.cli.confirming import Asking, see_through

    see_through(Asking(yes, token, hand_off, key, json), "release", run)


def delete(
    resource: Annotated[str, typer.Argument(help="The id of a run, a document or a collection.")],
    yes: Yes = False,
    token: Token = None,
    hand_off: HandOff = False,
    key: Key = None,
    json: Json = False,
) -> None:
    """Delete for good, with all that was made from it. It takes two people, or a tenant's only user twice."""
    from tieout.cli.confirming import Asking, see_through

    see_through(Asking(yes, token, hand_off, key, json), "delete", resource)


def approvals(
    every: Annotated[bool, typer.Option("--all", help="Those that are settled or have expired too.")] = False,
    json: Json = False,
) -> None:
    """List the approvals that are waiting, with their previews."""
    from tieout.cli import confirming, present
    from tieout.policy.approvals import listed
    from tieout.service.workspace import open_workspace

    with open_workspace() as workspace:
        found = listed(workspace.store, workspace.actor, None if every else "pending")
        present.show(confirming.Inbox(approvals=tuple(found)), confirming.inbox, json=json)


def approve(
    approval: Annotated[str, typer.Argument(help="Its id, as `tieout approvals` lists it.")],
    reject: Annotated[bool, typer.Option("--reject", help="Refuse it, or withdraw your own.")] = False,
    note: Annotated[str | None, typer.Option(metavar="TEXT", help="Why it is rejected.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For an export. [default: TIEOUT_HOME/exports]")
    ] = None,
    yes: Yes = False,
    key: Key = None,
    json: Json = False,
) -> None:
    """Add your confirmation to an approval. The last one that is needed carries it out.

    For an export that has been approved already, it writes the file.
    """
    from tieout.cli.confirming import Asking, decide

    decide(Asking(yes, None, False, key, json, out), approval.strip(), reject=reject, note=note)


def sample(
    size: Annotated[int, typer.Option(min=1, max=200)] = 10,
    days: Annotated[int, typer.Option(min=1, max=36_500, help="How far back to draw from.")] = 30,
    json: Json = False,
) -> None:
    """Draw runs for a reviewer to read and rate, weighted to the risky and the failed."""
    from tieout.cli import present, present_ratings
    from tieout.service import sampling
    from tieout.service.workspace import open_workspace

    with open_workspace() as workspace:
        present.show(sampling.sample(workspace, size, days), present_ratings.sample, json=json)
