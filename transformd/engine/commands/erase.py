"""Removing a group from all that transformd keeps, in one transaction for a whole chain."""

from collections.abc import Collection, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial

import psycopg
import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import ROW_COUNT, Key, Level
from transformd.compiler.grouping import GroupBy
from transformd.compiler.plan import Plan
from transformd.compiler.reading import Form, Read
from transformd.compiler.selection import MOST_LISTED, Selection, cell_parameters
from transformd.compiler.statement import Statement, parameter
from transformd.compiler.storage import BUCKET, INNER_ID, NO_BUCKET
from transformd.compiler.unfilled import inherited
from transformd.engine.compiled import CompiledTransform
from transformd.engine.retention import removed
from transformd.engine.storage.cells import CellWriter
from transformd.engine.storage.tables import Tables
from transformd.engine.transform import Transform
from transformd.errors import Invalid, suggest
from transformd.expressions import jsonb
from transformd.expressions.signatures import Signature
from transformd.expressions.sources import DEFAULT
from transformd.expressions.types import Type
from transformd.progress.parts import Progress
from transformd.progress.runs import Statistics
from transformd.sql import Expr
from transformd.store import definitions
from transformd.store.connections import Database, Session
from transformd.store.transactions import Transaction
from transformd.time.instants import EARLIEST
from transformd.time.ranges import NOTHING, Ranges

_MOST_RANGES = 1000
_ONE_SPELLING = (Type.TEXT, Type.INTEGER, Type.UUID)


@dataclass
class Erased:
    """What `erase` did to one transform."""

    id: str
    rows: int = 0
    """Removed from the destination."""
    cells: int = 0
    log_entries: int = 0
    still_logged_for: list[str] = field(default_factory=list)
    """Other transforms of the table, which have yet to read some of those entries."""
    rows_recounted: int = 0
    """In a child without the key: destination rows that no longer count the group."""
    still_counted_before: int | None = None
    """In such a child: its parent has dropped what earlier buckets were made of, so they stay."""
    source_rows: int = 0
    """The group's rows that the source still has in unsealed buckets. They will bring it back."""
    pending: Ranges = NOTHING
    """Buckets that the next run rebuilds."""
    children: list["Erased"] = field(default_factory=list)

    def __iter__(self) -> Iterator["Erased"]:
        """This one, and then all below it."""
        yield self
        for child in self.children:
            yield from child


@dataclass(frozen=True)
class _Group:
    values: Mapping[Signature, str | None]
    """By the meaning of each key, which is the same throughout a chain."""

    def keys_in(self, level: Level) -> list[Key]:
        """Empty unless the level has them all."""
        found = {self._stands_for(key): key for key in reversed(level.keys)}
        has_all = found.keys() >= self.values.keys()
        return [found[name] for name in self.values] if has_all else []

    def test(self, key: Key, value: Expr, sql_type: str | None = None) -> Expr:
        text = self.values[self._stands_for(key)]
        if text is None:
            return value.is_(None)
        if sql_type not in (None, key.type.value, Type.DATE.value):
            return sql.cast(value, "text") == sql.literal(text)  # an older definition's column
        if key.type is Type.JSON:
            return jsonb.text(value) == sql.literal(text)
        return value == sql.literal(text, key.type.value)

    def matches(self, level: Level, rows: GroupBy) -> list[Expr]:
        return [self.test(key, rows.keys[key.name]) for key in self.keys_in(level)]

    def _stands_for(self, key: Key) -> Signature:
        """A child may give a key a `missing` value, and still names every other group as it is."""
        own = key.meaning
        if own.operation != DEFAULT or key.type not in _ONE_SPELLING or own in self.values:
            return own
        return own if self.values.get(own.inputs[0]) in (None, own.constant) else own.inputs[0]


@dataclass(frozen=True)
class _Change:
    """The cells of a transform that were removed or recounted."""

    buckets: Ranges = NOTHING
    cells: str | None = None
    """Their keys as JSON, unless there are too many."""


def erase(transform: Transform, keys: Mapping[str, str | None]) -> Erased:
    """`keys` gives some of the `group_by` names, each with a value as text, or None for NULL."""

    def apply(compiled: CompiledTransform) -> Erased:
        family = {member.config.id: member for member in _family(transform, compiled)}
        group = _group(compiled.databases.dest, compiled.plan, keys)
        with compiled.transaction(*(member.definition for member in family.values())) as tx:
            return _Eraser(group, family, compiled.writer(tx)).run(compiled)

    if (compiled := transform.compiled()).feed.keeps_log and compiled.plan.table.lookups:
        # No entry of one table says which group it is of, so a checkpoint takes them all.
        _group(compiled.databases.dest, compiled.plan, keys)
        transform.step(sweep=False)
    return transform.with_compiled(apply)


def _family(transform: Transform, compiled: CompiledTransform) -> Iterator[CompiledTransform]:
    yield compiled
    for child_id in compiled.definition.layout.children:
        child = Transform.open(transform.databases, child_id)
        yield from _family(child, child.compiled())


