"""By which clock a time column is written: what its newest rows and the catalog show."""

import re
from contextlib import suppress
from dataclasses import dataclass

import sqlalchemy as sa

from transformd import sql
from transformd.compiler.statement import Statement
from transformd.errors import Invalid
from transformd.expressions.times import TimeColumn
from transformd.expressions.types import Table
from transformd.store.connections import Session
from transformd.time.instants import HOUR, MINUTE, SECOND, interval_sql
from transformd.time.zones import Zone, fixed_zone, zone

MANY_ROWS = 10
"""Fewer rows than this in the future are strays, and say nothing of the clock."""
_REACH = 27 * HOUR  # no two zones are further apart
_FRESH, _SKEW = 15 * MINUTE, 2 * MINUTE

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


@dataclass(frozen=True)
class NewestRows:
    """The last few times of a column, of those within about a day of the clock."""

    now: int
    times: list[int]

    def run_ahead(self, lead: int) -> bool:
        """Whether many rows are later than a clock that is `lead` ahead."""
        return sum(time > self.now + lead + _SKEW for time in self.times) >= MANY_ROWS

    def follow(self, lead: int) -> bool:
        """Whether they look just written by a clock that is `lead` ahead."""
        is_fresh = any(-_FRESH < time - self.now - lead <= _SKEW for time in self.times)
        return is_fresh and not self.run_ahead(lead)


def newest_rows_query(table: Table, time: TimeColumn) -> Statement:
    """Its row makes a `NewestRows`."""
    now, reach = sql.raw("statement_timestamp()"), interval_sql(_REACH)
    rows = sa.select(time.to_instant(time.native)).select_from(sql.table(table.schema, table.name))
    rows = rows.where(time.within(now - reach, now + reach)).order_by(time.native.desc())
    return Statement.of(sa.select(now, sql.collect(rows.limit(sql.literal(MANY_ROWS)))))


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
