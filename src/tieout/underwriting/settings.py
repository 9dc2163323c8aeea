"""A firm's credit policy: thresholds, defaults, reference figures and dated rates, laid over `data/settings.toml`."""

from datetime import date
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, Field, ValidationInfo, field_validator, model_validator

from tieout.evidence.units import ISO_CODES
from tieout.underwriting.cues import DATA, data_file
from tieout.underwriting.exchange import is_plausible
from tieout.underwriting.packet import Severity
from tieout.underwriting.toml_files import known, read_toml

Amount = Annotated[float, Field(ge=0, le=1e12)]
Positive = Annotated[float, Field(gt=0, le=1e12)]
Level = Annotated[Severity, BeforeValidator(lambda said: str(said).upper())]
Currency = Annotated[str, BeforeValidator(lambda said: known(str(said), ISO_CODES))]
_WITHOUT_A_DEFAULT = {"defaults": ("exit_multiple",)}
_MOST = {"_pct": 100, "_points": 100, "_months": 360, "_years": 30, "_days": 3650}
_LARGE_PERCENTAGE = 10  # Where the default is this large, a value under 1 is a fraction typed by mistake.
_ABOVE_ZERO = ("dscr", "horizon_months", "holding_years", "forced_sale_pct", "pue", "network_allowance")


class Scale(BaseModel, frozen=True, extra="forbid"):
    above: dict[Level, Amount] = {}
    below: dict[Level, Amount] = {}

    @model_validator(mode="after")
    def _grows_worse(self) -> Self:
        limits = [limit for _, limit in sorted((self.above or self.below).items(), key=lambda item: item[0].weight)]
        if bool(self.above) == bool(self.below) or limits != sorted(limits, reverse=bool(self.below)):
            raise ValueError("give thresholds under `above` or `below`, each further out than the milder one's")
        if self.below and not all(limits):
            raise ValueError("a threshold under `below` must be above 0")
        return self

    @property
    def bar(self) -> float:
        """The first threshold that a worsening value meets."""
        return min(self.above.values()) if self.above else max(self.below.values())

    def reached_by(self, value: float) -> Severity | None:
        reached = [level for level, limit in self.above.items() if value > limit]
        reached += (level for level, limit in self.below.items() if value < limit)
        return max(reached, key=lambda level: level.weight, default=None)


class Dated(BaseModel, frozen=True, extra="forbid"):
    as_of: date
    source: str | None = Field(default=None, max_length=200)


class ExchangeRate(Dated, frozen=True):
    usd: Positive | None = Field(default=None, description="US dollars for one unit.")
    per_usd: Positive | None = Field(default=None, description="Units for one US dollar.")

    @model_validator(mode="after")
    def _is_quoted_one_way(self) -> Self:
        if (self.usd is None) == (self.per_usd is None):
            raise ValueError("give either `usd` or `per_usd`")
        return self


class BaseRate(Dated, frozen=True):
    pct: float = Field(ge=-5, le=100)


class Gpu(Dated, frozen=True):
    per_system: int = Field(gt=0)
    system_kw: Positive
    kw_source: str | None = Field(default=None, description="Without one, `system_kw` is an estimate.")
    capex: tuple[Positive, Positive]
    price: tuple[Positive, Positive]
    currency: Currency = "USD"
    shipped: int | None = None
    liquid_only: bool = False
    controlled: bool = False
    is_confirmed: bool = Field(default=True, description="If not, its ranges only prompt a question.")

    @field_validator("capex", "price")
    @classmethod
    def _low_first(cls, ends: tuple[float, float]) -> tuple[float, float]:
        return min(ends), max(ends)


