"""Which blocks of a long document hold a clause."""

import json
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import accumulate

from tieout.checking.language.cues import folded
from tieout.evidence.document import Document
from tieout.library.digests import LONG_BLOCKS
from tieout.library.library import Collection
from tieout.underwriting.clauses import INSTRUCTION, Clause, clause, passages_in
from tieout.underwriting.cues import data_file
from tieout.underwriting.extraction.profiles import Profile


def blocks_to_read(collection: Collection, profiles: Mapping[str, Profile], wanted: Clause) -> dict[str, Sequence[int]]:
    """For each document that it belongs in: all of a short one, and of a long one those with one of its anchors."""
    long = [(d, profiles[d.file]) for d in collection.documents if len(d.blocks) > LONG_BLOCKS]
    name = _names().get(wanted)
    key = (blocks_to_read, *(profile for _, profile in long))
    holding = collection.once(key, partial(_digested, collection, long)) if name else {}
    blocks: dict[str, Sequence[int]] = {}
    for document in (d for d in collection.documents if d.blocks and wanted.belongs_in(profiles[d.file])):
        if len(document.blocks) <= LONG_BLOCKS:
            blocks[document.file] = range(len(document.blocks))
        else:
            blocks[document.file] = holding[document.file][name] if name else _Text(document).anchored(wanted)
    return blocks


@cache
def _names() -> dict[Clause, str]:
    return {clause(name): name for name in data_file("clauses")["clauses"]} | {INSTRUCTION: "instruction to software"}


def _digested(collection: Collection, long: Sequence[tuple[Document, Profile]]) -> dict[str, dict[str, list[int]]]:
    digests = collection.digests.of(_holding, [(document, profile.model_dump_json()) for document, profile in long])
    return {document.file: json.loads(digest) for (document, _), digest in zip(long, digests, strict=True)}


def _holding(document: Document, given: str) -> bytes:
    profile, text = Profile.model_validate_json(given), _Text(document)
    found = {
        name: [number for number in text.anchored(each) if any(passages_in(each, document, profile, number))]
        for each, name in _names().items()
        if each.belongs_in(profile)
    }
    return json.dumps(found).encode()


class _Text:
    """Searched whole, which is many times quicker than block by block."""

    def __init__(self, document: Document) -> None:
        texts = [folded(block.text).encode(errors="replace") for block in document.blocks]
        self._whole, self._ends = b"\n".join(texts), list(accumulate(len(text) + 1 for text in texts))

    def anchored(self, wanted: Clause) -> list[int]:
        numbers, at = set(), 0
        for anchor in map(str.encode, wanted.anchor_words):
            while (at := self._whole.find(anchor, at)) >= 0:
                numbers.add(number := bisect_right(self._ends, at))
                at = self._ends[number]
            at = 0
        return sorted(numbers)
