"""The ledger as the analyst has corrected it."""

from tieout.underwriting.extraction.fields import field_specs
from tieout.underwriting.extraction.ledger import Ledger
from tieout.underwriting.overrides import Correction
from tieout.underwriting.packet import Fact

ANALYST = "the analyst's overrides"
_AUTHORITY = 6


def corrected(ledger: Ledger) -> Ledger:
    """A correction outranks every document, and settles any conflict between them."""
    corrections = ledger.mandate.overrides.correct
    fields = {correction.field for correction in corrections}
    new = {c.field: _fact(c, ledger) for c in corrections if not c.remove}
    deal = {field: fact for field, fact in ledger.deal.items() if field not in fields} | new
    return ledger.model_copy(
        update={
            "deal": {field: deal[field] for field in field_specs() if field in deal},
            "facts": (*ledger.facts, *new.values()),
            "conflicts": tuple(conflict for conflict in ledger.conflicts if conflict.field not in fields),
            "as_read": {field: ledger.deal.get(field) for field in sorted(fields)},
            "settled": tuple(conflict for conflict in ledger.conflicts if conflict.field in fields),
        }
    )


def _fact(correction: Correction, ledger: Ledger) -> Fact:
    spec, old, value = field_specs()[correction.field], ledger.deal.get(correction.field), correction.value
    assert value is not None
    unit = spec.unit or ("%" if spec.kind == "percent" else None)
    if spec.kind == "money":
        unit = correction.currency or (old and old.unit) or ledger.currency
    is_a_flow = spec.periodic and not spec.balance
    return Fact(
        field=correction.field,
        value=int(value) if isinstance(value, float) and value.is_integer() else value,
        unit=unit,
        scope=old and old.scope,
        # A right figure does not sign the paper that it is in.
        status="unsigned" if old and old.status == "unsigned" else "corrected",
        evidence=(),
        file=ANALYST,
        authority=_AUTHORITY,
        period=old.period if old and correction.months in (None, old.months) else None,
        months=(correction.months or (old and old.months) or 12) if is_a_flow else None,
        correction=ledger.mandate.overrides.note(correction.reason),
    )
