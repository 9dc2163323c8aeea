"""Where sentences begin and end."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache

Span = tuple[int, int]

_LONGEST = 2000  # Characters. Text with no full stop is cut, so that matching it takes time in step with its length.
_BOUNDARY = re.compile(r"(?<=[.!?])[”\"')]?\s+(?=[A-Z“\"(\d•])|(?<=[。！？])|\s(?=•)")
_ABBREVIATION = re.compile(
    r"(?:\b(?:Inc|Ltd|Corp|Co|No|Nos|Pte|Pty|Sdn|Bhd|Mr|Ms|Dr|St|vs?|approx|Adj|incl|excl|Est|Art|Sec|Ref|Rs|Pvt"
    r"|[A-Za-z]\.[A-Za-z]|c|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)|^\s*\(?[\d.]+)\.$"
)
_SPACED_DATE = re.compile(r"\d{4}\. \d\d?\. \d\d?\.")  # As Korean and Hungarian authors write one.
_OPENING_WORD = re.compile(r"(?:The|This|It|We|In|No|All|Each|A)\s")


@lru_cache(maxsize=8192)  # Every clause that is looked for reads the same paragraphs.
def sentences(text: str) -> tuple[Span, ...]:
    """The spans of the sentences in `text`."""
    spans = []
    start = 0
    for boundary in _BOUNDARY.finditer(text):
        tail = text[max(start, boundary.start() - 12) : boundary.start()]
        if (
            _SPACED_DATE.search(text, max(0, boundary.start() - 9), boundary.end() + 7)
            and text[boundary.end() : boundary.end() + 1].isdigit()
        ):
            continue
        abbreviated = _ABBREVIATION.search(tail)
        if abbreviated and (abbreviated.start() == 0 or not _OPENING_WORD.match(text, boundary.end())):
            continue
        spans.append((start, boundary.start() + len(boundary[0].rstrip())))
        start = boundary.end()
    spans.append((start, len(text)))
    return tuple((at, min(end, at + _LONGEST)) for start, end in spans for at in range(start, end, _LONGEST))


def span_at(spans: Sequence[Span], position: int) -> Span:
    return spans[min(bisect_right(spans, position, key=lambda span: span[1]), len(spans) - 1)]


def sentence_at(text: str, position: int) -> Span:
    return span_at(sentences(text), position)
