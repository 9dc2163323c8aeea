"""A checked draft as one HTML file that loads nothing and runs no script."""

import re
from collections.abc import Sequence
from datetime import date

from jinja2 import Environment, PackageLoader, StrictUndefined

from tieout.evidence.document import Document
from tieout.evidence.quotes import Evidence
from tieout.reports.checked import CheckedDraft, Passage

_STAMP = re.compile(r"Checked by Tieout on .{8,24}, run [0-9a-f]{12}")  # As the template writes it.
_OPENING_BLOCKS = 8


def check_page(result: CheckedDraft, passages: Sequence[Passage], today: date) -> str:
    environment = Environment(
        loader=PackageLoader("tieout.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    quotes = {quote.id: quote for quote in result.evidence}
    environment.filters["exhibits"] = lambda ids: _exhibits([quotes[item] for item in ids])
    page = environment.get_template("check.html.j2")
    return page.render(result=result, passages=passages, quotes=quotes, today=today) + "\n"


def _exhibits(quotes: Sequence[Evidence]) -> dict[str, dict[str, list[str]]]:
    """Each place once, with each of its quotes once, and beside a quote its columns and any new scale note."""
    places: dict[str, dict[str, list[str]]] = {}
    for quote in quotes:
        rows = places.setdefault(f"{quote.file}, {quote.place}", {})
        notes = rows.setdefault(quote.quote.replace("\t", " · "), [])
        for note in quote.context.split("; ") if quote.context else ():
            if note.startswith("column") and note not in notes:
                notes.insert(sum(other.startswith("column") for other in notes), note)
            elif not any(note in shown for shown in rows.values()):
                notes.append(note)
    return places


def is_check_page(document: Document) -> bool:
    """Whether it is such a page, even one that was renamed or printed to PDF."""
    return any(_STAMP.search(block.text) for block in document.blocks[:_OPENING_BLOCKS])
