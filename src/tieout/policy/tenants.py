"""Tenants, and what each has chosen to allow."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, Field, ValidationError
from sqlalchemy import bindparam, select, update

from tieout.errors import TieoutError
from tieout.store.database import LOCAL_OWNER, Store
from tieout.store.team_tables import tenants

Classification = Literal["public", "internal", "confidential", "restricted"]
CLASSIFIED: tuple[Classification, ...] = ("confidential", "restricted")
Stage = Literal["shadow", "assisted", "low_risk", "chosen"]
_LEAST_FIRST = get_args(Classification)
NAME = r"[a-z0-9][a-z0-9._@+-]{0,99}"
Name = Annotated[str, Field(pattern=f"^{NAME}$")]
_Domain = Annotated[str, Field(pattern=r"^[a-z0-9-]+(\.[a-z0-9-]+)+$")]
_SETTINGS = select(tenants.c.settings).filter_by(name=bindparam("tenant"))  # Built once: each tool call reads it.


def strictest(classifications: Iterable[Classification]) -> Classification:
    return max(classifications, key=_LEAST_FIRST.index, default="public")


class TenantSettings(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False):
    stage: Stage = "low_risk"
    automatic: tuple[Literal["export", "submit"], ...] = Field(
        default=(), description="In the stage `chosen`, the L3 actions that need no confirmation."
    )
    approval_hours: float = Field(default=24, gt=0, le=24 * 30)
    stays_inside: Classification | None = Field(
        default="restricted",
        description="Runs on such documents, or stricter ones, may use no outside model, and not the web.",
    )
    inside_models: tuple[str, ...] = Field(default=(), description="Those that the firm runs itself.")
    paid_sources: dict[Name, tuple[_Domain, ...]] = Field(default={}, description="Each with its sites, if any.")
    web: bool = True
    requests_per_minute: int = Field(default=30_000, ge=1)
    open_runs: int = Field(default=100, ge=1, description="The most that may be queued or running at once.")
    daily_calls: int | None = Field(default=None, ge=0, description="To models, from midnight UTC.")
    daily_cost_usd: float | None = Field(default=None, ge=0)
    retention_days: int | None = Field(default=None, ge=1, le=36_500)

    def keeps_inside(self, classification: Classification) -> bool:
        return self.stays_inside is not None and strictest([classification, self.stays_inside]) == classification


class Tenant(BaseModel, frozen=True):
    name: str
    settings: TenantSettings


def settings_of(store: Store) -> TenantSettings:
    """The local tenant needs no setting up."""
    stored = store.scalar(_SETTINGS, tenant=store.principal)
    if stored is None and store.principal != LOCAL_OWNER:
        raise TieoutError(f"There is no tenant {store.principal!r}. Add it with: tieout admin tenant add NAME")
    return TenantSettings.model_validate(stored or {})


def list_tenants(store: Store) -> list[Tenant]:
    stored: dict[str, object] = {LOCAL_OWNER: {}} | {row.name: row.settings for row in store.rows(select(tenants))}
    return [Tenant(name=name, settings=TenantSettings.model_validate(given)) for name, given in sorted(stored.items())]


def add_tenant(store: Store) -> None:
    """Adding one that exists changes nothing."""
    store.add_once(tenants, name=store.principal, settings={}, created_at=datetime.now(UTC))


def set_settings(store: Store, changes: Mapping[str, object]) -> TenantSettings:
    try:
        settings = TenantSettings.model_validate(settings_of(store).model_dump() | dict(changes))
    except ValidationError as error:
        first = error.errors()[0]
        reason = f"Use {', '.join(TenantSettings.model_fields)}" if first["type"] == "extra_forbidden" else first["msg"]
        raise TieoutError(f"{'.'.join(map(str, first['loc']))} cannot be set so. {reason}.") from error
    add_tenant(store)
    written = settings.model_dump(mode="json", exclude_defaults=True)
    store.write(update(tenants).filter_by(name=store.principal).values(settings=written))
    return settings
