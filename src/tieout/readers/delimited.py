"""CSV and TSV."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from tieout.readers.pieces import Piece, Reading, decode, in_columns

_DELIMITERS = "\t;|,"
_SAMPLE_ROWS = 200
_GROUPED_OR_DECIMAL = re.compile(r"(?<![\d.])[1-9]\d{0,2}\.\d{3}(?![\d.])")
_CLEAR_NUMBER = re.compile(r"\d,\d|\.\d{3}\.\d|(?<![\d.])\d+\.\d{1,2}(?![\d.])")


def read(data: bytes) -> Reading:
    text = decode(data)
    declared = re.match(r"sep=(.)\s*?[\r\n]+", text)
    body = text[declared.end() :] if declared else text
    csv.field_size_limit(max(csv.field_size_limit(), len(body)))
    delimiter = declared[1] if declared else max(_DELIMITERS, key=lambda mark: _regularity(body, mark))
    rows = list(_rows(body, delimiter))
    reading = Reading([Piece(in_columns(row), "row") for row in rows])
    if body.count('"') % 2 and rows[-1] and "\n" in rows[-1][-1].strip():
        reading.pieces.pop()
        reading.problems.append(f"a quotation mark in row {len(rows)} is never closed, so the rest was not read")
    if delimiter == ";" and (unclear := _GROUPED_OR_DECIMAL.search(body)) and not _CLEAR_NUMBER.search(body):
        reading.problems.append(f"{unclear[0]} was read as a decimal, but may be thousands; save it without separators")
    return reading


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)


def _regularity(text: str, delimiter: str) -> int:
    """How many rows split into the same several columns. `csv.Sniffer` is thrown by a title above the header."""
    widths = Counter(len(row) for row in islice(_rows(text, delimiter), _SAMPLE_ROWS) if len(row) > 1)
    return max(widths.values(), default=0)
