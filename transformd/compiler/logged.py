"""The capture log, read as signed rows of the source table."""

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.states import SIGN
from transformd.compiler.statement import parameter
from transformd.expressions.fields import Fields
from transformd.expressions.types import Column
from transformd.sql import Expr

ORIGIN = sql.ref("_origin")
"""The bucket in which a logged row lies."""


def rows(log: str, fields: Fields, origin: Expr) -> sa.FromClause:
    """The images that the last checkpoint did not see, standing in for the table."""
    images = sql.unnest("_images", _sign=sql.literal("{-1,1}", "int[]"))
    image = sa.case((SIGN > 0, sql.ref("new")), else_=sql.ref("old"))
    columns = [
        sql.label(_decoded(sql.item(image, sql.literal(position)), column), column.alias)
        for position, column in enumerate(fields.used_columns, 1)
    ]
    entry = {
        "_sign": SIGN,
        "_xid": sql.ref("xid"),
        "_logged_at": sql.ref("logged_at"),
        "_entry": sql.ref(log, "ctid"),
        "_kept": sql.ref("new").is_not(None),
        "_logged_in": sql.ref("member"),
    }
    seen = sa.func.pg_visible_in_snapshot(sql.ref("xid"), parameter("snapshot", "pg_snapshot"))
    name = sa.quoted_name(fields.table.alias, quote=True)
    decoded = (
        sa.select(*columns, *(sql.label(value, alias) for alias, value in entry.items()))
        .select_from(sql.table("transformd", log).join(images, sa.true()))
        .where(image.is_not(None), sa.not_(seen))
        .offset(sql.raw("0"))
        .subquery(name)
    )
    # SQL may take the row as a whole, so that name gets the table's columns alone, in their order.
    aliases = {
        f"_{log}_{c.number}": c.alias for c in sorted(fields.used_columns, key=lambda c: c.number)
    }
    located = sa.select(
        *(sql.label(sql.ref(column), alias) for alias, column in aliases.items()),
        *map(sql.ref, entry),
        sql.label(origin, "_origin"),
    ).select_from(decoded)
    row = sa.select(*(sql.label(sql.ref(alias), column) for alias, column in aliases.items()))
    return located.offset(sql.raw("0")).subquery(log).join(row.lateral(name), sa.true())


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
    value = sql.cast(text, column.declared_type)
    return (
        sql.template("({} COLLATE {})", value, sql.raw(column.collation))
        if column.collation
        else value
    )
