"""Which of PostgreSQL's settings a transform keeps, so that its config always means the same."""

from contextlib import suppress

from transformd.compiler.sql_options import sql_texts
from transformd.errors import Invalid
from transformd.store import catalog, settings
from transformd.store.connections import Database
from transformd.store.definitions import Definition


def follow_zone(definition: Definition) -> None:
    """A query runs in `source.time_zone`, and everything else in UTC."""
    config, kept = definition.config, dict(definition.layout.settings or {})
    kept |= settings.in_zone(config.source.time_zone if config.select else "UTC")
    definition.layout.settings = {k: v for k, v in kept.items() if (k, v) != ("TimeZone", "UTC")}


def choose(source: Database, definition: Definition, *, is_new: bool) -> None:
    """At its first run, or at the first since 0.2.0."""
    config, layout = definition.config, definition.layout
    has_sql = bool(sql_texts(config))
    types = {"money"} if "money" in (config.select or "").lower() else set()
    with source.transaction(pinned=False) as session:
        for name in config.tables:
            with suppress(Invalid):  # compiling says what is wrong, and where
                types |= {
                    c.base_type for c in catalog.describe(session, name).table.columns.values()
                }
        kept = settings.to_keep(
            session, has_sql=has_sql, has_money="money" in types, has_old_keys=not is_new
        )
    layout.settings = dict(kept)
    if not is_new and "bytea" in types:
        # 0.2.0 may have spelled one key in two ways. A new shape has unsealed buckets read again.
        layout.source.shape = ""
