"""Removing a group from all that transformd keeps, in one transaction for a whole chain."""

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

import psycopg
import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import ROW_COUNT, Key, Level
from transformd.compiler.reading import Form, Read
from transformd.compiler.selection import MOST_LISTED, Selection, cell_parameters
from transformd.compiler.statement import Statement, parameter
from transformd.compiler.storage import BUCKET, NO_BUCKET, CellTable
from transformd.engine.checkpoint.finish import state_of
from transformd.engine.compiled import CompiledTransform, Transaction
from transformd.engine.deploy import install
from transformd.engine.storage.cells import CellWriter
from transformd.engine.transform import Transform
from transformd.errors import Invalid, suggest
from transformd.expressions.signatures import Signature
from transformd.expressions.sources import DEFAULT
from transformd.expressions.types import Type
from transformd.expressions.values import json_text
from transformd.progress.history import History
from transformd.sql import Expr
from transformd.store import progress as stored
from transformd.store.connections import Session
from transformd.store.progress import Progress
from transformd.time.instants import EARLIEST
from transformd.time.ranges import NOTHING, Ranges

_MOST_RANGES = 1000
_ONE_SPELLING = (Type.TEXT, Type.INTEGER, Type.UUID)
_FORGET_NOTED_KEYS = Statement.fixed(
    "UPDATE transformd.parent_changes SET cells = NULL WHERE transform = %(number)s::int"
)


@dataclass
class Erased:
    """What `erase` did to one transform."""

    id: str
    rows: int = 0
    """Removed from the destination."""
    cells: int = 0
    log_entries: int = 0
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
            return json_text(value) == sql.literal(text)
        return value == sql.literal(text, key.type.value)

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
        group = _group(compiled, keys)
        with _turn(compiled, family) as turn:
            now = compiled.source.sight(turn.source, turn.record.progress, with_log=False).now
            return _Eraser(group, family, turn, now).run(compiled)

    return transform.with_compiled(apply)


def _family(transform: Transform, compiled: CompiledTransform) -> Iterator[CompiledTransform]:
    yield compiled
    for child_id in compiled.definition.layout.children:
        child = Transform.open(transform.databases, child_id)
        yield from _family(child, child.compiled())


def _group(compiled: CompiledTransform, keys: Mapping[str, str | None]) -> _Group:
    known = compiled.plan.keys
    if not keys:
        raise Invalid(f"name the group by one or more of its keys: {', '.join(known)}")
    values = {}
    for name, text in keys.items():
        if name not in known:
            raise Invalid(f'"{compiled.config.id}" has no key "{name}"{suggest(name, known)}')
        kind = Type.TEXT if known[name].type is Type.JSON else known[name].type
        try:
            with compiled.dest_database.transaction() as session:
                spelled = sa.select(sql.cast(sql.literal(text, kind.value), "text"))
                values[known[name].meaning] = session.value(Statement.of(spelled))
        except psycopg.DataError:
            raise Invalid(
                f'the key "{name}" is {kind.value}, and this value is not; write it as the '
                "destination shows it"
            ) from None
    return _Group(values)


@contextmanager
def _turn(
    compiled: CompiledTransform, family: Mapping[str, CompiledTransform]
) -> Iterator[Transaction]:
    """As `CompiledTransform.turn`, but with every transform of the chain locked before the snapshot."""
    ours = [f"LOCK {member.definition.lock_table} IN EXCLUSIVE MODE" for member in family.values()]
    sides = {compiled.source_database: list(compiled.source.relation.lock)}
    sides[compiled.dest_database] = [*ours, *sides.get(compiled.dest_database, [])]
    with ExitStack() as stack:
        sessions = {
            database: stack.enter_context(
                database.transaction(
                    *locks, snapshot=True, timeout=compiled.config.timeout, pauses=True
                )
            )
            for database, locks in sides.items()
        }
        dest = sessions[compiled.dest_database]
        yield Transaction(dest, sessions[compiled.source_database], compiled.load(dest))


