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


def read(data: bytes) -> Reading:
    text = decode(data)
    declared = re.match(r"sep=(.)\s*?[\r\n]+", text)
    body = text[declared.end() :] if declared else text
    delimiter = declared[1] if declared else max(_DELIMITERS, key=lambda mark: _regularity(body, mark))
    return Reading([Piece(in_columns(row), "row") for row in _rows(body, delimiter)])


def _rows(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)


def _regularity(text: str, delimiter: str) -> int:
    """How many rows split into the same several columns. `csv.Sniffer` is thrown by a title above the header."""
    widths = Counter(len(row) for row in islice(_rows(text, delimiter), _SAMPLE_ROWS) if len(row) > 1)
    return max(widths.values(), default=0)
