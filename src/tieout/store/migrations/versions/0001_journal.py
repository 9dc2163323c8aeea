"""Stored content, the parse cache and the journal."""

from alembic import op
from sqlalchemy import JSON, Column, DateTime, Float, ForeignKey, Integer, LargeBinary, String, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "blobs",
        Column("principal", String(200), primary_key=True),
        Column("hash", String(64), primary_key=True),
        Column("data", LargeBinary, nullable=False),
    )
    op.create_table(
        "parses",
        Column("principal", String(200), primary_key=True),
        Column("content", String(64), primary_key=True),
        Column("reader", String(100), primary_key=True),
        Column("parse", String(64), nullable=False),
    )
    op.create_table(
        "runs",
        Column("id", String(32), primary_key=True),
        Column("principal", String(200), nullable=False, index=True),
        Column("title", Text, nullable=False),
        Column("plan", JSON, nullable=False),
        Column("status", String(20), nullable=False),
        Column("started_at", DateTime(timezone=True), nullable=False),
        Column("finished_at", DateTime(timezone=True)),
    )
    op.create_table(
        "nodes",
        Column("run", String(32), ForeignKey("runs.id"), primary_key=True),
        Column("node", String(100), primary_key=True),
        Column("principal", String(200), nullable=False),
        Column("stop_reason", String(20), nullable=False),
        Column("stop_detail", Text, nullable=False),
        Column("output", JSON),
    )
    op.create_table(
        "steps",
        Column("run", String(32), ForeignKey("runs.id"), primary_key=True),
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
        Column("cost_usd", Float),
    )
