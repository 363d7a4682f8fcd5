"""Joins as lookups: which table is the source, and how each other one is found from it."""

from dataclasses import dataclass, field

from transformd.expressions.types import Table
from transformd.select.expression import Unfit
from transformd.select.flattening import Flat
from transformd.select.server import Catalog


@dataclass
class Joined:
    source: Table
    lookups: dict[str, dict[str, object]] = field(default_factory=dict)


def as_lookups(flat: Flat, catalog: Catalog) -> Joined:
    source, *others = flat.tables
    if others:
        raise Unfit(
            "a join is not taken; select from a view that joins, and poll it", others[0].offset
        )
    return Joined(source.table)
