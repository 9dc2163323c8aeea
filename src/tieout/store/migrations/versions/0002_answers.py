"""The cache of models' answers, and whether a step's request left the machine."""

from alembic import op
from sqlalchemy import JSON, Boolean, Column, String, Text, column, false, select, table, update

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "answers",
        Column("principal", String(200), primary_key=True),
        Column("request", String(64), primary_key=True),
        Column("reply", Text, nullable=False),
    )
    op.add_column("steps", Column("sent", Boolean, nullable=False, server_default=false()))
    op.execute("UPDATE steps SET sent = (action = 'LLM_CALL')")
    # A plan named one model, for the one role that there was. Its steps keep the name.
    runs = table("runs", column("id"), column("plan", JSON))
    for run_id, plan in op.get_bind().execute(select(runs)).all():
        op.execute(update(runs).where(runs.c.id == run_id).values(plan=plan | {"models": None}))
