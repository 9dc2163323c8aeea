"""The tables as they are now. A change here needs a migration in `migrations/versions`."""

from sqlalchemy import (
    JSON,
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

# Original files, parses and large results. Keyed by principal, so that a hash reveals nothing across owners.
blobs = Table(
    "blobs",
    metadata,
    Column("principal", String(200), primary_key=True),
    Column("hash", String(64), primary_key=True),
    Column("data", LargeBinary, nullable=False),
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
)
