"""`nested` and `reverse_nested`: into the objects of a `jsonb` array, and back out to their row."""

from dataclasses import replace

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.buckets.nodes import Folded
from transformd.aggregations.core.base import Aggregation, Children, Node
from transformd.aggregations.core.levels import Join, Key, joined
from transformd.aggregations.core.scope import Nesting, Scope
from transformd.errors import Invalid, at, suggest
from transformd.expressions import jsonb
from transformd.expressions.fields import Fields
from transformd.expressions.signatures import Signature
from transformd.expressions.types import Type
from transformd.expressions.values import Condition
from transformd.sql import Expr


class Nested(Aggregation):
    type_name = "nested"
    has_buckets = True

    path: str

    def lower(self, scope: Scope, children: Children) -> Node:
        outside, fields = scope.settled(), scope.fields
        with at("path"):
            path = fields.spelled(self.path)
            document, steps = _document(fields, path)
            search = sql.literal(f'{jsonb.path_of(steps)}[*] ? (@.type() == "object")')
        name, signature = f"_nested{len(outside.joins)}", fields.signature(self.path)
        items = sa.func.jsonb_path_query(document, search).table_valued("_item")
        join = Join(items.render_derived(name=name), signature.under("nested"))
        inner = replace(
            outside.join(join),
            fields=replace(fields, nested={**fields.nested, path: sql.ref(name, "_item")}),
            nestings=(*scope.nestings, Nesting(path, join, outside)),
        )
        return Folded.single(inner, children)


def _document(fields: Fields, path: str) -> tuple[Expr, list[str]]:
    """The nearest enclosing item or else the column, and the steps from there."""
    starts = [
        name
        for name in (*fields.table.columns, *fields.nested)
        if f"{path}.".startswith(f"{name}.")
    ]
    start = max(starts, key=len)
    values = fields.values(start)
    if values.type is not Type.JSON:
        raise Invalid(f'"{start}" is {values.type.value}; name a jsonb array of objects')
    document = sa.func.to_jsonb(values.source) if values.json is None else values.json
    return document, path[len(start) :].split(".")[1:]


class ReverseNested(Aggregation):
    type_name = "reverse_nested"
    has_buckets = True

    path: str | None = None

    def lower(self, scope: Scope, children: Children) -> Node:
        paths = [nesting.path for nesting in scope.nestings]
        if not paths:
            raise Invalid('"reverse_nested" leads back out of a "nested"; put it inside one')
        with at("path"):
            path = None if self.path is None else scope.fields.spelled(self.path)
        if path is not None and path not in paths:
            cure = suggest(path, paths)
            raise Invalid(f'no enclosing "nested" has the path "{self.path}"{cure}', "path")
        depth = 0 if path is None else paths.index(path) + 1
        return Folded.single(_back_to(scope, depth) if paths[depth:] else scope, children)


def _back_to(scope: Scope, depth: int) -> Scope:
    """One join in place of all those since then, with a row for each bucket that the items reach."""
    inside, outside = scope.settled(), scope.nestings[depth].outside
    keys = inside.keys[len(outside.keys) :]
    first, *joins = inside.joins[len(outside.joins) :]
    where = inside.where[len(outside.where) :]
    rows = joined(first.relation, joins)
    columns = [sql.label(key.sql, f"_{key.name}") for key in keys] or [
        sql.label(sa.true(), "_found")
    ]
    reached = sa.select(*columns).select_from(rows).where(*(c.sql for c in where)).distinct()
    name = f"_reached{len(outside.joins)}"
    parts: tuple[Join | Key | Condition, ...] = (first, *joins, *keys, *where)
    meaning = Signature(sql.digest(*(part.signature for part in parts)))
    return replace(
        inside,
        fields=outside.fields,
        keys=(
            *inside.keys[: len(outside.keys)],
            *(replace(k, sql=sql.ref(name, f"_{k.name}"), present=None) for k in keys),
        ),
        joins=(
            *inside.joins[: len(outside.joins)],
            Join(reached.lateral(name), meaning.under("reached")),
        ),
        where=inside.where[: len(outside.where)],
        lineage=(*inside.lineage, Signature(f"reverse_nested {depth}")),
        nestings=scope.nestings[:depth],
        inherited=outside.inherited,
    )
