"""A bundle's quotes against its sources."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from tieout.checking.sourcing import figures_quoted
from tieout.evidence.document import Block, Document
from tieout.evidence.numbers import Figure
from tieout.evidence.quotes import Evidence
from tieout.policy.findings import REDACTED
from tieout.readers import ocr
from tieout.reports.bundle import Manifest
from tieout.service.verifying.notes import Notes, short

_BLANKING = frozenset(["personal_data", "promise", "classified_source"])
_LONGEST_BLANK = 200


class Quotes:
    def __init__(
        self, quotes: tuple[Evidence, ...], documents: Mapping[str, Document], manifest: Manifest, notes: Notes
    ) -> None:
        """`documents` are by the hash that a quote gives."""
        self.known = {quote.id for quote in quotes}
        self.found, self.documents = dict[str, Evidence](), dict[str, Document]()
        self._may_be_blanked = not _BLANKING.isdisjoint(manifest.redacted)
        self._may_be_cut = "long_quotation" in manifest.redacted
        withheld = {source.sha256: source.withheld for source in manifest.sources if source.withheld}
        for quote in quotes:
            if document := documents.get(quote.version):
                self._find(quote, document, notes)
            elif quote.version not in withheld:
                notes.faults.append(f"{quote.file} is quoted, and is neither enclosed nor listed as withheld.")
        unseen = Counter((q.file, withheld[q.version]) for q in quotes if q.version in withheld.keys() - documents)
        notes.unchecked += (
            f"{count} quote{'s' * (count > 1)} from {file}, and the figures in them. It was withheld, since {reason}."
            for (file, reason), count in unseen.items()
        )

    def are_at_hand(self, ids: tuple[str, ...]) -> bool:
        return bool(ids) and self.found.keys() >= set(ids)

    def figures(self, ids: Iterable[str]) -> list[Figure]:
        quotes = (self.found[item] for item in ids)
        return [figure for quote in quotes for figure in figures_quoted(quote, self.documents[quote.version])]

    def shows_redaction(self, text: str) -> bool:
        return (self._may_be_blanked and REDACTED in text) or (self._may_be_cut and "…" in text)

    def _find(self, quote: Evidence, document: Document, notes: Notes) -> None:
        whole = _located(quote, document)
        if found := whole or self._in_part(quote, document):
            self.found[quote.id], self.documents[quote.version] = found, replace(document, version=quote.version)
        if not found and quote.ocr and document.problems and not ocr.is_on():
            notes.unchecked.append(f"A quote that OCR read from {quote.file}, {quote.place}. Install the extra `ocr`.")
        elif not found:
            notes.faults.append(f"{quote.file}, {quote.place}, does not have the quote “{short(quote.quote)}”")
        elif not whole:
            notes.unchecked.append(
                f"What was redacted from a quote in {quote.file}, {quote.place}. "
                f"Only the rest was found: “{short(quote.quote)}”"
            )

    def _in_part(self, quote: Evidence, document: Document) -> Evidence | None:
        """With what was taken out put back, since a statement may rest on that."""
        kept = quote.quote.removesuffix("…") if self._may_be_cut else quote.quote
        parts = kept.split(REDACTED) if self._may_be_blanked else [kept]
        if parts == [quote.quote] or not (found := _located(quote, document, parts)):
            return None
        text = document.blocks[found.block].text
        end = min(len(text), max(found.end, found.start + quote.end - quote.start))
        return found.model_copy(update={"end": end, "quote": text[found.start : end]})


def _located(quote: Evidence, document: Document, parts: list[str] | None = None) -> Evidence | None:
    """At its page, slide or cells. Its block is only tried first, since a later reader may part blocks anew."""
    pieces = (r"\s*".join(map(re.escape, part.split())) for part in parts or [quote.quote])
    pattern = re.compile(f".{{0,{_LONGEST_BLANK}}}?".join(pieces), re.S)
    numbers = [quote.block] * (0 <= quote.block < len(document.blocks))
    for number in (*numbers, *range(len(document.blocks))):
        block = document.blocks[number]
        if _is_at(block, quote):
            match = pattern.match(block.text, quote.start) or pattern.search(block.text)
            if match and (parts or (match[0] and block.cell_range(*match.span()) == quote.cell)):
                place = {"block": number, "start": match.start(), "end": match.end()}
                return quote.model_copy(update=place | {"quote": match[0], "file": quote.version})
    return None


def _is_at(block: Block, quote: Evidence) -> bool:
    return (block.page, block.slide, block.sheet) == (quote.page, quote.slide, quote.sheet)
