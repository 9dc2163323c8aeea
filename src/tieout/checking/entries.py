"""Each figure of a passage, with the words that say what it is a figure of."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from tieout.checking.abbreviations import spelt_out
from tieout.checking.assertions import Role, Sentence, number_word, read_sentence
from tieout.checking.signs import cell_sign, sign_in
from tieout.checking.sources import Passage, Source
from tieout.checking.words import Bag, Word, bag_of, lexicon, metric_word, words_in
from tieout.evidence.figures import figures_of
from tieout.evidence.fiscal import When, completed, whens_in
from tieout.evidence.numbers import Figure
from tieout.evidence.quotes import Evidence
from tieout.evidence.sentences import sentences

_CHANGE = re.compile(
    r"(?<!ex)change|increase|decrease|growth|variance|\b(?:yoy|y/y|qoq|inc|dec)\b|\d (?:vs\.?|versus|v\.) |better|同比|环比|增减|变动|增长|增幅",
    re.I,
)
_CASH_EFFECT = re.compile(
    r"changes? in .*(?:assets|liabilities|working capital)|(?:increase|decrease)s?\)? in:?$", re.I
)
_OF_REVENUE = re.compile(r"(?:as )?(?:a )?(?:%|percent(?:age)?) (?:of|to) (?:total |net )*(?:revenues?|sales)", re.I)
_ASIDE = re.compile(
    r"\([^()]*\)|(?:,| [—–-]) (?:net of|less|including|\$?[\d.]+ par|par value|at cost|authorized).*|\bnet of .*"
)
# These head a list of other line items, and do not say what each of them measures.
HEADINGS = frozenset(
    f"@{name}"
    for name in [
        "current_assets",
        "current_liabilities",
        "equity",
        "operating_expenses",
        "operating_cash_flow",
        "investing_cash_flow",
        "financing_cash_flow",
    ]
)
_OUTLOOK = re.compile(r"guidance$|outlook$|^forecast|业绩预告|盈利预测", re.I)
_PRESENT = re.compile(r"\b(?:is|are|has|have|employs?|operates?)\b(?! been| \w+ed\b)")
_MARGINS = {"@gross_profit": "gross_margin", "@operating_income": "operating_margin", "@net_income": "net_margin"}


@dataclass(frozen=True, slots=True)
class Entry:
    passage: Passage
    figure: Figure  # Its span is within the block.
    own: tuple[Word, ...]  # Its row's label, or its phrase.
    frame: tuple[Word, ...]  # Its column's header and sub-heading, or the rest of its sentence.
    bags: tuple[Bag, Bag, Bag]  # What is offered by those two, and by the headings and text around them.
    segment: tuple[Word, ...]  # The part of the business under whose heading it stands.
    role: Role
    direction: int
    sign: int  # 1 for a profit or inflow, -1 for a loss or outflow, 0 where neither applies.
    when: When | None
    since: When | None
    is_cell: bool
    doubt: Word | None = None  # The word that makes it a forecast, a possibility or a denial.
    is_forecast: bool = False
    is_base: bool = False

    @property
    def written(self) -> str:
        return self.passage.block.text[self.figure.start : self.figure.end]

    @property
    def is_per_share(self) -> bool:
        said = self.bags[0] | self.bags[1] if self.is_cell else self.bags[0]
        return not said.isdisjoint(("per share", "@eps")) and self.figure.kind != "percent" and self.figure.scale == 1

    @property
    def evidence(self) -> Evidence:
        return self.passage.quoted(self.figure.start)


def entries_of(passage: Passage) -> list[Entry]:
    block, figures = passage.block, _figures(passage)
    if block.kind != "row":
        return list(_prose_entries(passage, figures))
    values = [figure for figure in figures if figure.alone and figure.kind != "date"]
    # Values under the same header, or under none, cannot be told apart.
    headed = Counter((figure.label, figure.column, figure.period, figure.kind == "percent") for figure in values)
    entries = [_cell_entry(passage, f) for f in values if headed[f.label, f.column, f.period, f.kind == "percent"] == 1]
    for cell in block.cells:  # A term sheet's cells hold sentences, each about its row's label.
        for start, end in sentences(block.text[cell.start : cell.end]):
            inner = replace(passage, start=cell.start + start, end=cell.start + end)
            if held := [f for f in figures if not f.alone and inner.start <= f.start < inner.end]:
                entries += (replace(entry, passage=passage) for entry in _prose_entries(inner, held))
    return entries


@lru_cache(maxsize=512)
def _figures(passage: Passage) -> list[Figure]:
    """Spans are within the block. Of a paragraph, only the one sentence is parsed."""
    block, document = passage.block, passage.source.document
    if block.kind == "row":
        return [figure for figure in figures_of(document, block) if passage.start <= figure.start < passage.end]
    return [_moved(figure, passage.start) for figure in figures_of(document, replace(block, text=passage.text))]


def _moved(figure: Figure, by: int) -> Figure:
    return replace(figure, start=figure.start + by, end=figure.end + by) if by else figure


@lru_cache(maxsize=4096)
def sentence_of(passage: Passage) -> Sentence:
    return read_sentence(passage.text, [_moved(figure, -passage.start) for figure in _figures(passage)])


@lru_cache(maxsize=8192)
def label_words(source: Source, text: str) -> tuple[Word, ...]:
    """The words of a label or heading, without its periods."""
    words = words_in(text, [(when.start, when.end) for when in whens_in(text)])
    return source.as_used(words, source.identity.mentions(text))


def with_implied_metric(words: Sequence[Word]) -> tuple[Word, ...]:
    """The words, with "operations used cash" and the like replaced by the line item that they mean."""
    for metric, needs in _implications():
        found = [next((word for word in words if word.term in terms), None) for terms in needs]
        if all(found) and all(word.kind != "metric" or word in found for word in words):
            kept = (word for word in words if word not in found or word.kind in ("loss", "gain"))
            return (*kept, metric_word(metric, min(word.start for word in found if word)))
    if not any(
        word.kind in ("metric", "plain", "han", "gain", "loss", "name", "verb") for word in words
    ):  # "Cash" alone is the balance.
        return tuple(metric_word("cash", word.start) if word.term == "cash" else word for word in words)
    return tuple(words)


@lru_cache(maxsize=1)
def _implications() -> list[tuple[str, list[set[str]]]]:
    def terms(choice: str) -> set[str]:
        return {name if name[0] == "@" else words_in(name.replace("_", " "))[0].term for name in choice.split("|")}

    return [(metric, list(map(terms, way.split()))) for metric, ways in lexicon().implied.items() for way in ways]


def _cell_entry(passage: Passage, figure: Figure) -> Entry:
    source, block = passage.source, passage.block
    label, column = figure.label, figure.column
    own = with_implied_metric(label_words(source, _without_asides(label)))
    frame, section = (label_words(source, _without_asides(text)) for text in (column, block.section))
    is_headed = any(word.kind == "metric" for word in frame)  # A title may name what the other columns hold too.
    frame += tuple(word for word in section if not (is_headed and word.kind == "metric"))
    own_bag, frame_bag = bag_of((*own, *label_words(source, label))), bag_of(frame)
    if figure.kind == "percent":
        own, own_bag = _as_ratio(
            own, own_bag, is_of_revenue=bool(_OF_REVENUE.search(f"{label} {column} {block.section}"))
        )
    segment = label_words(source, source.segment_headings[passage.index])
    around = bag_of(
        (*label_words(source, passage.caption), *segment, *label_words(source, block.sheet or ""), *source.title)
    )
    is_change = bool(_CHANGE.search(column)) or (
        figure.kind == "percent"
        and bool(_CHANGE.search(f"{label} {block.section}"))
        and not _CASH_EFFECT.search(block.section)
    )
    is_change = is_change or bool(re.match(r"(?:net|total) \(?(?:in|de)crease|(?:net )?change in", label, re.I))
    is_cash_effect = bool(_CASH_EFFECT.search(block.section)) and not label.lower().startswith(("net cash", "cash"))
    when = _cell_when(figure)
    if when is None and is_change:
        when = _compared(passage, figure)
    elif when and when.back and not when.year and (heading := _heading_when(passage)):
        when = completed(when, heading)
    return Entry(
        passage, figure, own, frame, (own_bag, frame_bag, around), segment,
        role="change" if is_change or is_cash_effect else "level",
        direction=0 if is_cash_effect or not is_change else 1 if figure.value > 0 else -1,
        sign=cell_sign(figure, f"{label} {column}", f"{block.section} {passage.caption[:120]}", (*own, *(w for w in frame if w.term not in HEADINGS))),
        when=when or _heading_when(passage), since=None, is_cell=True,
        is_forecast=bool(figure.period and figure.period.forecast) or any(word.kind == "forecast" for word in (*own, *frame)),
    )  # fmt: skip


def _without_asides(label: str) -> str:
    """A label without what is said in passing, as in "Receivables, net of allowances (Note 4)"."""
    return _ASIDE.sub(
        lambda aside: (
            aside[0] if re.fullmatch(r"\((?:loss|income|benefit|diluted|basic)\w*\)", aside[0], re.I) else " "
        ),
        label,
    )


def _as_ratio(own: tuple[Word, ...], bag: Bag, *, is_of_revenue: bool) -> tuple[tuple[Word, ...], Bag]:
    """ "Gross profit as a % of revenue" is the gross margin."""
    profit = next((word for word in own if word.term in _MARGINS), None)
    if not profit or not is_of_revenue:
        return own, bag
    margin = metric_word(_MARGINS[profit.term])
    margin = margin._replace(keys=(margin.term, profit.term))
    return (*(word for word in own if word.kind != "metric"), margin), bag | {margin.term, "@revenue"}


def _cell_when(figure: Figure) -> When | None:
    named = [when for when in whens_in(figure.column) if when.year or when.day or when.closes or when.back]
    period = figure.period
    read = When(year=period.year, months=period.months, day=period.end, exact=True) if period else None
    if _CHANGE.search(figure.column) and len(named) > 1:  # As in "2022 vs. 2021".
        return max(named, key=lambda when: when.year or 0)
    whole = named[0] if named else None
    for other in named[1:]:
        whole = completed(whole, other) if whole and not (whole.year and other.year) else whole
    if whole and whole.closes and not whole.day:  # A quarter that is named, not dated, may be a fiscal one.
        return completed(whole, When(year=period.year)) if period else whole
    return replace(read, at_close=bool(whole and whole.at_close)) if read and not (whole and whole.back) else whole


def _compared(passage: Passage, figure: Figure) -> When | None:
    """A column of changes has no period of its own: it is that of the later of the two columns before it."""
    before = [f for f in _figures(passage) if f.start < figure.start and f.alone and f.period]
    latest = max(before[-2:], key=lambda f: (f.period.year, str(f.period.end)) if f.period else (), default=None)
    return _cell_when(latest) if latest else None


def _heading_when(passage: Passage) -> When | None:
    """The period of a table with none in its columns, where its lead-in names just one."""
    named = [when for when in whens_in(f"{passage.block.section} {passage.caption}") if when.year or when.day]
    return named[0] if len({(when.year, when.day) for when in named}) == 1 else None


def _prose_entries(passage: Passage, figures: Sequence[Figure]) -> Iterator[Entry]:
    if all(figure.kind == "date" for figure in figures):
        return
    source, block, sentence = passage.source, passage.block, sentence_of(passage)
    company = source.identity.mentions(sentence.text)
    everything = source.as_used(sentence.words, company)
    label = label_words(source, f"{figures[0].label} {figures[0].column}")
    segment = label_words(source, source.segment_headings[passage.index])
    earlier = block.text[max(0, passage.start - 400) : passage.start]
    above = (*label_words(source, block.section), *_lead_in(passage))
    around = bag_of((*above, *spelt_out(words_in(earlier), source.abbreviations), *segment, *source.title))
    is_outlook = any(word.kind == "forecast" for word in _lead_in(passage)) or bool(_OUTLOOK.search(block.section))
    numbers = bag_of(number_word(assertion.figure) for assertion in sentence.assertions)
    for assertion in (assertion for assertion in sentence.assertions if assertion.words or label):
        own = (*label, *with_implied_metric(source.as_used(assertion.words, company)))
        figure = _moved(assertion.figure, passage.start)
        leading = [w for w in sentence.words_between(assertion.clause[0], assertion.figure.start)]
        doubt = next(
            (w for w in leading if w.kind in ("forecast", "hedge") or (w.kind == "negation" and w in assertion.words)),
            None,
        )
        when = assertion.when
        if (not when or not (when.year or when.day)) and not _PRESENT.search(sentence.text):
            inherited = _period_before(passage)
            when = (
                completed(
                    when,
                    When(
                        year=inherited.year,
                        day=None if when.closes else inherited.day,
                        exact=inherited.exact,
                        months=inherited.months,
                        closes=inherited.closes,
                    ),
                )
                if when and inherited
                else when or inherited
            )
        yield Entry(
            passage, figure, own, everything, (bag_of(own), bag_of(everything) | numbers, around), segment,
            assertion.role, -1 if assertion.role == "change" and figure.value < 0 else assertion.direction, sign_in(sentence.text, assertion), when, assertion.since, False,
            doubt and doubt._replace(start=doubt.start + passage.start, end=doubt.end + passage.start),
            is_forecast=(is_outlook and not assertion.is_base) or bool(doubt and doubt.kind == "forecast"), is_base=assertion.is_base,
        )  # fmt: skip


def _lead_in(passage: Passage) -> tuple[Word, ...]:
    """The words that introduce a list of which the passage is an item."""
    for block in passage.source.document.blocks[max(0, passage.index - 6) : passage.index][::-1]:
        if block.kind != "paragraph":
            break
        if block.text.endswith((":", "：")):
            return label_words(passage.source, block.text[-200:])
    return ()


def _period_before(passage: Passage) -> When | None:
    """The period under discussion: the first in the nearest sentence before that names one, or the heading's."""
    text = passage.block.text
    earlier = [text[start:end] for start, end in sentences(text) if end <= passage.start][-3:]
    for sentence in (*reversed(earlier), passage.block.section):
        if named := [when for when in whens_in(sentence) if when.year or when.day or when.closes]:
            return named[0]
    return None
