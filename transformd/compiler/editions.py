"""How a plan's cells were stored under an earlier edition of what values mean."""

from dataclasses import dataclass, replace

from transformd.aggregations.core.levels import Level
from transformd.compiler.plan import Plan, compile_plan
from transformd.compiler.rollup import KeyFields


@dataclass(frozen=True)
class FormerLevel:
    """The level that stood for one of today's."""

    level: Level
    states: dict[str, str]
    """By the name that each has today."""


def in_edition(plan: Plan, edition: int) -> Plan:
    """The same config, as an earlier edition names its levels and states."""
    table = replace(plan.table, edition=edition)
    former = compile_plan(plan.config, table, 0, replace(plan.fields, table=table))
    if isinstance(plan.fields, KeyFields) and plan.fields.rollup:
        parent = in_edition(plan.fields.rollup.plan, edition)
        inherited = (*parent.admitted, *parent.root.where)
        return replace(former, bucketing=plan.bucketing, admitted=inherited)
    return former


def former_levels(plan: Plan, former: Plan) -> dict[Level, FormerLevel]:
    """Both editions ask for their states in the same order, which pairs them."""
    found: dict[Level, FormerLevel] = {}
    for now, then in zip(plan.declared, former.declared, strict=True):
        found.setdefault(now.level, FormerLevel(then.level, {})).states[now.name] = then.name
    for level, before in found.items():
        for name in level.slots.keys() & before.level.slots.keys():  # such as the checks
            before.states.setdefault(name, name)
    return found


def adds_storage(plan: Plan, edition: int) -> bool:
    """Whether it has a table or a column that it lacks in an earlier edition."""
    former = {level.name: level.slots.keys() for level in in_edition(plan, edition).levels}
    return not all(level.slots.keys() <= former.get(level.name, set()) for level in plan.levels)


def reads_jsonb(plan: Plan) -> bool:
    """If so, its cells may differ between any two editions so far, even under the same names."""
    table = plan.table
    read = (*(table.columns[name] for name in plan.fields.used), *table.sql_results.values())
    return any(column.base_type in ("json", "jsonb") for column in read)
