"""A config with `select`, for a view in a file or in the database."""

import re
import textwrap
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from ruamel.yaml import YAML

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
_CAPTURES = {
    "triggers": "each change is in the next checkpoint",
    "poll": "triggers can't be used here, so changes to old rows take longer to find",
}
_BATCH = 'Neither triggers nor polling can follow this, so each "transformd run --once" builds it.'
_DEFINITION = Statement.fixed("SELECT pg_get_viewdef(%(oid)s::oid, true)")
_CONTINUOUS = Statement.fixed("""
    SELECT view_definition, NOT materialized_only FROM timescaledb_information.continuous_aggregates
    WHERE view_schema = %(schema)s::text AND view_name = %(name)s::text
""")


def stored_view(session: Session, name: str) -> SqlView | None:
    """If that is a view which groups its rows."""
    relation = catalog.describe(session, name)
    if relation.kind not in ("v", "m"):
        return None
    place = {"schema": relation.table.schema, "name": relation.table.name}
    has_extension = catalog.is_taken(session, "timescaledb_information", "continuous_aggregates")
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
        is_drafted = table in self.drafted.values()
        return [list(table.primary_key)] if is_drafted else super().unique_keys(table)


@dataclass
class _Draft:
    id: str
    query: str
    table: str
    capture: str | None = "triggers"
    unit: EpochFormat | None = None
    zone: tuple[str, str] | None = None
    """With the reason for it."""
    live_view: str | None = None

    def lines(self, view: str) -> Iterator[str]:
        yield remark(f"The query of {view}, kept current. It runs as it is.")
        yield f"id: {scalar(self.id)}"
        yield "source:"
        yield from RETENTION
        if self.zone:
            yield line(f"  time_zone: {scalar(self.zone[0])}", self.zone[1])
        yield "dest:"
        yield f"  table: {scalar(self.table)}"
        if self.live_view:
            yield line(f"  live_view: {scalar(self.live_view)}", "for materialized_only = false")
        time = f", time: {{format: {self.unit}}}" if self.unit else ""
        sync = f"sync: {{capture: {self.capture}{time}}}"
        yield line(sync, _CAPTURES[self.capture]) if self.capture else remark(_BATCH)
        if self.query.replace("\n", "").replace("\t", "").isprintable():
            yield "select: |-"
            yield textwrap.indent(self.query, "  ", lambda text: text != "\n")
        else:
            yield f"select: {scalar(self.query)}"


@dataclass
class Drafter:
    """Give it views in the order in which they build on each other."""

    databases: Databases
    warn: Callable[[str], None]
    _drafted: dict[tuple[str | None, str], Table] = field(default_factory=dict)
    _renamed: dict[tuple[str | None, str], str] = field(default_factory=dict)
    _ids: set[str] = field(default_factory=set)

    def draft(self, view: SqlView) -> str:
        database = self.databases.default
        with database.transaction(timeout=_SECONDS, pinned=False, commit=False) as session:
            known = _Catalog(session, self._drafted)
            local = known.own_zone or "UTC"
            session.script(*settings.statements(settings.in_zone(local)))
            translate(view.in_place, known, Setting(local))  # faults as the file has them
            query = view.reading(self._renamed).laid_out
            # Any unit will do to learn whether the bucket is of an integer.
            select, joined = translate(query, known, Setting(local, sync_format="epoch_second"))
            stored = [table for table in joined.tables if table not in self._drafted.values()]
            may_trigger = all(catalog.describe(session, t.qualified).is_owned for t in stored)
            is_ready = len(stored) == len(joined.tables)
            time = joined.table_of(select.date.field) if select.date and is_ready else None
            is_taken = partial(catalog.is_taken, session, view.schema)
            stem = sql.shortened(view.name, 53)
            name = sql.free_name(f"{stem}_rollup", is_taken) if is_taken(view.name) else view.name
            draft = _Draft(self._free_id(name), query, spelled(view.schema, name))
            draft.zone = _zone(session, select, time, local)
            draft.unit = _unit(session, select, *time) if time else None
            live_view = spelled(view.schema, sql.free_name(f"{stem}_live", is_taken))
        if is_ready:
            draft = self._working(draft, may_trigger=may_trigger)
        if view.is_live:
            draft = self._with_live_view(draft, live_view, checks=is_ready or bool(joined.lookups))
        self._remember(view, name, draft.table, select)
        return "\n".join(draft.lines(view.name)) + "\n"

    def _working(self, draft: _Draft, *, may_trigger: bool) -> _Draft:
        """With triggers if they work, else polling, else as a batch."""
        for capture in ("triggers", "poll")[not may_trigger :]:
            with suppress(Invalid):
                return self._checked(replace(draft, capture=capture))
        return self._checked(replace(draft, capture=None))

    def _with_live_view(self, draft: _Draft, name: str, *, checks: bool) -> _Draft:
        live = replace(draft, live_view=name)
        try:
            return self._checked(live) if checks else live
        except Invalid as error:
            self.warn(f"{draft.id}: materialized_only = false is not carried over: {error.reason}")
            return draft

    def _checked(self, draft: _Draft) -> _Draft:
        written = YAML(typ="safe", pure=True).load("\n".join(draft.lines("")))
        plan_run(self.databases, validate(TransformConfig, written))
        return draft

    def _free_id(self, name: str) -> str:
        stem = re.sub(r"[^\w-]+", "_", name).strip("_-") or "rollup"
        found = sql.free_name(stem[:60] if stem in self._ids else stem, self._ids.__contains__)
        self._ids.add(found)
        return found

    def _remember(self, view: SqlView, name: str, written: str, select: SelectQuery) -> None:
        types = {n: (select.keys.get(n) or select.columns[n]).type for n in select.names}
        columns = {
            column: Column(column, kind.base.removesuffix("[]"), kind.declared, "[]" in kind.base)
            for column, kind in types.items()
        }
        table = Table(view.schema or "public", name, columns, tuple(select.keys))
        for schema in (None, "public") if table.schema == "public" else (view.schema,):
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
    if select.depends_on_zone:
        why = "the query depends on the session's zone, and this is the database's"
        return zone(local).name, why
    if source and source[1].base_type == "timestamp":
        table, column = source
        found, _ = written_zone(session, catalog.describe(session, table.qualified), column)
        return found.name, f"the zone in which {column.name} seems to be written; check it"
    return None