class Settings(BaseModel, frozen=True, extra="forbid"):
    scales: dict[str, Scale]
    limits: dict[str, Amount]
    stresses: dict[str, Amount]
    defaults: dict[str, Amount]
    ranges: dict[str, tuple[Amount, Amount]]
    exchange_rates: dict[Currency, ExchangeRate]
    base_rates: dict[Annotated[str, BeforeValidator(str.upper)], BaseRate]
    gpus: dict[str, Gpu]

    @field_validator("scales", "limits", "stresses", "defaults", "ranges", mode="before")
    @classmethod
    def _has_known_names(cls, given: Any, info: ValidationInfo) -> Any:
        table = str(info.field_name)
        names = [*data_file("settings")[table], *_WITHOUT_A_DEFAULT.get(table, ())]
        return {known(name, names): value for name, value in given.items()} if isinstance(given, dict) else given

    @field_validator("scales")
    @classmethod
    def _point_the_right_way(cls, scales: dict[str, Scale]) -> dict[str, Scale]:
        for name, scale in scales.items():
            if not getattr(scale, side := next(iter(data_file("settings")["scales"][name]))):
                raise ValueError(f"{name} takes its thresholds under `{side}`")
        return scales

    @field_validator("exchange_rates")
    @classmethod
    def _are_the_right_way_up(cls, rates: dict[str, ExchangeRate]) -> dict[str, ExchangeRate]:
        for code, rate in rates.items():
            per_usd = rate.per_usd or 1 / (rate.usd or 1)
            if not is_plausible("USD", per_usd, code):
                raise ValueError(
                    f"that makes one US dollar {per_usd:.3g} {code}. "
                    f"`usd` is the dollars for one {code}, and `per_usd` the {code} for one dollar"
                )
        return rates

    @field_validator("limits", "stresses", "defaults", "ranges")
    @classmethod
    def _are_possible(cls, table: dict[str, Any]) -> dict[str, Any]:
        for name, given in table.items():
            values = given if isinstance(given, tuple) else (given,)
            most = next((most for unit, most in _MOST.items() if name.endswith(unit) and "_rise_" not in name), None)
            if most and max(values) > most:
                raise ValueError(f"{name} can be at most {most}")
            usual = data_file("settings")["defaults"].get(name, 0)
            if name.endswith("_pct") and usual >= _LARGE_PERCENTAGE and 0 < max(values) < 1:
                raise ValueError(f"{name} is in percent. Write {100 * max(values):g} for {max(values):.0%}")
            if name.endswith(_ABOVE_ZERO) and min(values) < 0.5:
                raise ValueError(f"{name} must be at least 0.5")
        return table

    @property
    def changes(self) -> list[str]:
        return self.differences_from(default_settings())

    def differences_from(self, other: "Settings") -> list[str]:
        theirs = other.model_dump()
        return [
            f"{table}.{name}"
            for table, entries in self.model_dump().items()
            for name in entries | theirs[table]
            if entries.get(name) != theirs[table].get(name)
        ]


@cache
def default_settings() -> Settings:
    return Settings.model_validate(data_file("settings"))


def default_settings_text() -> str:
    return (DATA / "settings.toml").read_text("utf-8")


def read_settings(path: Path | None) -> Settings:
    return read_toml(path, _over_the_defaults) if path else default_settings()


def _over_the_defaults(given: dict[str, Any]) -> Settings:
    """An entry is replaced whole, but for a GPU's, which keeps all that is not given except its date."""
    usual = data_file("settings")
    tables = {key.lower(): value for key, value in given.items()}
    if isinstance(gpus := tables.get("gpus"), dict):
        names = {name.upper(): name for name in usual["gpus"]}
        named = {names.get(name.upper(), name.upper()): entry for name, entry in gpus.items()}
        tables["gpus"] = {
            name: {k: v for k, v in usual["gpus"].get(name, {}).items() if k != "as_of"} | entry
            if isinstance(entry, dict)
            else entry
            for name, entry in named.items()
        }
    laid = {key: usual.get(key, {}) | new if isinstance(new, dict) else new for key, new in tables.items()}
    return Settings.model_validate(usual | laid)
