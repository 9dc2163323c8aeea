"""The tables as they are now. A change here needs a migration in `migrations/versions`."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import AfterValidator
from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Float,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
    false,
)

metadata = MetaData()


def with_zone(at: datetime) -> datetime:
    """SQLite drops it."""
    return at if at.tzinfo else at.replace(tzinfo=UTC)


Moment = Annotated[datetime, AfterValidator(with_zone)]

# Original files, parses and large results. Keyed by principal, so that a hash reveals nothing across owners.
blobs = Table(
    "blobs",
    metadata,
    Column("principal", String(200), primary_key=True),
    Column("hash", String(64), primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

holdings = Table(
    "holdings",
    metadata,
    Column("principal", String(200), primary_key=True),
    Column("hash", String(64), primary_key=True),
    Column("holder", String(64), primary_key=True, index=True),
    Column("since", DateTime(timezone=True), nullable=False),
)

parses = Table(
    "parses",
    metadata,
    Column("principal", String(200), primary_key=True),
    Column("content", String(64), primary_key=True),
    Column("reader", String(100), primary_key=True),
    Column("parse", String(64), nullable=False),
)

answers = Table(
    "answers",
    metadata,
    Column("principal", String(200), primary_key=True),
    Column("request", String(64), primary_key=True),
    Column("reply", Text, nullable=False),
    Column("run", String(32)),  # That which drew it, and with which it is deleted.
)

# Each fetch of a page. `url` is a hash; `allowed_hosts` are those on its way that the guard let by unchecked.
snapshots = Table(
    "snapshots",
    metadata,
    Column("principal", String(200), primary_key=True),
    Column("url", String(64), primary_key=True),
    Column("fetched_at", DateTime(timezone=True), primary_key=True),
    Column("allowed_hosts", JSON, nullable=False),
    Column("snapshot", JSON, nullable=False),
)

runs = Table(
    "runs",
    metadata,
    Column("id", String(32), primary_key=True),
    Column("principal", String(200), nullable=False, index=True),
    Column("title", Text, nullable=False),
    Column("plan", JSON, nullable=False),
    Column("status", String(20), nullable=False),
    Column("started_at", DateTime(timezone=True), nullable=False),
    Column("finished_at", DateTime(timezone=True)),
    Column("user", String(200), nullable=False, server_default=""),
    Column("trace_id", String(32), nullable=False, server_default=""),
    Column("version", Integer, nullable=False, server_default="1"),
    Column("shift", String(16)),
    Column("shift_started_at", DateTime(timezone=True)),
    Column("on_workers", Boolean, nullable=False, server_default=false()),
    Column("seconds", Float, nullable=False, server_default="0"),
)

nodes = Table(
    "nodes",
    metadata,
    Column("run", ForeignKey("runs.id"), primary_key=True),
    Column("node", String(100), primary_key=True),
    Column("principal", String(200), nullable=False),
    Column("stop_reason", String(20), nullable=False),
    Column("stop_detail", Text, nullable=False),
    Column("output", JSON),
    Column("stop_code", String(50)),
    Column("lease", String(16)),  # Set while the node is being run. Only its holder may write the node's steps.
    Column("worker", String(200)),
    Column("started_at", DateTime(timezone=True)),
)

steps = Table(
    "steps",
    metadata,
    Column("run", ForeignKey("runs.id"), primary_key=True),
    Column("node", String(100), primary_key=True),
    Column("thread", String(100), primary_key=True),
    Column("step", Integer, primary_key=True),
    Column("slot", Integer, primary_key=True),
    Column("attempt", Integer, primary_key=True),
    Column("principal", String(200), nullable=False),
    Column("actor", String(100), nullable=False),
    Column("phase", String(100), nullable=False),
    Column("action", String(20), nullable=False),
    Column("name", String(200), nullable=False),
    Column("request_hash", String(64), nullable=False),
    Column("input", JSON),
    Column("output", JSON),
    Column("error", JSON),
    Column("started_at", DateTime(timezone=True), nullable=False),
    Column("seconds", Float, nullable=False),
    Column("input_tokens", Integer, nullable=False),
    Column("output_tokens", Integer, nullable=False),
    Column("cost_usd", Float),  # NULL is an unknown price, which is not the same as free.
    Column("sent", Boolean, nullable=False, server_default=false()),
    Column("void", Boolean, nullable=False, server_default=false()),
)

# What a run has used of its budget. It is kept here so that the budget holds across workers and kills.
spending = Table(
    "spending",
    metadata,
    Column("run", ForeignKey("runs.id"), primary_key=True),
    Column("principal", String(200), nullable=False),
    Column("calls", Integer, nullable=False),
    Column("tokens", BigInteger, nullable=False),
    Column("cost", Float, nullable=False),
    Column("seconds", Float, nullable=False),  # Of the shifts that have ended. The present one began at `since`.
    Column("since", Float, nullable=False),
    Column("all_calls", Integer, nullable=False),  # Unlike the others, never set back.
    Column("empty_replies", Integer, nullable=False),
    Column("reached", String(20)),
)

probes = Table(
    "probes",
    metadata,
    Column("id", String(16), primary_key=True),
    Column("run", ForeignKey("runs.id"), nullable=False, index=True),
    Column("principal", String(200), nullable=False),
    Column("node", String(100)),
    Column("place", String(120)),
    Column("decision", String(20), nullable=False),
    Column("subject", String(200), nullable=False),
    Column("input_hash", String(64), nullable=False),
    Column("outcome", String(30), nullable=False),
    Column("error_code", String(50)),
    Column("risk", String(2)),
    Column("summary", Text),
    Column("at", DateTime(timezone=True), nullable=False, index=True),
    Column("seconds", Float, nullable=False),
)

# Each user's latest word on a run, or on one of its claims. `claim` is the hash of its text, or empty for the run.
ratings = Table(
    "ratings",
    metadata,
    Column("run", ForeignKey("runs.id"), primary_key=True),
    Column("user", String(200), primary_key=True),
    Column("claim", String(64), primary_key=True),
    Column("principal", String(200), nullable=False),
    Column("rating", Integer, nullable=False),
    Column("comment", Text),
    Column("made_by", String(200)),
    Column("at", DateTime(timezone=True), nullable=False),
)