@dataclass
class _Eraser:
    group: _Group
    family: Mapping[str, CompiledTransform]
    turn: Transaction
    now: int

    @property
    def _frontier(self) -> int:
        """No cell in the chain has later rows."""
        return self.turn.record.progress.frontier

    def run(self, compiled: CompiledTransform) -> Erased:
        cells, result = self._cells(compiled, self.turn), Erased(compiled.config.id)
        change = self._remove(cells, result)
        result.source_rows, remaining = self._remaining(cells)
        logged = self._scrub_log(compiled, result) if compiled.source.capture else NOTHING
        result.pending = cells.history.cover(remaining | logged)
        install.mark_pending(self.turn.dest, compiled, self.turn.record, result.pending)
        self._finish(cells, change, result)
        return result

    def _cells(self, compiled: CompiledTransform, turn: Transaction) -> CellWriter:
        return CellWriter(compiled, turn, History(compiled.plan, turn.record.progress, self.now))

    def _descend(self, compiled: CompiledTransform, above: _Change, parent: Progress) -> Erased:
        dest, result = self.turn.dest, Erased(compiled.config.id)
        cells = self._cells(compiled, Transaction(dest, dest, compiled.load(dest)))
        change = self._remove(cells, result)
        # A parent in its first build has too few cells to recount from, and the child waits for it.
        if not self.group.keys_in(compiled.plan.root) and parent.is_built:
            change = self._recount(cells, above, parent, result)
        self._finish(cells, change, result)
        return result

    def _finish(self, cells: CellWriter, change: _Change, result: Erased) -> None:
        compiled, dest, progress = cells.compiled, cells.turn.dest, cells.history.progress
        install.forget_noted_cells(compiled, progress)
        progress.brake.oldest_rows = 0  # these rows are no purge
        progress.totals.documents_deleted += result.rows
        dest.run(_FORGET_NOTED_KEYS, {"number": compiled.definition.number})
        stored.save(dest, compiled.definition.number, progress, state_of(compiled, progress), [])
        result.children = [
            self._descend(self.family[child], change, progress)
            for child in compiled.definition.layout.children
        ]

    def _remove(self, cells: CellWriter, result: Erased) -> _Change:
        compiled, dest, change = cells.compiled, cells.turn.dest, _Change()
        for table in compiled.tables.values():
            if keys := self.group.keys_in(table.level):
                tests = (self.group.test(key, _stored_key(table, key)) for key in keys)
                gone = sa.delete(table.relation).where(*tests).returning(*_key_columns(table))
                count, buckets, listed = dest.one(Statement.of(_summary(gone.cte("_gone"))))
                result.cells += count
                if table.is_root:
                    change = _Change(compiled.reading.buckets_at(buckets), listed)
                elif not self.group.keys_in(compiled.plan.root):
                    # The key is inside the row, as with an inner `terms`.
                    cells.changed.add(Selection(compiled.reading.buckets_at(buckets)))
        result.rows = self._remove_rows(compiled, dest)
        return change

    def _remove_rows(self, compiled: CompiledTransform, dest: Session) -> int:
        place, keys = compiled.definition.layout.dest, self.group.keys_in(compiled.plan.root)
        names = {key.name: name for name, key in compiled.plan.keys.items()}
        if not keys or not all(names[key.name] in place.columns for key in keys):
            return 0
        tests = (
            self.group.test(key, sql.ref(name), place.columns[name].sql_type)
            for key in keys
            for name in [names[key.name]]
        )
        gone = sa.delete(compiled.publishing.relation).where(*tests).returning(sql.literal(1))
        count = sa.select(sa.func.count()).select_from(gone.cte("_gone"))
        return int(dest.value(Statement.of(count)))

    def _recount(
        self, cells: CellWriter, above: _Change, parent: Progress, result: Erased
    ) -> _Change:
        """Rebuild the cells that the parent's fed, sealed or not, where it has all their parts."""
        compiled, history, bucketing = cells.compiled, cells.history, cells.compiled.plan.bucketing
        orphaned = NOTHING
        if bucketing and parent.dropped_before > EARLIEST:
            orphaned = Ranges.between(EARLIEST, bucketing.rounding.ceil(parent.dropped_before))
            result.still_counted_before = orphaned.end
        touched = cells.noted(above.cells) if above.cells else None
        if touched is None:
            whole = bucketing.rounding.cover(above.buckets) if bucketing else ~NOTHING
            touched = Selection(whole if above.buckets else NOTHING)
        touched = touched.within(~(orphaned | history.dropped))
        listed = None
        if touched.cells and not touched.buckets:
            found = compiled.root.selected(listed=True, by=BUCKET).subquery("_cells")
            keys = sa.select(*_key_columns(compiled.root)).select_from(found).cte("_keys")
            query = Statement.of(_summary(keys))
            listed = cells.turn.dest.one(query, cell_parameters(touched.cells))[2]
        cells.rebuild(touched)
        cells.publish()
        buckets = touched.buckets | compiled.reading.buckets_of(touched)
        # They now have rows past the child's frontier, which a search would add a second time.
        ahead = history.cover(Ranges.between(history.progress.frontier, self._frontier)) & buckets
        if bucketing and not compiled.config.settings.align_checkpoints:
            install.mark_pending(cells.turn.dest, compiled, cells.turn.record, ahead)
        result.rows_recounted = cells.statistics.documents_indexed
        result.rows += cells.statistics.documents_deleted
        return _Change(buckets, listed)

    def _remaining(self, cells: CellWriter) -> tuple[int, Ranges]:
        """How many of the group's rows the source has in buckets that follow it, and where."""
        compiled, root = cells.compiled, cells.compiled.plan.root
        rows, origin = compiled.reading.rows(root, Read(Form.SCAN)), compiled.reading.origin()
        tests = [self.group.test(key, rows.keys[key.name]) for key in self.group.keys_in(root)]
        is_live = sql.op(origin, "<@", parameter("live", "tstzmultirange"))
        found = (
            sa.select(sql.label(origin, BUCKET), sql.label(rows.states[ROW_COUNT], ROW_COUNT))
            .select_from(rows.relation)
            .where(*rows.conditions, *tests, is_live)
            .group_by(sql.raw("1"))
            .cte("_found")
        )
        total = sql.cast(sa.func.coalesce(sa.func.sum(found.c[ROW_COUNT]), 0), "bigint")
        query = Statement.of(sa.select(total, sa.func.array_agg(found.c[BUCKET])))
        count, starts = cells.turn.source.one(query, {"live": cells.history.live.to_sql_text()})
        return count, _coarse(compiled.reading.buckets_at(starts or []))

    def _scrub_log(self, compiled: CompiledTransform, result: Erased) -> Ranges:
        """Blank the group's images. Gives the buckets in which they fed other groups too."""
        assert compiled.source.capture
        log, root = compiled.source.capture.name("log"), compiled.plan.root
        rows, keys = compiled.reading.rows(root, Read(Form.LOG)), self.group.keys_in(root)
        images = sa.select(*map(sql.ref, ("_entry", "_sign", "_origin"))).select_from(rows.relation)
        images = images.where(*(self.group.test(key, rows.keys[key.name]) for key in keys))
        scrub = f"""
            WITH images AS ({sql.render(images)}), scrubbed AS (
                UPDATE {log} SET old = CASE WHEN NOT has_old THEN old END,
                                 new = CASE WHEN NOT has_new THEN new END
                FROM (SELECT _entry, bool_or(_sign < 0) AS has_old, bool_or(_sign > 0) AS has_new
                      FROM images GROUP BY 1) entries
                WHERE ctid = _entry RETURNING 1
            )
            SELECT (SELECT count(*) FROM scrubbed), ARRAY(SELECT DISTINCT _origin FROM images)
        """
        sees_nothing = {"snapshot": Progress().snapshot}
        result.log_entries, starts = self.turn.source.one(Statement.of(scrub), sees_nothing)
        self.turn.source.script(f"DELETE FROM {log} WHERE num_nonnulls(old, new, buckets) = 0")
        feeds_others = root.joins or compiled.plan.is_shifted
        return _coarse(compiled.reading.buckets_at(starts)) if feeds_others else NOTHING


def _stored_key(table: CellTable, key: Key) -> Expr:
    is_bucket = key.name not in table.columns
    return sa.func.nullif(sql.ref(BUCKET), NO_BUCKET) if is_bucket else key.column


def _key_columns(table: CellTable) -> list[Expr]:
    return [sql.ref(BUCKET), *(key.column for key in table.keys)]


def _summary(cells: sa.CTE) -> sql.Select:
    """How many cells there are, their buckets, and their keys as a note to a child has them."""
    count = sa.select(sa.func.count()).select_from(cells).scalar_subquery()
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
