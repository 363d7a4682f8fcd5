"""A table's capture log, read as signed rows of that table.

An entry for one row has its values as text in `old` and `new`, each in its slot.

An entry for many rows is one with `buckets`. In `old` it has three items for each time column: a key,
and a range in seconds. `buckets` is the range for any other column. For updates, `rows_kept` has the
`slot_bit`s that changed. For inserts it is the negative of the rows counted, and for deletes NULL.

An entry that is not for all readers lists their ids in item 0 of its arrays.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.states import SIGN
from transformd.compiler.statement import marker, parameter
from transformd.expressions.fields import Fields
from transformd.expressions.types import Column
from transformd.sql import Expr

ORIGIN = sql.ref("_origin")
"""The bucket in which a logged row lies."""
_AUDIENCE = "string_to_array(coalesce(old[0], new[0]), ',')"
_SMALLEST_AMOUNT = "(1::money / (10 ^ scale(1::money::numeric))::bigint)"


@dataclass(frozen=True)
class Log:
    """One reader's view of a log."""

    capture: str
    reader: str
    slots: Mapping[str, int]
    """By column."""
    takes_all: bool = False
    """Even the entries that are nothing to this reader."""

    @property
    def name(self) -> str:
        return f"capture_{self.capture}_log"

    @property
    def concerns_reader(self) -> str:
        """Whether an entry is for this reader, and changes any value that it uses."""
        slots = sorted(self.slots.values())
        differs = "".join(f" OR old[{slot}] IS DISTINCT FROM new[{slot}]" for slot in slots)
        bits = sum({slot_bit(slot) for slot in slots})
        return (
            f"({sql.quote_text(self.reader)} = ANY({_AUDIENCE})) IS NOT FALSE AND CASE "
            f"WHEN buckets IS NULL THEN old IS NULL OR new IS NULL{differs} "
            f"ELSE coalesce(rows_kept, -1) < 0 OR rows_kept & {bits} <> 0 END"
        )


def slot_bit(slot: int) -> int:
    """Slots may share one, which at worst has a range rebuilt in vain."""
    return 1 << slot % 31


def unseen_by(snapshot: str) -> str:
    """Whether an entry is new to a snapshot, in a form that skips older entries by the index."""
    return f"({' OR '.join(ways_unseen_by(snapshot))})"


def ways_unseen_by(snapshot: str) -> list[str]:
    return [
        f"xid >= pg_snapshot_xmax({snapshot})",
        f"xid = ANY(ARRAY(SELECT pg_snapshot_xip({snapshot})))",
    ]


def images(log: Log, fields: Fields) -> sa.FromClause:
    """Those that `snapshot` did not see, each with its entry's columns, under the table's alias."""
    signs = sql.unnest("_images", _sign=sql.literal("{-1,1}", "int[]"))
    image = sa.case((SIGN > 0, sql.ref("new")), else_=sql.ref("old"))
    columns = [
        sql.label(
            _decoded(sql.item(image, sql.literal(log.slots[column.name])), column), column.alias
        )
        for column in fields.used_columns
    ]
    entry = {
        "_sign": SIGN,
        "_xid": sql.ref("xid"),
        "_logged_at": sql.ref("logged_at"),
        "_entry": sql.ref(log.name, "ctid"),
        "_kept": sql.ref("new").is_not(None),
        "_logged_in": sql.ref("member"),
    }
    is_wanted = f"{unseen_by(marker('snapshot', 'pg_snapshot'))} AND {log.concerns_reader}"
    return (
        sa.select(*columns, *sql.labelled(entry))
        .select_from(sql.table("transformd", log.name).join(signs, sa.true()))
        .where(image.is_not(None), sql.ref("buckets").is_(None))
        .where(sa.true() if log.takes_all else sql.raw(is_wanted))
        .offset(sql.raw("0"))
        .subquery(sql.exactly(fields.table.alias))
    )


def rows(log: Log, fields: Fields, origin: Expr) -> sa.FromClause:
    """The images, standing in for the table."""
    decoded, name = images(log, fields), sql.exactly(fields.table.alias)
    entry = decoded.c.keys()[len(fields.used) :]
    # SQL may take the row as a whole, so that name gets the table's columns alone, in their order.
    aliases = {
        f"_{log.name}_{c.number}": c.alias
        for c in sorted(fields.used_columns, key=lambda c: c.number)
    }
    located = sa.select(
        *(sql.label(sql.ref(column), alias) for alias, column in aliases.items()),
        *map(sql.ref, entry),
        sql.label(origin, "_origin"),
    ).select_from(decoded)
    row = sa.select(*(sql.label(sql.ref(alias), column) for alias, column in aliases.items()))
    return located.offset(sql.raw("0")).subquery(log.name).join(row.lateral(name), sa.true())


def was_built_in() -> Expr:
    """Whether a build has read the entry's bucket since the entry was committed."""
    built = sql.unnest(
        "_built",
        _range=parameter("built_ranges", "tstzmultirange[]"),
        _snapshot=parameter("built_snapshots", "pg_snapshot[]"),
    )
    seen = sa.func.pg_visible_in_snapshot(sql.ref("_xid"), sql.ref("_snapshot"))
    return sa.exists().select_from(built).where(sql.op(ORIGIN, "<@", sql.ref("_range")), seen)


def _decoded(text: Expr, column: Column) -> Expr:
    if column.base_type == "money" and not column.is_array:
        # The triggers spell it in one locale, and a transform may read in another.
        digits = sql.template("regexp_replace({}, '[^-0-9]', '', 'g')::bigint", text)
        return sql.op(digits, "*", sql.raw(_SMALLEST_AMOUNT))
    return column.parse(text)
