"""Markdown. Inline marks stay in the text, so that a quote is what the file holds."""

import re
from itertools import groupby

from tieout.readers.pieces import Piece, Reading, decode, whole
from tieout.readers.ragged import lined_up
from tieout.readers.text import text_pieces

_RULE = re.compile(r"[\s|:]*[-=][-=\s|:]*")


def read(data: bytes) -> Reading:
    pieces: list[Piece] = []
    for role, group in groupby(decode(data).splitlines(), _role):
        lines = [line for line in group if not _RULE.fullmatch(line)]
        if role == "heading":
            pieces += (Piece(whole(line.strip("# ")), "heading") for line in lines)
        elif role == "row":
            rows = [re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|")) for line in lines]
            cells = [[cell.strip(" *_") for cell in row] for row in rows]
            pieces += (Piece(row, "row", opens_table=n == 0) for n, row in enumerate(lined_up(cells)))
        else:
            pieces += text_pieces("\n".join(lines))
    return Reading(pieces)


def _role(line: str) -> str:
    if re.match(r" {0,3}#{1,6}\s", line):
        return "heading"
    return "row" if line.lstrip().startswith("|") or " | " in line else "text"
