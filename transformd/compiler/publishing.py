"""Statements that turn stored cells into destination rows, writing only those that differ."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import cast

import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import Insert, insert

from transformd import sql
from transformd.aggregations.core.levels import ROW_COUNT, Level, StateColumn
from transformd.aggregations.core.states import differ
from transformd.compiler.outputs import DestColumn, StoredReader, dest_columns
from transformd.compiler.plan import Plan
from transformd.compiler.select import DateColumn
from transformd.compiler.shifting import looking_back_at
from transformd.compiler.statement import parameter
from transformd.compiler.storage import (
    BUCKET,
    ID,
    NO_BUCKET,
    CellTable,
    identity,
    is_among,
    lies_in,
    listed_ranges,
)
from transformd.errors import Invalid, at, suggest
from transformd.expressions.local_dates import LocalDate
from transformd.sql import Expr, Select
from transformd.time.ranges import NOTHING, Ranges

_DEST = "_dest"
"""The destination's alias. Its own name could be any other of ours, or `excluded`."""
REBUILD_TOLERANCE = 1e-12
VERIFY_TOLERANCE = 1e-9

_KEEP, _ROW = sql.ref("_keep"), sql.ref("_row")
_TIME_TYPES = ("timestamptz", "timestamp without time zone", "date")
_TEXTS = re.compile(r"text|jsonb|bpchar|character( varying)?(\(\d+\))?")
_CUTOFF = parameter("dropped_before", "timestamptz")


