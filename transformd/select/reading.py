"""From the parser's expressions to ours, with each name resolved."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import postgast
from google.protobuf.message import Message
from postgast import pg_query_pb2 as pg

from transformd import sql
from transformd.errors import suggest
from transformd.select import syntax
from transformd.select.expression import Expression, Kind, Unfit, all_of, equality
from transformd.select.server import Server
from transformd.select.time_bucket import time_bucket
from transformd.sql import escaped

Columns = list[tuple[str, Expression]]

_HOLE = re.compile(r"\b_transformd_(\d+)_\b")
_KINDS: dict[str, Kind] = {
    "type_cast": "cast",
    "a_expr": "operator",
    "collate_clause": "collate",
    **dict.fromkeys(
        ("bool_expr", "null_test", "boolean_test", "case_expr", "coalesce_expr", "min_max_expr"),
        "other",
    ),
    **dict.fromkeys(("a_array_expr", "row_expr", "a_indirection", "json_is_predicate"), "other"),
}
# They hold expressions, or name things, but are no expressions themselves.
_HOLDERS = ("list", "case_when", "sort_by", "named_arg_expr", "a_indices", "string", "a_star")
_COLLECTORS = re.compile(r"(array|string|jsonb?(_object)?)_agg(_\w+)?|xmlagg")
_SKETCHES = {"percentile_agg": 1, "hyperloglog": 2}
_ESTIMATES = {
    "approx_percentile": ("percentile_agg", 1, "float8"),
    "distinct_count": ("hyperloglog", 0, "bigint"),
}
"""The sketch that each reads, how many arguments come before that, and its type."""
_OF_ANY_LENGTH = (["pg_catalog", "bpchar"], ["pg_catalog", "bit"])
_UNNAMED = "?column?"


@dataclass
class Namespace:
    """The columns that an expression can refer to."""

    bare: Columns = field(default_factory=list)
    by_table: dict[str, Columns] = field(default_factory=dict)

    def among(self, path: list[str], offset: int) -> Columns:
        """Those that the last word of a dotted name can mean."""
        if len(path) == 1:
            return self.bare
        if path[-2] not in self.by_table:
            cure = suggest(path[-2], self.by_table)
            raise Unfit(f'the query has no table "{path[-2]}"{cure}', offset)
        return self.by_table[path[-2]]

    def find(self, path: list[str], offset: int) -> Expression:
        columns, name = self.among(path, offset), path[-1]
        found = [column for known, column in columns if known == name]
        if len(found) == 1:
            return replace(found[0], offset=offset) if found[0].kind == "column" else found[0]
        if found:
            raise Unfit(f'several tables have "{name}"; put its table before it', offset)
        if not name or name in self.by_table:
            raise Unfit("a whole row can't be used here; name its columns", offset)
        cure = suggest(name, dict(columns))
        if any(known.lower() == name for known, _ in columns):
            cure += " Write it in double quotes"
        raise Unfit(f'there is no column "{name}"{cure}', offset)


@dataclass(frozen=True)
class ExpressionReader:
    server: Server
    names: Namespace

    def read(self, node: pg.Node) -> Expression:
        which = node.WhichOneof("node") or ""
        if which == "column_ref":
            return self.names.find(syntax.words(node.column_ref.fields), node.column_ref.location)
        if which == "a_const":
            return _constant(node.a_const)
        if which == "func_call":
            return self._call(node.func_call)
        if which not in _KINDS:
            raise Unfit(
                "this syntax of XML or JSON is not taken; call a function, such as "
                "jsonb_build_object or jsonb_path_query_first",
                syntax.offset_of(node),
            )
        if which == "a_expr" and (pairs := self._equal_rows(node.a_expr)):
            return pairs
        node, name, kind = _copy(node), "", _KINDS[which]
        if which == "a_expr":
            name = syntax.words(node.a_expr.name)[-1]
            if node.a_expr.kind == pg.AEXPR_SIMILAR:  # by now it is `~` and a function
                node.a_expr.kind = pg.AEXPR_OP
            name = name if node.a_expr.kind == pg.AEXPR_OP else ""
        if which == "bool_expr" and node.bool_expr.boolop == pg.AND_EXPR:
            kind = "and"
        if which == "a_array_expr" and not node.a_array_expr.elements:
            kind = "constant"  # which has no type of its own
        cast = node.type_cast.type_name
        if not cast.typmods and syntax.words(cast.names) in _OF_ANY_LENGTH:
            del cast.names[0]  # or it would be written `char`, which has a length of 1
        offset = syntax.offset_of(node)
        form, inputs = self._taken_apart(node)
        return Expression(f"({form})", inputs, kind, name, offset, bool(cast.typmods))

    def _equal_rows(self, test: pg.A_Expr) -> Expression | None:
        """`(a, b) = (c, d)` is `a = c AND b = d`, in which a join can find its key."""
        left, right = test.lexpr.row_expr.args, test.rexpr.row_expr.args
        if (test.kind, syntax.words(test.name), len(left)) != (pg.AEXPR_OP, ["="], len(right)):
            return None
        pairs = zip(map(self.read, left), map(self.read, right), strict=True)
        return all_of([equality(*pair, test.location) for pair in pairs])

    def _taken_apart(self, node: pg.Node) -> tuple[str, tuple[Expression, ...]]:
        """The library writes only one level, as it leaves out brackets that inner ones need."""
        inputs: list[Expression] = []
        for inner in list(_inner(getattr(node, node.WhichOneof("node") or ""))):
            hole = pg.Node(string=pg.String(sval=f"_transformd_{len(inputs)}_"))
            inputs.append(self.read(inner))
            inner.CopyFrom(pg.Node(column_ref=pg.ColumnRef(fields=[hole])))
        select = pg.SelectStmt(target_list=[pg.Node(res_target=pg.ResTarget(val=node))])
        statement = pg.RawStmt(stmt=pg.Node(select_stmt=select))
        text = postgast.deparse(pg.ParseResult(stmts=[statement])).removeprefix("SELECT ")
        hole_form = r"({\1})" if node.HasField("a_indirection") else r"{\1}"
        return _HOLE.sub(hole_form, escaped(text)), tuple(inputs)

    def _call(self, call: pg.FuncCall) -> Expression:
        *schema, name = syntax.words(call.funcname)
        if name == "time_bucket":
            named = {a.named_arg_expr.name: a.named_arg_expr.arg for a in call.args}
            listed = [self.read(a) for a in call.args if not a.HasField("named_arg_expr")]
            by_name = {key: self.read(value) for key, value in named.items() if key}
            return time_bucket(self.server, listed, by_name, call.location)
        if name in ("first", "last") and len(call.args) == 2 and not call.agg_order:
            whole = self._first_or_last(name, call)
        elif sketch := self._sketch(name, call):
            whole = sketch
        else:
            whole = self._function(call, schema[-1] if schema else None, name)
        if call.HasField("agg_filter"):
            inputs = (whole, self.read(call.agg_filter))
            whole = Expression("{0} FILTER (WHERE {1})", inputs, "filtered", name, call.location)
        if whole.is_aggregate and len(found := whole.aggregates()) > 1:
            raise found[0].refused(
                "this aggregates an aggregate; make a transform of the inner query, and select "
                "from its destination"
            )
        return whole

    def _first_or_last(self, name: str, call: pg.FuncCall) -> Expression:
        """Its form gives its type and its meaning, but is never run on rows."""
        form = f"(CASE WHEN ROW('{name}', {{1}}) IS NULL THEN {{0}} END)"
        return Expression(
            form, tuple(map(self.read, call.args)), "aggregate", name, call.location, 2
        )

    def _sketch(self, name: str, call: pg.FuncCall) -> Expression | None:
        """The toolkit's two sketches become ours. As with `first`, the form is never run on rows."""
        if _SKETCHES.get(name) == len(call.args):
            value = self.read(call.args[-1])  # a size is not needed, as ours grow with the count
            if name == "percentile_agg":
                value = Expression("CAST({0} AS float8)", (value,), offset=value.offset)
            form = f"CAST(max(CAST(ROW('{name}', {{0}}) AS text)) AS bytea)"
            return Expression(form, (value,), "aggregate", name, call.location, 1)
        if name not in _ESTIMATES or not call.args:
            return None
        wanted, count, declared = _ESTIMATES[name]
        *constants, sketch = map(self.read, call.args)
        if sketch.name != wanted or not sketch.is_aggregate or len(constants) != count:
            return None
        fractions = [
            self.server.value(c, "CAST({} AS float8)") for c in constants if not c.columns()
        ]
        if len(fractions) != count or not all(f is not None and 0 <= f <= 1 for f in fractions):
            raise constants[0].refused("this must be a constant from 0 to 1, such as 0.95")
        inner = sketch.inputs[0] if sketch.kind == "filtered" else sketch
        inputs = (*inner.inputs, *(Expression(repr(f), kind="constant") for f in fractions))
        form = f"CAST(max(CAST(ROW('{name}', {{0}}{', {1}' * count}) AS text)) AS {declared})"
        estimate = Expression(form, inputs, "aggregate", name, call.location, len(inputs))
        if sketch is inner:
            return estimate
        return replace(sketch, inputs=(estimate, sketch.inputs[1]))

    def _function(self, call: pg.FuncCall, schema: str | None, name: str) -> Expression:
        is_aggregate, is_volatile, reads_more = self.server.catalog.function(schema, name)
        if is_volatile:
            reason = f"{name}() is VOLATILE, so the same rows may give another result; leave it out"
            raise Unfit(f"{reason}, or declare it IMMUTABLE if it is", call.location)
        if reads_more:
            self.server.outside_reads.append(f'function "{name}", which is not IMMUTABLE')
        node = _copy(pg.Node(func_call=call))
        own = node.func_call
        own.ClearField("agg_filter")
        own.funcformat = pg.COERCE_EXPLICIT_CALL
        if _COLLECTORS.fullmatch(name) and call.args and not call.agg_distinct:
            own.agg_order.append(_tie_break(call.args[0]))
        form, inputs = self._taken_apart(node)
        if not is_aggregate:
            if any(argument.HasField("named_arg_expr") for argument in call.args):
                name = ""  # its inputs may be in any order
            return Expression(form, inputs, "function", name, call.location, len(call.args))
        if own.agg_order or schema not in (None, "pg_catalog"):
            name = ""
        elif call.agg_distinct:
            name += " distinct"
        return Expression(form, inputs, "aggregate", name, call.location, len(call.args))


