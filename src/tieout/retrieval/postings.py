"""Where each term stands in one document, in a form that is searched without being unpacked."""

import json
import sys
from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain

from tieout.evidence.document import Document
from tieout.retrieval.passages import Page, context_terms, pages_of, terms_in

_NUMBERS = "I"


def postings_of(document: Document, _given: str = "") -> bytes:
    """A place is twice a block's number, and one more where the term is of its heading or headers."""
    own, around = [terms_in(block.text) for block in document.blocks], list(map(context_terms, document.blocks))
    places: defaultdict[str, list[int]] = defaultdict(list)
    for place, terms in enumerate(chain.from_iterable(zip(own, around, strict=True))):
        for term in terms:
            places[term].append(place)
    terms = sorted(places)
    numbers = array(_NUMBERS, accumulate((len(term) + 1 for term in terms), initial=0))
    numbers.extend(accumulate(map(len, map(places.__getitem__, terms)), initial=0))
    numbers.extend(chain.from_iterable(map(places.__getitem__, terms)))
    pages = [
        (page.blocks.start, page.blocks.stop, page.length, page.statements, page.is_boilerplate)
        for page in pages_of(document, own, around)
    ]
    lengths = [len(mine) + len(others) for mine, others in zip(own, around, strict=True)]
    head = json.dumps([len(terms), "".join(f"{term}|" for term in terms), lengths, pages])
    return f"{head}\n".encode() + _little_endian(numbers).tobytes()


class Postings:
    def __init__(self, document: Document, data: bytes) -> None:
        head, _, body = data.partition(b"\n")
        count, self._terms, self.lengths, pages = json.loads(head)
        numbers = _little_endian(array(_NUMBERS, body))
        self._starts, self._firsts = numbers[: count + 1], numbers[count + 1 : 2 * count + 2]
        self._places, self._all = numbers[2 * count + 2 :], range(count)
        self.pages = [Page(document, range(start, stop), *rest) for start, stop, *rest in pages]
        self.page_of = [number for number, page in enumerate(self.pages) for _ in page.blocks]

    def by_block(self, term: str) -> Counter[int]:
        return Counter([place >> 1 for place in self._places_of(term)])

    def by_page(self, term: str) -> Counter[int]:
        """A table that runs on from the page before brings its heading and headers with it."""
        page_of, pages = self.page_of, self.pages
        places = self._places_of(term)
        return Counter([page_of[p >> 1] for p in places if not p & 1 or pages[page_of[p >> 1]].blocks.start == p >> 1])

    def opening_with(self, opening: str) -> Iterator[str]:
        for number in self._all[bisect_left(self._all, opening, key=self._term) :]:
            if not (term := self._term(number)).startswith(opening):
                return
            yield term

    def _places_of(self, term: str) -> Sequence[int]:
        number = bisect_left(self._all, term, key=self._term)
        is_held = number in self._all and self._term(number) == term
        return self._places[self._firsts[number] : self._firsts[number + 1]] if is_held else ()

    def _term(self, number: int) -> str:
        return str(self._terms[self._starts[number] : self._starts[number + 1] - 1])


def _little_endian(numbers: "array[int]") -> "array[int]":
    if sys.byteorder == "big":
        numbers.byteswap()
    return numbers
