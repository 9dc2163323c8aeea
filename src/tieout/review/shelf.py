"""Which of the supplied documents a reference means."""

import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import PurePosixPath
from urllib.parse import unquote

from tieout.checking.findings import Place
from tieout.evidence.document import Document
from tieout.evidence.fiscal import whens_in
from tieout.evidence.numerals import narrow
from tieout.evidence.periods import dates_in
from tieout.reports.checked import Citation
from tieout.retrieval.filings import Filing, filing_of, forms_in
from tieout.retrieval.identity import Identity, identity_of, opening_of
from tieout.retrieval.terms import stem
from tieout.review.paging import printed_pages
from tieout.review.references import FILE_ENDING, KIND_OF_DOCUMENT, SAME_AS_BEFORE, URL, Reference, names_a_document

_TITLE_BLOCKS, _LONGEST_TITLE, _OPENING_CHARACTERS = 8, 120, 3_000
_LEAST_SHARE_OF_PAIRS = 0.5  # Chinese titles are shortened by dropping characters from the middle.
_FILLER = re.compile(
    r"\b(?:the|an?|of|on|in|at|for|to|and|per|see|also|cf|its|their|form|dated|filed|signed|executed|final|latest|fiscal"
    r"|year|ended|quarter|first|second|third|fourth|company|management|borrower|inc|corp|llc|ltd|sec|pdf|no|attached"
    r"|sources?|(?:[FC]Y|Q|H)\s?\d+\w*|\dQ\w*|(?:19|20)\d\d)\b|['’]s\b|\d{4}\s?年度?|[详参]?见|根?据|公司|的",
    re.I,
)
_NO_ONE_SOURCE = re.compile(
    r"(?:(?:company|public|sec|regulatory) (?:filings?|reports?|data|information|disclosures?|documents)"
    r"|data room|filings|company"
    r"|(?:[\w&’' ]+ )?(?:analysis|calculations?|(?<!bloomberg )estimates?)"
    r"|公司(?:资料|公告|数据)|.{0,12}(?:整理|测算|计算))",
    re.I,
)
_SLIDE = re.compile("slide|幻灯片", re.I)
_OTHER_NAMES = (
    "deck presentation slides pitch pptx",
    "model workbook spreadsheet xlsx xlsm xls ods",
    "email mail eml msg",
    "agreement contract msa",
    "accounts financials statements fs",
    "quote quotation",
    "audited audit auditor",
)
_ONE_NAME = {stem(word): stem(names.split()[0]) for names in _OTHER_NAMES for word in names.split()}
_IN_AN_ANNUAL_REPORT = "audited consolidated financial statements"


