"""No setting or limit of a role or database changes a result, or stops the work."""

import threading
import time

import pytest

from tests.support.commands import invoke
from tests.support.daemon import eventually, write_configs
from tests.support.events import TABLE, add, hourly, totals
from tests.support.rollups import is_exact, started
from transformd.store import settings


def set_for_role(db, *assignments):
    for setting in assignments:
        db.as_admin(f"ALTER ROLE app IN DATABASE {db.name} SET {setting}")
    db.databases.close()


def keyed_by(capture, expression, **changes):
    return hourly(
        capture, pivot={"group_by": {"k": {"terms": {"field": None, "sql": expression}}}}, **changes
    )


def test_a_bytea_key_has_one_spelling(db, capture):
    db.run(f"{TABLE}; ALTER TABLE ev ALTER k TYPE bytea USING k::bytea")
    for setting in ("escape", "hex"):
        set_for_role(db, f"bytea_output = {setting}")
        add(db, ("10:05", "a", 1))
        db.run_once(hourly(capture))
    assert totals(db) == {("10h", r"\x61"): 2}


@pytest.mark.parametrize(
    ("setting", "expression", "key"),
    [
        ("xmlbinary = hex", "xmlelement(name b, convert_to(k, 'UTF8'))::text", "<b>YQ==</b>"),
        ("xmloption = document", "k::xml::text", "a"),
        ("transform_null_equals = on", "coalesce((k = NULL)::text, 'unknown')", "unknown"),
        ("standard_conforming_strings = off", r"k || '\n'", r"a\n"),
        ("quote_all_identifiers = on", "quote_ident(k)", "a"),
        ("array_nulls = off", "coalesce(('{NULL}'::text[])[v], k)", "a"),
        (
            "timezone_abbreviations = 'Australia'",
            "to_char((v || ' Jan 2025 00:00 EST')::timestamptz, 'HH24')",
            "05",
        ),
    ],
)
@pytest.mark.wide(after=2)
def test_sql_means_the_same_under_any_setting(db, setting, expression, key):
    set_for_role(db, setting)
    started(db, keyed_by("poll", expression), ("10:05", "a", 1))
    assert totals(db) == {("10h", key): 1}


def test_an_index_gives_all_of_its_rows(db):
    db.run(f"""{TABLE}; ALTER TABLE ev ADD tags int[] DEFAULT '{{1}}'; DROP INDEX ev_ts_idx;
        INSERT INTO ev (ts, k, v) SELECT '2025-01-01 10:05Z', 'a', 1 FROM generate_series(1, 2000);
        CREATE INDEX ON ev USING gin (tags)""")
    set_for_role(db, "gin_fuzzy_search_limit = 10", "enable_seqscan = off")
    db.run_once(hourly("poll", source={"where": "tags @> '{1}'"}))
    assert totals(db) == {("10h", "a"): 2000}


def test_our_tables_are_heaps_and_other_defaults_do_no_harm(db, capture):
    db.as_admin("CREATE ACCESS METHOD other TYPE TABLE HANDLER heap_tableam_handler")
    set_for_role(
        db,
        "default_table_access_method = other",
        "default_transaction_isolation = serializable",
        "default_transaction_deferrable = on",
        "quote_all_identifiers = on",
        "exit_on_error = on",
    )
    config = started(db, hourly(capture), ("10:05", "a", 1))
    db.run("UPDATE ev SET v = 2")
    db.run_once(config)
    assert totals(db) == {("10h", "a"): 2}
    assert (
        db.run("SELECT relname FROM pg_class JOIN pg_am m ON m.oid = relam AND amname = 'other'")
        == []
    )


def test_a_roles_timeouts_do_not_cut_a_wait_short(db):
    transform = db.transform(started(db, hourly("triggers"), ("10:05", "a", 1)))
    timeouts = ["lock", "statement", "idle_in_transaction_session", "idle_session"]
    timeouts += ["transaction"] * (db.connection.info.server_version >= 170000)
    set_for_role(db, *(f"{name}_timeout = '300ms'" for name in timeouts))
    transform.step()
    time.sleep(0.4)  # which ends the idle connection
    add(db, ("10:10", "a", 2))
    stepping = threading.Thread(target=transform.step)
    with db.connection.transaction():
        db.run("LOCK rollup")
        stepping.start()
        eventually(lambda: db.as_admin("SELECT 1 FROM pg_locks WHERE NOT granted"))
        time.sleep(0.5)
    stepping.join()
    assert totals(db) == {("10h", "a"): 3}


def test_workers_share_the_connections_that_a_role_may_have(db, tmp_path):
    role = f"{db.name}_limited"
    db.as_admin(
        f"CREATE ROLE {role} LOGIN PASSWORD '{db.server.password}' IN ROLE app CONNECTION LIMIT 1"
    )
    db.run(f"""{TABLE}; INSERT INTO ev (ts, k, v)
        SELECT generate_series('2024-01-01'::timestamptz, '2025-01-01', '20 min'), 'a', 1""")
    write_configs(tmp_path, {"rollup": hourly("poll", settings={"workers": 4})})
    invoke("run", tmp_path, "--once", "-d", db.server.url(db.name, role)).ok()
    assert is_exact(db)


def test_a_transform_keeps_what_its_names_meant_at_first(db, capture):
    db.run(f"""{TABLE}; CREATE FUNCTION label(text) RETURNS text IMMUTABLE RETURN 'one ' || $1;
        CREATE SCHEMA other; CREATE TABLE other.ev (LIKE ev INCLUDING ALL);
        CREATE FUNCTION other.label(text) RETURNS text IMMUTABLE RETURN 'other ' || $1""")
    config = keyed_by(capture, "label(to_tsvector(k)::text)")
    for path, language in (("public", "english"), ("other", "simple"), ("''", "french")):
        set_for_role(db, f"search_path = {path}", f"default_text_search_config = {language}")
        add(db, ("10:05", "cats", 1))
        db.run_once(config)
    assert totals(db) == {("10h", "one 'cat':1"): 3}


def test_a_table_that_moves_along_with_the_path_is_still_found(db):
    config = started(db, hourly("poll"), ("10:05", "a", 1))
    db.run('UPDATE ev SET v = 2; CREATE SCHEMA "New, home"; ALTER TABLE ev SET SCHEMA "New, home"')
    set_for_role(db, 'search_path = "New, home"')
    db.run_once(config)
    assert totals(db) == {("10h", "a"): 2}


@pytest.mark.parametrize(("setting", "key"), [("escape", "a"), ("hex", r"\x61")])
def test_keys_from_before_settings_were_kept_go_on_in_one_spelling(db, monkeypatch, setting, key):
    db.run(f"{TABLE}; ALTER TABLE ev ALTER k TYPE bytea USING k::bytea")
    add(db, ("10:05", "a", 1))
    with monkeypatch.context() as as_it_was:
        as_it_was.setitem(settings.FIXED, "bytea_output", "escape")
        db.run_once(hourly("triggers"))
    db.run("UPDATE transformd.definitions SET layout = layout::jsonb - 'settings'")
    for later in (setting, "hex"):
        set_for_role(db, f"bytea_output = {later}")
        add(db, ("10:05", "a", 1))
        db.run_once(hourly("triggers"))
    assert totals(db) == {("10h", key): 3}
