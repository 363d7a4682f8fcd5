"""What a checkpoint would do to the cells, handed over to a child or a search that reads them.

It is in the parameters that `HANDED_OVER` names. A child also gets the change records that the
checkpoint would leave it.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import sqlalchemy as sa

from transformd import sql
from transformd.compiler import change_records, writing
from transformd.compiler.derivation import Derivation
from transformd.compiler.live.backlog import spans_of, union
from transformd.compiler.live.cells import HELD_BUCKETS, REPLACED, LiveCells, is_in, named
from transformd.compiler.statement import marker, parameter
from transformd.compiler.storage import BUCKET, CellTable
from transformd.sql import Select

HANDED_OVER = {
    "replaced": "tstzmultirange",
    "new_cells": "json[]",
    "record_buckets": "tstzmultirange[]",
    "record_cells": "json[]",
}
RECORDS = "unnest({}, {})".format(*(marker(*each) for each in list(HANDED_OVER.items())[2:]))
"""As the rows of `parent_changes`."""


def handover(cells: LiveCells, steps: Iterator[str], *, with_records: bool) -> str:
    """After the steps of `cells`: one row, with the values of `HANDED_OVER`."""

    def as_json(table: CellTable) -> str:
        # As text, which brings every value of every type back unchanged.
        texts = ", ".join(f"CAST({name} AS text)" for name in map(sql.quote, table.columns))
        return f"(SELECT json_agg(_cell) FROM (SELECT {texts} FROM {named('new', table)}) _cell)"

    records = [f"SELECT {REPLACED}, NULL::json", *(_records(cells) if with_records else ())]
    return f"""
        WITH {", ".join(steps)}
        SELECT {REPLACED}, ARRAY[{", ".join(map(as_json, cells.tables.values()))}],
               array_agg(buckets), array_agg(cells)
        FROM (({") UNION ALL (".join(records)})) _records(buckets, cells) WHERE NOT isempty(buckets)"""


def _records(cells: LiveCells) -> Iterator[str]:
    """As `CellWriter` tells them: deltas if they say all, and else which cells have changed."""
    plan, root, changed = cells.plan, cells.root, "_mended"
    if plan.is_shifted:
        for table in cells.tables.values():
            starts = f"SELECT DISTINCT {table.origin} FROM {named('new', table)}"
            yield f"SELECT {union(spans_of(plan, starts))}, NULL::json"
        return
    if root.links:
        changed = named("new", root)
    for table in () if root.links else cells.tables.values():
        deltas = sa.select(sql.raw("*")).select_from(sa.table(named("deltas", table)))
        is_held = sql.raw(f"({BUCKET} <@ {HELD_BUCKETS})")
        merged = deltas.where(writing.in_open_bucket(table), sa.not_(is_held))
        yield sql.render(change_records.record_of(table, merged, has_states=True))
    keys = sa.select(*root.key_columns).select_from(sa.table(changed))
    keys = keys.where(sql.raw(f"NOT {BUCKET} <@ {REPLACED}"))
    yield sql.render(change_records.record_of(root, keys, has_states=False))


def of_new_cells(derivation: Derivation) -> Derivation:
    return _reading(derivation, _new(derivation.table))


def of_kept_cells(derivation: Derivation) -> Derivation:
    """The stored ones that are still right."""
    return _reading(derivation, _kept(derivation.table))


def of_all_cells(derivation: Derivation) -> Derivation:
    return _reading(derivation, sa.union_all(_kept(derivation.table), _new(derivation.table)))


def _reading(derivation: Derivation, rows: sa.ClauseElement) -> Derivation:
    table = derivation.table
    relation = sql.raw_from(f"({sql.render(rows)})", *table.columns, "ctid").alias(table.name)
    return replace(derivation, table=replace(table, stand_in=cast(sa.TableClause, relation)))


def _new(table: CellTable) -> Select:
    place = sql.literal(table.plan.levels.index(table.level) + 1)
    given = sql.render(sql.item(parameter("new_cells", "json[]"), place))
    declared = ", ".join(f"{sql.quote(name)} text" for name in table.columns)
    typed = (sql.label(sql.cast(sql.ref(n), kind), n) for n, kind in table.columns.items())
    cells = sql.raw_from(f"json_to_recordset({given}) _new({declared})")
    return sa.select(*typed, sql.label(sql.literal(None, "tid"), "ctid")).select_from(cells)


def _kept(table: CellTable) -> Select:
    is_replaced = sql.op(sql.ref(table.origin), "<@", parameter("replaced", "tstzmultirange"))
    is_changed = sql.raw(is_in(f"({sql.render(_new(table))}) _new", table.address))
    cells = sa.select(*map(sql.ref, (*table.columns, "ctid"))).select_from(table.relation)
    return cells.where(sa.not_(is_replaced), sa.not_(is_changed))