def _group(database: Database, plan: Plan, keys: Mapping[str, str | None]) -> _Group:
    known = plan.keys
    if not keys:
        raise Invalid(f"name the group by one or more of its keys: {', '.join(known)}")
    values = {}
    for name, text in keys.items():
        if name not in known:
            raise Invalid(f'"{plan.config.id}" has no key "{name}"{suggest(name, known)}')
        kind = Type.TEXT if known[name].type is Type.JSON else known[name].type
        try:
            with database.transaction() as session:
                spelled = sa.select(sql.cast(sql.literal(text, kind.value), "text"))
                values[known[name].meaning] = session.value(Statement.of(spelled))
        except psycopg.DataError:
            raise Invalid(
                f'the key "{name}" is {kind.value}, and this value is not; write it as the '
                "destination shows it"
            ) from None
    return _Group(values)


@dataclass
class _Eraser:
    group: _Group
    family: Mapping[str, CompiledTransform]
    top: CellWriter
    """Of the transform that was named. No cell in the chain has rows past its frontier."""

    def run(self, compiled: CompiledTransform) -> Erased:
        cells, result = self.top, Erased(compiled.config.id)
        change = self._remove(cells, result)
        result.source_rows, remaining = self._remaining(cells)
        result.pending = cells.history.cover(remaining)
        return self._finish(cells, change, result)

    def _descend(self, compiled: CompiledTransform, above: _Change, parent: Progress) -> Erased:
        dest, result = self.top.tx.dest, Erased(compiled.config.id)
        cells = compiled.writer(
            Transaction.load(dest, dest, compiled.definition), self.top.history.now
        )
        change = self._remove(cells, result)
        # A parent in its first build has too few cells to recount from, and the child waits for it.
        if not self.group.keys_in(compiled.plan.root) and parent.backfill.is_built:
            touched = compiled.feed.fed_by(dest, above.cells) if above.cells else None
            change = self._recount(cells, touched, above.buckets, parent, result)
        return self._finish(cells, change, result)

    def _finish(self, cells: CellWriter, change: _Change, result: Erased) -> Erased:
        tx, progress, feed = cells.tx, cells.tx.progress, self.family[result.id].feed
        in_group = partial(self.group.matches, cells.tables.plan.root)
        result.log_entries, fed_others, result.still_logged_for = feed.erase(tx, in_group)
        result.pending |= cells.history.cover(_coarse(fed_others))
        tx.mark_pending(cells.history, result.pending)
        progress.log.forget_cells(cells.source.reading.buckets_at)
        progress.brake.restart(progress.brake.held)  # these rows are no purge
        progress.counters.totals.add(Statistics(documents_deleted=result.rows))
        tx.save()
        children = tx.definition.layout.children
        result.children = [
            self._descend(self.family[child], change, progress) for child in children
        ]
        return result

    def _remove(self, cells: CellWriter, result: Erased) -> _Change:
        tables, dest, change = cells.tables, cells.tx.dest, _Change()
        for table in tables.cells.values():
            if keys := self.group.keys_in(table.level):
                tests = (self.group.test(key, _stored_key(table.columns, key.name)) for key in keys)
                gone = sa.delete(table.relation).where(*tests).returning(*table.key_columns)
                count, buckets, listed = dest.one(Statement.of(_summary(gone.cte("_gone"))))
                result.cells += count
                if table.is_root:
                    change = _Change(cells.source.reading.buckets_at(buckets), listed)
                elif not self.group.keys_in(tables.plan.root):
                    # The key is inside the row, as with an inner `terms`.
                    cells.changed.add(Selection(cells.source.reading.buckets_at(buckets)))
        result.cells += self._remove_kept(tables, dest)
        result.rows = self._remove_rows(tables, dest)
        return change

    def _remove_kept(self, tables: Tables, dest: Session) -> int:
        """From the tables of removed aggregations. They lack the keys that were added since."""
        keys, count = self.group.keys_in(tables.plan.root), 0
        for name, kept in removed.tables(tables.layout).items() if keys else ():
            tests = []
            for key in keys:
                value = sql.literal(None, key.type.value)
                if key.signature.text in kept.keys:
                    column = f"k{kept.keys.index(key.signature.text)}"
                    value = sql.cast(_stored_key(kept.frame, column), key.type.value)
                tests.append(self.group.test(key, value))
            count += _delete(dest, sa.delete(sql.table("transformd", name)).where(*tests))
        return count

    def _remove_rows(self, tables: Tables, dest: Session) -> int:
        place, keys = tables.layout.dest, self.group.keys_in(tables.plan.root)
        names = {key.name: name for name, key in tables.plan.keys.items()}
        if not keys or not all(names[key.name] in place.columns for key in keys):
            return 0
        as_stored = tables.plan.shape is not None and tables.layout.is_published
        tests = (
            self.group.test(key, tables.publishing.stored_key(name))
            if as_stored
            else self.group.test(key, sql.ref(name), place.columns[name].sql_type)
            for key in keys
            for name in [names[key.name]]
        )
        return _delete(dest, sa.delete(tables.publishing.relation).where(*tests))

    def _recount(
        self,
        cells: CellWriter,
        touched: Selection | None,
        above: Ranges,
        parent: Progress,
        result: Erased,
    ) -> _Change:
        """Rebuild the cells that the parent's fed, sealed or not, where it has all their parts."""
        tables, history, bucketing = cells.tables, cells.history, cells.tables.plan.bucketing
        orphaned = NOTHING
        if bucketing and parent.sealing.dropped_before > EARLIEST:
            orphaned = Ranges.before(bucketing.rounding.ceil(parent.sealing.dropped_before))
            result.still_counted_before = orphaned.end
        if touched is None:
            touched = Selection(tables.plan.cover(above))
        touched = touched.within(~(orphaned | history.dropped))
        buckets, listed = touched.buckets | cells.source.reading.buckets_of(touched), None
        _note_recount(cells, buckets, orphaned)
        if buckets & tables.layout.gaps:  # the parent's keys may not lead to the cells there
            touched = Selection(buckets)
            cells.changed.add(touched)
        if touched.cells and not touched.buckets:
            found = tables.root.selected(listed=True, by=BUCKET).subquery("_cells")
            keys = sa.select(*tables.root.key_columns).select_from(found).cte("_keys")
            query = Statement.of(_summary(keys))
            listed = cells.tx.dest.one(query, cell_parameters(touched.cells))[2]
        cells.rebuild(touched)
        cells.publish()
        # They now have rows past the child's frontier, which a search would add a second time.
        ahead = Ranges.between(history.progress.frontier, self.top.tx.progress.frontier)
        if bucketing and not tables.plan.config.settings.align_checkpoints:
            cells.tx.mark_pending(history, history.cover(ahead) & buckets)
        result.rows_recounted = cells.statistics.documents_indexed
        result.rows += cells.statistics.documents_deleted
        return _Change(buckets, listed)

    def _remaining(self, cells: CellWriter) -> tuple[int, Ranges]:
        """How many of the group's rows the source has in buckets that follow it, and where."""
        root, reading = cells.tables.plan.root, cells.source.reading
        rows, origin = reading.rows(root, Read(Form.SCAN)), reading.origin()
        is_live = sql.op(origin, "<@", parameter("live", "tstzmultirange"))
        found = (
            sa.select(sql.label(origin, BUCKET), sql.label(rows.states[ROW_COUNT], ROW_COUNT))
            .select_from(rows.relation)
            .where(*rows.conditions, *self.group.matches(root, rows), is_live)
            .group_by(sql.raw("1"))
            .cte("_found")
        )
        query = Statement.of(
            sa.select(sql.total(found.c[ROW_COUNT]), sa.func.array_agg(found.c[BUCKET]))
        )
        count, starts = cells.tx.source.one(query, {"live": cells.history.live.to_sql_text()})
        return count, _coarse(cells.source.reading.buckets_at(starts or []))


