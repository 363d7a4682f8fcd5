"""A few series from a destination, small enough for the status page to draw."""

import math
import re
from typing import Any

from transformd import sql
from transformd.aggregations.buckets.date_histogram import DateHistogram
from transformd.compiler.statement import Statement
from transformd.config.models import TransformConfig
from transformd.errors import Invalid, suggest
from transformd.store.connections import Database
from transformd.store.definitions import Definition, Destination
from transformd.time.instants import MILLISECOND
from transformd.time.zones import zone

_BUCKETS, _LINES, _BARS = 90, 4, 12
_LONGEST_NAME = 2000
_NUMBER = re.compile(
    r"(small|big)int|integer|(int|float)\d?|real|double precision|numeric(\(.*\))?"
)
_TIME = re.compile(r"date|timestamp[^[]*")
_INSTANT = re.compile(r"timestamptz|.* with time zone")
_IDENTIFIER = re.compile(r"(?i:(.*[_.])?id)|.*[a-z]I[dD]")
_COUNT = "doc_count"
_TIMEOUT_SECONDS = 3


def chart(database: Database, definition: Definition, column: str | None) -> dict[str, Any]:
    """Only counts add up across groups, so any other column is shown for the largest groups."""
    dest, measures = definition.layout.dest, _measures(definition)
    if column is not None and column not in measures:
        raise Invalid(f'the rollup has no number "{column[:80]}"{suggest(column, measures)}')
    column = column or next(iter(measures), None)
    keys = [name for name, stored in dest.columns.items() if stored.is_key]
    histograms = _date_histograms(definition.config)
    times = [key for key in keys if _TIME.fullmatch(dest.columns[key].sql_type)]
    time = min(times, key=lambda key: key not in histograms, default=None)
    rows = []
    if column:
        query = _query(dest, column, time, [key for key in keys if key != time])
        with database.transaction(timeout=_TIMEOUT_SECONDS) as session:
            rows = session.run(Statement(query))
    series: dict[tuple[str | None, ...], list[tuple[int | None, float | None]]] = {}
    for group, start, value, _ in rows:
        finite = value if value is not None and math.isfinite(value) else None
        series.setdefault(tuple(group), []).append((start, finite))
    drawn = {
        "columns": measures,
        "column": column,
        "over_time": time is not None,
        "group_count": rows[0][3] if rows else 0,
        "series": [{"name": _name(group), "points": points} for group, points in series.items()],
    }
    if time is None:
        return drawn
    starts = sorted({row[1] for row in rows})
    return drawn | _time_axis(definition, time, histograms.get(time), starts)


def _measures(definition: Definition) -> list[str]:
    """A `latest` has all its source's columns, some of which only tell rows apart."""
    layout, latest = definition.layout, definition.config.latest
    numbers = [
        name
        for name, column in layout.dest.columns.items()
        if _NUMBER.fullmatch(column.sql_type) and not column.is_key
    ]
    if latest is None:
        return numbers
    primary_key = layout.table.primary_key if layout.table else ()
    numbers = [n for n in numbers if n not in primary_key and not _IDENTIFIER.fullmatch(n)]
    return sorted(numbers, key=lambda name: name in latest.sort)


def _date_histograms(config: TransformConfig) -> dict[str, DateHistogram]:
    entries = config.pivot.group_by.items() if config.pivot else ()
    return {name: e.options for name, e in entries if isinstance(e.options, DateHistogram)}


def _time_axis(
    definition: Definition, time: str, histogram: DateHistogram | None, starts: list[int]
) -> dict[str, Any]:
    """The wall clocks are worked out here, since a browser's zone data may differ or lack the zone."""
    name = histogram.zone_name if histogram else definition.config.source.time_zone
    is_instant = _INSTANT.fullmatch(definition.layout.dest.columns[time].sql_type)
    local = zone(name if is_instant else "UTC")
    return {
        "time_zone": local.name if is_instant else None,
        "interval_millis": histogram and histogram.rounding("UTC").longest // MILLISECOND,
        "utc_offsets_millis": {s: local.offset(s * MILLISECOND) // MILLISECOND for s in starts},
    }


def _name(group: tuple[str | None, ...]) -> str:
    name = ", ".join("null" if key is None else key or '""' for key in group) or "all groups"
    return name if len(name) <= _LONGEST_NAME else f"{name[:_LONGEST_NAME]}\N{HORIZONTAL ELLIPSIS}"


def _query(dest: Destination, column: str, time: str | None, groups: list[str]) -> str:
    """Rows of a group's keys, a bucket's start in milliseconds, a value, and the number of groups."""
    table, value = sql.quote(dest.schema, dest.name), f"d.{sql.quote(column)}::float8"
    texts = (f'd.{sql.quote(group)}::text COLLATE "C"' for group in groups)
    keys = f"ARRAY[{', '.join(texts)}]::text[]"
    if time is None:
        return f"""
            SELECT {keys}, NULL, {value}, (SELECT count(*) FROM {table}) FROM {table} d
            ORDER BY 3 DESC NULLS LAST, 1 LIMIT {_BARS}
        """
    bucket = f"d.{sql.quote(time)}"
    start = f"(extract(epoch FROM {bucket}) * 1000)::bigint"
    newest = f"""
        SELECT DISTINCT {bucket} FROM {table} d WHERE isfinite({bucket}) ORDER BY 1 DESC LIMIT {_BUCKETS}
    """
    recent = f"FROM {table} d WHERE {bucket} IN ({newest})"
    if column == _COUNT:
        return f"SELECT ARRAY[]::text[], {start}, sum({value}), 1 {recent} GROUP BY {bucket} ORDER BY 2"
    size = f"sum(d.{_COUNT})" if _COUNT in dest.columns else f"max(abs({value}))"
    return f"""
        SELECT keys, start, value, groups
        FROM (SELECT {keys} AS keys, count(*) OVER () AS groups {recent}
              GROUP BY 1 ORDER BY {size} DESC NULLS LAST, 1 LIMIT {_LINES}) largest
        JOIN (SELECT {keys} AS keys, {start} AS start, {value} AS value {recent}) points USING (keys)
        ORDER BY 1, 2
    """
