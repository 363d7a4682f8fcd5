"""Parsing a query, and refusing what no database is needed to refuse."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from itertools import islice
from typing import Any

import postgast
from google.protobuf.message import DecodeError, Message
from postgast import pg_query_pb2 as pg

from transformd import sql
from transformd.errors import Invalid
from transformd.select.expression import Unfit

Withs = Mapping[str, tuple[pg.CommonTableExpr, "Withs"]]
"""Each query of a `WITH`, and those that it can refer to."""

_MOST_TABLES = 17
CLOCK = (
    'changes while the rows do not; use a fixed time or "source.start" to skip old rows, '
    '"retention_policy" to drop old results, or compare with it when reading the destination'
)
_WHEN_READING = "leave it out, and apply it when reading the destination, as in a view"
_CLOCKS = "now transaction_timestamp statement_timestamp clock_timestamp timeofday"
_FUNCTIONS = {
    "time_bucket_gapfill locf interpolate": (
        "makes up rows and values for gaps; use time_bucket, and fill gaps with generate_series "
        "when reading the destination"
    ),
    "time_bucket_ng": "is an experiment that TimescaleDB withdrew; use time_bucket",
    "stats_agg": "gives an object of the toolkit; use count, sum, avg, stddev and variance",
    "candlestick_agg candlestick ohlc": (
        "gives an object of the toolkit; use first, max, min, last and sum"
    ),
    "counter_agg gauge_agg": 'gives an object of the toolkit; use "counter" in a pivot',
    "time_weight": 'gives an object of the toolkit; use "time_weighted_avg" in a pivot',
    "uddsketch tdigest": "gives an object of the toolkit; use percentile_agg or percentile_cont",
    "approx_count_distinct": "gives an object of the toolkit; use hyperloglog or count(DISTINCT)",
    "rollup": "merges objects of the toolkit; aggregate the raw table again",
    "state_agg compact_state_agg heartbeat_agg freq_agg mcv_agg topn_agg count_min_sketch "
    "max_n min_n max_n_by min_n_by timevector lttb asap_smooth": (
        "gives an object of the toolkit; group by the value and count, or use array_agg"
    ),
}
_REFUSED = {name: why for names, why in _FUNCTIONS.items() for name in names.split()}
_REFUSED |= dict.fromkeys(_CLOCKS.split(), CLOCK)


@contextmanager
def locating(text: str) -> Iterator[None]:
    """Give any `Unfit` from this block its line and column in the text."""
    try:
        yield
    except Unfit as error:
        lines = text.encode()[: max(error.offset, 0)].decode(errors="ignore").split("\n")
        place = f"line {len(lines)}, column {len(lines[-1]) + 1}"
        raise Invalid(f"{place}: {error.reason}", *error.location) from error.__cause__


def statements(text: str) -> list[pg.RawStmt]:
    with parsing(text):
        return list(postgast.parse(text).stmts)


@contextmanager
def parsing(text: str) -> Iterator[None]:
    sql.check_text(text)
    try:
        yield
    except postgast.PgQueryError as error:
        offset = len(text[: max(error.cursorpos - 1, 0)].encode())
        raise Unfit(f"{error.message[:120]}; correct the SQL", offset) from None
    except DecodeError:
        raise Unfit("this is nested too deeply; move a part into a function", 0) from None


def query(text: str) -> pg.SelectStmt:
    """The one `SELECT` that a text holds."""
    found = statements(text)
    if len(found) != 1 or not found[0].stmt.HasField("select_stmt"):
        raise Unfit(
            'this must be one SELECT; "transformd init --from-sql FILE" takes it out of a '
            "CREATE VIEW, or out of a file with other statements",
            found[:2][-1].stmt_location if found else 0,
        )
    select = found[0].stmt.select_stmt
    check(select)
    for table in islice(tables(select), _MOST_TABLES, None):
        raise Unfit(f"this reads over {_MOST_TABLES} tables; join fewer", table.location)
    return select


@lru_cache(maxsize=256)
def table_names(text: str) -> tuple[str, ...]:
    with locating(text):
        return tuple(map(name_of, tables(query(text))))


def tables(select: pg.SelectStmt, withs: Withs | None = None) -> Iterator[pg.RangeVar]:
    """Those that it reads, each as often as it does."""
    withs, items = with_own(select, withs or {}), list(select.from_clause)
    for item in items:
        if item.HasField("join_expr"):
            items += [item.join_expr.larg, item.join_expr.rarg]
        elif item.HasField("range_subselect"):
            yield from tables(item.range_subselect.subquery.select_stmt, withs)
        elif not item.range_var.schemaname and item.range_var.relname in withs:
            given, earlier = withs[item.range_var.relname]
            yield from tables(given.ctequery.select_stmt, earlier)
        elif item.HasField("range_var"):
            yield item.range_var


def with_own(select: pg.SelectStmt, withs: Withs) -> Withs:
    for item in select.with_clause.ctes:
        withs = {**withs, item.common_table_expr.ctename: (item.common_table_expr, withs)}
    return withs


def name_of(table: pg.RangeVar) -> str:
    """As a config would write it."""
    return spelled(table.schemaname, table.relname)


def spelled(*names: str | None) -> str:
    """A dotted name, with quotes only where it needs them."""
    plain = re.compile(r"[a-z_][a-z0-9_]*")
    return ".".join(name if plain.fullmatch(name) else sql.quote(name) for name in names if name)


def parts(tree: Message) -> Iterator[Any]:
    """It and all that is in it, but for each `ORDER BY` of a query, which is ignored."""
    yield tree
    for described, value in tree.ListFields():
        if described.message_type and described.name != "sort_clause":
            for inner in [value] if isinstance(value, Message) else value:
                yield from parts(inner)


def offset_of(tree: Message) -> int:
    """Where it starts."""
    offsets = (getattr(part, "location", -1) for part in parts(tree))
    return min((offset for offset in offsets if offset > 0), default=0)


def words(names: Any) -> list[str]:
    """The parts of a dotted name. `*` is an empty one."""
    return [name.string.sval for name in names]


def check(tree: Message) -> None:
    for part in parts(tree):
        if isinstance(part, pg.SelectStmt):
            _check_clauses(part)
        elif reason := _fault(part):
            is_placed = getattr(part, "location", -1) >= 0
            raise Unfit(reason, part.location if is_placed else offset_of(part))


def _check_clauses(select: pg.SelectStmt) -> None:
    if select.op != pg.SETOP_NONE:
        word = pg.SetOperation.Name(select.op).removeprefix("SETOP_")
        raise Unfit(
            f"{word} joins two queries, and a transform keeps one; make a transform of each, "
            f"and put the {word} in a view over their destinations",
            offset_of(select.rarg),
        )
    for word, limit in (("LIMIT", "limit_count"), ("OFFSET", "limit_offset")):
        if select.HasField(limit):
            reason = f"{word} makes each row depend on the others; {_WHEN_READING}"
            raise Unfit(reason, offset_of(getattr(select, limit)))
    if any(term.WhichOneof("node") for term in select.distinct_clause):
        raise Unfit(
            'DISTINCT ON picks rows, and does not aggregate; use "latest" in place of "select", '
            "or last(value, time) with GROUP BY",
            offset_of(select.distinct_clause[0]),
        )
    if select.HasField("into_clause") or select.locking_clause:
        reason = "the query must change and lock nothing; remove its INTO or FOR clause"
        raise Unfit(reason, select.into_clause.rel.location or offset_of(select))
    if not select.from_clause:
        raise Unfit("this reads no table; select FROM one", offset_of(select))


def _fault(part: Message) -> str | None:
    match part:
        case pg.FuncCall() if part.HasField("over"):
            return f"a window function makes each row depend on the others; {_WHEN_READING}"
        case pg.FuncCall() if (name := words(part.funcname)[-1]) in _REFUSED:
            return f"{name}() {_REFUSED[name]}"
        case pg.FuncCall() if words(part.funcname)[-1] == "age" and len(part.args) == 1:
            return f"age() of one time {CLOCK}"
        case pg.SQLValueFunction():
            name = pg.SQLValueFunctionOp.Name(part.op).removeprefix("SVFOP_").removesuffix("_N")
            is_clock = "TIME" in name or "DATE" in name
            return f"{name} " + (CLOCK if is_clock else "depends on who runs it; write its value")
        case pg.SubLink():
            return (
                "a subquery in an expression reads rows whose changes are not followed; "
                "write it as a join on a unique key"
            )
        case pg.GroupingSet() | pg.GroupingFunc():
            return (
                "ROLLUP, CUBE and GROUPING SETS group in several ways at once; group by all the "
                "keys, and total them when reading the destination"
            )
        case pg.WithClause() if part.recursive:
            return "a recursive query can't be kept; store its result in a table, and join that"
        case pg.CommonTableExpr() if not part.ctequery.HasField("select_stmt"):
            return "the query must change nothing; keep only SELECT in its WITH"
        case pg.RangeFunction() | pg.RangeTableFunc() | pg.JsonTable():
            return (
                "a function in FROM multiplies rows; use a pivot, where each item of an array "
                'counts, and "nested" opens jsonb'
            )
        case pg.RangeTableSample():
            return "TABLESAMPLE picks rows by chance; remove it"
        case pg.RangeVar() if not part.inh:
            return "ONLY leaves out the table's children; remove it"
        case pg.JoinExpr() if part.jointype == pg.JOIN_FULL:
            return "a FULL JOIN has rows that come from either table; write a LEFT JOIN"
        case pg.ParamRef():
            return "the query has no parameters; write the value"
    return None
