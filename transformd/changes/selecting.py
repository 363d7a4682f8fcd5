"""Taking a config's `select` and `aggregate`s apart, with the source database at hand."""

from dataclasses import replace

from transformd.compiler.plan import sql_expressions
from transformd.config.models import TransformConfig
from transformd.errors import at
from transformd.expressions.formulas import SelectQuery
from transformd.expressions.types import Table
from transformd.options import validate
from transformd.store.connections import Session
from transformd.store.select_catalog import SelectCatalog
from transformd.time.zones import zone


def translated(
    session: Session, config: TransformConfig, known: Table | None
) -> tuple[TransformConfig, SelectQuery | None]:
    """The config with the table and lookups that its query stands for, and the rest of the query.

    `known` is the source as it was last compiled.
    """
    if config.select is None:
        return config, None
    from transformd.select.translation import Setting, translate

    catalog, source = SelectCatalog(session), config.source
    # A change to the database's zone must not stop what is running.
    is_settled = "time_zone" in source.model_fields_set or (
        known and known.select and known.select.depends_on_zone
    )
    time = config.sync.time if config.sync else None
    local = zone(source.time_zone)
    setting = Setting(
        "UTC" if local.offsets == (0,) else local.name,
        None if is_settled else catalog.own_zone,
        time.field if time else "",
        time.format if time else None,
    )
    with at("select"):
        select, joined = translate(config.select, catalog, setting)
        named = {"table": joined.source.qualified, "lookups": joined.lookups}
        source = validate(type(source), source.written() | named)
    return config.replacing(source=source), select


def with_formulas(session: Session, config: TransformConfig, table: Table) -> Table:
    """For each `aggregate`."""
    formulas = {}
    for text, location in sql_expressions(config.written(), of=["aggregate"]):
        from transformd.select.translation import translate_aggregate

        with at(*location):
            formulas[text] = translate_aggregate(text, SelectCatalog(session), table.each)
    return replace(table, formulas=formulas)
