"""Other ways to put a row's label, so that the vocabulary need list only the plainest."""

import re
from functools import lru_cache

from tieout.underwriting.cues import Cues

_PADDING = Cues("{label_padding}")
_COMPLEMENT = re.compile(r" (?:of|on|for) ")
_MOST_WORDS = 9


@lru_cache(maxsize=4096)
def with_rewordings(labels: tuple[str, ...]) -> tuple[str, ...]:
    """The labels, and after them each without its padding, and with "rate of interest" turned to "interest rate"."""
    bare = [_unpadded(label) for label in labels if label.isascii() and len(label.split()) <= _MOST_WORDS]
    turned = [" ".join(reversed(_COMPLEMENT.split(label))) for label in bare]
    return (*labels, *(label for label in dict.fromkeys([*bare, *turned]) if label and label not in labels))


def _unpadded(label: str) -> str:
    for found in reversed(list(_PADDING.finditer(label))):
        label = label[: found.start()] + label[found.end() :]
    return " ".join(label.split())
