"""Where words that someone copied out stand in the text that they came from."""

import re
import unicodedata

_IGNORED = frozenset("|\"'‘’“”")
_WITHIN_A_WORD = re.compile(r"(?<=[A-Za-z])[a-z]")
_ALIKE = str.maketrans("‹–—−", "<---")


def span_of(words: str, text: str) -> tuple[int, int] | None:
    letters = _letters(text)
    wanted = "".join(letter for letter, _ in _letters(words)).rstrip(".,;。")
    everything = "".join(letter for letter, _ in letters)
    start = everything.find(wanted) if wanted else -1
    while start >= 0 and _WITHIN_A_WORD.match(text, letters[start][1]):  # "Either" is not a copy of "neither".
        start = everything.find(wanted, start + 1)
    return None if start < 0 else (letters[start][1], letters[start + len(wanted) - 1][1] + 1)


def _letters(text: str) -> list[tuple[str, int]]:
    """Each with its position, and without what a faithful copy may change: spacing, case, width and quotation marks."""
    return [
        (letter, at)
        for at, character in enumerate(text)
        for letter in unicodedata.normalize("NFKC", character).casefold().translate(_ALIKE)
        if not letter.isspace() and letter not in _IGNORED
    ]
