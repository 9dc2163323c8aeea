"""Plain text, with the tables that survive in it, and EDGAR submissions, which wrap HTML documents."""

import re
from dataclasses import replace

from tieout.evidence.figures import is_value
from tieout.evidence.periods import dates_in
from tieout.readers.html import html_pieces
from tieout.readers.pieces import Piece, Reading, Slot, decode, in_columns, join_lines, whole

_EDGAR_DOCUMENT = re.compile(r"<DOCUMENT>\s*<TYPE>([^\n<]*)")
_NOT_PROSE = re.compile(r"GRAPHIC|ZIP|XML|JSON|EXCEL|EX-101")  # Pictures, and XBRL that repeats the filing.
_FRAGMENT = re.compile(r"[$€£]|\(?[\d,.]*\d\)?%?|\)?%?\)?|[—–]")
_AMOUNT = r"(?:[$€£]\s?)?(?:\(\s?\d[\d,.]*\s?%?\s?\)|-?\d[\d,.]*\d|\d|[—–])(?:\s?%)?"
_LAST_AMOUNT = re.compile(rf"(?:^|\s)({_AMOUNT})$")
_YEAR = re.compile(r"\b(?:FY ?)?(?:19|20)\d\d\b")
_SPAN = re.compile(r"(?:\w+ (?:months|weeks)|years?|quarters?) ended", re.I)
_LIST_ITEM = re.compile(
    r"(?:> ?)*(?:[-*•·]\s|\(?\d{1,2}[.)]\s|\d{1,2}\.\d{1,2}\s[A-Z]|\([a-z]\)\s|[A-Z][\w -]{1,24}:\s)"
)
_LEADER = re.compile(r"([^.]{2,60}?)(?: ?\.{4,} ?| \.\. )([^.].*)")
_HEADER_LINES = 8


def read(data: bytes) -> Reading:
    text = decode(data)
    if not text.lstrip().startswith(("<SEC-DOCUMENT>", "<SEC-HEADER>", "<DOCUMENT>")):
        return Reading(text_pieces(text))
    header, *parts = _EDGAR_DOCUMENT.split(text)
    reading = Reading([Piece(whole(line), "margin") for line in header.splitlines() if "<" not in line])
    for kind, part in zip(parts[::2], parts[1::2], strict=True):
        body = part.partition("<TEXT>")[2].partition("</TEXT>")[0]
        if "<PDF>" in body[:100]:
            reading.problems.append(f"its {kind.strip()} exhibit is an encoded PDF; add that PDF to the folder")
        elif not _NOT_PROSE.match(kind):
            is_html = re.search(r"<(?:html|div|p)\b", body[:5000], re.I)
            reading.pieces += html_pieces(body) if is_html else text_pieces(body)
    return reading


def text_pieces(text: str) -> list[Piece]:
    lines = _with_cells_rejoined(text.splitlines())
    lengths = sorted(len(line) for line in lines if line)
    full_line = max(40, 0.6 * lengths[len(lengths) * 9 // 10]) if lengths else 0
    pieces: list[Piece] = []
    paragraph: list[str] = []
    headers: list[str] = []
    for number, line in enumerate(lines):
        cells = _cells(line)
        if paragraph and (cells or not _runs_on(paragraph[-1], line, full_line)):
            pieces.append(Piece(whole(join_lines(paragraph))))
            paragraph = []
        if cells:
            headers = _column_headers(lines[max(0, number - 3 * _HEADER_LINES) : number], len(cells) - 1) or headers
            pieces.append(Piece(_under(in_columns(cells), headers), "row"))
        elif line:
            paragraph.append(line)
            headers = headers if len(line) < 160 and not line.endswith(".") else []
    return [*pieces, Piece(whole(join_lines(paragraph)))]


def _runs_on(last: str, line: str, full_line: float) -> bool:
    if not line or _LIST_ITEM.match(line):
        return False
    return line[0].islower() or (
        full_line <= len(last) < 200 and not (last.endswith(".") and len(last) < 1.3 * full_line)
    )


def _with_cells_rejoined(lines: list[str]) -> list[str]:
    """A table copied from a web page has one cell to a line. Put each row back on one."""
    rows: list[list[str]] = []
    blank = False
    for line in (line.strip() if "\t" not in line.strip() else line.strip(" ") for line in lines):
        in_row = rows and len(rows[-1][0]) < 160 and not rows[-1][0].endswith(".") and not _cells(rows[-1][0])
        if line and in_row and blank and _FRAGMENT.fullmatch(line):
            rows[-1].append(line)
        elif line:
            rows += [[""], [line]] if blank else [[line]]
        blank = not line
    return [" ".join(row) for row in rows]


def _cells(line: str) -> list[str]:
    """A line's cells if it is a table row: parted by tabs, wide gaps or dots, or a label and then amounts."""
    if len(line) > 400:
        return []
    spaced = re.split(r" {3,}", line)
    if "\t" in line:
        return line.split("\t")
    if len(spaced) > 1 and any(is_value(text) and not _YEAR.fullmatch(text) for text in spaced[1:]):
        return spaced
    label, amounts = line, list[str]()
    while match := _LAST_AMOUNT.search(label, max(0, len(label) - 40)):
        label = label[: match.start()]
        amounts.insert(0, match[1])
    if amounts and _YEAR.fullmatch(amounts[0]) and label.endswith(","):  # The year of a date in the label.
        label = f"{label} {amounts.pop(0)}"
    after_day = amounts[any(mention.end > len(label) for mention in dates_in(line)) :] if len(amounts) > 1 else []
    is_row = not all(_YEAR.fullmatch(amount) for amount in after_day)
    if is_row:
        return [label, *amounts]
    return list(led.groups()) if (led := _LEADER.fullmatch(line)) else []


def _column_headers(above: list[str], count: int) -> list[str]:
    """Headers for `count` columns, from the years, days and spans in the lines over a table's first row."""
    lines: list[str] = []
    for line in [line for line in reversed(above) if line][:_HEADER_LINES]:
        if _cells(line) or len(line) > 160 or line.endswith("."):
            break
        lines.insert(0, line)
    text = " ".join(lines)
    years = _YEAR.findall(text)[-count:]
    if len(years) != count:
        return []
    days = [_YEAR.sub("", text[m.start : m.end]).strip(", ") for m in dates_in(text) if m.days == 1]
    days = [day for day in days if not re.fullmatch(r"[\d./-]+", day)]  # In digits, it is no day without its year.
    parts = [part for part in (_SPAN.findall(text), days, years) if part and count % len(part) == 0]
    return [" ".join(part[column * len(part) // count] for part in parts) for column in range(count)]


def _under(slots: tuple[Slot, ...], headers: list[str]) -> tuple[Slot, ...]:
    if slots[-1].left != len(headers):
        return slots
    return tuple(replace(slot, header=headers[int(slot.left) - 1]) if slot.left else slot for slot in slots)
