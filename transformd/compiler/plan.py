"""A transform's config, checked against its table and lowered to levels and columns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations import tree
from transformd.aggregations.core.base import MEANING, Node
from transformd.aggregations.core.levels import Grain, Key, Level, Slot, StateColumn
from transformd.aggregations.core.scope import Grouping, Scope
from transformd.aggregations.core.states import Count
from transformd.compiler.latest import Lowered, lower_latest
from transformd.compiler.select import Shape, lower_select, synced_time
from transformd.config.models import Pivot, TransformConfig
from transformd.errors import Invalid, at
from transformd.expressions import epochs, terms
from transformd.expressions.fields import Fields
from transformd.expressions.signatures import Signature
from transformd.expressions.times import TimeColumn
from transformd.expressions.types import FIRST_STORAGE, Table, Type
from transformd.expressions.unreadable import Unreadable
from transformd.expressions.values import Condition, Values, among_rows, unchanged
from transformd.time import instants
from transformd.time.datemath import parse_date
from transformd.time.durations import describe
from transformd.time.ranges import EVERYTHING, NOTHING, Ranges
from transformd.time.rounding import Rounding
from transformd.time.zones import zone


@dataclass(frozen=True)
class Bucketing:
    """The date bucket by which work is divided, history sealed and changes located."""

    key: Key
    column: TimeColumn
    rounding: Rounding

    @property
    def lead(self) -> int:
        """With a zone for each row: how long before its start a bucket begins in the first zone."""
        return self.key.time.lead if self.key.time else 0

    @property
    def lag(self) -> int:
        """And how long after its end it ends in the last. Only such buckets have a lag."""
        return self.key.time.lag if self.key.time else 0

    def ended_by(self, time: int) -> int:
        """The end of the last bucket that is over by a time, in every zone."""
        return self.rounding.floor(time - self.lag)


@dataclass(frozen=True)
class Plan:
    config: TransformConfig
    fields: Fields
    grain: Grain
    """Of the destination's rows."""
    keys: dict[str, Key]
    """By destination column. The date bucket may be one that no column shows."""
    nodes: dict[str, Node]
    meanings: dict[str, Signature]
    """What each of `nodes` computes."""
    admitted: tuple[Condition, ...]
    """Which rows are read at all: `source.where`, `source.start` and required lookups."""
    sync: TimeColumn | None
    bucketing: Bucketing | None
    """None if the whole rollup is one bucket, with no time."""
    counts_rows: bool = True
    """Whether the destination has `doc_count`."""
    key_types: Mapping[str, str] = field(default_factory=dict)
    """For keys that have another type in the destination than in cells, by column."""
    declared: Sequence[StateColumn] = ()
    """Its states in the order in which the config asks for them, whatever the edition."""
    tolerated: Sequence[str] = ()
    """The mistakes for which a new transform would be refused."""
    shape: Shape | None = None
    """Of a `select`."""
    chain_start: TransformConfig | None = None
    """For a child: the config of the ancestor that reads the table."""

    @property
    def table(self) -> Table:
        return self.fields.table

    @property
    def root(self) -> Level:
        return self.grain.main

    @property
    def levels(self) -> list[Level]:
        return self.grain.all_levels()

    @property
    def is_shifted(self) -> bool:
        return any(level.shifts for level in self.levels)

    @property
    def other_keys(self) -> list[Key]:
        """The destination's keys without the date bucket."""
        return [k for k in self.grain.keys if not self.bucketing or k is not self.bucketing.key]

    def cover(self, times: Ranges) -> Ranges:
        """The whole buckets that hold some times."""
        if self.bucketing is None:
            return EVERYTHING if times else NOTHING
        return self.bucketing.rounding.cover(times)

    @property
    def step_columns(self) -> list[str]:
        """With no date bucket: those by whose ranges the source could be read a part at a time."""
        if self.bucketing or self.config.source.transform:
            return []
        merges = all(slot.state.merges for level in self.levels for slot in level.slots.values())
        return (
            [self.sync.column.name, *self.key_columns] if self.sync and merges else self.key_columns
        )

    @property
    def key_columns(self) -> list[str]:
        """The columns by whose index the rows of a group could be found."""
        return [
            column.name
            for key in self.other_keys
            if (column := key.of.column) and not key.of.many
            if key.sql is key.of.source or key.of.base_type in ("varchar", "bpchar", "citext")
            if column.base_type not in ("json", "point")  # which have no order
        ]

    @property
    def follows_buckets(self) -> bool:
        """Whether the sync field is the date bucket's field."""
        return self.syncs_by_bucket and not (self.bucketing and self.bucketing.lag)

    @property
    def syncs_by_bucket(self) -> bool:
        """The same, but also with a zone for each row, where a time alone does not give the bucket."""
        if self.sync is None or self.bucketing is None:
            return False
        return self.sync.column == self.bucketing.column.column

    @property
    def is_clipped(self) -> bool:
        """Whether rows at or after the frontier are left out. A polled `updated_at` can't be."""
        return self.sync is not None and (self.follows_buckets or self.config.uses_triggers)

    @property
    def counts_each_row(self) -> bool:
        """Whether the root's cells count every row of the source, and none twice."""
        return not (self.admitted or self.root.where or self.root.joins)

    @property
    def moves_rows_ahead(self) -> bool:
        """Whether a row of an old date bucket can be past the frontier, as by an `updated_at`."""
        return self.is_clipped and self.bucketing is not None and not self.follows_buckets


