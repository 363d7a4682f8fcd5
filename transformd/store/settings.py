"""PostgreSQL's settings, so that none of a session, role or database changes a result."""

from collections.abc import Mapping

from transformd import sql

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


def statements(settings: Settings, scope: str = "LOCAL") -> tuple[str, ...]:
    return tuple(
        f"SET {scope} {name} = {sql.quote_text(value)}" for name, value in settings.items()
    )
