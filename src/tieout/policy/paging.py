"""Lists in pages. A cursor is the last item that was shown, so it tells nothing of those that were passed over."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import islice
from typing import Any, Generic, Protocol, TypeVar

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Row, Select, Table

from tieout.store.database import Store
from tieout.store.tables import with_zone

CURSOR = r"^[0-9]{1,17}-[0-9a-z_]{1,32}$"
_EPOCH, _MICROSECOND = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)
_BATCH = 64


class Listable(Protocol):
    @property
    def id(self) -> str: ...

    @property
    def created_at(self) -> datetime: ...


Item = TypeVar("Item")
Listed = TypeVar("Listed", bound=Listable)


class Page(BaseModel, Generic[Item], frozen=True):
    items: tuple[Item, ...]
    next_cursor: str | None = Field(default=None, description="Give it as `cursor` for the next page.")


def cursor_at(moment: datetime, id_: str) -> str:
    return f"{(moment - _EPOCH) // _MICROSECOND}-{id_}"


def before(cursor: str, time: ColumnElement[datetime], id_: ColumnElement[str]) -> ColumnElement[bool]:
    microseconds, _, last = cursor.partition("-")
    moment = _EPOCH + int(microseconds) * _MICROSECOND
    return (time < moment) | ((time == moment) & (id_ < last))


def page_of(items: Iterable[Listed], limit: int) -> tuple[list[Listed], str | None]:
    taken = list(islice(items, limit + 1))
    return taken[:limit], cursor_at(taken[limit - 1].created_at, taken[limit - 1].id) if len(taken) > limit else None


def newest_first(
    store: Store, table: Table, rows_of: Select[*tuple[Any, ...]], cursor: str | None
) -> Iterator[Sequence[Row[*tuple[Any, ...]]]]:
    """The principal's rows, in batches."""
    query = rows_of.where(table.c.principal == store.principal)
    query = query.order_by(table.c.created_at.desc(), table.c.id.desc()).limit(_BATCH)
    while True:
        yield (rows := store.rows(query.where(before(cursor, table.c.created_at, table.c.id)) if cursor else query))
        if len(rows) < _BATCH:
            return
        cursor = cursor_at(with_zone(rows[-1].created_at), rows[-1].id)
