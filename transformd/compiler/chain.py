"""A child transform: its plan, and reading its deltas from its parent's cells."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.base import Pipeline
from transformd.aggregations.core.levels import Level, joined
from transformd.aggregations.core.states import SIGN
from transformd.aggregations.tree import Entry
from transformd.compiler import change_records
from transformd.compiler.derivation import ORIGIN, PARENT_ID, Derivation
from transformd.compiler.derive import derive
from transformd.compiler.grouping import GroupBy
from transformd.compiler.plan import Bucketing, Plan, compile_plan
from transformd.compiler.reading import Form, Pass, Read, Reading
from transformd.compiler.rollup import CELLS, Rollup
from transformd.compiler.sql_options import sql_expressions
from transformd.compiler.statement import parameter
from transformd.compiler.storage import BUCKET, NO_BUCKET, CellTable
from transformd.config.models import TransformConfig
from transformd.errors import Invalid, at
from transformd.expressions.times import TimeColumn
from transformd.expressions.types import Column
from transformd.sql import Expr, Select
from transformd.time.durations import describe
from transformd.time.instants import LATEST
from transformd.time.zones import zone

_STORED_TIME = TimeColumn(
    Column(ORIGIN, "timestamptz", "timestamptz", not_null=True), sql.ref(ORIGIN), zone("UTC")
)


def compile_child(config: TransformConfig, parent: Rollup) -> "ChainReading":
    """The plan is the reading's. Its config has the inherited aggregations written out."""
    assert config.pivot
    if parent.plan.config.latest:
        raise Invalid(
            f'"{parent.id}" keeps latest rows, which have no states; roll up its table', "source"
        )
    entries = config.pivot.aggregations
    if isinstance(entries, str):
        if parent.plan.config.pivot is None:
            reason = f'"{parent.id}" is a query, whose columns can\'t be inherited; list them'
            raise Invalid(reason, "pivot", "aggregations")
        entries = parent.plan.config.pivot.aggregations
    assert not isinstance(entries, str)
    for text, location in sql_expressions(config.written()):
        if text not in parent.raw_fields.table.sql_results:
            raise Invalid(f'"{parent.id}" has no such "sql"; write it exactly as there', *location)
    with at("pivot", "group_by"):
        _check_keys(config, parent)
    with at("source", "query"):
        _derived(config, {}, parent)
    try:
        plan, derivations = _derived(config, entries, parent)
    except Invalid:
        _blame(config, entries, parent)
        raise
    _check_max_age(plan, parent)
    return ChainReading(plan, plan.bucketing is not None, parent=parent, derivations=derivations)


def _derived(
    config: TransformConfig, entries: Mapping[str, Entry], parent: Rollup
) -> tuple[Plan, dict[Level, Derivation]]:
    assert config.pivot
    config = config.replacing(pivot=config.pivot.replacing(aggregations=entries))
    plan = compile_plan(config, parent.raw_fields.table, 0, parent.fields())
    derivations = {level: derive(level, parent) for level in plan.levels}
    inherited = (*parent.plan.admitted, *parent.plan.root.where)
    start = parent.plan.chain_start or parent.plan.config
    plan = replace(plan, bucketing=_bucketing(plan, parent), admitted=inherited, chain_start=start)
    return plan, derivations


def _bucketing(plan: Plan, parent: Rollup) -> Bucketing | None:
    """The parent's cells can be found only by the time of its own buckets."""
    stored = parent.plan.bucketing
    found = [
        Bucketing(key, _STORED_TIME, key.rounding)
        for key in plan.grain.keys
        if stored and key.time and key.rounding and key.of.signature == stored.key.of.signature
    ]
    return min(found, key=lambda bucketing: bucketing.rounding.longest, default=None)


def _check_keys(config: TransformConfig, parent: Rollup) -> None:
    try:
        _derived(config.with_source(query=None), {}, parent)
    except Invalid as error:
        error.location = error.location[2:] if error.location[:1] == ("pivot",) else error.location
        raise


def _blame(config: TransformConfig, entries: Mapping[str, Entry], parent: Rollup) -> None:
    """Raise the error again, at the first aggregation that causes it."""
    tried: dict[str, Entry] = {}
    for name in sorted(entries, key=lambda name: isinstance(entries[name].options, Pipeline)):
        tried[name] = entries[name]
        try:
            _derived(config, tried, parent)
        except Invalid as error:
            error.location = error.location or ("pivot", "aggregations", name)
            raise