def _stored_key(columns: Collection[str], name: str) -> Expr:
    return sql.ref(name) if name in columns else sa.func.nullif(sql.ref(BUCKET), NO_BUCKET)


def _delete(session: Session, rows: sa.Delete) -> int:
    gone = rows.returning(sql.literal(1)).cte("_gone")
    return int(session.value(Statement.of(sql.count_of(gone))))


def _note_recount(cells: CellWriter, buckets: Ranges, orphaned: Ranges) -> None:
    """Only the states that the parent has are recounted. Removed ones may hold the group, so they go."""
    layout, before = cells.tables.layout, deepcopy(cells.tables.layout)
    names_groups = any(INNER_ID in kept.frame for kept in layout.removed.values())
    removed.forget(cells.tx.dest, layout, buckets | orphaned if names_groups else buckets)
    for name, gap in inherited(cells.source.reading, cells.tables.cells).items():
        layout.add_unfilled(name, gap & buckets)
    if layout != before:
        cells.tables.follow_layout()
        definitions.save(cells.tx.dest, cells.tx.definition)


def _summary(cells: sa.CTE) -> sql.Select:
    """How many cells there are, their buckets, and their keys as a change record has them."""
    count = sql.count_of(cells).scalar_subquery()
    keys = sa.select(sql.cast(sa.func.json_agg(sql.raw(cells.name)), "text")).select_from(cells)
    return sa.select(
        count,
        sql.collect(sa.select(sql.ref(BUCKET)).select_from(cells).distinct()),
        sa.case((count <= MOST_LISTED, keys.scalar_subquery())),
    )


def _coarse(buckets: Ranges) -> Ranges:
    """Pending ranges are stored with every checkpoint, so they must be few."""
    is_short = len(buckets.parts) <= _MOST_RANGES
    return buckets if is_short else Ranges.between(buckets.start, buckets.end)
