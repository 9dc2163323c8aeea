"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from tieout.readers.cell_limit import check_cells
from tieout.readers.conventions import ambiguous_number
from tieout.readers.pieces import Piece, Reading, decode, in_columns

_DELIMITERS = "\t;|,"
_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 200, 500_000
_DECIMAL_IN_A_CELL = re.compile(r"(?<=[;\t|])[-(€ ]{0,3}[\d.]{1,20},\d+")
_SPLIT_AMOUNT = re.compile(r"(?:^|,)[-($€£ ]{0,3}[1-9]\d{0,2},\d{3}(?:\.\d+)?\)?(?:,|$)")


def read(data: bytes) -> Reading:
    text = decode(data)
    declared = re.match(r'"?sep=(.)"?[ \t,;]*[\r\n]+', text, re.I)
    body = text[declared.end() :] if declared else text
    csv.field_size_limit(max(csv.field_size_limit(), len(body)))
    delimiter = declared[1] if declared else _delimiter(body)
    count = 0
    for row in _rows(body, delimiter):
        check_cells(count := count + len(row) - row.count(""))
    rows, problems = list(_rows(body, delimiter)), []
    if body.count('"') % 2 and rows[-1] and "\n" in rows[-1][-1].strip():
        problems.append(f"a quotation mark in row {len(rows)} is never closed, so the rest was not read")
        rows.pop()
    if split := set(_split_rows(rows) if delimiter == "," else ()):
        problems.append(
            f"{len(split)} row(s), from row {min(split)}, have more cells than their header and were not read; "
            "put amounts such as 1,234 in quotation marks"
        )
    pieces = [Piece(in_columns(row), "row") for number, row in enumerate(rows, 1) if any(row) and number not in split]
    if delimiter == ";" and (unclear := ambiguous_number("\n".join(map("\t".join, rows)))):
        taken = "a decimal, but may be thousands" if "." in unclear else "thousands, but may be a decimal"
        problems.append(f"{unclear} was read as {taken}; save it without separators")
    return Reading(pieces, problems)


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)


def _delimiter(text: str) -> str:
    sample = _DECIMAL_IN_A_CELL.sub("0", text[:_SAMPLE_CHARACTERS])
    return max(_DELIMITERS, key=lambda mark: _regularity(sample, mark))


def _regularity(text: str, delimiter: str) -> int:
    """How many rows split into the same several columns. `csv.Sniffer` is thrown by a title above the header."""
    widths = Counter(len(row) for row in islice(_rows(text, delimiter), _SAMPLE_ROWS) if len(row) > 1)
    return max(widths.values(), default=0)


def _split_rows(rows: list[list[str]]) -> Iterator[int]:
    """The numbers of the rows in which an amount's own comma has moved the cells after it."""
    widest = 0
    for number, row in enumerate(rows, 1):
        if 1 < widest < len(row) and any(row[widest:]) and _SPLIT_AMOUNT.search(",".join(row)):
            yield number
        else:
            widest = max(widest, len(row))
