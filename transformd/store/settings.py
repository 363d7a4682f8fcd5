"""PostgreSQL's settings, so that none of a session, role or database changes a result."""

import re
from collections.abc import Mapping
from functools import lru_cache

from transformd import sql
from transformd.compiler.statement import Statement
from transformd.store.session import Session
from transformd.time.instants import interval_text
from transformd.time.zones import zone

Settings = Mapping[str, str]

FIXED: Settings = {
    # How values are read and spelled. A key of a type that we don't know is stored as its text.
    "TimeZone": "UTC",
    "DateStyle": "ISO, MDY",
    "IntervalStyle": "postgres",
    "timezone_abbreviations": "Default",
    "extra_float_digits": "3",
    "bytea_output": "hex",
    "xmlbinary": "base64",
    "xmloption": "content",
    "lc_numeric": "C",
    "lc_time": "C",
    "array_nulls": "on",
    # What a statement means, and which rows it sees.
    "standard_conforming_strings": "on",
    "transform_null_equals": "off",
    "quote_all_identifiers": "off",
    "row_security": "off",
    "gin_fuzzy_search_limit": "0",
    "default_table_access_method": "heap",
    # How it runs.
    "lock_timeout": "0",
    "exit_on_error": "off",
    "jit": "off",
    "work_mem": "64MB",
}
FOR_CITUS: Settings = {
    "citus.count_distinct_error_rate": "0",
    "citus.limit_clause_row_fetch_count": "-1",
}

# Each connection of 0.2.0 had these as its role set them, so stored keys are spelled by them.
_ONCE_FREE = (
    "xmlbinary",
    "xmloption",
    "timezone_abbreviations",
    "standard_conforming_strings",
    "transform_null_equals",
    "lc_numeric",
    "lc_time",
)
_OF_THE_ROLE = Statement.fixed("""
    SELECT name, reset_val FROM pg_settings WHERE name = ANY(%(names)s::text[])
    UNION ALL
    SELECT 'search_path', coalesce(string_agg('"' || replace(s, '"', '""') || '"', ', '), '')
    FROM unnest(current_schemas(false)) s WHERE s !~ '^pg_temp'
""")
_LIKE_C = re.compile(r"(C|POSIX|en_US)\b")
_SCHEMA = re.compile(r'"((?:[^"]|"")*)"|([^\s,]+)')


def to_keep(session: Session, *, has_sql: bool, has_money: bool, has_old_keys: bool) -> Settings:
    """The role's settings that a transform keeps for good, as they say what its config means.

    Only those that can matter are kept, since another server may lack a locale.
    """
    names = ["default_text_search_config"] * has_sql + ["lc_monetary"] * has_money
    if has_old_keys:
        names += ["bytea_output", *_ONCE_FREE * has_sql]
    found = {
        name: "C" if name.startswith("lc_") and _LIKE_C.match(value) else value
        for name, value in session.run(_OF_THE_ROLE, {"names": sql.array_text(names)})
    }
    return {name: value for name, value in found.items() if value != FIXED.get(name)}


@lru_cache(maxsize=64)
def search_path(kept: str, of_the_role: str) -> str:
    """The statement that sets it. The role's own follows, for what has moved to another schema."""
    names = (
        quoted.replace('""', '"') or bare.lower()
        for quoted, bare in _SCHEMA.findall(f"{kept}, {of_the_role}")
    )
    listed = ", ".join(map(sql.quote_text, dict.fromkeys(filter(None, names))))
    return f"SET LOCAL search_path = {listed or sql.quote_text('')}"


def in_zone(name: str) -> Settings:
    """For SQL that depends on the session's zone. PostgreSQL counts an offset westward."""
    local = zone(name)
    if not local.is_fixed:
        return {"TimeZone": local.name}
    return {
        "TimeZone": f"UTC{interval_text(-local.offsets[0])[:-7]}" if local.offsets[0] else "UTC"
    }


def statements(settings: Settings, scope: str = "LOCAL") -> tuple[str, ...]:
    return tuple(
        f"SET {scope} {name} = {sql.quote_text(value)}" for name, value in settings.items()
    )
