"""A check's supported claims against their quotes and formulas."""

import math
import re
from collections.abc import Iterator, Sequence

from tieout.checking.checker import MAX_FIGURES
from tieout.checking.figures.amounts import compare, in_units_of
from tieout.checking.formulas import evaluate
from tieout.checking.language.clauses import read_sentence
from tieout.evidence.numbers import Figure, figures_in
from tieout.evidence.sentences import sentences
from tieout.reports.check_page import CheckPage
from tieout.reports.checked import CheckedClaim, Counts
from tieout.service.verifying.notes import Notes, short
from tieout.service.verifying.quotes import Quotes

_WORKED = re.compile(r"(?P<formula>.+) = (?P<result>-?[\d,]+(?:\.(?P<decimals>\d+))?)")
_CONSTANT = re.compile(r" \*\* \(1 / \d+\)| \* 100(?:00)?$|(?<=[\d)]) - 1(?=\)|$)")
_NUMBER = re.compile(r"\d+(?:\.\d+)?(?:e[-+]\d+)?")
_CITATION = re.compile(r"(?<=.)[(\[（【][^()\[\]（）【】]*[)\]）】]")


def check_verdicts(page: CheckPage, quotes: Quotes, notes: Notes) -> None:
    claims = page.result.claims
    if Counts.of(claims) != page.result.counts:
        notes.faults.append("The counts of verdicts are not those of the claims.")
    shown = [(stretch.claim, stretch.text) for passage in page.passages for stretch in passage.all_stretches]
    for number, text in shown:
        if number is not None and not 0 <= number < len(claims):
            notes.faults.append(f"“{short(text)}” is marked as claim {number + 1}, which is not in the bundle.")
        elif number is not None and claims[number].verdict == "supported":
            _hold_to_its_statement(text, claims[number], quotes, notes)
    for claim in claims:
        wrong = ["it cites a quote that is not in the bundle"] * (not quotes.known.issuperset(claim.evidence))
        formulas = claim.formula.split("; ") if claim.formula else []
        right = set(filter(_recomputes, formulas))
        wrong += (f"{short(text)} does not recompute" for text in formulas if text not in right)
        notes.recomputed.update(right)
        notes.faults += (f"In “{short(claim.statement)}”, {fault}." for fault in wrong)
        if claim.verdict == "supported" and not claim.evidence:
            notes.faults.append(f"“{short(claim.statement)}” is called supported, and cites nothing.")
        elif claim.verdict == "supported" and quotes.are_at_hand(claim.evidence) and not wrong:
            loose = list(_unsourced(claim.statement, formulas, quotes.figures(claim.evidence)))
            # A model may have accepted a figure on words that give it in another form.
            is_sure = "model" not in claim.methods and not quotes.shows_redaction(claim.statement)
            (notes.faults if is_sure else notes.unchecked).extend(
                f"“{short(claim.statement)}” is called supported, but its quotes and sums do not give {figure}."
                for figure in loose
            )


def _unsourced(statement: str, formulas: Sequence[str], quoted: Sequence[Figure]) -> Iterator[str]:
    results = [result for formula in formulas for result in _results(formula.rpartition(" = ")[0], quoted)]
    for text, figure in _asserted(statement):
        stated = [source.value * factor for source in quoted if (factor := in_units_of(source, figure))]
        if not any(compare(value, 0, text, figure) == "same" for value in (*stated, *results)):
            yield text[figure.start : figure.end]


def _asserted(statement: str) -> Iterator[tuple[str, Figure]]:
    """Each with its sentence, as the checker reads them: a period, or a number in a name, is not one."""
    for text in (statement[start:end] for start, end in sentences(statement)):
        if len(figures := figures_in(text)) <= MAX_FIGURES:
            figures = [assertion.figure for assertion in read_sentence(text, figures).assertions]
        yield from ((text, figure) for figure in figures)


def _results(formula: str, quoted: Sequence[Figure]) -> Iterator[float]:
    """A formula is written at its source's scale. This is its value at each scale at which its numbers are quoted."""
    plain = formula.replace(",", "")
    operands = [float(number) for number in _NUMBER.findall(_CONSTANT.sub("", plain) if "/" in plain else plain)]
    operands = operands[:-1] if plain.endswith(") * 100") and "/" not in plain else operands  # Points, as bps.
    for scale in {figure.scale for figure in quoted if figure.scale > 0}:
        at_scale = [abs(figure.value) / scale for figure in quoted]
        is_quoted = all(any(math.isclose(number, value, rel_tol=1e-8) for value in at_scale) for number in operands)
        if operands and is_quoted:
            yield evaluate(plain, {}) * (1 if "/" in plain else scale)


def _recomputes(text: str) -> bool:
    try:
        if not (worked := _WORKED.match(text)):
            return False
        value, stated = evaluate(worked["formula"].replace(",", ""), {}), float(worked["result"].replace(",", ""))
    except ValueError:
        return False
    return math.isclose(value, stated, rel_tol=1e-8, abs_tol=0.51 * 10 ** -len(worked["decimals"] or ""))


def _hold_to_its_statement(shown: str, claim: CheckedClaim, quotes: Quotes, notes: Notes) -> None:
    """The page shows the draft's words, and it is the statement that is tied to the quotes."""
    uncited = _CITATION.sub(" ", shown)
    for cite in (cite for cite in claim.cites if len(cite.text) > len("[10]")):  # A shorter may be part of a figure.
        uncited = uncited.replace(cite.text, " ")
    said, written = figures_in(claim.statement), figures_in(shown)
    has_more = any(not any(_is_written_alike(one, other) for other in said) for one in figures_in(uncited))
    has_less = any(not any(_is_written_alike(one, other) for one in written) for _, other in _asserted(claim.statement))
    if has_more or has_less:  # Alone, the one may be of a link's text, and the other of a row's label.
        is_sure = has_more and has_less and not quotes.shows_redaction(claim.statement)
        (notes.faults if is_sure else notes.unchecked).append(
            f"The draft shows “{short(shown)}”, but what was checked is “{short(claim.statement)}”."
        )


def _is_written_alike(shown: Figure, said: Figure) -> bool:
    """A cell leaves its scale to its table."""
    return any(math.isclose(abs(shown.value), abs(said.value) / scale) for scale in (1, said.scale))
