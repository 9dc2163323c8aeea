"""Walking a draft from top to bottom: what each sentence stands under, and which "Source:" line covers it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from tieout.evidence.document import Conventions
from tieout.evidence.figures import is_value
from tieout.evidence.units import scale_in
from tieout.readers.pieces import Piece
from tieout.reports.checked import Passage, PassageKind, Position, Stretch
from tieout.review.citations import LINK, SOURCE_LABEL, unlinked
from tieout.review.drafts import Draft, is_row
from tieout.review.markdown import CODE
from tieout.review.notes import Entry, notes_near
from tieout.review.paragraphs import enter_aside, enter_prose
from tieout.review.prose import Sentence
from tieout.review.screening import has_verb, states_a_figure, states_an_amount, why_left_out
from tieout.review.tables import Surroundings, enter_table
from tieout.review.worksheet import Worksheet

_BULLET = re.compile(
    r"[•·▪●◦■\ue000-\uf8ff]\s?(?:\[[ x]\] )?|[-–*] |\d{1,2}[.)] |\d{1,2}、|[(（](?:\d{1,2}|[a-z])[)）]\s?"
)
_SOURCE_LINE = re.compile(rf"(?:^|(?<=[.。;；] )|(?<=[。；])){SOURCE_LABEL}")
_CAPTION = re.compile(r"^(?:(?i:table|exhibit|figure|chart)\s\d|[表图]\s?\d)|\b(?:below|follow(?:s|ing))\b|如下|下表")
_TABLE_NOTE = re.compile(r"[*_]*(?:Notes?\b|注)")
_SPEAKS_FOR_ALL = re.compile(r"all (?:\w+ )?(?:amounts|figures)|unless otherwise|除特别", re.I)
_STOPS = (".", "。", "?", "？")


@dataclass
class Outline:
    draft: Draft
    sheet: Worksheet
    entries: dict[int, Entry]
    conventions: Conventions
    passages: list[Passage] = field(default_factory=list)
    title: str = ""
    heading: Sentence | None = None
    above: list[Sentence] = field(default_factory=list)  # How each paragraph since the last heading or table ends.
    standing_note: str = ""
    paragraphs: int = 0
    tables: int = 0
    block_start: int = 0  # The first claim of the last table, list or paragraph; on a slide, of the slide.
    slide_sources: list[str] = field(default_factory=list)

    def walk(self) -> list[Passage]:
        pieces, page = self.draft.pieces, None
        for start, end in self._blocks():
            piece = pieces[start]
            if not start or _page(piece) != page:
                page, self.sheet.notes = _page(piece), notes_near(piece, pieces, self.entries)
                if piece.slide:
                    self._open_section(None)
            if end - start > 1 or (is_row(piece) and any(is_value(slot.text) for slot in piece.slots)):
                self._table(start, end)
            else:
                self._paragraph(start)
        self._open_section(None)
        return self.passages

    def _blocks(self) -> Iterator[tuple[int, int]]:
        """Tables whole, and everything else a piece at a time."""
        pieces, start = self.draft.pieces, 0
        in_table = [
            is_row(piece) and n not in self.entries and not _SOURCE_LINE.match(piece.text)
            for n, piece in enumerate(pieces)
        ]
        for end in range(1, len(pieces) + 1):
            if end == len(pieces) or not (in_table[end - 1] and in_table[end] and _goes_on(*pieces[end - 1 : end + 1])):
                yield start, end
                start = end

    def _open_section(self, heading: Sentence | None) -> None:
        """A slide's source line may come before the shapes that it stands under, so it is applied at the end."""
        self.sheet.attribute(self.block_start, self.slide_sources)
        self.heading, self.above, self.slide_sources, self.block_start = heading, [], [], len(self.sheet.claims)

    def _open_block(self, piece: Piece) -> None:
        if not piece.slide:
            self.block_start = len(self.sheet.claims)

    def _table(self, start: int, end: int) -> None:
        pieces = self.draft.pieces
        over = [*(line for line in self.above[:-3:-1] if _introduces(line.plain)), *filter(None, [self.heading])]
        below = [p.text for p in pieces[end : end + 2] if _TABLE_NOTE.match(p.text) or _SOURCE_LINE.match(p.text)]
        # "Source: 10-K, p. 36 (revenue by segment)" may be all that says what the figures are.
        subjects = [words for line in below for words in re.findall(r"\(([a-z][^()]*)\)", line)]
        around = Surroundings(
            context=(*(line.plain for line in over[:-1]), *subjects, *(line.plain for line in over[-1:]), self.title),
            references=next((line.references for line in over if line.references), ()),
            scale_note=next(filter(scale_in, [*(line.plain for line in over), *below, self.standing_note]), ""),
            conventions=self.conventions,
        )
        self._open_block(pieces[start])
        self.tables, self.above = self.tables + 1, []
        places = [self._place(n, row=n - start + 1) for n in range(start, end)]
        rows = enter_table(self.sheet, pieces[start:end], places, around)
        self.passages.append(Passage(kind="table", rows=rows, page=_page(pieces[start])))

    def _paragraph(self, index: int) -> None:
        self.paragraphs += 1
        piece, place = self.draft.pieces[index], self._place(index)
        if piece.text.startswith(CODE):
            self._add("code", [self.sheet.leave(Sentence.of(piece.text.removeprefix(CODE)), "code", place)], piece)
            return
        if index in self.entries:
            self._add("note", self._note(piece.text, self.entries[index], place), piece)
        elif piece.role == "margin":
            self._add("note", enter_aside(self.sheet, piece.text, "page furniture", self.title, place), piece)
        elif piece.role == "heading" or self._looks_like_heading(piece):
            self._add("heading", [self._heading(piece.text, place)], piece)
        elif self._is_subtitle(index):
            self._add("note", [self.sheet.leave(self.sheet.prose(piece.text).whole(), "byline", place)], piece)
        else:
            self._text(piece, place)
        for picture in (link for link in LINK.finditer(piece.text) if link["picture"]):
            self._add("note", [self.sheet.leave(Sentence.of(f"[{picture['words']}]"), "picture", place)], piece)
            self._open_block(piece)

    def _add(self, kind: PassageKind, stretches: Iterable[Stretch], piece: Piece) -> None:
        if shown := tuple(stretches):
            self.passages.append(Passage(kind=kind, stretches=shown, page=_page(piece)))

    def _looks_like_heading(self, piece: Piece) -> bool:
        """Outside Markdown, a heading is often just a short line in bold."""
        text = piece.text
        if self.sheet.is_markdown or (piece.slide and self.heading) or len(text) > (100 if " " in text else 24):
            return False
        is_text = re.search(r"[,;:；：]$|^[•·▪●◦■–-]|\[", text) or _SOURCE_LINE.match(text)
        return not is_text and _is_fragment(text) and why_left_out(text, is_cited=False) in (None, "label")

    def _is_subtitle(self, index: int) -> bool:
        piece = self.draft.pieces[index]
        text = self.sheet.prose(piece.text).whole()
        is_own_line = not (_BULLET.match(piece.text) or text.references or scale_in(text.plain) or not text.plain)
        return index == 1 and bool(self.title) and is_own_line and _is_fragment(text.plain)

    def _heading(self, text: str, place: Position) -> Stretch:
        heading = self.sheet.prose(text).whole()
        self._open_section(heading)
        context = [self.title]
        if not self.sheet.claims and not self.title:
            self.title = heading.plain
        if not states_a_figure(heading.plain):
            return self.sheet.leave(heading, "heading", place)
        number = _BULLET.match(heading.plain)
        return self.sheet.claim(heading, heading.plain[number.end() if number else 0 :], context, (), place)

    def _text(self, piece: Piece, place: Position) -> None:
        text = piece.text
        bullet, source = _BULLET.match(text), _SOURCE_LINE.search(text)
        if source and states_an_amount(re.split(r"[.;] |[。；]", unlinked(text[source.end() :], {}))[0]):
            source = None  # As in "Sources: a $5m loan".
        body = text[bullet.end() if bullet else 0 : source.start() if source else None].strip()
        prose = self.sheet.prose(body)
        whole = prose.whole()
        is_aside = not whole.plain.strip(".。") or bool(_TABLE_NOTE.match(body))
        if not is_aside and not (bullet and self.passages and self.passages[-1].kind == "item"):
            self._open_block(piece)
        lead_in = [line for line in self.above[-1:] if (bullet or piece.slide) and _leads_in(line, piece)]
        stretches = [Stretch(text=bullet[0].strip() if re.match(r"\W?\w", bullet[0]) else "•")] if bullet else []
        stretches += enter_prose(self.sheet, body, [*lead_in, *filter(None, [self.heading])], self.title, place)
        if source:
            self._cite_for_block(self._listed(text[source.end() :]), piece)
            stretches += enter_aside(self.sheet, text[source.start() :], "source line", self.title, place)
        elif is_aside:
            self._cite_for_block(whole.references, piece)
        if not is_aside and (not (bullet or lead_in) or whole.plain.endswith((":", "："))):
            self.above.append(prose.sentences()[-1])
        if _SPEAKS_FOR_ALL.search(whole.plain) and scale_in(whole.plain):
            self.standing_note = whole.plain
        self._add("item" if bullet else "note" if is_aside else "paragraph", stretches, piece)

    def _listed(self, sources: str) -> Sequence[str]:
        marks = self.sheet.prose(sources).whole()
        is_all_marks = marks.references and not re.search(r"\w", marks.plain)  # As in "Source: [1]".
        return marks.references if is_all_marks else [unlinked(sources, self.sheet.notes)]

    def _cite_for_block(self, references: Sequence[str], piece: Piece) -> None:
        if piece.slide:
            self.slide_sources += references
        else:
            self.sheet.attribute(self.block_start, references)

    def _note(self, text: str, entry: Entry, place: Position) -> list[Stretch]:
        stretches = [Stretch(text=f"[{entry.label.lstrip('^')}]")] if entry.body else []
        if not entry.reference:
            return [*stretches, *enter_prose(self.sheet, text[entry.body :], (), self.title, place)]
        first = len(self.sheet.claims)
        stretches += enter_aside(self.sheet, text[entry.body :], "reference", self.title, place)
        self.sheet.attribute(first, [entry.reference])
        return stretches

    def _place(self, index: int, row: int | None = None) -> Position:
        piece, line = self.draft.pieces[index], self.draft.lines[index] if self.draft.lines else None
        paragraph = None if line or piece.page or piece.slide or row else self.paragraphs
        table = self.tables if row else None
        return Position(line=line, page=piece.page, slide=piece.slide, paragraph=paragraph, table=table, row=row)


def _goes_on(last: Piece, row: Piece) -> bool:
    return not row.opens_table and (last.role == "row") == (row.role == "row")


def _is_fragment(text: str) -> bool:
    is_short = len(text.split()) <= 12 and (" " in text or len(text) <= 24)
    return is_short and not (text.endswith(_STOPS) or has_verb(text) or states_a_figure(text))


def _introduces(line: str) -> bool:
    """As opposed to the end of a paragraph that merely comes before."""
    return bool(_CAPTION.search(line) or scale_in(line)) or line.endswith((":", "：")) or _is_fragment(line)


def _leads_in(line: Sentence, item: Piece) -> bool:
    """Every line of a slide is a bullet, so there it takes a colon to make one a lead-in."""
    return line.plain.endswith((":", "：")) if item.slide else _introduces(line.plain)


def _page(piece: Piece) -> str | None:
    return f"page {piece.page}" if piece.page else f"slide {piece.slide}" if piece.slide else None
