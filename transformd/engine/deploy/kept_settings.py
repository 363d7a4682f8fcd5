"""Which of PostgreSQL's settings a transform keeps, so that its config always means the same."""

from transformd.compiler.plan import sql_expressions
from transformd.errors import at
from transformd.store import catalog, settings
from transformd.store.connections import Database
from transformd.store.definitions import Definition


def choose(source: Database, definition: Definition, *, is_new: bool) -> None:
    """At its first run, or at the first since 0.2.0."""
    config, layout = definition.config, definition.layout
    has_sql = bool(config.source.where or any(sql_expressions(config.written())))
    with source.transaction(pinned=False) as session, at("source", "table"):
        table = config.source.table and catalog.describe(session, config.source.table).table
        types = {column.base_type for column in table.columns.values()} if table else set()
        kept = settings.to_keep(
            session, has_sql=has_sql, has_money="money" in types, has_old_keys=not is_new
        )
    layout.settings = dict(kept)
    if not is_new and "bytea" in types:
        # 0.2.0 may have spelled one key in two ways. A new shape has unsealed buckets read again.
        layout.source.shape = ""
