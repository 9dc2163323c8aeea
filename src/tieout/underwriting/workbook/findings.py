"""The memo's workbook, and its sheets of facts, conflicts, concerns and questions."""

from datetime import date

from tieout.evidence.report import Report
from tieout.policy.resources import Standing
from tieout.reports.report_sheets import add_quotes, opened, sources_of
from tieout.reports.sheets import DATE, Book, Content, Number
from tieout.underwriting.annex import Annex
from tieout.underwriting.credit.recomputing import steps_that_fail
from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.packet import Fact
from tieout.underwriting.wording import Words
from tieout.underwriting.workbook.model import CreditModel

_DAY_ZERO = date(1899, 12, 30).toordinal()  # A spreadsheet's.


def as_workbook(report: Report, annex: Annex, standing: Standing) -> bytes:
    words = Words(report.language)
    credit = annex.credit if annex.credit and not any(steps_that_fail(annex.credit)) else None
    note = (
        "The credit model is live. Change a blue cell among the inputs, and its results follow. "
        "The text on this sheet is the memo's, and does not change."
        if credit
        else "There is no credit model here: the room gives too little for one, or its inputs were redacted."
    )
    book = opened(report, standing, [words(note)])
    model = credit and CreditModel(book, report, credit)
    _Findings(book, report, annex).add()
    add_quotes(book, report)
    if model:
        model.add_cases()
    return book.close()


class _Findings:
    def __init__(self, book: Book, report: Report, annex: Annex) -> None:
        self.book, self.report, self.annex, self.words = book, report, annex, Words(report.language)

    def add(self) -> None:
        words, annex = self.words, self.annex
        of_a_fact = {"Term": 30, "Value": 20, "Unit": 9, "Period or scope": 28, "Status": 12, "Adopted": 10}
        of_a_fact |= {"Source": 50, "As worded": 80}
        facts = [self._fact(fact, fact in annex.adopted) for fact in (*annex.adopted, *annex.others)]
        self._table("Facts", of_a_fact, facts)
        conflicts = [
            [*self._fact(fact, not position), "" if position else conflict.resolution]
            for conflict in annex.conflicts
            for position, fact in enumerate(conflict.values)
        ]
        self._table("Conflicts", of_a_fact | {"Resolution": 60}, conflicts)
        raised = sorted(
            ((e, c) for e, found in annex.concerns.items() for c in found), key=lambda x: -x[1].severity.weight
        )
        concerns: list[list[Content]] = [
            [
                words(concern.severity), words.titled(concern.topic), words.titled(expert), concern.text,
                concern.mitigation, concern.waiver.reason if concern.waiver else "",
                sources_of(concern.evidence, self.report),
            ]
            for expert, concern in raised
        ]  # fmt: skip
        of_a_concern = {"Severity": 11, "Topic": 24, "Expert": 22, "Concern": 70, "Remedy": 50, "Waived because": 24}
        self._table("Concerns", of_a_concern | {"Source": 56}, concerns)
        questions: list[list[Content]] = [
            [Number(number), words(question.priority), question.text, sources_of(question.evidence, self.report), ""]
            for number, question in enumerate(annex.questions, 1)
        ]
        self._table("Questions", {"No.": 6, "Priority": 11, "Question": 80, "Source": 56, "Answer": 50}, questions)

    def _table(self, name: str, columns: dict[str, int], rows: list[list[Content]]) -> None:
        self.book.table(self.words(name), {self.words(head): width for head, width in columns.items()}, rows)

    def _fact(self, fact: Fact, is_adopted: bool) -> list[Content]:
        words, spec = self.words, field_specs()[fact.field]
        value: Content = fact.value if isinstance(fact.value, str) else Number(fact.value)
        if spec.kind == "date" and str(fact.value)[:1].isdigit():
            value = Number(date.fromisoformat(str(fact.value)).toordinal() - _DAY_ZERO, DATE)
        quotes = (quote.quote for quote in self.report.evidence if quote.id in fact.evidence)
        return [
            words(spec.label),
            value,
            fact.unit,
            words.clauses(words.period(fact), fact.scope),
            words.titled(fact.status),
            words("Yes" if is_adopted else "No"),
            fact.correction.reason if fact.correction else sources_of(fact.evidence, self.report),
            "\n".join(quotes),
        ]
