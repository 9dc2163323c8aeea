"""Who drives a run and each node, what it has spent, its probes, and feedback on it."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, DateTime, Float, ForeignKey, Integer, String, Text, false

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for column in (
        Column("user", String(200), nullable=False, server_default=""),
        Column("trace_id", String(32), nullable=False, server_default=""),
        Column("version", Integer, nullable=False, server_default="1"),
        Column("shift", String(16)),
        Column("shift_started_at", DateTime(timezone=True)),
        Column("on_workers", Boolean, nullable=False, server_default=false()),
        Column("seconds", Float, nullable=False, server_default="0"),
    ):
        op.add_column("runs", column)
    op.execute("UPDATE runs SET trace_id = substr(id || id || id, 1, 32)")
    for column in (
        Column("stop_code", String(50)),
        Column("lease", String(16)),
        Column("worker", String(200)),
        Column("started_at", DateTime(timezone=True)),
    ):
        op.add_column("nodes", column)
    op.add_column("steps", Column("void", Boolean, nullable=False, server_default=false()))
    op.create_table(
        "spending",
        Column("run", String(32), ForeignKey("runs.id"), primary_key=True),
        Column("principal", String(200), nullable=False),
        Column("calls", Integer, nullable=False),
        Column("tokens", BigInteger, nullable=False),
        Column("cost", Float, nullable=False),
        Column("seconds", Float, nullable=False),
        Column("since", Float, nullable=False),
        Column("all_calls", Integer, nullable=False),
        Column("empty_replies", Integer, nullable=False),
        Column("reached", String(20)),
    )
    op.create_table(
        "probes",
        Column("id", String(16), primary_key=True),
        Column("run", String(32), ForeignKey("runs.id"), nullable=False, index=True),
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
    op.create_table(
        "ratings",
        Column("run", String(32), ForeignKey("runs.id"), primary_key=True),
        Column("user", String(200), primary_key=True),
        Column("claim", String(64), primary_key=True),
        Column("principal", String(200), nullable=False),
        Column("rating", Integer, nullable=False),
        Column("comment", Text),
        Column("made_by", String(200)),
        Column("at", DateTime(timezone=True), nullable=False),
    )
