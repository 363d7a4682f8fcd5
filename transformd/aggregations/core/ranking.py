"""The state behind `top_metrics` and `latest`: a cell's first few rows in some order.

It is a `jsonb` array of rows, each an object with the keys `f1`, `f2`, ... Rows are ordered by all
of their fields in turn, so that ties fall the same way however the rows arrive.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.states import Deltas, Rows, State
from transformd.expressions import jsonb
from transformd.expressions.fields import Fields
from transformd.expressions.signatures import Signature
from transformd.expressions.types import PLAIN_TYPES, Column, Type
from transformd.expressions.values import Values, sort_terms
from transformd.sql import Expr

# Column types whose values are text here, but that must not sort as text.
_QUANTITIES = {
    "interval": "extract(epoch FROM CAST({} AS interval))",
    "pg_lsn": "(CAST({} AS pg_lsn) - '0/0')",
    "xid8": "CAST({} AS numeric)",
}
_ENTRY = sql.ref("_entry")


@dataclass(frozen=True, eq=False)
class Item:
    """One field of a kept row."""

    sql: Expr
    type: Type
    signature: Signature
    descending: bool = False

    @staticmethod
    def of(values: Values) -> "Item":
        if values.type in (Type.JSON, Type.POINT):
            return Item(sql.cast(values.one, "text"), Type.TEXT, values.signature)
        return Item(values.one, values.type, values.signature)

    @staticmethod
    def of_column(fields: Fields, column: Column) -> "Item":
        value, signature = fields.reference(column), fields.signature(column.name)
        if column.base_type in PLAIN_TYPES and not column.is_array:
            return Item(value, PLAIN_TYPES[column.base_type], signature)
        return Item(sql.cast(value, "text"), Type.TEXT, signature)

    def directed(self, value: Expr) -> Expr:
        (term,) = sort_terms(value, self.type)
        return term.desc() if self.descending else term


def sort_items(values: Values, *, descending: bool, missing_last: bool = True) -> list[Item]:
    """What orders rows by one value. The last of them holds that value."""
    value, name = values.one, values.signature
    items = []
    if descending == missing_last:  # by itself, NULL is the greatest
        items.append(Item(value.is_not(None), Type.BOOLEAN, name.under("has")))
    if values.type is Type.JSON:
        items.append(Item(jsonb.number(value), Type.NUMERIC, name.under("number")))
        items.append(Item(jsonb.text(value), Type.TEXT, name.under("text")))
    if values.base_type in _QUANTITIES:
        quantity = sql.template(_QUANTITIES[values.base_type], value)
        items.append(Item(quantity, Type.NUMERIC, name.under("quantity")))
    return [replace(item, descending=descending) for item in (*items, Item.of(values))]


class FirstRows(State):
    """Ties go by the primary key and then by what is `kept`, in the first sort key's direction."""

    sql_type = Type.JSON.value

    def __init__(
        self, fields: Fields, order: Sequence[Item], kept: Sequence[Item], size: int = 1
    ) -> None:
        key = [Item.of_column(fields, fields.column(name)) for name in fields.table.primary_key]
        given = [*order, *key, *kept]
        self._positions = {item: position for position, item in enumerate(given, 1)}
        rest = (replace(item, descending=order[0].descending) for item in given[len(order) :])
        self.items, self.size = [*order, *rest], size
        described = (
            i.signature.qualified(family(i.type) + " desc" * i.descending) for i in self.items
        )
        self.signature = Signature.of(f"first {size}", *described)

    def first(self, column: Expr, item: Item, sql_type: str) -> Expr:
        """An item of the first row, from the state's column."""
        return _field(sql.op(column, "->", sql.literal(0)), self._positions[item], sql_type)

    def every(self, column: Expr, item: Item, sql_type: str) -> Expr:
        """An array, with the item of each row."""
        value = _field(_ENTRY, self._positions[item], sql_type)
        found = sql.template("ARRAY(SELECT {} FROM jsonb_array_elements({}) _entry)", value, column)
        return sa.case((column.is_not(None), found))

    def text(self, column: Expr) -> Expr:
        """The last item of the first row."""
        return _field(sql.op(column, "->", sql.literal(0)), len(self.items), "text")

    def with_text(self, column: Expr, text: Expr) -> Expr:
        path = sql.array_literal(["0", f"f{len(self.items)}"], "text")
        return sa.func.jsonb_set(column, path, sa.func.to_jsonb(text))

    def aggregate(self, rows: Rows) -> Expr:
        row = sql.row_of(*(sort_terms(item.sql, item.type)[0] for item in self.items))
        directions = {item.descending for item in self.items}
        if self.size == 1 and len(directions) == 1:
            # It holds one row at a time and needs no sort. `max` takes an array of rows but no row.
            pick = sa.func.max if directions.pop() else sa.func.min
            return sa.func.to_jsonb(rows.only(pick(sql.array_of(row))))
        order = sql.listed(*(item.directed(item.sql) for item in self.items))
        ordered = rows.only(sql.template("array_agg({} ORDER BY {})", row, order))
        return sa.func.to_jsonb(sql.template("({})[:{}]", ordered, sql.literal(self.size)))

    def combine(self, deltas: Deltas) -> Expr:
        order = [
            item.directed(_field(_ENTRY, position, item.type.value))
            for position, item in enumerate(self.items, 1)
        ]
        return sql.template(
            "(SELECT jsonb_agg(_entry) FROM (SELECT _entry FROM {} ORDER BY {} LIMIT {}) _best)",
            _entries(deltas.added(sa.func.array_agg(deltas.column))),
            sql.listed(*order),
            sql.literal(self.size),
        )

    def stale(self, deltas: Deltas) -> Expr:
        """A removed row matters only if it would still be among the first."""
        return sql.template(
            "EXISTS (SELECT FROM {} WHERE {} @> jsonb_build_array(_entry))",
            _entries(deltas.removed(sa.func.array_agg(deltas.column))),
            self.combine(deltas),
        )


def family(kind: Type) -> str:
    """For signatures, so that widening a column of numbers keeps what is stored."""
    return "number" if kind.is_number else kind.value


def _field(entry: Expr, position: int, sql_type: str) -> Expr:
    return sql.cast(sql.op(entry, "->>", sql.literal(f"f{position}", "text")), sql_type)


def _entries(states: Expr) -> Expr:
    return sql.template("unnest({}) _part, jsonb_array_elements(_part) _entry", states)