def _check_max_age(plan: Plan, parent: Rollup) -> None:
    if (max_age := parent_max_age(parent)) is None:
        return
    if plan.bucketing is None or max_age <= plan.bucketing.rounding.longest:
        bucket = describe(plan.bucketing.rounding.longest) if plan.bucketing else "all time"
        raise Invalid(
            f'"{parent.id}" drops its rows after {describe(max_age)}, before a bucket of this '
            f"transform ({bucket}) is whole; lengthen its retention_policy.time.max_age",
            "source",
            "transform",
        )


def parent_max_age(parent: Rollup) -> int | None:
    """After how long the parent's cells go. Under other policies only its rows do."""
    return parent.plan.config.max_age if drops_buckets(parent.plan) else None


def drops_buckets(plan: Plan) -> bool:
    """Whole buckets can go for good, unless later ones look back at their rows."""
    policy = plan.config.retention_policy
    if policy is None or plan.bucketing is None or plan.is_shifted or plan.root.segments:
        return False
    return plan.keys.get(policy.time.field) is plan.bucketing.key


@dataclass(frozen=True, kw_only=True)
class ChainReading(Reading):
    parent: Rollup
    derivations: Mapping[Level, Derivation]

    @property
    def source(self) -> sa.FromClause:
        return self.derivations[self.plan.root].deltas().subquery("_stored")

    def clip(self, frontier: int) -> int:
        return frontier if self.plan.config.settings.align_checkpoints else LATEST

    def is_pinned(self, read: Read) -> bool:
        return read.form is Form.SEEK

    def rows(self, level: Level, read: Read) -> GroupBy:
        cells = GroupBy.of_deltas(level, self.derivations[level].deltas().subquery("_stored"))
        if not (read.listed and self._keeps_ids):
            return cells
        # The index has the ids, so that no other cell is even fetched.
        ids = sql.template("{} = ANY({})", sql.ref(PARENT_ID), parameter("cell_ids", "bytea[]"))
        return replace(cells, conditions=[ids])

    @property
    def _keeps_ids(self) -> bool:
        """Whether it has the parent's keys in their order, the date bucket of each apart."""
        kept = self.derivations[self.plan.root].kept
        theirs = [
            kept[k.name].name if k.name in kept else None for k in self.parent.plan.other_keys
        ]
        return theirs == [key.name for key in self.plan.other_keys]

    def records_pass(self, deltas: Mapping[str, str], count: int) -> Pass:
        """`deltas` has the recorded rows as JSON, by the name of the parent's level."""
        names = (derivation.table.level.name for derivation in self.derivations.values())
        parameters = {change_records.deltas_parameter(name): deltas.get(name) for name in names}
        return Pass(Read(Form.RECORDS), parameters, recorded=count)

    def _grouped(self, table: CellTable, read: Read, *, with_states: bool) -> sa.FromClause:
        if read.form is not Form.RECORDS:
            return super()._grouped(table, read, with_states=with_states)
        # They stay apart until the merge, as only that can combine removed deltas.
        types = {key.name: key.type.value for key in table.keys} | table.states
        typed = (sql.label(sql.cast(sql.ref(name), kind), name) for name, kind in types.items())
        deltas = self.derivations[table.level].recorded_deltas().subquery("_stored")
        own = sa.select(sql.label(self.origin(), BUCKET), SIGN, *typed).select_from(deltas)
        return own.subquery("_typed")

    def rounded_time(self) -> Expr:
        assert self.plan.bucketing
        return self.plan.bucketing.rounding.sql(sa.func.nullif(sql.ref(ORIGIN), NO_BUCKET))

    @property
    def can_map_cells(self) -> bool:
        """Whether the keys of a parent's cell say which cells here it belongs to."""
        return self.derivations[self.plan.root].table.is_root and not self.plan.is_shifted

    def recorded_cells(self, root: CellTable) -> Select:
        """A listing of `cells_fed`."""
        return root.touched(sql.ref(BUCKET), self.cells_fed(root).subquery("_fed"))

    def cells_fed(self, root: CellTable) -> Select:
        """The bucket, id and keys of each cell that a recorded cell of the parent belongs to."""
        derivation = self.derivations[self.plan.root]
        row_type = sql.literal(None, derivation.table.qualified)
        records = sa.func.json_populate_recordset(row_type, parameter("cells", "json")).alias(CELLS)
        keys = (
            sql.label(sql.cast(derivation.keys[k.name], k.type.value), k.name) for k in root.keys
        )
        cells = sa.select(sql.label(sql.ref(CELLS, BUCKET), ORIGIN), *keys).select_from(
            joined(records, derivation.joins)
        )
        columns = (self.origin().label(BUCKET), *root.ids(), *(key.column for key in root.keys))
        return sa.select(*columns).select_from(cells.subquery("_noted"))
