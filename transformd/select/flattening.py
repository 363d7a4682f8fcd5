"""A query with its subqueries and `WITH` written out, so that all is in terms of its tables."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from postgast import pg_query_pb2 as pg

from transformd import sql
from transformd.errors import Invalid
from transformd.select import syntax
from transformd.select.expression import Expression, Unfit, equality
from transformd.select.reading import Columns, ExpressionReader, Namespace, column_name
from transformd.select.server import Server, Use
from transformd.select.syntax import Withs
from transformd.sql import escaped

_TWO_STEPS = "make a transform of the inner query, and select from its destination"


@dataclass
class Flat:
    names: Namespace
    tables: list[Use]
    where: list[Expression] = field(default_factory=list)
    keys: list[Expression] | None = None
    """None if it does not group."""
    having: list[Expression] = field(default_factory=list)


@dataclass
class Flattener:
    server: Server
    _numbers: Iterator[int] = field(default_factory=itertools.count)

    def query(self, select: pg.SelectStmt, withs: Withs) -> Flat:
        withs = syntax.with_own(select, withs)
        flat = self._item(select.from_clause[0], withs)
        for item in select.from_clause[1:]:
            flat = _beside(flat, self._item(item, withs))
        reader = ExpressionReader(self.server, flat.names)
        columns = [c for target in select.target_list for c in _selected(target.res_target, reader)]
        if select.HasField("where_clause"):
            conditions = reader.read(select.where_clause).conjuncts()
            (flat.where if flat.keys is None else flat.having).extend(conditions)
        offset = syntax.offset_of(select)
        groups = select.group_clause or select.HasField("having_clause")
        aggregates = _aggregates_in(columns) - _aggregates_in(flat.names.bare)
        if flat.keys is not None and (groups or aggregates):
            raise Unfit(f"this groups rows that are groups already; {_TWO_STEPS}", offset)
        if groups:
            flat.keys = [k for term in select.group_clause for k in _keys(term, columns, reader)]
        if select.distinct_clause and flat.keys is None:
            flat.keys = [column for _, column in columns if not column.aggregates()]
        if select.HasField("having_clause"):
            flat.having += reader.read(select.having_clause).conjuncts()
        if flat.keys is None and aggregates:
            flat.keys = []
        return replace(flat, names=Namespace(columns))

    def table(self, use: Use) -> Columns:
        alias = f"_t{next(self._numbers)}"
        return [
            (name, Expression(escaped(sql.quote(alias, name)), (), "column", name, use.offset, use))
            for name in use.table.columns
        ]

    def _item(self, item: pg.Node, withs: Withs) -> Flat:
        if item.HasField("join_expr"):
            flat = self._join(item.join_expr, withs)
            return (
                _aliased(flat, item.join_expr.alias) if item.join_expr.HasField("alias") else flat
            )
        if item.HasField("range_subselect"):
            inner = item.range_subselect
            if inner.lateral:
                reason = "LATERAL runs a query for each row; write a join on a unique key"
                raise Unfit(reason, syntax.offset_of(inner))
            return _aliased(self.query(inner.subquery.select_stmt, withs), inner.alias)
        named = item.range_var
        if not named.schemaname and named.relname in withs:
            given, earlier = withs[named.relname]
            flat = self.query(given.ctequery.select_stmt, earlier)
            flat.names = Namespace(_renamed(flat.names.bare, given.aliascolnames))
            return _aliased(flat, named.alias, named.relname)
        try:
            use = Use(self.server.catalog.table(syntax.name_of(named)), named.location)
        except Invalid as error:
            raise Unfit(error.reason, named.location) from error
        return _aliased(Flat(Namespace(self.table(use)), [use]), named.alias, named.relname)

    def _join(self, join: pg.JoinExpr, withs: Withs) -> Flat:
        left, right = self._item(join.larg, withs), self._item(join.rarg, withs)
        kept, optional = (right, left) if join.jointype == pg.JOIN_RIGHT else (left, right)
        both, offset = _beside(left, right), right.tables[0].offset
        shared = syntax.words(join.using_clause)
        if join.is_natural:
            shared = [name for name, _ in left.names.bare if name in dict(right.names.bare)]
        on = [
            equality(left.names.find([name], offset), right.names.find([name], offset), offset)
            for name in shared
        ]
        if join.HasField("quals"):
            on += ExpressionReader(self.server, both.names).read(join.quals).conjuncts()
        merged = [(name, self._merged(name, kept, optional)) for name in shared]
        both.names.bare = merged + [c for c in both.names.bare if c[0] not in shared]
        if join.jointype == pg.JOIN_INNER:
            return replace(both, where=both.where + on)
        use, *others = optional.tables
        if others or any(column.kind != "column" for _, column in optional.names.bare):
            raise Unfit(
                "an outer join must lead to the plain columns of one table; join each table in "
                "turn, and compute in the outer query",
                use.offset,
            )
        use.outer_on = on + optional.where
        return replace(both, where=kept.where)

    def _merged(self, name: str, kept: Flat, other: Flat) -> Expression:
        """The one column that `USING` makes of two has the type that fits both."""
        first, second = (dict(side.names.bare)[name] for side in (kept, other))
        common = self.server.type(Expression("coalesce({0}, {1})", (first, second)))
        if common == self.server.type(first):
            return first
        return Expression(f"CAST({{0}} AS {escaped(common.declared)})", (first,), "cast")


def _aggregates_in(columns: Columns) -> set[int]:
    """By their places, as an outer query's `count(*)` looks like an inner one's."""
    return {call.offset for _, column in columns for call in column.aggregates()}


def _beside(left: Flat, right: Flat) -> Flat:
    for side in (left, right):
        if side.keys is not None:
            reason = f"this joins groups, whose rows can't be followed; {_TWO_STEPS}"
            raise Unfit(reason, side.tables[0].offset)
    for name in left.names.by_table.keys() & right.names.by_table.keys():
        raise Unfit(f'two tables are called "{name}"; give one an alias', right.tables[0].offset)
    names = Namespace(
        left.names.bare + right.names.bare, left.names.by_table | right.names.by_table
    )
    return Flat(names, left.tables + right.tables, left.where + right.where)


def _aliased(flat: Flat, alias: pg.Alias, name: str = "") -> Flat:
    columns = _renamed(flat.names.bare, alias.colnames)
    name = alias.aliasname or name
    return replace(flat, names=Namespace(columns, {name: columns} if name else {}))


def _renamed(columns: Columns, names: Any) -> Columns:
    given = syntax.words(names)
    if len(given) > len(columns):
        reason = f"{len(given)} names are given for {len(columns)} columns; remove some"
        raise Unfit(reason, columns[-1][1].offset if columns else 0)
    return [*zip(given, (column for _, column in columns), strict=False), *columns[len(given) :]]


def _selected(target: pg.ResTarget, reader: ExpressionReader) -> Columns:
    path = syntax.words(target.val.column_ref.fields)
    if path and not path[-1]:
        return reader.names.among(path, target.location)
    return [(target.name or column_name(target.val), reader.read(target.val))]


def _keys(term: pg.Node, columns: Columns, reader: ExpressionReader) -> list[Expression]:
    """A bare name means a column of the tables if they have one, and otherwise one of the query."""
    if term.HasField("row_expr") and term.row_expr.row_format == pg.COERCE_IMPLICIT_CAST:
        return [key for inner in term.row_expr.args for key in _keys(inner, columns, reader)]
    path, offset = syntax.words(term.column_ref.fields), syntax.offset_of(term)
    if term.HasField("a_const"):
        if not 1 <= (position := term.a_const.ival.ival) <= len(columns):
            raise Unfit(f"the query has no such column; write 1 to {len(columns)}", offset)
        return [columns[position - 1][1]]
    if len(path) == 1 and path[0] not in dict(reader.names.bare) and path[0] in dict(columns):
        return [dict(columns)[path[0]]]
    return [reader.read(term)]
