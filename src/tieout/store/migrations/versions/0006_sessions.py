"""Browsers that have signed in."""

from alembic import op
from sqlalchemy import Column, DateTime, String

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "sessions",
        Column("hash", String(64), primary_key=True),
        Column("principal", String(200), nullable=False),
        Column("token_hash", String(64), nullable=False),
        Column("expires_at", DateTime(timezone=True), nullable=False),
    )
