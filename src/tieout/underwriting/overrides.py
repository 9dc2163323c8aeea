"""An analyst's corrections of facts and waivers of concerns, each with its reason."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints, field_validator, model_validator

from tieout.evidence import units
from tieout.evidence.numbers import figures_in, tidy
from tieout.underwriting.extraction.fields import FieldSpec, field_specs
from tieout.underwriting.packet import AnalystsNote, Concern, Severity
from tieout.underwriting.settings import Currency, Level
from tieout.underwriting.toml_files import known, read_toml
from tieout.underwriting.topics import topics

Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
_ANOTHER_MEASURE = re.compile(r"\+|\b(?:plus|over|server|node|rack|system)s?\b|[台加]", re.I)


class Correction(BaseModel, frozen=True, extra="forbid"):
    field: Annotated[str, BeforeValidator(lambda said: known(str(said), field_specs()))]
    value: float | Text | None = None
    currency: Currency | None = Field(default=None, description="By default, that of the value which it replaces.")
    months: int | None = Field(default=None, ge=1, le=24, description="The length of a result's period.")
    remove: bool = Field(default=False, description="What was read is wrong, and the right value is not known.")
    reason: Text

    @model_validator(mode="before")
    @classmethod
    def _in_the_fields_unit(cls, given: Any) -> Any:
        if not isinstance(given, dict) or given.get("value") is None or "field" not in given:
            return given
        value, currency = _read(field_specs()[known(str(given["field"]), field_specs())], given["value"])
        return {"currency": currency} | given | {"value": value}

    @model_validator(mode="after")
    def _sets_or_removes(self) -> Self:
        if self.remove == (self.value is not None):
            raise ValueError("give either a `value` or `remove = true`")
        return self


class Waiver(BaseModel, frozen=True, extra="forbid"):
    topic: Annotated[str, BeforeValidator(lambda said: known(str(said), topics()))]
    cause: Text | None = Field(default=None, description="One of the topic's concerns. By default, all of them.")
    up_to: Level = Field(default=Severity.HIGH, description="So that a graver fault in a later file is still raised.")
    reason: Text

    def is_about(self, concern: Concern) -> bool:
        return concern.topic == self.topic and self.cause in (None, concern.cause)


class Overrides(BaseModel, frozen=True, extra="forbid"):
    analyst: Text | None = None
    correct: tuple[Correction, ...] = ()
    waive: tuple[Waiver, ...] = ()

    @field_validator("correct", "waive", mode="before")
    @classmethod
    def _may_be_one(cls, given: Any) -> Any:
        return [given] if isinstance(given, dict) else given

    @field_validator("correct")
    @classmethod
    def _once_each(cls, corrections: tuple[Correction, ...]) -> tuple[Correction, ...]:
        if twice := [field for field, count in Counter(c.field for c in corrections).items() if count > 1]:
            raise ValueError(f"{twice[0]} is corrected twice. Keep one")
        return corrections

    def note(self, reason: str) -> AnalystsNote:
        return AnalystsNote(reason=reason, analyst=self.analyst)

    def parted(self, concerns: Sequence[Concern]) -> tuple[list[Concern], list[Concern]]:
        """The concerns that stand, and those that are waived."""
        standing, waived = [], []
        for concern in concerns:
            if waiver := next(
                (w for w in self.waive if w.is_about(concern) and w.up_to.reaches(concern.severity)), None
            ):
                waived.append(concern.model_copy(update={"waiver": self.note(waiver.reason)}))
            else:
                standing.append(concern)
        return standing, waived


def read_overrides(path: Path | None) -> Overrides:
    return read_toml(path, Overrides.model_validate) if path else Overrides()


def _read(spec: FieldSpec, given: object) -> tuple[float | str, str | None]:
    """A number is in the field's unit. Text is read as a document's would be: "$43m", "4 years", "3.2亿元"."""
    if spec.kind == "name":
        return str(given), None
    if isinstance(given, date) and spec.kind == "date":
        return given.isoformat()[:10], None
    value, currency = given, None
    if isinstance(given, str):
        figures = [figure for figure in figures_in(given) if (figure.kind == "date") == (spec.kind == "date")]
        if len(figures) != 1 or figures[0].kind not in ("number", "multiple", spec.kind):
            example = "2026-03-31" if spec.kind == "date" else f"a number{f' of {spec.unit}' if spec.unit else ''}"
            raise ValueError(f"{given!r} is not one clear value of {spec.name}. Write it as {example}")
        [figure] = figures
        rest = f"{given[: figure.start]} {given[figure.end :]}"
        is_worded_so = spec.name == "spread_bps" or _ANOTHER_MEASURE.search(spec.label)
        if (other := _ANOTHER_MEASURE.search(rest)) and not is_worded_so:
            raise ValueError(
                f"{given!r} is not {spec.name} itself, for it says {other[0]!r}. Work it out, as one number"
            )
        if spec.kind == "date":
            return figure.stated, None
        value = tidy(figure.value * (units.conversion(figure.unit or "", spec.unit or "%") or 1))
        currency = figure.unit if figure.unit in units.ISO_CODES else None
    if spec.kind == "date" or isinstance(value, bool) or not isinstance(value, int | float):
        raise ValueError(f"{spec.name} takes {'a date, such as 2026-03-31' if spec.kind == 'date' else 'a number'}")
    low, high = spec.range
    may_be_nil = spec.balance or spec.kind == "percent" or spec.name in ("equity_committed", "facility_drawn")
    if not (low <= (abs(value) if spec.signed else value) <= high or (value == 0 and may_be_nil)):
        unit = {"money": "whole units of its currency", "percent": spec.unit or "percent"}.get(spec.kind, spec.unit)
        raise ValueError(f"{spec.name} must be from {low:,.10g} to {high:,.15g}{f', in {unit}' if unit else ''}")
    return value, currency
