"""By which clock a time column is written: what its newest rows and the catalog show."""

import re
from contextlib import suppress

import sqlalchemy as sa

from transformd import sql
from transformd.compiler.statement import Statement
from transformd.errors import Invalid
from transformd.expressions.fields import Fields
from transformd.expressions.times import TimeColumn
from transformd.store.connections import Session
from transformd.time.instants import SECOND, interval_sql
from transformd.time.newest_rows import MANY_ROWS, REACH
from transformd.time.zones import Zone, fixed_zone, zone

_DEFAULT = Statement.fixed("""
    SELECT (SELECT pg_get_expr(adbin, adrelid) FROM pg_attrdef
            WHERE adrelid = %(oid)s::oid AND adnum = %(column)s::int)
""")
# The table's owner is likelier than our own role to have the settings of the application.
_SESSION_ZONE = Statement.fixed("""
    SELECT coalesce(
        (SELECT substr(setting, length('TimeZone=') + 1)
         FROM pg_db_role_setting, unnest(setconfig) setting
         WHERE setting ILIKE 'TimeZone=_%'
           AND setrole IN (0, (SELECT relowner FROM pg_class WHERE oid = %(oid)s::oid))
           AND setdatabase IN (0, (SELECT oid FROM pg_database WHERE datname = current_database()))
         ORDER BY setrole DESC, setdatabase DESC LIMIT 1),
        (SELECT reset_val FROM pg_settings WHERE name = 'TimeZone'))
""")
_OFFSET = Statement.fixed("""
    SELECT statement_timestamp(), extract(epoch FROM
        timezone(%(zone)s::text, statement_timestamp()) - timezone('UTC', statement_timestamp()))::int
""")
_NAMED_ZONE = re.compile(r"(?:timezone\(|AT TIME ZONE )'([^']+)'::text")


def newest_rows(fields: Fields, time: TimeColumn) -> sql.Select:
    """Gives what makes a `NewestRows`, and when it had found that."""
    now, reach = sql.raw("statement_timestamp()"), interval_sql(REACH)
    rows = sa.select(time.to_instant(time.native)).select_from(fields.relation)
    rows = rows.where(time.within(now - reach, now + reach)).order_by(time.native.desc())
    times = sql.collect(rows.limit(sql.literal(MANY_ROWS)))
    return sa.select(now, times, sql.raw("clock_timestamp()"))


def default_zone(session: Session, oid: int, time: TimeColumn) -> Zone:
    """Of a `timestamp` column: the zone that its default names, or else the one in which
    PostgreSQL would store `now()` there."""
    default = session.value(_DEFAULT, {"oid": oid, "column": time.column.number})
    named = _NAMED_ZONE.search(default or "")
    name = named[1] if named else session.value(_SESSION_ZONE, {"oid": oid})
    now, seconds = session.one(_OFFSET, {"zone": name})
    # PostgreSQL also takes abbreviations, and reads the sign of UTC+9 as POSIX does.
    with suppress(Invalid):
        if not (known := zone(name)).is_fixed and known.offset(now) == seconds * SECOND:
            return known
    return fixed_zone(seconds * SECOND)
