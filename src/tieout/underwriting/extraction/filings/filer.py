"""Whose filing it is."""

import re
from collections.abc import Iterator

from tieout.evidence.quotes import cut
from tieout.underwriting.extraction.filings.filing import COVER_BLOCKS, Filing
from tieout.underwriting.extraction.filings.vocabulary import cues, either
from tieout.underwriting.extraction.names import named_statements
from tieout.underwriting.extraction.ranker import LABELLED, NAMED
from tieout.underwriting.extraction.statements import Statement

_LONGEST_NAME = 80
_OPENING = 400  # Characters of a paragraph.
_LISTED = re.compile(
    rf"(?P<name>[A-Z][\w&.]*(?:,? (?:[A-Z\d][\w&.]*|&|plc)){{0,5}}) "
    rf"(?:\([^()]*\) )?\((?:[^()]*[;,] )?{either('filing.exchanges')}[\w ,]{{0,20}}:"
)


def filer_names(filing: Filing) -> list[Statement]:
    named = named_statements(filing.document, filing.profile)
    guessed = (s for s in named if not cues("filing.not_a_name").search(str(s.fact.value).lower()))
    return [*_registrant(filing)] or [*_listed(filing)] or [*guessed]


def _registrant(filing: Filing) -> Iterator[Statement]:
    """A cover names its filer just above, or before, the words "exact name of registrant"."""
    for number, text in enumerate(filing.texts[:COVER_BLOCKS]):
        if caption := cues("filing.registrant").search(text):
            block, end = (number, caption.start() - 1) if caption.start() > 1 else (number - 1, None)
            name = filing.document.blocks[block].text[:end].strip(" _")
            if 1 < len(name) < _LONGEST_NAME and not cues("filing.not_a_name").search(name.lower()):
                yield filing.statement("operator_name", name, cut(filing.document, block, 0, end), LABELLED)
            return


def _listed(filing: Filing) -> Iterator[Statement]:
    """A release names its company before the ticker."""
    for number, block in enumerate(filing.document.blocks[:COVER_BLOCKS]):
        if found := _LISTED.search(block.text, 0, _OPENING):
            quote = cut(filing.document, number, *found.span())
            yield filing.statement("operator_name", found["name"], quote, NAMED)
            return
