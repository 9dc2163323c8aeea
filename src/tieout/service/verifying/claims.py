"""A report's figures against their quotes, their formulas and the credit model."""

import math

from tieout.checking.sourcing import faults_in, recomputes
from tieout.evidence import units
from tieout.evidence.claims import Claim, Operand
from tieout.evidence.numbers import Figure
from tieout.evidence.report import Report
from tieout.service.verifying.credit import rerun
from tieout.service.verifying.notes import Notes, short
from tieout.service.verifying.quotes import Quotes
from tieout.underwriting.credit.result import Credit


def check_claims(report: Report, credit: Credit | None, quotes: Quotes, notes: Notes) -> None:
    audit = _Audit(quotes, rerun(credit, report, notes) if credit else {}, notes)
    for operand in credit.inputs if credit else ():
        audit.tie(operand)
    for claim in dict.fromkeys(report.claims()):
        audit.check(claim, "\n".join(report.names))
    if audit.taken:
        notes.unchecked.append(f"Results that were taken as given: {', '.join(sorted(audit.taken))}.")
        notes.unchecked += ["The credit model and its tables: it is not in the bundle."] * (not credit)


class _Audit:
    def __init__(self, quotes: Quotes, results: dict[str, float], notes: Notes) -> None:
        self.quotes, self.results, self.notes, self.taken = quotes, results, notes, set[str]()

    def check(self, claim: Claim, names: str) -> None:
        quotes, values, wrong = self.quotes, {operand.name: operand.value for operand in claim.operands}, []
        for step in claim.calculations:
            if recomputes(step.formula, values, step.value):
                self.notes.recomputed.add(step)
            else:
                wrong.append(f"{step.name} does not recompute")
            values[step.name] = step.value
        for operand in claim.operands:
            self.tie(operand)
        wrong += ["it cites a quote that is not in the bundle"] * (not quotes.known.issuperset(claim.evidence))
        if quotes.found.keys() >= set(claim.evidence):
            wrong += faults_in(claim, quotes.found, quotes.documents, names)
        self.notes.faults += (f"In “{short(claim.text)}”, {fault}." for fault in wrong)

    def tie(self, operand: Operand) -> None:
        """To its quotes, or to the credit model."""
        quotes, notes, cited = self.quotes, self.notes, operand.evidence
        if operand.basis == "modelled" and operand.name in self.results:
            if math.isclose(operand.value, result := self.results[operand.name], rel_tol=1e-9, abs_tol=1e-6):
                notes.recomputed.add(operand)
            else:
                notes.faults.append(
                    f"{operand.name} is given as {operand.value:,.2f}, and the model gives {result:,.2f}."
                )
        elif operand.basis == "modelled":
            self.taken.add(operand.name)
        elif quotes.are_at_hand(cited) and not any(_gives(figure, operand) for figure in quotes.figures(cited)):
            notes.unchecked.append(
                f"{operand.name} is taken as {operand.value:,.10g}, which its quote does not give as a figure. "
                f"Read it: “{short(' '.join(quotes.found[item].quote for item in cited))}”"
            )


def _gives(figure: Figure, operand: Operand) -> bool:
    factor = units.conversion(figure.unit or "", operand.unit or "") or 1
    return any(math.isclose(abs(figure.value) * by, abs(operand.value), rel_tol=1e-6) for by in (1, factor))
