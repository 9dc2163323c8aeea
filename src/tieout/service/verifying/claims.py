"""A bundle's quotes against its sources, and its figures against their quotes and formulas."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from tieout.checking.formulas import FormulaError, evaluate
from tieout.checking.sourcing import faults_in, figures_quoted, is_same_figure, recomputes
from tieout.evidence import units
from tieout.evidence.claims import Claim, Operand
from tieout.evidence.document import Block, Document
from tieout.evidence.numbers import Figure, figures_in
from tieout.evidence.quotes import Evidence
from tieout.policy.findings import REDACTED
from tieout.reports.check_page import CheckPage
from tieout.reports.checked import CheckedClaim, Counts
from tieout.service.papers import Paper, report_of
from tieout.underwriting.credit import recomputing
from tieout.underwriting.credit.result import Credit

_LONGEST_MODEL_MONTHS, _MOST_DRIVERS = 1_200, 1_000
_WORKED = re.compile(r"(?P<formula>.+) = (?P<result>-?[\d,]+(?:\.(?P<decimals>\d+))?)")


class Audit:
    def __init__(
        self, paper: Paper, credit: Credit | None, documents: Mapping[str, Document], withheld: Mapping[str, str]
    ) -> None:
        """`documents` and `withheld` are by the hash that a quote gives."""
        report = report_of(paper)
        self.faults, self._unchecked, self._recomputed = list[str](), list[str](), set[object]()
        self._known = {quote.id for quote in report.evidence}
        self._found, self._documents = dict[str, Evidence](), dict[str, Document]()
        self._find(report.evidence, documents, withheld)
        self._results = self._rerun(credit) if credit else {}
        self._taken: set[str] = set()
        if isinstance(paper, CheckPage):
            self._check_verdicts(paper)
        else:
            for claim in dict.fromkeys(report.claims()):
                self._check(claim, "\n".join(report.names))
        if self._taken:
            self._unchecked.append(f"Results that were taken as given: {', '.join(sorted(self._taken))}.")

    @property
    def unchecked(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._unchecked))

    @property
    def quotes_found(self) -> int:
        return len(self._found)

    @property
    def figures_recomputed(self) -> int:
        return len(self._recomputed)

    def _find(
        self, quotes: tuple[Evidence, ...], documents: Mapping[str, Document], withheld: Mapping[str, str]
    ) -> None:
        unseen = Counter[tuple[str, str]]()
        for quote in quotes:
            if document := documents.get(quote.version):
                if found := _located(quote, document):
                    self._found[quote.id], self._documents[quote.version] = (
                        found,
                        replace(document, version=quote.version),
                    )
                else:
                    self.faults.append(f"{quote.file}, {quote.place}, does not have the quote “{_short(quote.quote)}”")
            elif quote.version in withheld:
                unseen[quote.file, withheld[quote.version]] += 1
            else:
                self.faults.append(f"{quote.file} is quoted, and is neither enclosed nor listed as withheld.")
        self._unchecked += (
            f"{count} quote{'s' * (count > 1)} from {file}, and the figures in them. It was withheld, since {reason}."
            for (file, reason), count in unseen.items()
        )

    def _rerun(self, credit: Credit) -> dict[str, float]:
        self.faults += (
            f"In the credit model, {name} does not recompute." for name in recomputing.steps_that_fail(credit)
        )
        for operand in credit.inputs:
            self._tie(operand)
        months = (driver.value for driver in credit.drivers if driver.name in ("horizon", "loan_months"))
        try:
            if max(months) > _LONGEST_MODEL_MONTHS or len(credit.drivers) > _MOST_DRIVERS:
                raise ValueError
            cases = recomputing.cases_of(credit)
            differing, results = (
                list(recomputing.results_that_differ(credit, cases)),
                recomputing.results_by_name(cases),
            )
        except (ArithmeticError, LookupError, TypeError, ValueError):  # Its drivers are whatever the file says.
            self.faults.append("The credit model cannot be run on its drivers.")
            return {}
        self.faults += (f"The credit model, run again, gives other figures for: {name}." for name in differing)
        self._recomputed |= {*credit.workings, *credit.drivers}
        return results

    def _check(self, claim: Claim, names: str) -> None:
        values, wrong = {operand.name: operand.value for operand in claim.operands}, []
        for step in claim.calculations:
            if recomputes(step.formula, values, step.value):
                self._recomputed.add(step)
            else:
                wrong.append(f"{step.name} does not recompute")
            values[step.name] = step.value
        for operand in claim.operands:
            self._tie(operand)
        wrong += ["it cites a quote that is not in the bundle"] * (not self._known.issuperset(claim.evidence))
        if self._found.keys() >= set(claim.evidence):
            wrong += faults_in(claim, self._found, self._documents, names)
        self.faults += (f"In “{_short(claim.text)}”, {fault}." for fault in wrong)

    def _tie(self, operand: Operand) -> None:
        """To its quotes, or to the credit model."""
        if operand.basis == "modelled" and operand.name in self._results:
            if math.isclose(operand.value, result := self._results[operand.name], rel_tol=1e-9, abs_tol=1e-6):
                self._recomputed.add(operand)
            else:
                self.faults.append(
                    f"{operand.name} is given as {operand.value:,.2f}, and the model gives {result:,.2f}."
                )
        elif operand.basis == "modelled":
            self._taken.add(operand.name)
        elif self._is_at_hand(operand.evidence) and not any(
            _gives(f, operand) for f in self._figures(operand.evidence)
        ):
            self._unchecked.append(
                f"{operand.name} is taken as {operand.value:,.10g}, which its quote does not give as a figure. "
                f"Read it: “{_short(' '.join(self._found[item].quote for item in operand.evidence))}”"
            )

    def _is_at_hand(self, ids: tuple[str, ...]) -> bool:
        return bool(ids) and self._found.keys() >= set(ids)

    def _check_verdicts(self, page: CheckPage) -> None:
        if Counts.of(page.result.claims) != page.result.counts:
            self.faults.append("The counts of verdicts are not those of the claims.")
        for claim in page.result.claims:
            for text in claim.formula.split("; ") if claim.formula else ():
                self._work_again(claim, text)
            if claim.verdict == "supported" and not claim.evidence:
                self.faults.append(f"“{_short(claim.statement)}” is called supported, and cites nothing.")
            elif claim.verdict == "supported" and not claim.formula and self._is_at_hand(claim.evidence):
                quoted = self._figures(claim.evidence)
                loose = (f for f in figures_in(claim.text) if f.kind in ("money", "percent"))
                if any(not any(is_same_figure(source, figure) for source in quoted) for figure in loose):
                    self._unchecked.append(f"“{_short(claim.statement)}” has a figure that is not exactly its quote's.")

    def _work_again(self, claim: CheckedClaim, text: str) -> None:
        try:
            if not (worked := _WORKED.match(text)):
                raise FormulaError
            value, stated = evaluate(worked["formula"].replace(",", ""), {}), float(worked["result"].replace(",", ""))
            if not math.isclose(value, stated, rel_tol=1e-8, abs_tol=0.51 * 10 ** -len(worked["decimals"] or "")):
                raise FormulaError
            self._recomputed.add(text)
        except ValueError:
            self.faults.append(f"In “{_short(claim.statement)}”, {_short(text)} does not recompute.")

    def _figures(self, ids: tuple[str, ...]) -> list[Figure]:
        quotes = (self._found[item] for item in ids)
        return [figure for quote in quotes for figure in figures_quoted(quote, self._documents[quote.version])]


def _located(quote: Evidence, document: Document) -> Evidence | None:
    """At its page, slide or cells. Its block is only tried first, since a later reader may part blocks anew."""
    parts = quote.quote.removesuffix("…").split(REDACTED)
    pattern = re.compile(".{0,200}?".join(r"\s*".join(map(re.escape, part.split())) for part in parts), re.S)
    numbers = [quote.block] * (0 <= quote.block < len(document.blocks))
    for number in (*numbers, *range(len(document.blocks))):
        block = document.blocks[number]
        if _is_at(block, quote):
            match = pattern.match(block.text, quote.start) or pattern.search(block.text)
            if match and (len(parts) > 1 or quote.quote[-1] == "…" or block.cell_range(*match.span()) == quote.cell):
                place = {"block": number, "start": match.start(), "end": match.end()}
                return quote.model_copy(update=place | {"quote": match[0], "file": quote.version})
    return None


def _is_at(block: Block, quote: Evidence) -> bool:
    return (block.page, block.slide, block.sheet) == (quote.page, quote.slide, quote.sheet)


def _gives(figure: Figure, operand: Operand) -> bool:
    factor = units.conversion(figure.unit or "", operand.unit or "") or 1
    return any(math.isclose(abs(figure.value) * by, abs(operand.value), rel_tol=1e-6) for by in (1, factor))


def _short(text: str) -> str:
    flat = " ".join(text.split())
    return flat if len(flat) <= 100 else f"{flat[:100]}…"
