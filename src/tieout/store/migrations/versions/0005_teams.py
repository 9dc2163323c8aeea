"""Tenants, users, access, approvals and the audit log; and who holds each piece of content."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, DateTime, Float, Index, Integer, String, Text

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    _add_tables()
    _make_the_audit_log_append_only()
    op.add_column("answers", Column("run", String(32)))
    op.create_table(
        "holdings",
        Column("principal", String(200), primary_key=True),
        Column("hash", String(64), primary_key=True),
        Column("holder", String(64), primary_key=True, index=True),
        Column("since", DateTime(timezone=True), nullable=False),
    )
    # Nothing says which of the earlier runs needs what, so each holds it all.
    op.execute(
        "INSERT INTO holdings SELECT blobs.principal, hash, id, started_at "
        "FROM blobs JOIN runs ON runs.principal = blobs.principal"
    )
    op.execute("INSERT INTO holdings SELECT DISTINCT principal, parse, content, CURRENT_TIMESTAMP FROM parses")
    op.execute(
        "INSERT INTO resources "
        "(principal, id, kind, name, owner, classification, created_at, sources, paid_sources, version, via, standing) "
        """SELECT principal, id, 'run', '', "user", 'internal', started_at, '[]', '[]', 1, 'operator', '{}' FROM runs"""
    )


def _make_the_audit_log_append_only() -> None:
    if op.get_bind().dialect.name == "sqlite":
        for event in ("UPDATE", "DELETE"):
            op.execute(
                f"CREATE TRIGGER audit_no_{event.lower()} BEFORE {event} ON audit "
                "BEGIN SELECT RAISE(ABORT, 'the audit log is append-only'); END"
            )
        return
    op.execute(
        "CREATE FUNCTION audit_is_append_only() RETURNS trigger LANGUAGE plpgsql "
        "AS $$ BEGIN RAISE EXCEPTION 'the audit log is append-only'; END $$"
    )
    op.execute(
        "CREATE TRIGGER audit_is_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit "
        "FOR EACH STATEMENT EXECUTE FUNCTION audit_is_append_only()"
    )


def _add_tables() -> None:
    op.create_table(
        "tenants",
        Column("name", String(200), primary_key=True),
        Column("settings", JSON, nullable=False),
        Column("created_at", DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "users",
        Column("principal", String(200), primary_key=True),
        Column("name", String(200), primary_key=True),
        Column("role", String(20), nullable=False),
        Column("grants", JSON, nullable=False),
        Column("is_active", Boolean, nullable=False),
    )
    op.create_table(
        "tokens",
        Column("hash", String(64), primary_key=True),
        Column("id", String(32), nullable=False),
        Column("principal", String(200), nullable=False),
        Column("user", String(200), nullable=False),
        Column("created_at", DateTime(timezone=True), nullable=False),
        Column("expires_at", DateTime(timezone=True)),
        Column("revoked_at", DateTime(timezone=True)),
    )
    op.create_table(
        "resources",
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
    op.create_table(
        "versions",
        Column("principal", String(200), primary_key=True),
        Column("document", String(32), primary_key=True),
        Column("version", Integer, primary_key=True),
        Column("content", String(64), nullable=False),
        Column("size", BigInteger, nullable=False),
        Column("user", String(200), nullable=False),
        Column("created_at", DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "approvals",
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
    op.create_table(
        "writes",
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
    op.create_table(
        "audit",
        Column("principal", String(200), primary_key=True),
        Column("number", BigInteger, primary_key=True),
        Column("at", String(40), nullable=False),
        Column("user", String(200), nullable=False),
        Column("action", String(100), nullable=False),
        Column("resource", String(200)),
        Column("outcome", String(30), nullable=False),
        Column("details", JSON, nullable=False),
        Column("previous", String(64), nullable=False),
        Column("hash", String(64), nullable=False),
    )
    op.create_table(
        "switches",
        Column("principal", String(200), primary_key=True),
        Column("tool", String(200), primary_key=True),
        Column("reason", Text, nullable=False),
        Column("at", DateTime(timezone=True), nullable=False),
    )
    op.create_table(
        "usage",
        Column("principal", String(200), primary_key=True),
        Column("day", String(10), primary_key=True),
        Column("calls", BigInteger, nullable=False),
        Column("tokens", BigInteger, nullable=False),
        Column("cost", Float, nullable=False),
    )
