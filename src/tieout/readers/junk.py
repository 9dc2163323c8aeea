"""Telling a page's text from what a font with no table of its characters leaves in its place."""

import re

_SAMPLE = 1500  # Characters.
_FEWEST_CHARACTERS, _FEWEST_WORDS = 40, 25
# Control codes, glyph numbers and private characters; and what Latin-1 makes of other bytes.
_NO_CHARACTER = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]|\(cid:\d+\)|[\xa1\xa2\xa4\xa6\xa8\xaa-\xb6\xb8-\xff]{3,}"
)
_LONG_WORD = re.compile(r"(?=[!-~]*$)(?:[^A-Za-z]*[A-Za-z]){4}")
_MOST_UNKNOWN, _FEWEST_VOWELS = 0.3, 0.25  # In European languages, vowels are over a third of the letters.


def is_junk(text: str) -> bool:
    written = text[:_SAMPLE].split()
    if (length := sum(map(len, written))) < _FEWEST_CHARACTERS:
        return False
    if sum(map(len, _NO_CHARACTER.findall("".join(written)))) > _MOST_UNKNOWN * length:
        return True
    # Letters that stand for other letters make words that cannot be said. Part numbers have digits, and are left out.
    words = {word for word in written if len(word) > 4 and _LONG_WORD.match(word) and not re.search(r"\d.*\d|/", word)}
    letters = re.sub("[^a-z]", "", "".join(words).lower())
    return len(words) >= _FEWEST_WORDS and sum(map(letters.count, "aeiouy")) < _FEWEST_VOWELS * len(letters)
