"""Underwriting a data room."""

import os
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import get_args

from tieout.errors import TieoutError
from tieout.library.folders import find_files
from tieout.reports.render import as_html, as_markdown
from tieout.runtime.driver import drive
from tieout.runtime.journal import Journal, Step
from tieout.runtime.loop import Run
from tieout.service.workspace import Workspace
from tieout.underwriting.packet import MemoFiles, Packet, Role
from tieout.underwriting.workflow import memo_of, packet_of, underwriting_plan


def underwrite(
    workspace: Workspace, room: Path, role: Role, out: Path | None, on_step: Callable[[Step], None] | None = None
) -> Packet:
    if role not in get_args(Role):
        raise TieoutError(f"{role!r} is not a kind of memo. Use {' or '.join(get_args(Role))}.")
    if any("\ud800" <= character <= "\udfff" for character in str(room.resolve())):
        raise TieoutError("The room's path is not valid Unicode. Rename the folder.")
    find_files([room])  # A wrong path is the caller's mistake, and should leave no failed run behind.
    for folder, remedy in (
        (out, "Choose another folder for the memo"),
        (workspace.home, "Name the documents' own folder, or set TIEOUT_HOME"),
    ):
        if folder and folder.resolve().is_relative_to(room.resolve()):
            raise TieoutError(
                f"{folder} is inside the room, so Tieout would read its own output as evidence. {remedy}."
            )
    if out:
        _prepare(out)
    plan = underwriting_plan(room.resolve(), role, date.today())
    journal = Journal.begin(workspace.store, plan, title=f"underwrite {room.resolve().name} as {role}")
    drive(Run(plan, workspace.registry(), journal, on_step))
    return packet_of(journal, role, _write_memo(journal, out or workspace.home / "memos"))


def _prepare(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise TieoutError(f"{folder} cannot be used for the memo ({error.strerror}). Choose another folder.") from error
    if not os.access(folder, os.W_OK):
        raise TieoutError(f"{folder} is read-only. Choose another folder for the memo.")


def _write_memo(journal: Journal, folder: Path) -> MemoFiles:
    """Files are named for the run, so that no memo is ever overwritten."""
    _prepare(folder)
    report, stem = memo_of(journal), folder.resolve() / f"memo-{journal.run_id}"
    files = MemoFiles(markdown=stem.with_suffix(".md"), html=stem.with_suffix(".html"))
    try:
        files.markdown.write_text(as_markdown(report), "utf-8")
        files.html.write_text(as_html(report), "utf-8")
    except OSError as error:
        raise TieoutError(
            f"The memo cannot be written to {folder} ({error.strerror}). Choose another folder."
        ) from error
    return files
