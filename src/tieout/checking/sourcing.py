"""Whether each number in a claim has a source: a quote, a labelled operand, or a calculation that recomputes."""

import math
import re
from collections.abc import Mapping

from tieout.checking.figures.amounts import in_units_of
from tieout.checking.formulas import FormulaError, evaluate
from tieout.evidence.claims import Claim
from tieout.evidence.document import Document
from tieout.evidence.figures import figures_of
from tieout.evidence.numbers import Figure, figures_in
from tieout.evidence.quotes import Evidence


def faults_in(
    claim: Claim, evidence: Mapping[str, Evidence], documents: Mapping[str, Document], names: str = ""
) -> list[str]:
    """What stops the claim from being sourced. This does not judge whether the quotes mean what it says.

    `names` holds the titles, labels and periods that the claim may repeat, digits and all, without a quote.
    """
    faults = []
    quoted: list[Figure] = []
    for evidence_id in claim.evidence:
        item = evidence.get(evidence_id)
        document = documents.get(item.file) if item else None
        if item is None or document is None or not stands(item, document):
            faults.append(f"citation {evidence_id} is not in the documents")
            continue
        quoted += figures_quoted(item, document)
    if claim.kind == "fact" and not claim.evidence:
        faults.append("it cites nothing")
    values = {operand.name: operand.value for operand in claim.operands}
    faults += (f"{o.name} cites nothing" for o in claim.operands if o.basis == "stated" and not o.evidence)
    for calculation in claim.calculations:
        if not recomputes(calculation.formula, values, calculation.value):
            faults.append(f"{calculation.name} does not recompute")
        values[calculation.name] = calculation.value
    named = names_repeated(claim.text, names)
    for figure in figures_in(claim.text):
        written = claim.text[figure.start : figure.end]
        given = written in named or any(_rounds_to(value, figure) for value in values.values())
        if (
            any(map(str.isdigit, written))
            and not given
            and not any(is_same_figure(source, figure) for source in quoted)
        ):
            faults.append(f"{written} has no source")
    return faults


def figures_quoted(item: Evidence, document: Document) -> list[Figure]:
    """As the document means them, and as they are written, before any scale note."""
    figures = figures_of(document, document.blocks[item.block])
    meant = (figure for figure in figures if figure.start < item.end and figure.end > item.start)
    return [*meant, *figures_in(item.quote, document.conventions)]


def names_repeated(text: str, names: str) -> list[str]:
    """What looks like a figure in `text`, and is part of a name."""
    written = (text[f.start : f.end] for f in figures_in(text) if f.kind not in ("money", "percent")) if names else ()
    return [one for one in written if re.search(rf"(?<!\d){re.escape(one)}(?!\d)", names)]


def stands(item: Evidence, document: Document) -> bool:
    """Whether the quote is in this version of the document, at the place that it gives."""
    in_range = document.version == item.version and item.block < len(document.blocks)
    return in_range and document.blocks[item.block].text[item.start : item.end] == item.quote


def recomputes(formula: str, values: Mapping[str, float], value: float) -> bool:
    try:
        return math.isclose(evaluate(formula, values), value, rel_tol=1e-9, abs_tol=1e-9)
    except FormulaError:
        return False


def is_same_figure(source: Figure, figure: Figure) -> bool:
    if (source.kind == "date") != (figure.kind == "date"):
        return False
    factor = 1 if source.kind == "number" else in_units_of(source, figure)
    return factor is not None and _rounds_to(source.value * factor, figure)


def _rounds_to(value: float, figure: Figure) -> bool:
    # Words carry the sign of a loss or a shortfall, so only the size is compared.
    return abs(abs(value) - abs(figure.value)) <= figure.precision * 0.5000001
