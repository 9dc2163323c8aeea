"""Alembic's entry point. `open_store` hands it a connection whose transaction is already open."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()
