"""Snapshots of web pages."""

from alembic import op
from sqlalchemy import JSON, Column, DateTime, String

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "snapshots",
        Column("principal", String(200), primary_key=True),
        Column("url", String(64), primary_key=True),
        Column("fetched_at", DateTime(timezone=True), primary_key=True),
        Column("allowed_hosts", JSON, nullable=False),
        Column("snapshot", JSON, nullable=False),
    )