def column_name(node: pg.Node) -> str:
    """What PostgreSQL calls a column that has no alias."""
    return _own_name(node) or _last_resort(node)


def _own_name(node: pg.Node) -> str | None:
    match node.WhichOneof("node"):
        case "column_ref":
            return syntax.words(node.column_ref.fields)[-1]
        case "func_call":
            return syntax.words(node.func_call.funcname)[-1]
        case "a_indirection":
            fields = list(filter(None, syntax.words(node.a_indirection.indirection)))
            return fields[-1] if fields else _own_name(node.a_indirection.arg)
        case "type_cast":
            return _own_name(node.type_cast.arg)
        case "collate_clause":
            return _own_name(node.collate_clause.arg)
        case "case_expr":
            return _own_name(node.case_expr.defresult)
        case "a_expr" if node.a_expr.kind == pg.AEXPR_NULLIF:
            return "nullif"
        case "min_max_expr":
            return "greatest" if node.min_max_expr.op == pg.IS_GREATEST else "least"
    names = {"coalesce_expr": "coalesce", "a_array_expr": "array", "row_expr": "row"}
    return names.get(node.WhichOneof("node") or "")


def _last_resort(node: pg.Node) -> str:
    match node.WhichOneof("node"):
        case "type_cast":
            return syntax.words(node.type_cast.type_name.names)[-1]
        case "collate_clause":
            return _last_resort(node.collate_clause.arg)
        case "a_indirection":
            return _last_resort(node.a_indirection.arg)
    return "case" if node.HasField("case_expr") else _UNNAMED


