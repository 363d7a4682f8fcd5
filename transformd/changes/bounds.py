"""The times that a partition or an inheritance child can hold, as the catalog spells them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from transformd.expressions.types import Column
from transformd.time.instants import DAY

# Of `c`, a row of `pg_class`. A hypertable's chunks are such children.
CHECKS = """
    FROM pg_constraint k
    WHERE NOT c.relispartition AND k.conrelid = c.oid AND k.contype = 'c' AND k.convalidated
"""
_RANGE = re.compile(r"FOR VALUES FROM \(([^,()]+)\) TO \(([^,()]+)\)")
_TYPES = {
    "timestamp with time zone": "timestamptz",
    "timestamp without time zone": "timestamp",
    "date": "date",
    "bigint": "int8",
    "integer": "int4",
}


class PartitionBounds(NamedTuple):
    start: str | None
    end: str | None
    slack: int = 0
    """How far beyond either a row may lie."""


def of_partition(bound: str) -> PartitionBounds | None:
    if not (match := _RANGE.fullmatch(bound)):
        return None
    start, end = (None if t in ("MINVALUE", "MAXVALUE") else t.strip("'") for t in match.groups())
    return PartitionBounds(start, end)


def of_child(checks: Iterable[str], column: Column, printed_name: str) -> PartitionBounds | None:
    """Only comparisons of the column with constants count, alone or joined by AND."""
    constant = rf"'([^']+)'::({'|'.join(_TYPES)})|(\d+)"
    comparison = rf"\({re.escape(printed_name)} ([<>]=?) (?:{constant})\)"
    edges, slack = {}, 0
    for check in checks:
        if re.fullmatch(rf"{comparison}|\({comparison}(?: AND {comparison})+\)", check):
            for operator, text, kind, number in re.findall(comparison, check):
                edges[operator[0]] = text or number
                # A constant of another type was compared in the writer's zone.
                is_loose = kind and _TYPES[kind] != column.base_type
                slack = max(slack, DAY if is_loose else int(operator == "<="))
    return PartitionBounds(edges.get(">"), edges.get("<"), slack) if edges else None
