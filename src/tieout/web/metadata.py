"""What a page or a PDF says of itself: its title, date, canonical URL and DOI."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from urllib.parse import urljoin

from lxml.etree import ParserError
from lxml.html import HtmlElement

from tieout.readers.html import parse
from tieout.readers.pieces import Unreadable, clean
from tieout.web.hosts import host_of
from tieout.web.papers import dois_in
from tieout.web.published import published_on

_TITLES = ("citation_title", "dc.title", "og:title")
_DOIS = ("citation_doi", "prism.doi", "bepress_citation_doi", "dc.identifier", "dc.identifier.doi")
_LONGEST_TITLE = 300  # Characters.


@dataclass(frozen=True)
class Metadata:
    title: str = ""
    published: date | None = None
    canonical: str | None = None
    doi: str | None = None


def metadata_of(suffix: str, data: bytes, url: str) -> Metadata:
    """A damaged file says nothing of itself. It is for its reader to report the damage."""
    if suffix == ".webpage":
        with suppress(Unreadable, ParserError):
            return _of_page(parse(data.decode()), url)
    return _of_pdf(data) if suffix == ".pdf" else Metadata()


def _of_page(root: HtmlElement, url: str) -> Metadata:
    metas: dict[str, list[str]] = {}
    for meta in root.iter("meta"):
        name = meta.get("property") or meta.get("name") or ""
        metas.setdefault(name.lower(), []).append(meta.get("content", ""))
    titles = [title for name in _TITLES for title in metas.get(name, ())]
    titles += [root.xpath("string(//title[not(ancestor::svg)])"), root.xpath("string(//h1)")]
    return Metadata(
        title=next(filter(None, map(clean, titles)), "")[:_LONGEST_TITLE],
        published=published_on(root, metas),
        canonical=_canonical(root, url),
        doi=next((doi for name in _DOIS for content in metas.get(name, ()) for doi in dois_in(content)), None),
    )


def _canonical(root: HtmlElement, url: str) -> str | None:
    for link in root.iter("link"):
        if "canonical" in link.get("rel", "").lower().split() and (href := link.get("href", "").strip()):
            with suppress(ValueError):
                return whole if host_of(whole := urljoin(url, href)) else None
    return None


def _of_pdf(data: bytes) -> Metadata:
    import pypdfium2

    from tieout.readers.pdf import PDFIUM_LOCK  # The process has one PDFium, and so one lock for it.

    try:
        with PDFIUM_LOCK, pypdfium2.PdfDocument(data) as pdf:
            title, created = pdf.get_metadata_value("Title"), pdf.get_metadata_value("CreationDate")
    except (pypdfium2.PdfiumError, UnicodeError):
        return Metadata()
    published = None
    with suppress(ValueError):
        published = date.fromisoformat(created.removeprefix("D:")[:8])
    return Metadata(clean(title)[:_LONGEST_TITLE], published)
