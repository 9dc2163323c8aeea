"""Cue words: a notation for the wording that a check looks for.

A cue is matched on whole words, in any letter case. In it:

    a space     any white space or hyphen
    word*       the word with any ending; also (one|another)*
    (word )*    the word any number of times
    ~           up to seven other words
    #           the figure that is being judged
    a & b       both, in either order

and `a|b`, `(...)`, `?` and the rest mean what they do in a regular expression.

Chinese has no spaces between words, so in a `ChineseCue`:

    a space     white space, if there is any; also on either side of #
    ~           up to twelve characters within a clause, which a comma ends
    …           up to sixty characters within a sentence
    （ ） ： ／   either the wide or the narrow sign
"""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from tieout.evidence.chinese import has_chinese

FIGURE = "\ue000"  # Stands in a phrase where its figure was.

_EDGE = r"(?:(?<![a-z0-9])|(?![a-z0-9]))"
_BETWEEN = "[^a-z0-9;]*"
_GAP = f"(?:s|e?d|ing)?{_EDGE}{_BETWEEN}(?:[a-z0-9]++{_BETWEEN}){{0,7}}?"
_GROUP = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\((?!\?)")  # Or an escape or a class, whose bracket opens none.
_IN_CHINESE = str.maketrans(
    {" ": r"\s?", "#": rf"(?:\s?{FIGURE}\s?)", "~": "[^，。；;]{0,12}?", "…": "[^。；;]{0,60}?"}
    | {"（": "[（(]", "）": "[）)]", "：": "[：:]", "／": "[/／]"}
)


class ChineseCue(str):
    """It is tried only on text with Chinese in it, so it costs other text nothing."""


def folded(text: str) -> str:
    """Lower case, of the same length, so that spans carry over."""
    return text.replace("İ", "I").lower()


class Cues:
    """Alternatives, tried on folded text. They compile on first use, since most runs need only some."""

    def __init__(self, *cues: str) -> None:
        self.cues = cues

    @cached_property
    def _any(self) -> re.Pattern[str]:
        return _compiled(self.cues)

    @cached_property
    def _not_chinese(self) -> re.Pattern[str]:
        return _compiled(tuple(cue for cue in self.cues if not isinstance(cue, ChineseCue)))

    @cached_property
    def chinese(self) -> "Cues":
        return Cues(*(cue for cue in self.cues if isinstance(cue, ChineseCue)))

    def _for(self, text: str) -> re.Pattern[str]:
        return self._any if has_chinese(text) else self._not_chinese

    def search(self, text: str) -> re.Match[str] | None:
        return self._for(text).search(text)

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self._for(text).finditer(text)

    def rank(self, text: str) -> int | None:
        """Which cue, counting from 0, is the whole of `text`."""
        if not self._for(text).fullmatch(text):
            return None
        cues = self.chinese.cues if has_chinese(text) else self.cues  # Each language has its own order.
        return next((n for n, cue in enumerate(cues) if re.fullmatch(f"{_pattern(cue)}s?", text)), 0)


def _compiled(cues: tuple[str, ...]) -> re.Pattern[str]:
    # Groups that capture nothing, and no attempt from a space between words, more than halve the time of a search.
    either = _GROUP.sub(lambda part: "(?:" if part[0] == "(" else part[0], "|".join(map(_pattern, cues)))
    start = "" if any(isinstance(cue, ChineseCue) for cue in cues) else "(?!(?<=.) )"
    return re.compile(f"{start}{_EDGE}(?:{either or '(?!)'})s?{_EDGE}")


@lru_cache(maxsize=None, typed=True)
def _pattern(cue: str) -> str:
    if " & " in cue:
        first, second = (_pattern(type(cue)(part)) for part in cue.split(" & ", 1))
        return f"(?:{first}(?=.*?{_EDGE}{second}s?{_EDGE})|{second}(?=.*?{_EDGE}{first}s?{_EDGE}))"
    if isinstance(cue, ChineseCue):
        return f"(?:{cue.translate(_IN_CHINESE)})"
    cue = re.sub(r"(?<!\\[a-z])(?<! \))(?<=[a-z\])])\*", "[a-z]*", cue)
    cue = re.sub(r" ?~ ?", "~", cue).replace(" ", r"(?:[\s\-–]+)").replace("~", _GAP)
    return f"(?:{cue.replace('#', FIGURE)})"
