"""The commands for a deal: `underwrite`, `diff` and `settings`."""

from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from tieout.cli.model_options import MODELS, DryRun, Options, model_settings, taking
from tieout.cli.options import Json, Passwords, Web

SettingsFile = Annotated[
    Path | None,
    typer.Option(
        "--settings",
        metavar="FILE",
        help="The firm's thresholds, reference figures and rates. [default: TIEOUT_SETTINGS]",
    ),
]


class MemoKind(StrEnum):
    DEBT_SENIOR = "debt-senior"
    EQUITY = "equity"


class MemoLanguage(StrEnum):
    EN = "en"
    ZH = "zh"


@taking(MODELS)
def underwrite(
    room: Annotated[Path, typer.Argument(help="The borrower's documents: a folder or a zip.")],
    role: Annotated[
        MemoKind, typer.Option("--as", case_sensitive=False, help="Whose memo to write.")
    ] = MemoKind.DEBT_SENIOR,
    lang: Annotated[
        MemoLanguage | None, typer.Option(case_sensitive=False, help="Of the memo and questions. [default: the room's]")
    ] = None,
    policy: SettingsFile = None,
    overrides: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your corrections of facts and waivers of concerns.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The folder to write the memo in. [default: TIEOUT_HOME/memos]")
    ] = None,
    web: Web = False,
    passwords: Passwords = None,
    json: Json = False,
    dry_run: DryRun = False,
    *,
    settings: Options,
) -> None:
    """Write a committee memo from a data room."""
    from tieout.cli import present, present_packet
    from tieout.cli.watching import watching
    from tieout.service import underwriting
    from tieout.service.estimating import estimate
    from tieout.service.workspace import open_workspace

    mandate = underwriting.mandate_of(room, role.value, lang and lang.value, policy, overrides)
    model, show = model_settings(settings), partial(present.show, lines=present_packet.packet, json=json)
    with open_workspace(passwords=passwords) as workspace, watching(show) as watcher:
        if dry_run:
            plan = underwriting.plan_for(workspace, room, mandate, out, model, web=False)
            present.show(estimate(workspace, plan), present.estimate, json=json)
        else:
            show(underwriting.underwrite(workspace, room, mandate, out, model, watcher, web=web))


def diff(
    before: Annotated[str, typer.Argument(help="The earlier run's id, or its first few characters.")],
    after: Annotated[str, typer.Argument(help="The later run's.")],
    json: Json = False,
) -> None:
    """Show what changed between two runs of `underwrite`: files, facts, concerns, questions and ruling."""
    from tieout.cli import present, present_difference
    from tieout.service import comparing
    from tieout.service.workspace import open_workspace

    with open_workspace() as workspace:
        present.show(comparing.diff(workspace, before, after), present_difference.lines, json=json)


def settings(policy: SettingsFile = None, json: Json = False) -> None:
    """Print the default settings, as a file to start from. With --settings, check a file and list its changes."""
    from tieout.cli import present
    from tieout.service import underwriting
    from tieout.underwriting.settings import default_settings_text

    chosen = underwriting.settings_in(policy)
    if json or policy:
        present.show(
            chosen, lambda read: [f"Changes {name}" for name in read.changes] or ["It changes nothing."], json=json
        )
    else:
        print(default_settings_text(), end="")
