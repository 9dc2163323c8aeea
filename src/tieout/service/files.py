"""The paths that a run is given, and the folder that it writes in."""

import os
from pathlib import Path

from tieout.errors import TieoutError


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


def write(path: Path, text: str, what: str) -> None:
    prepare(path.parent, what)
    try:
        path.write_text(text, "utf-8")
    except OSError as error:
        raise TieoutError(f"{path} cannot be written ({error.strerror}). Choose another folder for {what}.") from error
