"""Joins as lookups: which table is the source, and how each other one is found from it."""

import re
from dataclasses import dataclass, field
from typing import Any

from transformd import sql
from transformd.expressions.types import INTEGERS, Column, Table
from transformd.select.expression import Expression, Unfit, all_of
from transformd.select.flattening import Flat
from transformd.select.server import Server, Use
from transformd.sql import escaped

_Match = dict[str, tuple[Expression, Expression]]
"""For each column of a unique key: the column or literal that it equals, and the condition that says so."""
_WIDENINGS = (("varchar", "text"), (*INTEGERS, "numeric"))


@dataclass
class Joined:
    source: Table
    lookups: dict[str, dict[str, Any]] = field(default_factory=dict)
    """As a config would write them."""
    by_name: dict[str, Table] = field(default_factory=dict)

    @property
    def tables(self) -> list[Table]:
        return [self.source, *self.by_name.values()]

    def table_of(self, name: str) -> tuple[Table, Column]:
        """Of a field."""
        head, _, rest = name.partition(".")
        table, name = (
            (self.by_name[head], rest) if rest and head in self.by_name else (self.source, name)
        )
        return table, table.columns[name]


def as_lookups(flat: Flat, server: Server) -> Joined:
    """What the lookups stand for is taken out of the query's conditions."""
    if len(flat.tables) == 1:
        return Joined(flat.tables[0].table)
    keys = {use: server.catalog.unique_keys(use.table) for use in flat.tables}
    reached = {use: _reach(use, flat, keys, server) for use in flat.tables if use.outer_on is None}
    # A table that a constant narrows to one row can be found from any other, but slowly.
    source = max(
        reached,
        key=lambda use: (len(reached[use]), sum(map(bool, map(_on, reached[use].values())))),
    )
    for use in flat.tables:
        if use is not source and use not in reached[source]:
            raise Unfit(_multiplies(use, keys[use]), use.offset)
    joined, guards = Joined(source.table), dict[Use, Expression]()

    def guarded(part: Expression) -> Expression | None:
        """A row that fails the rest of a left join's conditions counts as not found."""
        if part.kind != "column" or part.detail not in guards:
            return None
        form = f"CAST(CASE WHEN {{0}} THEN {{1}} END AS {escaped(server.type(part).declared)})"
        return Expression(form, (guards[part.detail], part), offset=part.offset)

    inherited = []
    for use, match in reached[source].items():
        name = _name(use, joined)
        use.prefix, joined.by_name[name] = f"{name}.", use.table
        joined.lookups[name] = {
            "table": use.table.qualified,
            "on": {ours.detail.prefix + ours.name: theirs for ours, theirs in _on(match).items()},
            "constants": {name: ours.name for name, (ours, _) in match.items() if ours.is_literal},
            "required": use.outer_on is None,
        }
        taken = [condition for _, condition in match.values()]
        before = [guards[ours.detail] for ours, _ in match.values() if ours.detail in guards]
        if use.outer_on is None:
            flat.where = [condition for condition in flat.where if condition not in taken]
            inherited += before
        elif guard := all_of(
            before + [c.replacing(guarded) for c in use.outer_on if c not in taken]
        ):
            guards[use] = guard
    flat.names.bare = [(name, column.replacing(guarded)) for name, column in flat.names.bare]
    flat.keys = [key.replacing(guarded) for key in flat.keys or ()]
    flat.where = [condition.replacing(guarded) for condition in flat.where] + inherited
    flat.having = [condition.replacing(guarded) for condition in flat.having]
    return joined


def _reach(
    source: Use, flat: Flat, keys: dict[Use, list[list[str]]], server: Server
) -> dict[Use, _Match]:
    """The tables in which a row of the source finds at most one row, each after those it needs."""
    found: dict[Use, _Match] = {}
    for _ in flat.tables:
        for use in flat.tables:
            known = {source, *found}
            conditions = flat.where if use.outer_on is None else use.outer_on
            needed = {c.detail for condition in use.outer_on or () for c in condition.columns()}
            if use in known or not needed <= {use, *known}:
                continue
            equal = _equalities(use, conditions, known, server)
            for key in keys[use]:
                match = {column: equal[column] for column in key if column in equal}
                if len(_on(match)) + sum(ours.is_literal for ours, _ in match.values()) == len(key):
                    found.setdefault(use, match)
    return found


def _on(match: _Match) -> dict[Expression, str]:
    return {ours: theirs for theirs, (ours, _) in match.items() if not ours.is_literal}


def _equalities(use: Use, conditions: list[Expression], known: set[Use], server: Server) -> _Match:
    columns: _Match = {}
    literals: _Match = {}
    for condition in conditions:
        if (condition.kind, condition.name, len(condition.inputs)) != ("operator", "=", 2):
            continue
        sides = [_uncast(side, server) for side in condition.inputs]
        for theirs, ours in (sides, sides[::-1]):
            if theirs.kind != "column" or theirs.detail is not use:
                continue
            if ours.kind == "column" and ours.detail in known:
                columns.setdefault(theirs.name, (ours, condition))
            elif literal := _literal_for(theirs, ours, server):
                literals.setdefault(theirs.name, (literal, condition))
    return literals | columns


def _literal_for(column: Expression, value: Expression, server: Server) -> Expression | None:
    """One that means the same when it is read as the column's type."""
    if value.kind == "cast" and not value.detail:
        types = {server.type(column).base, server.type(value).base}
        if len(types) == 1 or any(types <= set(family) for family in _WIDENINGS):
            value = value.inputs[0]
    is_plain = value.kind == "constant" and re.fullmatch(r"-?\d+|True|False", value.name)
    return value if value.kind == "text" or is_plain else None


def _uncast(side: Expression, server: Server) -> Expression:
    """Without a cast that changes no value, as PostgreSQL adds to a view's `varchar` or `int`."""
    if side.kind != "cast" or side.detail or side.inputs[0].kind != "column":
        return side
    was, becomes = server.type(side.inputs[0]).base, server.type(side).base
    is_wider = any(becomes in family[family.index(was) :] for family in _WIDENINGS if was in family)
    return side.inputs[0] if is_wider else side


def _name(use: Use, joined: Joined) -> str:
    """Not the query's alias, which may change. It must not be mistaken for one of the source's names."""
    stem = sql.shortened(use.table.name.replace(".", "_").lstrip("_")) or "t"
    heads = {name.partition(".")[0] for name in joined.source.columns}
    return sql.free_name(stem, {joined.source.name, *joined.lookups, *heads}.__contains__)


def _multiplies(use: Use, keys: list[list[str]]) -> str:
    listed = " or ".join(f"({', '.join(key)})" for key in keys)
    cure = (
        f"make each column of {listed} equal a constant or a column of another table"
        if keys
        else ""
    )
    return (
        f'the join may find several rows of "{use.table.name}" for one, which would multiply rows; '
        + f"{cure}, " * bool(cure)
        + "create a unique index on the columns that it is joined by, or put that table first in FROM"
    )
