"""Cue words: a notation for the wording that a check looks for.

A cue is matched on whole words, in any letter case. In it:

    a space     any white space or hyphen
    word*       the word with any ending; also (one|another)*
    (word )*    the word any number of times
    ~           up to seven other words
    #           the figure that is being judged
    a & b       both, in either order

and `a|b`, `(...)`, `?` and the rest mean what they do in a regular expression.
"""

import re
from collections.abc import Iterator
from functools import cache, cached_property

FIGURE = "\ue000"  # Stands in a phrase where its figure was.

_EDGE = r"(?:(?<![a-z0-9])|(?![a-z0-9]))"
_BETWEEN = "[^a-z0-9;]*"
_GAP = f"(?:s|e?d|ing)?{_EDGE}{_BETWEEN}(?:[a-z0-9]++{_BETWEEN}){{0,7}}?"


def folded(text: str) -> str:
    """Lower case, of the same length, so that spans carry over."""
    return text.replace("İ", "I").lower()


class Cues:
    """Alternatives, tried on folded text. They compile on first use, since most runs need only some."""

    def __init__(self, *cues: str) -> None:
        self.cues = cues

    @cached_property
    def _any(self) -> re.Pattern[str]:
        return re.compile(f"{_EDGE}(?:{'|'.join(map(_pattern, self.cues)) or '(?!)'})s?{_EDGE}")

    def search(self, text: str) -> re.Match[str] | None:
        return self._any.search(text)

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self._any.finditer(text)

    def rank(self, text: str) -> int | None:
        """Which cue, counting from 0, is the whole of `text`."""
        if not self._any.fullmatch(text):
            return None
        return next((n for n, cue in enumerate(self.cues) if re.fullmatch(f"{_pattern(cue)}s?", text)), 0)


@cache
def _pattern(cue: str) -> str:
    if " & " in cue:
        first, second = map(_pattern, cue.split(" & ", 1))
        return f"(?:{first}(?=.*?{_EDGE}{second}s?{_EDGE})|{second}(?=.*?{_EDGE}{first}s?{_EDGE}))"
    cue = re.sub(r"(?<!\\[a-z])(?<! \))(?<=[a-z\])])\*", "[a-z]*", cue)
    cue = re.sub(r" ?~ ?", "~", cue).replace(" ", r"(?:[\s\-–]+)").replace("~", _GAP)
    return f"(?:{cue.replace('#', FIGURE)})"
