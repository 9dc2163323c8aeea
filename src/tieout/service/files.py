"""The paths that a run is given, and the folder that it writes in."""

import errno
import os
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from tieout.errors import TieoutError
from tieout.evidence.report import ReportFiles
from tieout.store.faults import disk_full


def resolved(path: Path) -> Path:
    """The path in full, as a plan can record it."""
    whole = path.resolve()
    if any("\ud800" <= character <= "\udfff" for character in str(whole)):
        raise TieoutError(f"The path {str(path)!a} is not valid Unicode. Rename it.")
    return whole


def prepare(folder: Path, what: str) -> None:
    """`what` is to be written there, such as "the memo"."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise TieoutError(f"{folder} cannot be used for {what} ({error.strerror}). Choose another folder.") from error
    if not os.access(folder, os.W_OK):
        raise TieoutError(f"{folder} is read-only. Choose another folder for {what}.")


def refuse_own_output(sources: Sequence[Path], out: Path | None, home: Path, what: str) -> None:
    remedies = (
        (out, f"Choose another folder for {what}"),
        (home, "Name the documents' own folder, or set TIEOUT_HOME"),
    )
    for (folder, remedy), source in product(remedies, sources):
        if folder and folder.resolve().is_relative_to(source.resolve()):
            raise TieoutError(
                f"{folder} is inside {source}, so Tieout would read its own output as evidence. {remedy}."
            )


def report_files(stem: Path) -> ReportFiles:
    return ReportFiles(markdown=stem.with_suffix(".md"), html=stem.with_suffix(".html"))


def write(path: Path, data: bytes, what: str) -> None:
    prepare(path.parent, what)
    try:
        path.write_bytes(data)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            path.unlink(missing_ok=True)  # Half a memo could pass for a whole one.
            raise disk_full(str(path)) from error
        raise TieoutError(f"{path} cannot be written ({error.strerror}). Choose another folder for {what}.") from error
