"""The sheets that any report gives: its summary, its claims, its workings and its quotes."""

from collections.abc import Iterable, Iterator, Mapping

from tieout.evidence.claims import Claim
from tieout.evidence.quotes import Evidence
from tieout.evidence.report import Entry, Grid, Items, Prose, Report, Section
from tieout.policy.resources import Standing
from tieout.reports.citations import Citations, origin, place_of, source_of
from tieout.reports.sheets import Book, Content, Formula, Number, Text, fixed, translated
from tieout.reports.words import stamp_of, verdict_of, words_in


def as_xlsx(report: Report, standing: Standing) -> bytes:
    book = opened(report, standing)
    _add_claims(book, report)
    _add_workings(book, report)
    add_quotes(book, report)
    return book.close()


def opened(report: Report, standing: Standing, notes: Iterable[str] = ()) -> Book:
    """A workbook with the report's first page."""
    stamp = stamp_of(standing, report.language)
    book = Book(report.title, stamp)
    sheet = book.sheet(words_in(report.language)["summary"], (40, 110))
    for text, style in ((report.title, "title"), (report.subtitle, "note"), (stamp, "note"), ("", "note")):
        sheet.add(Text(text, style))
    sheet.add(Text(verdict_of(report), "strong"), " ".join([*(claim.text for claim in report.lead), report.basis]))
    for section in (section for section in report.sections if section.first_page):
        sheet.add()
        sheet.add(Text(section.title, "head"), Text("", "head"))
        for label, entry, more in _entries(section, words_in(report.language)):
            sheet.add(label, "; ".join(filter(None, [_text(entry), more])))
    for note in notes:
        sheet.add()
        sheet.add("", note)
    return book


def _add_claims(book: Book, report: Report) -> None:
    words, citations = words_in(report.language), Citations.of(report)
    listed: list[tuple[str, str, Entry, str]] = [(verdict_of(report), "", claim, "") for claim in report.lead]
    listed += ((section.title, *entry) for section in report.sections for entry in _entries(section, words))
    rows: list[list[Content]] = []
    for title, label, entry, more in listed:
        rows.append([title, label, _text(entry), more, "", ""])
        if isinstance(entry, Claim):
            kind, working = words[citations.author(entry) or entry.kind], citations.working(entry)
            rows[-1][4:] = f"{kind}{f' (W{working})' * bool(working)}", sources_of(entry.evidence, report)
    heads = (words[key] for key in ("part_of_report", "name", "statement", "basis", "kind", "sources"))
    book.table(words["claims"], dict(zip(heads, (18, 26, 60, 44, 16, 70), strict=True)), rows)


def _add_workings(book: Book, report: Report) -> None:
    words, workings = words_in(report.language), Citations.of(report).workings.values()
    if not workings:
        return
    sheet = book.sheet(words["workings"], (40, 18, 90))
    for number, claim in workings:
        sheet.add(Text(f"W{number}", "head"), Text("", "head"), Text(claim.text, "head"))
        cells = {}
        for operand in claim.operands:
            basis = sources_of(operand.evidence, report) or origin(operand, words)
            cells[operand.name] = fixed(sheet.add(operand.name, Number(operand.value, style="input"), basis), 1)
        for step in claim.calculations:
            formula = Formula(translated(step.formula, cells), step.value, style="total")
            cells[step.name] = fixed(sheet.add(step.name, formula, step.formula), 1)
        sheet.add()


def add_quotes(book: Book, report: Report) -> None:
    words = words_in(report.language)
    rows = dict.fromkeys((q.file, place_of(q, words), q.quote, q.context) for q in report.evidence)
    heads = {words["file"]: 38, words["place"]: 26, words["quote"]: 100, words["basis"]: 36}
    book.table(words["citations"], heads, list(rows))


def sources_of(ids: Iterable[str], report: Report) -> str:
    wanted = set(ids)
    quotes: list[Evidence] = [quote for quote in report.evidence if quote.id in wanted]
    return "\n".join(dict.fromkeys(source_of(quote, report) for quote in quotes))


def _entries(section: Section, words: Mapping[str, str]) -> Iterator[tuple[str, Entry, str]]:
    """Each with what it is of, and whatever stands beside or below it."""
    for part in section.parts:
        if isinstance(part, Prose):
            yield from (("", claim, "") for paragraph in part.paragraphs for claim in paragraph)
        elif isinstance(part, Items):
            for number, item in enumerate(part.items, 1):
                tag, count = item.tag and words.get(item.tag, item.tag), f"{number}." * (part.style == "numbers")
                label = " ".join(filter(None, [count, tag and f"[{tag}]", item.title]))
                yield label, item.body, "\n".join(f"{name}: {_text(note)}" for name, note in item.notes)
        elif isinstance(part, Grid):
            yield from (entry for row in part.rows for entry in _in_row(part, row))


def _in_row(grid: Grid, row: tuple[Entry, ...]) -> Iterator[tuple[str, Entry, str]]:
    cells = [(column, entry) for column, entry in zip(grid.columns[1:], row[1:], strict=True) if entry]
    claims = [cell for cell in cells if isinstance(cell[1], Claim) and cell[1].evidence] or cells[:1]
    rest = "; ".join(f"{column}: {_text(entry)}" for column, entry in cells if (column, entry) not in claims)
    for column, entry in claims:
        yield _text(row[0]) + f" ({column})" * (len(claims) > 1), entry, rest


def _text(entry: Entry) -> str:
    return entry if isinstance(entry, str) else entry.text