@dataclass(frozen=True)
class Publishing:
    plan: Plan
    tables: Mapping[Level, CellTable]
    schema: str
    name: str
    long_keys: bool = False
    """Whether a key has outgrown an index entry, so that the index holds hashes of text keys."""
    unfilled: Mapping[str, Ranges] = field(default_factory=dict)
    """As the layout has it."""

    @cached_property
    def columns(self) -> list[DestColumn]:
        return dest_columns(self.plan, StoredReader(self.tables))

    @cached_property
    def keys(self) -> list[DestColumn]:
        """In the index's order: the date bucket first."""
        keys = [column for column in self.columns if column.key]
        return sorted(keys, key=lambda column: column is not self.time_column)

    @cached_property
    def time_column(self) -> DestColumn | None:
        shape, bucketing = self.plan.shape, self.plan.bucketing
        if shape and shape.date and self._date:
            return next(c for c in self.columns if c.name == shape.date.key.name)
        if self._date:
            return next(c for c in self.columns if c.key and c.key.local is self._date)
        return next((c for c in self.columns if bucketing and c.key is bucketing.key), None)

    @cached_property
    def _date(self) -> DateColumn | LocalDate | None:
        """Set if the time column's values are not simply the buckets' starts."""
        if (bucketing := self.plan.bucketing) and bucketing.lag:
            dates = (key.local for key in self.plan.other_keys if key.local)
            return next(date for date in dates if date.periods())
        date = self.plan.shape.date if self.plan.shape else None
        return date if date and not date.key.is_start else None

    @cached_property
    def expiring_column(self) -> DestColumn | None:
        """The one that `retention_policy` goes by."""
        policy = self.plan.config.retention_policy
        if policy is None:
            return None
        times = {c.name: c for c in self.columns if c.output.sql_type in _TIME_TYPES}
        with at("retention_policy", "time", "field"):
            if policy.time.field not in times:
                cure = suggest(policy.time.field, times) or "; add one, such as a max of a time"
                raise Invalid(f'the destination has no time column "{policy.time.field}"{cure}')
        return times[policy.time.field]

    @cached_property
    def relation(self) -> sa.Alias:
        table = sql.table(self.schema, self.name, *(column.name for column in self.columns))
        return cast(sa.Alias, table.alias(_DEST))

    @property
    def qualified(self) -> str:
        return sql.quote(self.schema, self.name)

    @property
    def index_terms(self) -> list[str]:
        return [self._index_term(key, sql.quote(key.name)) for key in self.keys]

    def rows(self, *, listed: bool) -> Select:
        """The selected cells' rows as `c0`, `c1`, ..., and whether each belongs in the table."""
        return self.rows_of(self.tables[self.plan.root].selected(listed=listed, by=BUCKET))

    def rows_of(self, cells: Select) -> Select:
        """`rows`, for any cells of the root."""
        reader = StoredReader(self.tables)
        return sa.select(
            *(self._value(column).label(self._alias(column)) for column in self.columns),
            sql.label(self.belongs, "_keep"),
            *map(sql.ref, (BUCKET, ID, ROW_COUNT)),
            sql.label(sql.ref(reader.alias, "ctid"), "_row"),
        ).select_from(reader.joined(self.plan.grain, cells))

    @property
    def belongs(self) -> Expr:
        """Whether a cell has a row in the destination."""
        keeps = [sql.ref(ROW_COUNT) > 0]
        keeps += [keep for node in self.plan.nodes.values() if (keep := node.keeps()) is not None]
        if self.expiring_column:
            keeps.append((self._value(self.expiring_column) < _CUTOFF).is_not(True))
        return sql.all_of(keeps).is_(True)

    def publish_outcome(self, cells: sa.CTE, condition: Expr) -> Expr:
        """Writes cells that are in hand, in a rollup of one level. Gives the number written."""
        rows = sa.select(*map(self._value, self.columns)).select_from(cells).where(condition)
        return _count(self._upsert(rows))

    def publish_cells(self) -> Select:
        """Gives the number of rows written, and of those left for `remove_cells`."""
        rows = self.rows(listed=True).cte("_rows")
        written = self._upsert(sa.select(*self._aliases()).select_from(rows).where(_KEEP))
        return sa.select(_count(written), _count(rows, sa.not_(_KEEP)))

    def remove_cells(self) -> Select:
        """Gives the numbers of rows written and deleted, as do the next two."""
        rows = self.rows(listed=True).cte("_rows")
        gone = sa.select(rows).where(sa.not_(_KEEP)).cte("_gone")
        return self._remove(rows, self.find(gone), sql.literal(0))

    def find(self, gone: sa.CTE | sa.TableClause) -> Select:
        """The `ctid`s of the destination's rows that have the keys of some `rows`."""
        pairs = [(self.relation.c[key.name], gone.c[self._alias(key)]) for key in self.keys]
        terms = [self._indexed(key, gone) for key in self.keys]
        by_index = sa.select(sql.ref(_DEST, "ctid")).select_from(self.relation).where(*terms)
        found = by_index.offset(sql.raw("0")).lateral("_found")
        plain = sa.select(sql.ref("_found", "ctid")).select_from(gone.join(found, sa.true()))
        # No index finds a row by `IS NOT DISTINCT FROM`, so rows with NULL keys are found apart.
        has_null = sql.any_of(theirs.is_(None) for _, theirs in pairs)
        with_nulls = sa.select(sql.ref(_DEST, "ctid")).where(
            sa.exists().select_from(gone).where(has_null).correlate(None),
            sql.any_of(ours.is_(None) for ours, _ in pairs),
            *self._near(gone),
            sa.tuple_(self._bucket(), self._id()).in_(
                sa.select(gone.c[BUCKET], gone.c[ID]).where(has_null)
            ),
        )
        return sa.select(sql.raw("*")).select_from(sa.union_all(plain, with_nulls).subquery("_all"))

    def publish_buckets(self) -> Select:
        """Also mends rows that were changed, added or removed behind our back."""
        rows = self.rows(listed=False).cte("_rows")
        differences = self.differences(rows, REBUILD_TOLERANCE).cte("_differences")
        wanted = sa.select(*self._aliases()).select_from(differences).where(_KEEP)
        doomed = sa.select(_ROW).select_from(differences).where(_KEEP.is_not(True))
        return self._remove(rows, doomed, _count(self._upsert(wanted)))

    def publish_new_buckets(self) -> Select:
        """For buckets that have no rows in the destination and no emptied cells."""
        rows = self.rows(listed=False).subquery("_rows")
        wanted = sa.select(*self._aliases()).select_from(rows).where(_KEEP)
        return sa.select(
            _count(self._insert(wanted).returning(sql.literal(1)).cte("_added")), sql.literal(0)
        )

    def clear_emptied(self, *, listed: bool) -> sa.Delete:
        """What publishing does to the cells, for when the destination must stay as it is."""
        root = self.tables[self.plan.root]
        cells = root.selected(listed=listed, by=BUCKET).subquery("_cells")
        emptied = sa.select(cells.c.ctid).where(cells.c[ROW_COUNT] == 0)
        return sa.delete(root.relation).where(is_among(emptied))

    def differences(self, rows: sa.FromClause, tolerance: float) -> Select:
        """Where `rows` and the selected buckets of the destination disagree."""
        wanted = sa.select(rows).where(_KEEP).subquery("_wanted")
        shown = self.shown().subquery("_shown")
        same = sql.all_of(wanted.c[name] == shown.c[name] for name in (BUCKET, ID))
        changes = [
            differ(wanted.c[alias], shown.c[alias], column.output.sql_type, tolerance)
            for column in self.columns
            for alias in [self._alias(column)]
        ]
        return (
            sa.select(
                *(wanted.c[self._alias(column)] for column in self.columns),
                wanted.c._keep,
                shown.c._row,
                sa.func.coalesce(wanted.c[BUCKET], shown.c[BUCKET]).label(BUCKET),
            )
            .select_from(wanted.join(shown, same, full=True))
            .where(sa.or_(wanted.c._keep.is_(None), shown.c._row.is_(None), *changes))
        )

    def shown(self) -> Select:
        """The destination's rows in the selected buckets."""
        rows = sa.select(
            *(self.relation.c[column.name].label(self._alias(column)) for column in self.columns),
            sql.label(sql.ref(_DEST, "ctid"), "_row"),
            self._bucket().label(BUCKET),
            self._id().label(ID),
        )
        if self.time_column is None:
            return rows
        time, ranges = self.relation.c[self.time_column.name], listed_ranges()
        start, end = sql.ref("_ranges", "_start"), sql.ref("_ranges", "_end")
        within = (
            [self._date.within(time, start, end)] if self._date else [time >= start, time < end]
        )
        found = sa.union_all(rows.where(*within), rows.where(start == NO_BUCKET, time.is_(None)))
        lateral = found.offset(sql.raw("0")).lateral("_found")
        return sa.select(lateral).select_from(ranges.join(lateral, sa.true()))

    def stored_key(self, name: str) -> Expr:
        """A key of the destination's row, as its cell has it."""
        key = self.plan.keys[name]
        if self.plan.bucketing and key is self.plan.bucketing.key:
            return sa.func.nullif(self._bucket(), NO_BUCKET)
        return sql.cast(self.relation.c[name], key.type.value)

    def expired(self) -> Expr:
        assert self.expiring_column
        return self.relation.c[self.expiring_column.name] < _CUTOFF

    def expired_rows(self) -> Select:
        return sa.select(sql.ref(_DEST, "ctid")).where(self.expired())

    def _insert(self, wanted: Select) -> Insert:
        # SQLAlchemy has no alias in an INSERT.
        target = sql.raw_from(f"{self.qualified} AS {_DEST}", *(c.name for c in self.columns))
        return insert(target).from_select(list(target.c), wanted)

    def _upsert(self, wanted: Select) -> sa.CTE:
        upsert, values = self._insert(wanted), [column for column in self.columns if not column.key]
        changes = (
            differ(sql.ref("excluded", c.name), sql.ref(_DEST, c.name), c.output.sql_type, 0)
            for c in values
        )
        target = list(map(sql.raw, self.index_terms))
        settings = {c.name: sql.ref("excluded", c.name) for c in values}
        if settings:
            upsert = upsert.on_conflict_do_update(
                index_elements=target, set_=settings, where=sql.any_of(changes)
            )
        else:
            upsert = upsert.on_conflict_do_nothing(index_elements=target)
        return upsert.returning(sql.literal(1)).cte("_written")

    def _remove(self, rows: sa.CTE, doomed: Select, written: Expr) -> Select:
        deleted = sa.delete(self.relation).where(is_among(doomed)).returning(sql.literal(1))
        emptied = sa.select(_ROW).select_from(rows).where(sql.ref(ROW_COUNT) == 0)
        cleared = sa.delete(self.tables[self.plan.root].relation).where(is_among(emptied))
        counts = sa.select(written, _count(deleted.cte("_deleted")))
        return counts.add_cte(cleared.cte("_cleared"))

    def unfilled_in(self, column: DestColumn) -> Ranges:
        """The buckets in which a column is NULL for want of a state."""
        if column.key or not self.unfilled:
            return NOTHING
        gaps, bucketing = self.unfilled.get(column.name, NOTHING), self.plan.bucketing
        for state in (StateColumn(self.plan.root, ROW_COUNT), *column.states):
            gap = self.unfilled.get(self.tables[state.level].path(state.name), NOTHING)
            gaps |= gap | looking_back_at(state.level, gap)
        return bucketing.rounding.cover(gaps) if bucketing else gaps

    def _value(self, column: DestColumn) -> Expr:
        value = sql.cast(column.output.sql, column.output.sql_type)
        if gaps := self.unfilled_in(column):
            return sa.case((sa.not_(lies_in(sql.ref(BUCKET), gaps)), value))
        return value

    def _alias(self, column: DestColumn) -> str:
        return f"c{[c.name for c in self.columns].index(column.name)}"

    def _aliases(self) -> list[Expr]:
        return [sql.ref(f"c{index}") for index in range(len(self.columns))]

    def _index_term(self, column: DestColumn, value: str) -> str:
        # A query's key may be such as an enum, whose text no index can hold.
        if self.long_keys and _TEXTS.fullmatch(column.output.sql_type):
            # Unlike `convert_to`, this cast may stand in an index. It reads backslashes.
            return f"sha256(CAST(replace(CAST({value} AS text), E'\\\\', E'\\\\\\\\') AS bytea))"
        return value

    def _indexed(self, key: DestColumn, gone: sa.CTE | sa.TableClause) -> Expr:
        ours, theirs = sql.quote(key.name), sql.quote(gone.name, self._alias(key))
        return sql.raw(self._index_term(key, ours)) == sql.raw(self._index_term(key, theirs))

    def _near(self, gone: sa.FromClause) -> list[Expr]:
        if self.time_column is None:
            return []
        time = self.relation.c[self.time_column.name]
        first, last = (
            sa.select(pick(gone.c[self._alias(self.time_column)])).scalar_subquery()
            for pick in (sa.func.min, sa.func.max)
        )
        return [sa.or_(time.is_(None), time.between(first, last))]

    def _bucket(self) -> Expr:
        if self.time_column is None:
            return NO_BUCKET
        shown = self.relation.c[self.time_column.name]
        time = self._date.bucket_of(shown) if self._date else sql.cast(shown, "timestamptz")
        return sa.func.coalesce(time, NO_BUCKET)

    def _id(self) -> Expr:
        others = [c for c in self.columns if any(c.key is k for k in self.plan.other_keys)]
        return identity([(self.relation.c[c.name], c.key.type) for c in others if c.key])


def _count(rows: sa.CTE, *conditions: Expr) -> Expr:
    return sql.count_of(rows).where(*conditions).scalar_subquery()
