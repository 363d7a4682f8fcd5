"""Joining a source's rows to the tables that it looks up. No lookup finds more than one row."""

from collections.abc import Callable, Collection, Iterable

import sqlalchemy as sa

from transformd import sql
from transformd.expressions.columns import reference
from transformd.expressions.types import INTEGERS, Column, Lookup, Table
from transformd.sql import Expr, Select
from transformd.time.zones import Zone

ByName = Callable[[str], Expr]


def rows_of(table: Table, used: Collection[str]) -> sa.FromClause:
    """One table, under the names that references have."""
    rows = sql.table(table.schema, table.name)
    columns = [table.columns[name] for name in sorted(used)]
    exposed = table.columns.values() if table.known_as else columns
    if all(column.alias == column.name for column in exposed):
        return rows if table.alias == table.name else rows.alias(sql.exactly(table.alias))
    renamed = (sql.label(sql.ref(column.name), column.alias) for column in columns)
    return sa.select(*renamed).select_from(rows).subquery(sql.exactly(table.alias))


def looking_up(
    rows: sa.FromClause,
    table: Table,
    lookups: Iterable[Lookup],
    used: Collection[str],
    zone: Zone,
    *,
    row_by_row: bool = False,
) -> sa.FromClause:
    """Every join is an outer one. A condition of the plan makes an inner join of a `required` one.

    `row_by_row` is for a few rows that the planner takes for many, and so would hash whole tables.
    """

    def ours(field: str) -> Expr:
        return reference(table, table.columns[field])

    for lookup in lookups:
        theirs, names = column_of(lookup), lookup.table.among(used)
        there = rows_of(lookup.table, names)
        if lookup.as_of is None and not row_by_row:
            rows = rows.outerjoin(there, matches(table, lookup, ours))
            continue
        found = sa.select(*map(theirs, names)).select_from(there)
        found = found.where(matches(table, lookup, ours)).limit(sql.raw("1"))
        if lookup.as_of:
            found = latest(found, lookup, as_of(table, lookup, ours, zone), theirs)
        rows = rows.outerjoin(found.lateral(sql.exactly(lookup.name)), sa.true())
    return rows


def leading_to(table: Table, fields: Iterable[str]) -> set[str]:
    """The names of the lookups on which the values of some fields depend."""
    names = {table.owner(field)[0].known_as for field in fields} & table.lookups.keys()
    for name in list(names):
        lookup = table.lookups[name]
        names |= leading_to(table, [*lookup.on, *(lookup.as_of or ())[:1]])
    return names


def column_of(lookup: Lookup) -> ByName:
    """References to its columns, by their own names."""
    return lambda name: reference(lookup.table, lookup.table.columns[name])


def has_constants(lookup: Lookup) -> list[Expr]:
    """Rows that fail these tests are nothing to the lookup."""
    return [column_of(lookup)(name) == sql.literal(text) for name, text in lookup.constants.items()]


def matches(table: Table, lookup: Lookup, ours: ByName) -> Expr:
    """The join's condition, in a form that the looked-up table's index can serve."""
    tests = has_constants(lookup)
    for field, name in lookup.on.items():
        own, column = table.columns[field], lookup.table.columns[name]
        value, theirs = ours(field), column_of(lookup)(name)
        if own.collation != column.collation:
            value = collated_as(column, value)
        if column.base_type == "citext" != own.base_type:
            tests.append(sql.cast(value, column.declared_type) == theirs)
        elif column.base_type in INTEGERS and own.base_type == "numeric" and not own.is_array:
            is_in_range = value.between(sql.literal(-(2**63)), sql.literal(2**63 - 1))
            tests.append(sa.case((is_in_range, sql.cast(value, "bigint"))) == theirs)
        tests.append(value == theirs)
    return sql.all_of(tests)


def collated_as(column: Column, value: Expr) -> Expr:
    """Also where the column has the default collation, which would give way to any other."""
    return sql.template("({} COLLATE {})", value, sql.raw(column.collation or '"default"'))


def as_of(table: Table, lookup: Lookup, ours: ByName, zone: Zone) -> Expr:
    """Our field, on the clock of the column that it is compared with. `zone` is of `timestamp`s."""
    assert lookup.as_of
    field, start = lookup.as_of
    types = {table.columns[field].base_type, lookup.table.columns[start].base_type}
    is_mixed = types == {"timestamp", "timestamptz"}
    return sa.func.timezone(zone.sql, ours(field)) if is_mixed else ours(field)


def latest(rows: Select, lookup: Lookup, time: Expr, theirs: ByName) -> Select:
    """The row that is in force at a time."""
    assert lookup.as_of
    start = theirs(lookup.as_of[1])
    return rows.where(start <= time).order_by(start.desc()).limit(sql.raw("1"))
