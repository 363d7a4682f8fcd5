"""Ranges from `now` in the query of a continuous transform.

Elasticsearch never drops a row because its time has left such a range. So where no row depends on
how far back the range reaches, the range only says where the first checkpoint starts.
"""

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from transformd.errors import Invalid
from transformd.expressions.clauses import RangeClause
from transformd.options import validate
from transformd.time.datemath import parse_date
from transformd.time.durations import parse_duration
from transformd.time.instants import SECOND, to_iso
from transformd.time.zones import zone

Config = dict[str, Any]


def pin(config: Config) -> Iterator[str]:
    """Rewrite those that can be, and say what became of each."""
    source, now = config["source"], int(time.time()) * SECOND
    for query in required_clauses(source.get("query")):
        match list(query["range"].items()) if isinstance(query.get("range"), dict) else None:
            case [(field, options)]:
                with suppress(Invalid):  # the check of the whole config names it
                    yield from _pin(config, query, field, validate(RangeClause, options), now)


def required_clauses(query: Any) -> list[dict[str, Any]]:
    if not isinstance(query, dict):
        return []
    return [
        query,
        *(found for inner in listed(query, "must", "filter") for found in required_clauses(inner)),
    ]


def listed(query: dict[str, Any], *occurrences: str) -> list[Any]:
    """The clauses of a `bool`, each of whose lists may be written as its only item."""
    body = query.get("bool")
    parts = [body.get(name, []) for name in occurrences] if isinstance(body, dict) else []
    return [clause for part in parts for clause in (part if isinstance(part, list) else [part])]


def _pin(
    config: Config, query: dict[str, Any], field: str, clause: RangeClause, now: int
) -> Iterator[str]:
    options, bucket = clause.written(), _column(config, "group_by", "date_histogram", field)
    column = bucket or _newest_column(config, field)
    is_sync_field = config["sync"].get("time", {}).get("field") == field
    for key, bound in clause.bounds.items():
        if bound == "now" and key.startswith("lt") and bucket and is_sync_field:
            del options[key]  # a checkpoint stops short of now anyway
        elif str(bound).startswith("now") and key.startswith("gt") and column:
            is_after = key == "gt"
            local = zone(clause.time_zone or "UTC")
            start = parse_date(bound, local, now, round_up=is_after) + is_after
            del options[key]
            if _expires_within(config, column, now - start):
                yield f'"{key}: {bound}" on {field} is left out, since "retention_policy" drops those rows.'
                continue
            if is_sync_field and "start" not in config["source"]:
                config["source"]["start"] = to_iso(start)
            else:
                options["gte"] = to_iso(start)
                options |= (
                    {"format": f"{clause.format}||date_optional_time"} if clause.format else {}
                )
            yield (
                f'"{key}: {bound}" on {field} has become {to_iso(start)}. As in Elasticsearch, '
                'rows stay as they grow older than that range; "retention_policy" can drop them.'
            )
    if options != clause.written():
        query.clear()
        has_bounds = {"gt", "gte", "lt", "lte"} & set(options)
        query |= {"range": {field: options}} if has_bounds else {"exists": {"field": field}}


def _column(config: Config, section: str, kind: str, field: str) -> str | None:
    """The key or metric that is of this kind, and of the field as it is."""
    for name, entry in config.get("pivot", {}).get(section, {}).items():
        options = entry.get(kind) if isinstance(entry, dict) else None
        if isinstance(options, dict) and options.get("field") == field and "script" not in options:
            return str(name)
    return None


def _newest_column(config: Config, field: str) -> str | None:
    """Where each destination row comes from the newest source row alone, the column of its time."""
    match config:
        case {"latest": {"sort": sort}} if sort == field:
            return field
        case {"pivot": {"aggregations": metrics}} if len(metrics) == 1:
            return _column(config, "aggregations", "max", field)
    return None


def _expires_within(config: Config, column: str, age: int) -> bool:
    match config.get("retention_policy"):
        case {"time": {"field": field, "max_age": str() as max_age}} if field == column:
            return parse_duration(max_age) <= age
    return False