def compile_plan(
    config: TransformConfig, table: Table, now: int, fields: Fields | None = None
) -> Plan:
    fields = fields or Fields(
        table, zone(config.source.time_zone), now=None if config.is_continuous else now
    )
    with at("sync", "time", "field"):
        fields, sync = _with_sync(config, fields)
    with at("source", "query"):
        left_out = fields.noting()
        where = (config.source.query.condition(left_out),) if config.source.query else ()
    scope = Scope.root(fields, where, in_pivot=True)
    shape, is_local = None, config.source.url == config.dest.url
    if config.pivot:
        lowered = _lower_pivot(config.pivot, scope, left_out.unreadable)
    elif config.select:
        assert table.select
        with at("select"):
            lowered, shape = lower_select(table.select, scope, is_local=is_local)
    else:
        assert config.latest
        with at("latest"):
            lowered = lower_latest(config.latest, scope, is_local=is_local)
    scope = lowered.scope
    if config.source.transform is None:
        scope.watch_left_out(left_out.unreadable)
    bucketing = _bucketing(scope.grain, sync)
    plan = Plan(
        config,
        fields,
        scope.grain,
        dict(zip(lowered.key_names, scope.grain.keys, strict=False)),
        lowered.nodes,
        lowered.meanings,
        tuple(_admitted(config, fields, sync or (bucketing.column if bucketing else None))),
        sync,
        bucketing,
        counts_rows=config.pivot is not None,
        key_types=lowered.key_types,
        declared=scope.declared,
        tolerated=scope.tolerated,
        shape=shape,
    )
    if table.lookups and config.uses_triggers and not plan.syncs_by_bucket:
        plan = replace(plan, sync=None)  # every change is then logged, so no window is needed
    _check_history(plan)
    for key in plan.other_keys:
        if key.of.is_usually_single:
            several = Values(
                sa.case((key.of.several, 1)), key.type, key.of.signature.under("several")
            )
            plan.root.slots[array_counter(key)] = Slot(Count(several), is_check=True)
    return plan


def array_counter(key: Key) -> str:
    """A `jsonb` key is multi-valued only if its rows say so. This counts them, for `derive`."""
    return f"s_{sql.digest('several', key.of.signature)}"


def _lower_pivot(pivot: Pivot, scope: Scope, left_out: list[Unreadable]) -> Lowered:
    """Adds to `left_out` the unreadable values for which a row is in no group."""
    groupings, unreadable = [], []
    for name, entry in pivot.group_by.items():
        with at("pivot", "group_by", name):
            if entry.aggregations:
                raise Invalid('a group takes no sub-aggregations; put them in "aggregations"')
            with at(entry.options.type_name):
                fields = scope.fields.noting()
                grouping = entry.options.grouping(replace(scope, fields=fields))
                if grouping.keys.signature.text in fields.table.single_keys:
                    table = replace(fields.table, edition=FIRST_STORAGE)
                    fields = replace(fields.noting(), table=table)
                    grouping = entry.options.grouping(replace(scope, fields=fields))
                groupings.append(grouping)
        if groupings[-1].keeps_missing:
            unreadable += fields.unreadable
        else:
            left_out += (among_rows(note, scope.where) for note in fields.unreadable)
    scope = scope.group(*groupings, *_periods(groupings))
    scope.watch(unreadable)
    with at("pivot", "aggregations"):
        nodes = tree.lower(pivot.entries, scope)
    meanings = {
        name: scope.fields.signature(
            entry.model_dump(mode="json", by_alias=True, exclude_defaults=True, context=MEANING)
        )
        for name, entry in pivot.entries.items()
    }
    return Lowered(scope, list(pivot.group_by), nodes, meanings, {})


