"""Reading just the rows of listed cells, by the values that each of their keys has."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import Key
from transformd.compiler.plan import Plan
from transformd.compiler.selection import CellId, KeyTexts, times_text
from transformd.compiler.statement import Parameters, parameter
from transformd.expressions.types import Column
from transformd.sql import Expr

# A bucket's own list is searched item by item, where one list for all buckets is hashed.
_MOST_IN_A_BUCKET = 12
_MOST_TO_SAVE_ROWS = 50
"""If the one list would let through over twice the rows, which are costlier to aggregate."""
_REVERSIBLE = "bpchar bytea citext date macaddr macaddr8 oid timestamp timestamptz"


def by_bucket(cells: Mapping[CellId, KeyTexts]) -> dict[int, list[KeyTexts]] | None:
    """Each bucket's cells, if there are several buckets and each has few."""
    found = defaultdict(list)
    for (bucket, _), texts in cells.items():
        found[bucket].append(texts)
    longest, groups = max(map(len, found.values()), default=0), len({cell for _, cell in cells})
    saves_rows = longest <= _MOST_TO_SAVE_ROWS and 2 * len(cells) < groups * len(found)
    are_scattered = len(found) > 1 and (longest <= _MOST_IN_A_BUCKET or saves_rows)
    return found if are_scattered else None


def parameters(
    keys: Sequence[Key],
    cells: Mapping[CellId, KeyTexts],
    buckets: Mapping[int, list[KeyTexts]] | None,
) -> Parameters:
    found = {"key_buckets": times_text(buckets or ())}
    for index, key in enumerate(keys):
        found[f"{key.name}_null"] = str(any(texts[index] is None for texts in cells.values()))
        found[f"{key.name}_values"] = (
            sql.array_text(_values(index, some) for some in buckets.values())
            if buckets
            else _values(index, cells.values())
        )
    return found


def with_own_values(seeks: sa.FromClause, keys: Sequence[Key]) -> sa.FromClause:
    """Each bucket to seek, beside the values of its own cells. The fence has them parsed once."""
    position = sa.func.array_position(parameter("key_buckets", "timestamptz[]"), sql.ref("_bucket"))
    lists = (
        sql.cast(
            sql.item(parameter(f"{key.name}_values", "text[]"), position), f"{key.type.value}[]"
        ).label(_own(key))
        for key in keys
    )
    return sa.select(sql.raw("*"), *lists).select_from(seeks).offset(sql.raw("0")).subquery("_seek")


def condition(plan: Plan, key: Key, value: Expr, *, is_scattered: bool) -> Expr:
    common = parameter(f"{key.name}_values", f"{key.type.value}[]")
    values = sql.ref("_seek", _own(key)) if is_scattered else common
    is_null = sa.and_(parameter(f"{key.name}_null", "boolean"), value.is_(None))
    tests = [sql.template("({}) = ANY({})", value, values)]
    if column := _converted_column(key, plan):
        native = sql.cast(values, f"{column.declared_type}[]")
        tests.append(sql.template("({}) = ANY({})", key.of.source, native))
    return sa.or_(sql.all_of(tests), is_null)


def _converted_column(key: Key, plan: Plan) -> Column | None:
    """The column that a key is but for a conversion, which hides its index and can be undone."""
    column = key.of.column
    if column is None or column.is_array or plan.config.source.transform:
        return None
    is_plain = key.meaning == plan.fields.signature(column.name)
    is_reversible = column.base_type in _REVERSIBLE.split() or not column.exact_equality
    return column if is_plain and is_reversible else None


def _own(key: Key) -> str:
    return f"_{key.name}_values"


def _values(index: int, cells: Iterable[KeyTexts]) -> str:
    return sql.array_text({texts[index] for texts in cells} - {None})
