"""Removing a group from all that transformd keeps, in one transaction for a whole chain."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

import psycopg
import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.levels import ROW_COUNT, Key, Level
from transformd.compiler.reading import Form, Read
from transformd.compiler.selection import MOST_LISTED, Selection, cell_parameters
from transformd.compiler.statement import Statement, parameter
from transformd.compiler.storage import BUCKET, NO_BUCKET, CellTable
from transformd.engine import install
from transformd.engine.cells import Cells
from transformd.engine.conclusion import state_of
from transformd.engine.history import History
from transformd.engine.job import Job, Turn
from transformd.engine.transform import Transform
from transformd.errors import Invalid, suggest
from transformd.expressions.types import Type
from transformd.expressions.values import json_text
from transformd.sql import Expr
from transformd.store import progress as stored
from transformd.store.connections import Session
from transformd.store.progress import Progress
from transformd.time.instants import EARLIEST
from transformd.time.ranges import NOTHING, Ranges

_MOST_RANGES = 1000
_WITH_DEFAULT = re.compile(r'or ("(?:[^"\\]|\\.)*")\((.*)\)')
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
    values: Mapping[str, str | None]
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

    def _stands_for(self, key: Key) -> str:
        """A child may give a key a `missing` value, and still names every other group as it is."""
        own = key.meaning
        found = _WITH_DEFAULT.fullmatch(own) if key.type in _ONE_SPELLING else None
        if found is None or own in self.values:
            return own
        return own if self.values.get(found[2]) in (None, json.loads(found[1])) else found[2]


@dataclass(frozen=True)
class _Change:
    """The cells of a transform that were removed or recounted."""

    buckets: Ranges = NOTHING
    cells: str | None = None
    """Their keys as JSON, unless there are too many."""


def erase(transform: Transform, keys: Mapping[str, str | None]) -> Erased:
    """`keys` gives some of the `group_by` names, each with a value as text, or None for NULL."""

    def apply(job: Job) -> Erased:
        family = {member.config.id: member for member in _family(transform, job)}
        group = _group(job, keys)
        with _turn(job, family) as turn:
            now = job.source.sight(turn.source, turn.record.progress, with_log=False).now
            return _Eraser(group, family, turn, now).run(job)

    return transform.with_job(apply)


def _family(transform: Transform, job: Job) -> Iterator[Job]:
    yield job
    for child_id in job.definition.layout.children:
        child = Transform.open(transform.databases, child_id)
        yield from _family(child, child.job())


def _group(job: Job, keys: Mapping[str, str | None]) -> _Group:
    known = job.plan.keys
    if not keys:
        raise Invalid(f"name the group by one or more of its keys: {', '.join(known)}")
    values = {}
    for name, text in keys.items():
        if name not in known:
            raise Invalid(f'"{job.config.id}" has no key "{name}"{suggest(name, known)}')
        kind = Type.TEXT if known[name].type is Type.JSON else known[name].type
        try:
            with job.dest_database.transaction() as session:
                spelled = sa.select(sql.cast(sql.literal(text, kind.value), "text"))
                values[known[name].meaning] = session.value(Statement.of(spelled))
        except psycopg.DataError:
            raise Invalid(
                f'the key "{name}" is {kind.value}, and this value is not; write it as the '
                "destination shows it"
            ) from None
    return _Group(values)


@contextmanager
def _turn(job: Job, family: Mapping[str, Job]) -> Iterator[Turn]:
    """As `Job.turn`, but with every transform of the chain locked before the snapshot."""
    ours = [f"LOCK {member.definition.lock_table} IN EXCLUSIVE MODE" for member in family.values()]
    sides = {job.source_database: list(job.source.relation.lock)}
    sides[job.dest_database] = [*ours, *sides.get(job.dest_database, [])]
    with ExitStack() as stack:
        sessions = {
            database: stack.enter_context(
                database.transaction(*locks, snapshot=True, timeout=job.config.timeout, pauses=True)
            )
            for database, locks in sides.items()
        }
        dest = sessions[job.dest_database]
        yield Turn(dest, sessions[job.source_database], job.load(dest))


@dataclass
class _Eraser:
    group: _Group
    family: Mapping[str, Job]
    turn: Turn
    now: int

    @property
    def _frontier(self) -> int:
        """No cell in the chain has later rows."""
        return self.turn.record.progress.frontier

    def run(self, job: Job) -> Erased:
        cells, result = self._cells(job, self.turn), Erased(job.config.id)
        change = self._remove(cells, result)
        result.source_rows, remaining = self._remaining(cells)
        logged = self._scrub_log(job, result) if job.source.capture else NOTHING
        result.pending = cells.history.cover(remaining | logged)
        install.mark_pending(self.turn.dest, job, self.turn.record, result.pending)
        self._finish(cells, change, result)
        return result

    def _cells(self, job: Job, turn: Turn) -> Cells:
        return Cells(job, turn, History(job.plan, turn.record.progress, self.now))

    def _descend(self, job: Job, above: _Change, parent: Progress) -> Erased:
        dest, result = self.turn.dest, Erased(job.config.id)
        cells = self._cells(job, Turn(dest, dest, job.load(dest)))
        change = self._remove(cells, result)
        # A parent in its first build has too few cells to recount from, and the child waits for it.
        if not self.group.keys_in(job.plan.root) and parent.is_built:
            change = self._recount(cells, above, parent, result)
        self._finish(cells, change, result)
        return result

    def _finish(self, cells: Cells, change: _Change, result: Erased) -> None:
        job, dest, progress = cells.job, cells.turn.dest, cells.history.progress
        install.forget_noted_cells(job, progress)
        progress.brake.oldest_rows = 0  # these rows are no purge
        progress.totals.documents_deleted += result.rows
        dest.run(_FORGET_NOTED_KEYS, {"number": job.definition.number})
        stored.save(dest, job.definition.number, progress, state_of(job, progress), [])
        result.children = [
            self._descend(self.family[child], change, progress)
            for child in job.definition.layout.children
        ]

    def _remove(self, cells: Cells, result: Erased) -> _Change:
        job, dest, change = cells.job, cells.turn.dest, _Change()
        for table in job.tables.values():
            if keys := self.group.keys_in(table.level):
                tests = (self.group.test(key, _stored_key(table, key)) for key in keys)
                gone = sa.delete(table.relation).where(*tests).returning(*_key_columns(table))
                count, buckets, listed = dest.one(Statement.of(_summary(gone.cte("_gone"))))
                result.cells += count
                if table.is_root:
                    change = _Change(job.reading.buckets_at(buckets), listed)
                elif not self.group.keys_in(job.plan.root):
                    # The key is inside the row, as with an inner `terms`.
                    cells.changed.add(Selection(job.reading.buckets_at(buckets)))
        result.rows = self._remove_rows(job, dest)
        return change

    def _remove_rows(self, job: Job, dest: Session) -> int:
        place, keys = job.definition.layout.dest, self.group.keys_in(job.plan.root)
        names = {key.name: name for name, key in job.plan.keys.items()}
        if not keys or not all(names[key.name] in place.columns for key in keys):
            return 0
        tests = (
            self.group.test(key, sql.ref(name), place.columns[name].sql_type)
            for key in keys
            for name in [names[key.name]]
        )
        gone = sa.delete(job.publishing.relation).where(*tests).returning(sql.literal(1))
        count = sa.select(sa.func.count()).select_from(gone.cte("_gone"))
        return int(dest.value(Statement.of(count)))

    def _recount(self, cells: Cells, above: _Change, parent: Progress, result: Erased) -> _Change:
        """Rebuild the cells that the parent's fed, sealed or not, where it has all their parts."""
        job, history, bucketing = cells.job, cells.history, cells.job.plan.bucketing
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
            found = job.root.selected(listed=True, by=BUCKET).subquery("_cells")
            keys = sa.select(*_key_columns(job.root)).select_from(found).cte("_keys")
            query = Statement.of(_summary(keys))
            listed = cells.turn.dest.one(query, cell_parameters(touched.cells))[2]
        cells.rebuild(touched)
        cells.publish()
        buckets = touched.buckets | job.reading.buckets_of(touched)
        # They now have rows past the child's frontier, which a search would add a second time.
        ahead = history.cover(Ranges.between(history.progress.frontier, self._frontier)) & buckets
        if bucketing and not job.config.settings.align_checkpoints:
            install.mark_pending(cells.turn.dest, job, cells.turn.record, ahead)
        result.rows_recounted = cells.statistics.documents_indexed
        result.rows += cells.statistics.documents_deleted
        return _Change(buckets, listed)

    def _remaining(self, cells: Cells) -> tuple[int, Ranges]:
        """How many of the group's rows the source has in buckets that follow it, and where."""
        job, root = cells.job, cells.job.plan.root
        rows, origin = job.reading.rows(root, Read(Form.SCAN)), job.reading.origin()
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
        return count, _coarse(job.reading.buckets_at(starts or []))

    def _scrub_log(self, job: Job, result: Erased) -> Ranges:
        """Blank the group's images. Gives the buckets in which they fed other groups too."""
        assert job.source.capture
        log, root = job.source.capture.name("log"), job.plan.root
        rows, keys = job.reading.rows(root, Read(Form.LOG)), self.group.keys_in(root)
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
        feeds_others = root.joins or job.plan.is_shifted
        return _coarse(job.reading.buckets_at(starts)) if feeds_others else NOTHING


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
