"""Runs the migrations on the connection that `transformd.store.migrate` has opened and locked."""

from alembic import context

context.configure(
    connection=context.config.attributes["connection"], version_table_schema="transformd"
)
context.run_migrations()
