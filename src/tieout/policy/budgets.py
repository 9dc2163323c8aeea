"""What each tenant has spent on models, by day. It outlasts the runs that spent it."""

from datetime import UTC, datetime

from sqlalchemy import Connection, func, select, update

from tieout.policy.errors import denied
from tieout.policy.tenants import TenantSettings
from tieout.store.database import Store, add_once
from tieout.store.team_tables import usage

_SPENT = "The tenant's budget for today ({limit}) is spent. It is renewed at midnight UTC, or an admin can raise it."


def must_have_room(store: Store, settings: TenantSettings) -> None:
    calls, _, cost = spent(store, today=True)
    _check(settings, calls, cost)


def take_a_call(store: Store, settings: TenantSettings) -> None:
    """Calls are counted before they are sent. Cost is known only after, so those in flight can pass its limit."""

    def work(connection: Connection) -> None:
        _add(connection, today := _today(store), calls=1)
        row = connection.execute(select(usage).filter_by(**today)).one()
        _check(settings, row.calls - 1, row.cost)

    store.transact(work)


def charge(store: Store, tokens: int, cost: float) -> None:
    store.transact(lambda connection: _add(connection, _today(store), tokens=tokens, cost=cost))


def spent(store: Store, *, today: bool) -> tuple[int, int, float]:
    """Calls, tokens and US dollars."""
    sums = select(*(func.coalesce(func.sum(usage.c[name]), 0) for name in ("calls", "tokens", "cost")))
    [(calls, tokens, cost)] = store.rows(sums.filter_by(**_today(store) if today else {"principal": store.principal}))
    return int(calls), int(tokens), float(cost)


def _add(connection: Connection, day: dict[str, str], **amounts: float) -> None:
    add_once(connection, usage, [{**day, "calls": 0, "tokens": 0, "cost": 0}])
    connection.execute(update(usage).filter_by(**day).values({name: usage.c[name] + n for name, n in amounts.items()}))


def _check(settings: TenantSettings, calls: int, cost: float) -> None:
    if settings.daily_calls is not None and calls >= settings.daily_calls:
        raise denied(_SPENT.format(limit=f"{settings.daily_calls:,} calls"))
    if settings.daily_cost_usd is not None and cost >= settings.daily_cost_usd:
        raise denied(_SPENT.format(limit=f"${settings.daily_cost_usd:,.2f}"))


def _today(store: Store) -> dict[str, str]:
    return {"principal": store.principal, "day": datetime.now(UTC).date().isoformat()}
