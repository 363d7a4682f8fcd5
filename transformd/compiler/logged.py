"""The capture log, read as signed rows of the source table."""

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.states import SIGN
from transformd.compiler.statement import parameter
from transformd.compiler.storage import NO_BUCKET
from transformd.expressions.types import Column
from transformd.sql import Expr

ORIGIN = sql.ref("_origin")
"""The bucket in which a logged row lies."""


def rows(log: str, table_name: str, logged_columns: list[Column], origin: Expr) -> sa.FromClause:
    """The images that the last checkpoint did not see, under the table's own name."""
    images = sql.unnest("_images", _sign=sql.literal("{-1,1}", "int[]"))
    image = sa.case((SIGN > 0, sql.ref("new")), else_=sql.ref("old"))
    columns = [
        sql.label(_decoded(sql.item(image, sql.literal(position)), column), column.name)
        for position, column in enumerate(logged_columns, 1)
    ]
    entry = {
        "_sign": SIGN,
        "_xid": sql.ref("xid"),
        "_logged_at": sql.ref("logged_at"),
        "_entry": sql.ref(log, "ctid"),
        "_kept": sql.ref("new").is_not(None),
    }
    seen = sa.func.pg_visible_in_snapshot(sql.ref("xid"), parameter("snapshot", "pg_snapshot"))
    name = sa.quoted_name(table_name, quote=True)
    decoded = (
        sa.select(*columns, *(sql.label(value, alias) for alias, value in entry.items()))
        .select_from(sql.table("transformd", log).join(images, sa.true()))
        .where(image.is_not(None), sa.not_(seen))
        .offset(sql.raw("0"))
        .subquery(name)
    )
    located = sa.select(sql.raw("*"), sql.label(origin, "_origin")).select_from(decoded)
    return located.offset(sql.raw("0")).subquery(name)


def has_aged() -> Expr:
    """Whether an entry came after its bucket was due to be sealed. A purge looks like this."""
    aged_before = sql.ref("_logged_at") - parameter("retention", "interval")
    return sa.and_(ORIGIN > NO_BUCKET, aged_before > ORIGIN).is_(True)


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
