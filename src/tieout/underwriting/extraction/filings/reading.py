"""Everything that is read from a filing in ways of its own, and what that leaves for the ranker to add."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date

from tieout.underwriting.extraction.fields import FieldSpec, field_specs
from tieout.underwriting.extraction.filings.backlog import backlog
from tieout.underwriting.extraction.filings.concentration import top_customer_shares
from tieout.underwriting.extraction.filings.customers import CONTRACT, customer_contracts
from tieout.underwriting.extraction.filings.face import DEBTS, face_results
from tieout.underwriting.extraction.filings.facilities import FACILITY, facilities
from tieout.underwriting.extraction.filings.filer import filer_names
from tieout.underwriting.extraction.filings.filing import Filing
from tieout.underwriting.extraction.filings.fleets import FLEET, fleets
from tieout.underwriting.extraction.filings.guidance import guidance
from tieout.underwriting.extraction.filings.lives import useful_life
from tieout.underwriting.extraction.filings.sites import DESIGN, POWER, design, power
from tieout.underwriting.extraction.ranker import LABELLED, NAMED, Candidate, candidates
from tieout.underwriting.extraction.statements import Statement, statements_in

_READERS: dict[tuple[str, ...], Callable[[Filing], Iterable[Statement | None]]] = {
    FACILITY: facilities,
    CONTRACT: customer_contracts,
    FLEET: fleets,
    POWER: power,
    DESIGN: design,
    ("operator_name",): filer_names,
    ("forecast_revenue",): guidance,
    ("top_customer_revenue_pct",): top_customer_shares,
    ("backlog",): backlog,
    ("gpu_useful_life_years",): useful_life,
}
# A statement that is read, and has no such line, settles that there is none: the notes give only parts.
_READ_WITH = {
    **dict.fromkeys((*DEBTS, "short_term_investments"), "cash"),
    **dict.fromkeys(("operating_income", "depreciation"), "revenue"),
}


def filing_statements(filing: Filing) -> list[Statement]:
    told = [s for read in _READERS.values() for s in read(filing) if s]
    once: dict[object, Statement] = {}
    for statement in told:
        once.setdefault((statement.fact.field, statement.fact.scope, statement.fact.value, statement.period), statement)
    others = [spec for name, spec in field_specs().items() if not any(name in own for own in _READERS)]
    face = face_results(filing)
    found = [*once.values(), *face]
    for spec in (spec for spec in others if spec.kind != "name" and "filing" in (*spec.home, *spec.also)):
        ranked = candidates(spec, filing.profile, filing.mentions, wide=False)
        left = [candidate for candidate in ranked if not spec.periodic or _is_left_open(spec, candidate, face)]
        found += statements_in(spec, filing.document, filing.profile, left, filing.currency)
    return found


def _is_left_open(spec: FieldSpec, candidate: Candidate, face: Sequence[Statement]) -> bool:
    """Whether a result that the ranker found is the company's, and adds to the face of its statements."""
    figure = candidate.mention.figure
    if candidate.score >= LABELLED and not figure.alone:
        return False  # A sentence under a heading such as "Revenue" is as often about a change or a part.
    if not figure.alone and candidate.score < NAMED:
        return False
    ends = [s.period.end for s in face if s.period and s.period.end]
    if figure.period and ends and (figure.period.end or date(figure.period.year, 1, 1)) > max(ends):
        return False  # A schedule of maturities, or a fiscal quarter taken for the calendar's.
    field = _READ_WITH.get(spec.name, spec.name)
    covered = [s for s in face if s.fact.field == field]
    is_quarter = figure.alone and figure.period and figure.period.months == 3 and not spec.balance
    is_new = all(s.period != figure.period and s.fact.value != candidate.value for s in covered)
    return not covered or bool(is_quarter and is_new)
