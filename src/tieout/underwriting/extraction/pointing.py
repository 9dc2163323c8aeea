"""Which figure in its quote a proposed fact points at, and whether that figure can be the field's value."""

import math
import re
from collections.abc import Sequence
from datetime import date

from pydantic import Field

from tieout.checking.mentions import Mention
from tieout.evidence.numbers import tidy
from tieout.evidence.periods import Period
from tieout.tools.gate.passages import Cited
from tieout.underwriting.extraction.fields import FieldSpec
from tieout.underwriting.extraction.forecasts import first_full_years
from tieout.underwriting.extraction.profiles import Profile
from tieout.underwriting.extraction.ranker import Candidate, factor_for, fits_period, is_no_term, signed


class ProposedFact(Cited, frozen=True):
    field: str
    value: float | str = Field(union_mode="left_to_right")
    period: str | None = None


def figure_meant(
    spec: FieldSpec, profile: Profile, proposal: ProposedFact, in_quote: Sequence[Mention], score: float
) -> Candidate | str:
    """The figure, or why there is none."""
    options = [candidate for mention in in_quote if (candidate := _candidate(spec, mention, score))]
    matching = [candidate for candidate in options if _is_value(spec, proposal.value, candidate)]
    faults = [_fault(spec, profile, proposal, candidate, options) for candidate in matching]
    return matching[faults.index(None)] if None in faults else next(filter(None, faults), "value_not_in_quote")


def _candidate(spec: FieldSpec, mention: Mention, score: float) -> Candidate | None:
    figure, factor = mention.figure, factor_for(spec, mention)
    if factor is None and figure.kind == "number" and figure.alone and spec.kind not in ("date", "count"):
        factor = 1  # Its unit stands in words that the rules do not know.
    if factor is None:
        return None
    value = tidy(figure.value * factor)
    plausible = spec.range[0] <= abs(value) <= spec.range[1]
    return Candidate(mention, signed(spec, mention, value), figure.precision * factor, score, plausible)


def _is_value(spec: FieldSpec, proposed: float | str, candidate: Candidate) -> bool:
    """In the field's unit, or as it is written."""
    figure = candidate.mention.figure
    if spec.kind == "date":
        try:
            day = date.fromisoformat(f"{proposed}-15" if len(str(proposed)) == len("2030-01") else str(proposed))
        except ValueError:
            return False
        return 0 <= figure.value - day.toordinal() < figure.precision
    if isinstance(proposed, str) or (spec.signed and (proposed < 0) != (candidate.value < 0)):
        return False
    readings = (candidate.value, figure.value, figure.value / figure.scale)
    return any(math.isclose(abs(proposed), abs(reading), rel_tol=1e-6) for reading in readings)


def _fault(
    spec: FieldSpec, profile: Profile, proposal: ProposedFact, candidate: Candidate, row: Sequence[Candidate]
) -> str | None:
    mention = candidate.mention
    if not candidate.plausible:
        return "implausible"
    is_misdated = spec.periodic and not _is_period(proposal.period, mention.figure.period)
    is_other_year = spec.first_full_year and mention.in_series and candidate not in first_full_years(list(row))
    if is_misdated or is_other_year or not fits_period(spec, profile, mention):
        return "wrong_period"
    return "ruled_out_by_its_wording" if is_no_term(spec, mention) else None


def _is_period(proposed: str | None, period: Period | None) -> bool:
    """A figure that the parser cannot date stays undated, whatever the model says."""
    if period is None:
        return True
    said = re.search(r"(\d{4})(?:-(\d\d))?", proposed or "")
    if said is None or int(said[1]) not in (period.year, period.end and period.end.year):
        return False
    return not (said[2] and period.end) or int(said[2]) == period.end.month
