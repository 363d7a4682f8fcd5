"""A config with `select`, for a view in a file or in the database."""

import re
import textwrap
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from transformd import sql
from transformd.cli.drafting.from_table import RETENTION, line, remark, scalar
from transformd.cli.drafting.sql_files import SqlView
from transformd.compiler.statement import Statement
from transformd.config.models import TransformConfig
from transformd.engine.commands.plan import plan_run
from transformd.errors import Invalid
from transformd.expressions import epochs
from transformd.expressions.epochs import EpochFormat
from transformd.expressions.formulas import SelectQuery
from transformd.expressions.types import Column, Table
from transformd.options import validate
from transformd.select.syntax import spelled
from transformd.select.translation import Setting, translate
from transformd.store import catalog, settings
from transformd.store.connections import Databases, Session
from transformd.store.profile import written_zone
from transformd.store.select_catalog import SelectCatalog
from transformd.time.zones import zone

_SECONDS = 10
_IS_TAKEN = Statement.fixed("SELECT to_regclass(%(name)s::text) IS NOT NULL")
_DEFINITION = Statement.fixed("SELECT pg_get_viewdef(%(oid)s::oid, true)")
_CONTINUOUS_AGGREGATES = "timescaledb_information.continuous_aggregates"
_CONTINUOUS = Statement.fixed(f"""
    SELECT view_definition, NOT materialized_only FROM {_CONTINUOUS_AGGREGATES}
    WHERE view_schema = %(schema)s::text AND view_name = %(name)s::text
""")


def stored_view(session: Session, name: str) -> SqlView | None:
    """If that is a view which groups its rows."""
    relation = catalog.describe(session, name)
    if relation.kind not in ("v", "m"):
        return None
    place = {"schema": relation.table.schema, "name": relation.table.name}
    has_extension = session.value(_IS_TAKEN, {"name": _CONTINUOUS_AGGREGATES})
    continuous = session.run(_CONTINUOUS, place) if has_extension else []
    query, is_live = (
        continuous[0] if continuous else (session.value(_DEFINITION, {"oid": relation.oid}), False)
    )
    view = SqlView(place["name"], query.strip().rstrip(";"), place["schema"], is_live=is_live)
    return view if view.groups else None


@dataclass(frozen=True)
class _Catalog(SelectCatalog):
    """It also has the destinations of the configs drafted so far."""

    drafted: dict[tuple[str | None, str], Table]

    def table(self, name: str) -> Table:
        return self.drafted.get(catalog.split_name(name)) or super().table(name)

    def unique_keys(self, table: Table) -> list[list[str]]:
        return (
            [list(table.primary_key)]
            if table in self.drafted.values()
            else super().unique_keys(table)
        )


