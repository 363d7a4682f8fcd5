"""A `latest` transform: for each key, every column of the row that sorts last."""

from dataclasses import dataclass

from transformd import sql
from transformd.aggregations.core.base import MetricNode, Node, Output
from transformd.aggregations.core.ranking import FirstRows, Item, sort_items
from transformd.aggregations.core.scope import Grouping, Scope
from transformd.config.models import Latest
from transformd.errors import Invalid, at
from transformd.expressions.fields import Fields
from transformd.expressions.signatures import Signature
from transformd.expressions.types import Column, Type
from transformd.expressions.values import Values

# Every database has these, so they need not become text in another one.
_BUILT_IN = """
    bool int2 int4 int8 oid float4 float8 numeric money text varchar bpchar name bytea bit varbit uuid
    date time timetz timestamp timestamptz interval json jsonb jsonpath xml tsvector tsquery pg_lsn
    inet cidr macaddr macaddr8 point line lseg box path polygon circle
    int4range int8range numrange daterange tsrange tstzrange
    int4multirange int8multirange nummultirange datemultirange tsmultirange tstzmultirange
"""
# A key of one of these comes back from its wider type unchanged.
_NARROW_KEYS = ("int2", "int4", "varchar")


@dataclass(frozen=True)
class Lowered:
    """What a `pivot` or `latest` section becomes. The fields are those of `Plan`."""

    scope: Scope
    key_names: list[str]
    nodes: dict[str, Node]
    meanings: dict[str, Signature]
    key_types: dict[str, str]


def lower_latest(latest: Latest, scope: Scope, *, is_local: bool) -> Lowered:
    fields, keys, order = scope.fields, {}, []
    for index, name in enumerate(latest.unique_key):
        with at("unique_key", index):
            values = _single(fields, name)
            column = fields.column(name) if values.json is None else None
            if (column.name if column else name) in keys:
                raise Invalid(f'"{name}" is in this list twice; remove one')
            keys[column.name if column else name] = values
    for index, name in enumerate(latest.sort):
        with at("sort", index):
            order += sort_items(_with_infinities(fields, _single(fields, name)), descending=True)
    scope = scope.group(*(Grouping(values, values, keeps_missing=True) for values in keys.values()))
    columns = fields.table.each[0].columns
    items = {name: Item.of_column(fields, c) for name, c in columns.items() if name not in keys}
    state = FirstRows(fields, order, list(items.values()))
    row = scope.state(state)
    nodes: dict[str, Node] = {}
    for name, item in items.items():
        sql_type = _natural_type(columns[name], is_local=is_local)
        nodes[name] = MetricNode({"value": Output(state.first(row, item, sql_type), sql_type)})
    key_types = {
        name: column.declared_type
        for name, column in columns.items()
        if name in keys and column.base_type in _NARROW_KEYS
    }
    meanings = {name: fields.signature([name, latest.sort]) for name in nodes}
    return Lowered(scope, list(keys), nodes, meanings, key_types)


def _single(fields: Fields, name: str) -> Values:
    values = fields.values(name)
    if values.type is Type.POINT or (values.many and values.json is None):
        raise Invalid(f'"{name}" is an array or a point; use a field with one plain value')
    if values.json is not None and name.lower() in map(str.lower, fields.table.columns):
        raise Invalid(f'"{name}" is a whole document; name a path in it, such as "{name}.id"')
    return values


def _with_infinities(fields: Fields, values: Values) -> Values:
    """Elsewhere an infinite time is missing, but as an open end it is the latest of all."""
    if values.time is None or values.time.epoch:
        return values
    native = sql.cast(fields.reference(values.time.column), values.type.value)
    return Values(native, values.type, values.signature.under("even infinite"))


def _natural_type(column: Column, *, is_local: bool) -> str:
    brackets = "[]" if column.is_array else ""
    if column.base_type == "timestamptz":
        return Type.TIME.value + brackets
    if is_local or column.base_type in _BUILT_IN.split():
        return column.declared_type
    return Type.TEXT.value + brackets