def _periods(groupings: Sequence[Grouping]) -> list[Grouping]:
    """The date bucket of a pivot whose only dates are in each row's own zone."""
    if not any(each.rounding and each.of.time for each in groupings):
        for local in (each.local for each in groupings if each.local):
            if periods := local.periods():
                keys = periods.map(unchanged, Type.TIME, f"round {local.rounding.signature}")
                return [Grouping(keys, periods, True, local.rounding)]
    return []


def _with_sync(config: TransformConfig, fields: Fields) -> tuple[Fields, TimeColumn | None]:
    if config.sync is None or config.sync.time is None:
        return fields, None
    time = config.sync.time
    if fields.table.select:
        time = synced_time(time, fields.table.select)
    if fields.spelled(time.field) not in fields.table.columns:
        raise Invalid(
            f'"{time.field}" is a path inside a column, but the sync field must be a column of its '
            'own; name one, or remove "time" and use "capture: triggers"'
        )
    column = fields.column(time.field)
    if time.format:
        fields = replace(fields, epochs={column.name: time.format})
    sync = fields.time(column.name).time
    if sync is None:
        raise Invalid(
            f'"{column.name}" is {column.declared_type}; use a timestamptz, timestamp or date '
            f"column, or an integer with {epochs.CHOICES}"
        )
    return fields, sync


def _bucketing(grain: Grain, sync: TimeColumn | None) -> Bucketing | None:
    found = [Bucketing(k, k.time, k.rounding) for k in grain.keys if k.time and k.rounding]
    found.sort(key=lambda b: (not sync or b.column.column != sync.column, b.rounding.longest))
    return found[0] if found else None


def _admitted(
    config: TransformConfig, fields: Fields, time: TimeColumn | None
) -> Iterator[Condition]:
    source = config.source
    for lookup in fields.table.lookups.values():
        for name in lookup.fields:
            fields.reference(fields.table.columns[name])
        if lookup.required:
            key = fields.table.columns[lookup.table.field_of(lookup.unique_columns[0])]
            is_found = fields.reference(key).is_not(None)
            yield Condition(is_found, fields.signature(f"{lookup.name}.").under("found"))
    if source.where:
        signature = Signature(f"where {source.where.strip()}")
        yield Condition(fields.trusted_sql(source.where), signature)
    if fields.table.select and fields.table.select.where:
        yield terms.condition_of(fields.table.select.where, fields)
    if source.start is not None:
        with at("source", "start"):
            if time is None:
                raise Invalid('this needs a time; add "sync.time.field", or use "source.query"')
            start = parse_date(source.start, zone("UTC"), now=None)
        yield Condition(time.at_or_after(instants.to_sql(start)), Signature(f"start {start}"))


def _check_history(plan: Plan) -> None:
    config, bucketing = plan.config, plan.bucketing
    if bucketing and bucketing.lag and config.settings.align_checkpoints:
        raise Invalid(
            "with a zone for each row, buckets never end together; remove this",
            "settings",
            "align_checkpoints",
        )
    if config.source.transform is not None:
        return
    if bucketing and config.source.retention is None:
        raise Invalid(
            'say how long the raw rows are kept: add "retention: 90d" (or another age) to keep '
            'older buckets when their rows are purged, or "retention: forever" to mirror the table',
            "source",
        )
    if config.retention is None:
        return
    with at("source", "retention"):
        if bucketing is None:
            raise Invalid(
                "only date buckets can be sealed, and this transform has no "
                f"{'time_bucket or date_trunc' if config.select else 'date_histogram'} of a "
                'time column; add one, or write "forever"'
            )
        least = bucketing.lead + bucketing.rounding.longest + bucketing.lag + config.delay
        if config.retention <= least:
            raise Invalid(
                f"this must be over one bucket plus the delay ({describe(least)}), or rows could "
                "be purged before their bucket is whole; keep the rows longer, or roll up into "
                'shorter buckets and chain this transform to those with "source.transform"'
            )


def check_name(name: str, what: str) -> None:
    sql.quote_text(name)
    if len(name.encode()) > sql.MAX_NAME_BYTES:
        raise Invalid(f'the {what} "{name}" is over PostgreSQL\'s 63 bytes; use a shorter name')
