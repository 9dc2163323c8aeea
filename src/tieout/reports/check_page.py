"""A checked draft as one HTML file that loads nothing and runs no script."""

import re
from collections.abc import Sequence
from datetime import date

from pydantic import BaseModel

from tieout.evidence.document import Document
from tieout.evidence.quotes import Evidence
from tieout.policy.resources import Standing
from tieout.reports.checked import CheckedDraft, Passage
from tieout.reports.render import environment_for
from tieout.reports.words import stamp_of

_STAMP = re.compile(r"Checked by Tieout on .{8,24}, run [0-9a-f]{12}")  # As the template writes it.
_OPENING_BLOCKS = 8


class CheckPage(BaseModel, frozen=True):
    result: CheckedDraft
    passages: tuple[Passage, ...]
    today: date


def check_page(page: CheckPage, standing: Standing) -> str:
    environment = environment_for()
    quotes = {quote.id: quote for quote in page.result.evidence}
    environment.filters["exhibits"] = lambda ids: _exhibits([quotes[item] for item in ids])
    template = environment.get_template("check.html.j2")
    return template.render(**dict(page), quotes=quotes, standing=standing, stamp=stamp_of(standing, "en")) + "\n"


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