class _Volume:
    """A document, with what is worked out about it only if a reference needs it."""

    def __init__(self, document: Document) -> None:
        self.document, self.path = document, PurePosixPath(document.file)
        self.name = _words(f"{self.path.name} {'' if self.path.parent.suffix else self.path.parent}")

    @cached_property
    def title(self) -> set[str]:
        lines = [b.text for b in self.document.blocks[:_TITLE_BLOCKS] if b.kind == "heading" or self._is_title(b.text)]
        is_annual = self.filing and self.filing.form == "annual report"
        return _words(" ".join([*lines[:3], _IN_AN_ANNUAL_REPORT if is_annual else ""]))

    @staticmethod
    def _is_title(line: str) -> bool:
        return len(line) <= _LONGEST_TITLE and not re.search(r"[.。](?:\s|$)|\t", line.replace("No.", ""))

    @cached_property
    def opening(self) -> str:
        return opening_of(self.document, _OPENING_CHARACTERS)

    @cached_property
    def filing(self) -> Filing | None:
        return filing_of(self.document)

    @cached_property
    def identity(self) -> Identity:
        return identity_of(self.document)

    @cached_property
    def printed(self) -> dict[int, list[int]]:
        return printed_pages(self.document)

    @cached_property
    def length(self) -> int:
        """In pages or slides. Nought for a format that has none."""
        return max((block.page or block.slide or 0 for block in self.document.blocks), default=0)

    def fit(self, reference: Reference) -> int:
        """How well a description such as "2025 audited accounts" fits. Nought if any part of it does not."""
        name, forms = reference.name, forms_in(reference.name)
        if forms and not (self.filing and self.filing.form == forms[0][0]):
            return 0
        company = self.identity.mentions(name)
        dates = [(date.start, date.end) for date in dates_in(name)]
        for start, end in (*company, *dates, *(span for _, span in forms)):
            name = name[:start] + " " * (end - start) + name[end:]
        words = _words(_FILLER.sub(" ", name))
        pairs = {word for word in words if not word.isascii()}
        kinds = _words(" ".join(KIND_OF_DOCUMENT.findall(name))) - pairs
        known = self.name | self.title
        if kinds - known or len(pairs & known) < _LEAST_SHARE_OF_PAIRS * len(pairs) or not self._is_of(reference):
            return 0
        if (unknown := words - pairs - known) and unknown - _words(self.opening):
            return 0
        return 3 * len(words & self.name) + 2 * len(words & self.title) + len(forms) + len(company)

    def _is_of(self, reference: Reference) -> bool:
        """Whether it is of the year and quarter named. A full date may be that of publication."""
        whens = [when for when in whens_in(reference.name) if not when.day]
        whens += (when for remark in reference.remarks if len(remark) < 16 for when in whens_in(remark) if not when.day)
        years, filing = {when.year for when in whens if when.year}, self.filing
        if filing and filing.year:
            quarters = {-(-when.closes // 3) for when in whens if when.closes}
            return filing.year in (years or [filing.year]) and filing.quarter in (quarters or [filing.quarter])
        dated = self.path.name if re.search(r"(?:19|20)\d\d", self.path.name) else self.opening
        return not years or any(str(year) in dated for year in years)


class Shelf:
    def __init__(self, documents: Sequence[Document]) -> None:
        self._volumes = [_Volume(document) for document in documents]
        self._found: dict[Reference, list[_Volume]] = {}

    def holds(self, reference: Reference) -> bool:
        return bool(reference.name and self._meant_by(reference))

    def has_file_named(self, words: str) -> bool:
        wanted = _words(_FILLER.sub(" ", words))
        return len(wanted) > 1 and any(wanted <= _words(volume.path.stem) for volume in self._volumes)

    def cite(self, reference: Reference, before: Sequence[Place]) -> Citation | None:
        """None for one that names nothing in particular. "Ibid." and a bare page go back to the places `before`."""
        repeats = bool(SAME_AS_BEFORE.search(reference.text))
        if reference.name and not repeats:
            volumes = self._meant_by(reference)
            if _NO_ONE_SOURCE.fullmatch(reference.name) and not (volumes and names_a_document(reference.name)):
                return None
        elif repeats and not reference.pages and before:
            return Citation(text=reference.text, places=tuple(before))
        elif repeats or reference.pages:
            volumes = [volume for volume in self._volumes if volume.document.file in {place.file for place in before}]
            volumes = volumes or ([] if repeats else self._paged(slides=bool(_SLIDE.search(reference.text))))
        else:
            return None
        return _citation(reference, volumes)

    def _paged(self, *, slides: bool) -> list[_Volume]:
        paged = [volume for volume in self._volumes if volume.length]
        return [v for v in paged if bool(v.document.blocks[0].slide) == slides] or paged or self._volumes

    def _meant_by(self, reference: Reference) -> list[_Volume]:
        if reference not in self._found:
            self._found[reference] = self._named(unquote(reference.name)) or self._described(reference)
        return self._found[reference]

    def _named(self, text: str) -> list[_Volume]:
        """The files whose path, or else whose name, the text gives."""
        lengths = [
            max((len(name) for name in (v.document.file, v.path.name) if _gives(text, name)), default=0)
            for v in (self._volumes if FILE_ENDING.search(text) else ())
        ]
        return _best(self._volumes, lengths)

    def _described(self, reference: Reference) -> list[_Volume]:
        name = URL.sub("", reference.name)
        # A link may be to the published copy of a file that was supplied, but only its wording can show that.
        if FILE_ENDING.search(name) or (name != reference.name and not names_a_document(name)):
            return []
        described = Reference("", name, remarks=reference.remarks)
        return _best(self._volumes, [volume.fit(described) for volume in self._volumes])


def _citation(reference: Reference, volumes: Sequence[_Volume]) -> Citation:
    readable = [volume for volume in volumes if volume.document.blocks]
    places = []
    for volume in readable:
        pages = reference.pages if volume.length else ()
        found = [[*volume.printed.get(page, ()), *([page] if 0 < page <= volume.length else ())] for page in pages]
        if all(found):
            places.append(Place(file=volume.document.file, pages=tuple(sorted({at for each in found for at in each}))))
    if places:
        return Citation(text=reference.text, places=tuple(places))
    if not readable:
        fault = f"{volumes[0].document.file} could not be read" if volumes else "no such source was supplied"
    else:
        longest = max(readable, key=lambda volume: volume.length)
        unit = "slide" if longest.document.blocks[0].slide else "page"
        fault = f"the text of {longest.document.file} ends at {unit} {longest.length}"
    return Citation(text=reference.text, fault=fault)


def _best(volumes: Sequence[_Volume], scores: Sequence[int]) -> list[_Volume]:
    top = max(scores, default=0)
    return [volume for volume, score in zip(volumes, scores, strict=False) if 0 < score == top]


def _gives(text: str, name: str) -> bool:
    at = narrow(text).casefold().find(narrow(name).casefold())
    return at >= 0 and not re.fullmatch(r"[A-Za-z\d_-]", text[at - 1 : at] if at else "")


def _words(text: str) -> set[str]:
    """Stems, with one for the several names of a kind of document, and pairs of Chinese characters."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", re.sub(r"(?i)\be-mail", "email", text))
    stems = map(stem, re.findall(r"[A-Za-z]{2,}|\d+", text))
    return {_ONE_NAME.get(word, word) for word in stems} | set(re.findall(r"(?=([一-鿿]{2}))", text))