@dataclass
class Drafter:
    """Give it views in the order in which they build on each other."""

    databases: Databases
    warn: Callable[[str], None]
    _drafted: dict[tuple[str | None, str], Table] = field(default_factory=dict)
    _renamed: dict[tuple[str | None, str], str] = field(default_factory=dict)
    _ids: set[str] = field(default_factory=set)

    def draft(self, view: SqlView) -> str:
        with self.databases.default.transaction(
            timeout=_SECONDS, pinned=False, commit=False
        ) as session:
            known = _Catalog(session, self._drafted)
            local = known.own_zone or "UTC"
            session.script(*settings.statements(settings.in_zone(local)))
            translate(view.lead + view.query, known, Setting(local))  # faults as the file has them
            view = view.reading(self._renamed)
            # Any unit will do to learn whether the bucket is of an integer.
            setting = Setting(local, sync_format="epoch_second")
            select, joined = translate(view.laid_out, known, setting)
            is_drafted = any(table in self._drafted.values() for table in joined.tables)
            source = (
                None if is_drafted else joined.table_of(select.date.field) if select.date else None
            )
            unit = source and _unit(session, select, *source)
            zone_line = _zone(session, select, source, local)
            name = self._free_name(session, view)
        config: dict[str, Any] = {"id": self._free_id(name), "select": view.laid_out}
        config["source"] = {
            "retention": "forever",
            "time_zone": zone_line[0] if zone_line else "UTC",
        }
        table = spelled(view.schema, name)
        config["dest"] = {"table": table}
        sync = {"capture": "triggers"} if is_drafted else self._sync(config, unit)
        self._remember(view, name, table, select)
        if view.is_live:
            self.warn(f"{view.name}: not carried over: materialized_only = false")
        return "\n".join(_lines(view, config, zone_line, sync)) + "\n"

    def _sync(self, config: dict[str, Any], unit: EpochFormat | None) -> dict[str, Any] | None:
        """The first that works: triggers, polling, or a batch."""
        time = {"time": {"format": unit}} if unit else {}
        for sync in ({"capture": "triggers"} | time, {"capture": "poll"} | time):
            with suppress(Invalid):
                plan_run(self.databases, validate(TransformConfig, config | {"sync": sync}))
                return sync
        plan_run(self.databases, validate(TransformConfig, config))
        return None

    def _free_name(self, session: Session, view: SqlView) -> str:
        name, number = view.name, 0
        while session.value(_IS_TAKEN, {"name": sql.quote(*filter(None, (view.schema, name)))}):
            number += 1
            stem = view.name.encode()[:53].decode(errors="ignore")
            name = f"{stem}_rollup" + f"_{number}" * (number > 1)
        return name

    def _free_id(self, name: str) -> str:
        stem = re.sub(r"[^\w-]+", "_", name).strip("_-") or "rollup"
        found, number = stem, 1
        while found in self._ids:
            number += 1
            found = f"{stem[:60]}_{number}"
        self._ids.add(found)
        return found

    def _remember(self, view: SqlView, name: str, written: str, select: SelectQuery) -> None:
        types = {n: (select.keys.get(n) or select.columns[n]).type for n in select.names}
        columns = {
            column: Column(column, kind.base.removesuffix("[]"), kind.declared, "[]" in kind.base)
            for column, kind in types.items()
        }
        table = Table(view.schema or "public", name, columns, tuple(select.keys))
        for schema in {
            view.schema,
            table.schema,
            None if table.schema == "public" else view.schema,
        }:
            self._drafted[schema, view.name] = self._drafted[schema, name] = table
            if name != view.name:
                self._renamed[schema, view.name] = written


def _unit(
    session: Session, select: SelectQuery, table: Table, column: Column
) -> EpochFormat | None:
    """For a bucket of an integer: that in which its values are times of about now."""
    if not (select.date and select.keys[select.date.name].type.base.startswith("int")):
        return None
    name = sql.quote(column.name)
    sample = f"SELECT max({name}) FROM (SELECT {name} FROM {table.qualified} LIMIT 1000) sample"
    greatest = session.value(Statement(sample)) or 0
    fitting = (unit for unit, scale in epochs.PER_SECOND.items() if 1e8 < greatest / scale < 5e9)
    return next(fitting, None)


def _zone(
    session: Session, select: SelectQuery, source: tuple[Table, Column] | None, local: str
) -> tuple[str, str] | None:
    """With the reason for it."""
    if select.depends_on_zone:
        return zone(
            local
        ).name, "the query depends on the session's zone, and this is the database's"
    if source and source[1].base_type == "timestamp":
        table, column = source
        found, _ = written_zone(session, catalog.describe(session, table.qualified), column)
        return found.name, f"the zone in which {column.name} seems to be written; check it"
    return None


def _lines(
    view: SqlView,
    config: dict[str, Any],
    local: tuple[str, str] | None,
    sync: dict[str, Any] | None,
) -> Iterator[str]:
    yield remark(f"The query of {view.name}, kept current. It runs as it is.")
    yield f"id: {scalar(config['id'])}"
    yield "source:"
    yield from RETENTION
    if local:
        yield line(f"  time_zone: {scalar(local[0])}", local[1])
    yield f"dest: {{table: {scalar(config['dest']['table'])}}}"
    if sync is None:
        yield '# Neither triggers nor polling can follow this, so each "transformd run --once" builds it.'
    else:
        time = f", time: {{format: {sync['time']['format']}}}" if "time" in sync else ""
        why = "each change is in the next checkpoint"
        if sync["capture"] == "poll":
            why = "triggers can't be used here, so a slow sweep finds changes to old rows"
        yield line(f"sync: {{capture: {sync['capture']}{time}}}", why)
    query = config["select"]
    if query.replace("\n", "").replace("\t", "").isprintable():
        yield "select: |-"
        yield textwrap.indent(query, "  ", lambda text: text != "\n")
    else:
        yield f"select: {scalar(query)}"
