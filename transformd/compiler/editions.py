"""How a plan's cells were stored before: in an earlier edition, by another clock, or with other keys."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from transformd.aggregations.core.levels import LEFT_OUT, Level
from transformd.compiler.plan import Plan, compile_plan
from transformd.compiler.rollup import KeyFields
from transformd.errors import Invalid
from transformd.expressions.types import Table


@dataclass(frozen=True)
class FormerLevel:
    """The level that stood for one of today's."""

    level: Level
    columns: dict[str, str]
    """Its keys and states, by the name that each has today."""


def former_plan(
    plan: Plan, like: Table, *, now: int | None = None, keys: Sequence[str] | None = None
) -> Plan:
    """The same config, with values read as in another table, and perhaps with only some of its keys."""
    config, fields = plan.config, plan.fields
    table = replace(plan.table, edition=like.edition, single_keys=like.single_keys)
    now = fields.now if now is None or fields.now is None else now
    keys = list(plan.keys if keys is None else keys)
    if (table, now, keys) == (plan.table, fields.now, list(plan.keys)):
        return plan
    if config.pivot:
        group_by = {name: config.pivot.group_by[name] for name in keys}
        config = config.replacing(pivot=config.pivot.replacing(group_by=group_by))
    elif select := table.select:
        formulas = filter(None, (*select.columns.values(), select.having))
        if any(isinstance(part, str) and part not in keys for f in formulas for part in f.inputs):
            raise Invalid("a column needs a key that is left out")
        table = replace(table, select=replace(select, keys={n: select.keys[n] for n in keys}))
    former = compile_plan(config, table, 0, replace(fields, table=table, now=now))
    if not (isinstance(fields, KeyFields) and fields.rollup):
        return former
    parent, bucketing = former_plan(fields.rollup.plan, like), None
    for name in keys:
        if plan.bucketing and plan.keys[name] is plan.bucketing.key:
            bucketing = replace(plan.bucketing, key=former.keys[name])
    return replace(former, bucketing=bucketing, admitted=(*parent.admitted, *parent.root.where))


def former_levels(plan: Plan, former: Plan) -> dict[Level, FormerLevel]:
    """Both plans ask for their states in the same order, which pairs them."""
    found: dict[Level, FormerLevel] = {}
    for now, then in zip(plan.declared, former.declared, strict=True):
        found.setdefault(now.level, FormerLevel(then.level, {})).columns[now.name] = then.name
    for level in plan.levels:  # those that have nothing but checks
        for other in former.levels:
            if level.name == other.name or level.lineage == other.lineage == (LEFT_OUT,):
                found.setdefault(level, FormerLevel(other, {}))
    named = {plan.keys[name].name: key.name for name, key in former.keys.items()}
    for level, before in found.items():
        inner = zip(level.keys[len(plan.keys) :], before.level.keys[len(named) :], strict=False)
        before.columns.update(named | {now.name: then.name for now, then in inner})
        for name in level.slots.keys() & before.level.slots.keys():  # such as the checks
            before.columns.setdefault(name, name)
    return found


def adds_storage(plan: Plan, edition: int) -> bool:
    """Whether it has a table or a column that it lacks in an earlier edition."""
    levels = former_plan(plan, replace(plan.table, edition=edition)).levels
    former = {level.name: level.slots.keys() for level in levels}
    return not all(level.slots.keys() <= former.get(level.name, set()) for level in plan.levels)


def reads_jsonb(plan: Plan) -> bool:
    """If so, its cells may differ between any two editions so far, even under the same names."""
    table = plan.table
    read = (*(table.columns[name] for name in plan.fields.used), *table.sql_results.values())
    return any(column.base_type in ("json", "jsonb") for column in read)
