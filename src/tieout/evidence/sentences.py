"""Where sentences begin and end."""

import re

_BOUNDARY = re.compile(r"(?<=[.!?])[”\"')]?\s+(?=[A-Z“\"(\d•])|(?<=[。！？])|\s(?=•)")
_ABBREVIATION = re.compile(
    r"(?:\b(?:Inc|Ltd|Corp|Co|No|Nos|Pte|Pty|Sdn|Bhd|Mr|Ms|Dr|St|vs?|approx|Adj|incl|excl|Est|Art|Sec|Ref|[A-Za-z]\.[A-Za-z]|c"
    r"|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)|^\s*\(?[\d.]+)\.$"
)
_OPENING_WORD = re.compile(r"(?:The|This|It|We|In|No|All|Each|A)\s")


def sentences(text: str) -> list[tuple[int, int]]:
    """The spans of the sentences in `text`."""
    spans = []
    start = 0
    for boundary in _BOUNDARY.finditer(text):
        tail = text[max(start, boundary.start() - 12) : boundary.start()]
        abbreviated = _ABBREVIATION.search(tail)
        if abbreviated and (abbreviated.start() == 0 or not _OPENING_WORD.match(text, boundary.end())):
            continue
        spans.append((start, boundary.start() + len(boundary[0].rstrip())))
        start = boundary.end()
    return [*spans, (start, len(text))] if start < len(text) else spans


def sentence_at(text: str, position: int) -> tuple[int, int]:
    return next((span for span in sentences(text) if position < span[1]), (0, len(text)))
