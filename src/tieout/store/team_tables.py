"""The tables of the policy, as they are now. `principal` is the tenant."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, DateTime, Float, Index, Integer, String, Table, Text

from tieout.store.tables import metadata

tenants = Table(
    "tenants",
    metadata,
    Column("name", String(200), primary_key=True),
    Column("settings", JSON, nullable=False),
    Column("created_at", DateTime(timezone=True), nullable=False),
)

users = Table(
    "users",
    metadata,
    Column("principal", String(200), primary_key=True),
    Column("name", String(200), primary_key=True),
    Column("role", String(20), nullable=False),
    Column("grants", JSON, nullable=False),
    Column("is_active", Boolean, nullable=False),
)

tokens = Table(
    "tokens",
    metadata,
    Column("hash", String(64), primary_key=True),
    Column("id", String(32), nullable=False),
    Column("principal", String(200), nullable=False),
    Column("user", String(200), nullable=False),
    Column("created_at", DateTime(timezone=True), nullable=False),
    Column("expires_at", DateTime(timezone=True)),
    Column("revoked_at", DateTime(timezone=True)),
)

sessions = Table(
    "sessions",
    metadata,
    Column("hash", String(64), primary_key=True),
    Column("principal", String(200), nullable=False),
    Column("token_hash", String(64), nullable=False),
    Column("expires_at", DateTime(timezone=True), nullable=False),
)

resources = Table(
    "resources",
    metadata,
    Column("principal", String(200), primary_key=True),
    Column("id", String(32), primary_key=True),
    Column("kind", String(20), nullable=False),
    Column("name", Text, nullable=False),
    Column("owner", String(200), nullable=False),
    Column("classification", String(20), nullable=False),
    Column("created_at", DateTime(timezone=True), nullable=False),
    Column("parent", String(32), index=True),
    Column("access", JSON),
    Column("sources", JSON, nullable=False),
    Column("paid_sources", JSON, nullable=False),
    Column("version", Integer, nullable=False),
    Column("content", String(64)),
    Column("via", String(20), nullable=False),
    Column("handler", String(200)),
    Column("standing", JSON, nullable=False),
    Index("ix_resources_listing", "principal", "kind", "created_at"),
)

versions = Table(
    "versions",
    metadata,
    Column("principal", String(200), primary_key=True),
    Column("document", String(32), primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("content", String(64), nullable=False),
    Column("size", BigInteger, nullable=False),
    Column("user", String(200), nullable=False),
    Column("created_at", DateTime(timezone=True), nullable=False),
)

approvals = Table(
    "approvals",
    metadata,
    Column("principal", String(200), primary_key=True),
    Column("id", String(32), primary_key=True),
    Column("status", String(20), nullable=False),
    Column("preview", JSON, nullable=False),
    Column("requested_by", String(200), nullable=False),
    Column("confirmed_by", JSON, nullable=False),
    Column("rejected_by", String(200)),
    Column("note", Text),
    Column("handed_off", Boolean, nullable=False),
    Column("result_id", String(32)),
    Column("created_at", DateTime(timezone=True), nullable=False),
    Column("expires_at", DateTime(timezone=True), nullable=False),
    Column("order", JSON, nullable=False),
    Column("subjects", JSON, nullable=False),
    Column("by_operator", Boolean, nullable=False),
    Column("token_hash", String(64), index=True),
    Column("version", Integer, nullable=False),
)

# Each write that came with an idempotency key. `subjects` is null until it has its result.
writes = Table(
    "writes",
    metadata,
    Column("principal", String(200), primary_key=True),
    Column("user", String(200), primary_key=True),
    Column("key", String(64), primary_key=True),
    Column("request", String(64), nullable=False),
    Column("seed", String(32), nullable=False),
    Column("claim", String(16), nullable=False),
    Column("claimed_at", DateTime(timezone=True), nullable=False),
    Column("result", JSON),
    Column("subjects", JSON),
)

audit = Table(
    "audit",
    metadata,
    Column("principal", String(200), primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("at", String(40), nullable=False),  # As text, so that it hashes the same in any database.
    Column("user", String(200), nullable=False),
    Column("action", String(100), nullable=False),
    Column("resource", String(200)),
    Column("outcome", String(30), nullable=False),
    Column("details", JSON, nullable=False),
    Column("previous", String(64), nullable=False),
    Column("hash", String(64), nullable=False),
)

switches = Table(
    "switches",
    metadata,
    Column("principal", String(200), primary_key=True),
    Column("tool", String(200), primary_key=True),
    Column("reason", Text, nullable=False),
    Column("at", DateTime(timezone=True), nullable=False),
)

usage = Table(
    "usage",
    metadata,
    Column("principal", String(200), primary_key=True),
    Column("day", String(10), primary_key=True),
    Column("calls", BigInteger, nullable=False),
    Column("tokens", BigInteger, nullable=False),
    Column("cost", Float, nullable=False),
)
