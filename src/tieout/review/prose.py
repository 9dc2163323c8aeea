"""A paragraph or cell as sentences, each as it is written, as it is shown and as it is checked."""

import html
import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from tieout.evidence.sentences import sentences
from tieout.review.citations import LINK, Mention

_MARKDOWN = re.compile(
    r"\\(?P<escaped>[^\w\s]|_)|(?P<entity>&#?\w+;)|(?P<gap><br\s?/?>)|~~[^~]+~~|`+"
    r"|</?(?:[biup]|em|strong|su[bp]|span|div|small|mark|center|font|a)(?: [^<>]*)?>"
    r"|(?<![\d*])\*+(?=[^\s*])|(?<=[^\s*])\*+(?![\d*])|(?<=\d)\*\*(?=\d)|(?<!\w)_+(?=\S)|(?<=[^\s_])_+(?!\w)"
)
_NOTE_MARK = re.compile(r"\[\^([\w-]+)\]")
_NO_END = re.compile(r"\b(?:pp?|Figs?|cl|para|cf|e\.g|i\.e|et al)\.$")
_SIGNS_AS_DIGITS = str.maketrans("$€£¥", "0000")  # So that a sentence may open with an amount.


@dataclass(frozen=True)
class Sentence:
    written: str  # The draft's own words. In Markdown, with their marks.
    shown: str
    plain: str  # Without citations.
    references: tuple[str, ...]

    @classmethod
    def of(cls, text: str) -> "Sentence":
        """Text that is taken as it is."""
        return cls(text, text, text, ())


class Prose:
    """Each reading of the text is a list with one entry for each of its characters, so that one span fits all."""

    def __init__(self, text: str, mentions: Sequence[Mention], *, is_markdown: bool) -> None:
        self._text, self._mentions = text, mentions
        self._shown = list(text)
        for mark in _MARKDOWN.finditer(text) if is_markdown else ():
            meaning = mark["escaped"] or html.unescape(mark["entity"] or "") or (" " if mark["gap"] else "")
            _put(self._shown, *mark.span(), meaning)
        for link in LINK.finditer(text):
            _put(self._shown, link.start(), link.start("words"))
            _put(self._shown, link.start() if link["picture"] else link.end("words"), link.end())
        self._written, self._plain = list(text if is_markdown else self._shown), list(self._shown)
        for mark in _NOTE_MARK.finditer(text):
            _put(self._shown, *mark.span(), f"[{mark[1]}]")
            _put(self._written, *mark.span(), mark[0] if is_markdown else "")
        for mention in (mention for mention in mentions if mention.is_aside):
            if mention.opens_sentence:
                _put(self._plain, mention.start, mention.end + 1, self._plain[mention.end].upper())
            else:
                _put(self._plain, mention.start - text.endswith(" ", 0, mention.start), mention.end)

    def whole(self) -> Sentence:
        return self._sentence(0, len(self._text))

    def sentences(self) -> list[Sentence]:
        origins = [at for at, characters in enumerate(self._plain) for _ in characters]
        plain = "".join(self._plain).translate(_SIGNS_AS_DIGITS)
        ends = {end for _, end in sentences(plain) if not _NO_END.search(plain[max(0, end - 8) : end])}
        cuts = [self._after_marks(origins[end - 1] + 1) for end in sorted(ends) if plain[end:].strip(" ”’）」")]
        return [self._sentence(start, end) for start, end in zip([0, *cuts], [*cuts, len(self._text)], strict=True)]

    def _after_marks(self, end: int) -> int:
        """Closing marks, and citations that follow the full stop, belong to the sentence before them."""
        while end < len(self._text) and self._plain[end] in ("", "”", "」"):
            end += 1
        return end

    def _sentence(self, start: int, end: int) -> Sentence:
        written, shown, plain = (
            " ".join("".join(reading[start:end]).split()) for reading in (self._written, self._shown, self._plain)
        )
        first, last = (bisect_left(self._mentions, at, key=lambda mention: mention.start) for at in (start, end))
        cited = (reference for mention in self._mentions[first:last] for reference in mention.references)
        return Sentence(written, shown, plain, tuple(filter(None, cited)))


def _put(reading: list[str], start: int, end: int, instead: str = "") -> None:
    if start < end:
        reading[start:end] = [instead, *[""] * (end - start - 1)]
