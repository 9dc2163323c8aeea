"""A bundle's page against the one that its claims give."""

from collections.abc import Iterator
from itertools import zip_longest

import lxml.html

from tieout.evidence.report import Grid
from tieout.reports.bundle import CLAIMS, PAGE, Manifest, page_maker
from tieout.reports.check_page import CheckPage
from tieout.service.papers import Paper, rendered, report_of
from tieout.service.verifying.notes import Notes, short

_WORDS_BEFORE, _WORDS_AFTER = 4, 6


def compare_page(page: bytes, paper: Paper, manifest: Manifest, notes: Notes) -> None:
    written = rendered(paper, "html", manifest.standing).encode()
    if page == written:
        return
    shown, expected = _text_of(page), _text_of(written)
    difference = _first_difference(shown.split(), expected.split())
    if manifest.page_maker == page_maker():
        notes.faults.append(f"{PAGE} does not say what {CLAIMS} does. {difference}")
        return
    lost = (text for text in map(_flat, _contents(paper)) if f" {text} " in expected and f" {text} " not in shown)
    notes.faults += (f"{PAGE} does not say what {CLAIMS} does: “{short(text)}”" for text in lost)
    notes.unchecked.append(
        f"The ruling, standing, headings and charts of {PAGE}, and whether anything was added to it or changed in "
        f"one place of several. It says that other templates made it, of Tieout {short(manifest.tieout)}. {difference}"
    )


def _contents(paper: Paper) -> Iterator[str]:
    """What the page of every version shows."""
    report = report_of(paper)
    yield from (quote.quote for quote in report.evidence)
    if isinstance(paper, CheckPage):
        yield from (stretch.text for passage in paper.passages for stretch in passage.all_stretches)
        yield from (claim.reason for claim in paper.result.claims)
        return
    yield from (report.basis, *(claim.text for claim in report.claims()))
    for part in (part for section in report.sections for part in section.parts if isinstance(part, Grid)):
        yield from (" ".join(map(str, row)) for row in part.rows if all(isinstance(cell, str) for cell in row))


def _first_difference(shown: list[str], expected: list[str]) -> str:
    at = next((n for n, (one, other) in enumerate(zip_longest(shown, expected)) if one != other), None)
    if at is None:
        return "Its words agree, but its markup or styles do not."
    has, wanted = (short(" ".join(w[max(0, at - _WORDS_BEFORE) : at + _WORDS_AFTER])) for w in (shown, expected))
    return f"The first difference is “{has}”, for “{wanted}”."


def _text_of(page: bytes) -> str:
    """With a space at each end, so that whole words can be looked for."""
    root = lxml.html.document_fromstring(b"<p></p>" + page, lxml.html.HTMLParser(encoding="utf-8"))
    return f" {_flat(' '.join(map(str, root.xpath('//text()[not(parent::style)]'))))} "


def _flat(text: str) -> str:
    return " ".join(text.replace("\t", " · ").split())
