"""A few series from a destination, small enough for the status page to draw."""

import math
import re
from typing import Any

from transformd import sql
from transformd.compiler.statement import Statement
from transformd.errors import Invalid, suggest
from transformd.store.connections import Database
from transformd.store.definitions import Destination
from transformd.time.instants import MILLISECOND

_BUCKETS, _LINES, _BARS = 90, 4, 12
_NUMBER = re.compile(
    r"(small|big)int|integer|(int|float)\d?|real|double precision|numeric(\(.*\))?"
)
_COUNT = "doc_count"
_TIMEOUT_SECONDS = 3


def chart(database: Database, dest: Destination, column: str | None) -> dict[str, Any]:
    """Only counts add up across groups, so any other column is shown for the largest groups."""
    numbers = [n for n, c in dest.columns.items() if _NUMBER.fullmatch(c.sql_type) and not c.is_key]
    if column is not None and column not in numbers:
        raise Invalid(f'the rollup has no number "{column[:80]}"{suggest(column, numbers)}')
    column = column or next(iter(numbers), None)
    keys = [name for name, stored in dest.columns.items() if stored.is_key]
    time = next((k for k in keys if dest.columns[k].sql_type in ("timestamptz", "date")), None)
    series: dict[str, list[tuple[int | None, float | None]]] = {}
    if column:
        query = _query(dest, column, time, [key for key in keys if key != time])
        with database.transaction(timeout=_TIMEOUT_SECONDS, pinned=False) as session:
            for name, bucket, value in session.run(Statement(query)):
                finite = value if value is not None and math.isfinite(value) else None
                series.setdefault(name, []).append((bucket and bucket // MILLISECOND, finite))
    return {
        "columns": numbers,
        "column": column,
        "over_time": time is not None,
        "series": [{"name": name, "points": points} for name, points in series.items()],
    }


def _query(dest: Destination, column: str, time: str | None, groups: list[str]) -> str:
    """Rows of a series' name, a time and a value."""
    table, value = sql.quote(dest.schema, dest.name), f"d.{sql.quote(column)}::float8"
    texts = (f"coalesce(d.{sql.quote(group)}::text, 'null')" for group in groups)
    name = f"left(concat_ws(', ', {', '.join(texts)}), 200)" if groups else "'all rows'::text"
    if time is None:
        return (
            f"SELECT {name}, NULL, {value} FROM {table} d ORDER BY 3 DESC NULLS LAST LIMIT {_BARS}"
        )
    bucket = f"d.{sql.quote(time)}"
    newest = f"""
        SELECT DISTINCT {bucket} FROM {table} d WHERE isfinite({bucket}) ORDER BY 1 DESC LIMIT {_BUCKETS}
    """
    recent = f"FROM {table} d WHERE {bucket} IN ({newest})"
    if column == _COUNT:
        return f"SELECT 'all groups'::text, {bucket}, sum({value}) {recent} GROUP BY 2 ORDER BY 2"
    size = f"sum(d.{_COUNT})" if _COUNT in dest.columns else "count(*)"
    largest = f"SELECT {name} {recent} GROUP BY 1 ORDER BY {size} DESC, 1 LIMIT {_LINES}"
    return f"SELECT {name}, {bucket}, {value} {recent} AND {name} IN ({largest}) ORDER BY 1, 2"