def _inner(tree: Message) -> Iterator[pg.Node]:
    """The expressions just inside another."""
    for described, value in tree.ListFields():
        if described.message_type and described.message_type.name == "Node":
            for node in [value] if isinstance(value, Message) else value:
                which = node.WhichOneof("node")
                yield from _inner(getattr(node, which)) if which in _HOLDERS else [node]


def _copy(node: pg.Node) -> pg.Node:
    return pg.Node.FromString(node.SerializeToString())


def _tie_break(value: pg.Node) -> pg.Node:
    """So that reading the same rows again gives the same list, whatever order they come in."""
    by = syntax.statements('SELECT ORDER BY CAST(x AS text) COLLATE "C"')[0]
    sort: pg.Node = by.stmt.select_stmt.sort_clause[0]
    sort.sort_by.node.collate_clause.arg.type_cast.arg.CopyFrom(value)
    return sort


def _constant(constant: pg.A_Const) -> Expression:
    which, offset = constant.WhichOneof("val"), constant.location
    value = str(getattr(getattr(constant, which), which)) if which else "NULL"
    if which == "sval":
        return Expression(escaped(sql.quote_text(value)), (), "text", value, offset)
    form = f"{value[0]}'{value[1:]}'" if which == "bsval" else value
    return Expression(f"({form})" if form[0] == "-" else form, (), "constant", value, offset)
