"""The most cells that one file may hold. Empty ones do not count, whatever size a sheet declares."""

import re
from typing import IO

from tieout.readers.pieces import Unreadable

MAX_CELLS = 2_000_000
_CHUNK_BYTES = 2**20


def check_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise Unreadable(f"it has over {MAX_CELLS:,} cells; send only the sheets or rows that matter")


def check_markup(part: IO[bytes], cell: re.Pattern[bytes], count: int = 0) -> int:
    """Add a part's cells to `count`. Searching the XML refuses in a second what parsing it would in minutes."""
    with part:
        while chunk := part.read(_CHUNK_BYTES):
            check_cells(count := count + len(cell.findall(chunk)))
    return count
