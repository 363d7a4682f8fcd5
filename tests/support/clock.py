"""A database whose clock a test can set, so that buckets age without anyone waiting.

Its functions come before PostgreSQL's own on the search path. The clock runs on from where it is set.
"""

_FUNCTION = """
    CREATE FUNCTION clock.{name}() RETURNS timestamptz LANGUAGE sql {volatility} SECURITY DEFINER
    RETURN pg_catalog.{name}() + (SELECT ahead FROM clock.setting)
"""
_FUNCTIONS = {"now": "STABLE", "statement_timestamp": "STABLE", "clock_timestamp": "VOLATILE"}


def set_clock(db, moment):
    """The first call must come before any transform runs. A time such as 10:05 is on 2025-01-01."""
    if db.value("SELECT to_regnamespace('clock') IS NULL"):
        db.run("CREATE SCHEMA clock; CREATE TABLE clock.setting AS SELECT interval '0' AS ahead")
        db.run("GRANT USAGE ON SCHEMA clock TO PUBLIC")
        for name, volatility in _FUNCTIONS.items():
            db.run(_FUNCTION.format(name=name, volatility=volatility))
        path = "SET search_path = public, clock, pg_catalog"
        db.run(f"ALTER DATABASE {db.name} {path}; {path}")
    moment = f"2025-01-01 {moment}" if moment[2] == ":" else moment
    seconds = "extract(epoch FROM %s::timestamptz - pg_catalog.now())"
    db.run(f"UPDATE clock.setting SET ahead = make_interval(secs => {seconds})", [moment])
