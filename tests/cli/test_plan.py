import re
from pathlib import Path

import pytest


def planned(cli, path):
    result = cli("plan", path, "--json")
    (transform,) = result.json()["transforms"]
    assert result.status == (1 if transform["action"] == "refuse" else 0)
    return transform


def test_a_new_transform_is_described_and_nothing_is_created(db, cli, daily, catalog):
    db.run("ANALYZE sales")
    before = catalog()
    out = cli("plan", daily("capture: poll", "capture: triggers")).ok().out
    for text in (
        'the table "public"."daily"',
        'three row triggers on "public"."sales"',
        "about 400 rows",
        'WHEN clause blocks retyping or dropping the column "at"',
    ):
        assert text in out
    assert "warning" not in out
    assert catalog() == before


def test_the_columns_are_those_that_a_run_creates(db, cli, daily):
    columns = planned(cli, daily())["columns"]
    cli("run", "daily.yaml", "--once").ok()
    created = db.run("""SELECT attname, atttypid FROM pg_attribute
                        WHERE attrelid = 'daily'::regclass AND attnum > 0 ORDER BY attnum""")
    assert created == [(n, db.value("SELECT %s::regtype::oid", [t])) for n, t in columns.items()]


def test_the_sql_for_reading_runs_as_printed(db, cli, daily):
    db.run("INSERT INTO sales (at, shop, price) VALUES (now(), 'today', 7)")
    out = cli("plan", daily(), "--sql").ok().out
    assert 'CREATE TABLE "public"."daily"' in out
    (row,) = db.run(re.search(r"-- read the current bucket\n(.*?);\n", out, re.DOTALL)[1])
    assert {"today", 7} <= set(row)


def test_the_advised_index_ends_the_warning(db, cli, daily):
    db.run("DROP INDEX sales_at_idx")
    (warning,) = planned(cli, daily())["warnings"]
    db.run(warning.split("run: ")[1])
    assert planned(cli, "daily.yaml")["warnings"] == []


def test_a_key_wants_an_index_where_groups_are_read_again(db, cli, daily):
    by_shop = ("    day:", "    # day:", "  retention: forever\n", "")
    logged = (*by_shop, "capture: poll", "capture: triggers")
    assert planned(cli, daily(*logged))["warnings"] == []
    (warning,) = planned(cli, daily(*logged, "{sum:", "{max:"))["warnings"]
    assert planned(cli, daily(*by_shop))["warnings"] == [warning]
    db.run(warning.split("run: ")[1])
    assert planned(cli, "daily.yaml")["warnings"] == []


@pytest.mark.parametrize(
    ("old", "new", "action"),
    [
        ("id: daily", "id: daily # as before", "keep"),
        ("delay: 1s", "delay: 5s", "adjust"),
        ("    total:", "    most: {max: {field: price}}\n    total:", "extend"),
        ("    shop: {terms: {field: shop}}\n", "", "rebuild"),
    ],
)
def test_a_change_is_classified(db, cli, daily, old, new, action):
    cli("run", daily(), "--once").ok()
    stored = db.run("SELECT revision, config::text FROM transformd.definitions")
    found = planned(cli, daily(old, new))
    assert found["action"] == action
    assert found["loses"] == (['the column "shop"'] if action == "rebuild" else [])
    assert any("public" in scan for scan in found["scans"]) == (action in ("extend", "rebuild"))
    assert db.run("SELECT revision, config::text FROM transformd.definitions") == stored


def test_a_change_that_would_lose_history_is_foreseen(cli, daily):
    cli("run", daily("forever", "30d"), "--once").ok()
    found = planned(cli, daily("forever", "30d", "1d,", "1h,"))
    assert found["action"] == "refuse"
    assert "reset daily --force" in found["summary"]


def test_a_shorter_retention_shows_both_ages_and_what_it_seals_for_good(db, cli, daily):
    db.run("UPDATE sales SET at = now() - id * interval '3 hours'")
    cli("run", daily("forever", "90d"), "--once").ok()
    found = planned(cli, daily("forever", "7d"))
    assert found["changes"] == ["source.retention: 90d -> 7d"]
    (loss,) = found["loses"]
    first, end = re.search(r"from (\S+) to (\S+): they are sealed for good", loss).groups()
    assert "source.retention: 90d -> 7d" in cli("plan", "daily.yaml").ok().out
    cli("run", "daily.yaml", "--once").ok()
    edges = "SELECT min(day) = %s AND min(sealed_before) = %s FROM daily, transformd.status"
    assert db.value(edges, [first, end])
    assert planned(cli, daily("forever", "90d"))["loses"] == []


def test_a_retention_policy_counts_the_rows_that_it_would_drop(db, cli, daily):
    cli("run", daily(), "--once").ok()
    policy = "id: daily\nretention_policy: {time: {field: day, max_age: 30d}}"
    (loss,) = planned(cli, daily("id: daily", policy))["loses"]
    assert loss.endswith(f"now {db.value('SELECT count(*) FROM daily')}")


def test_a_view_that_would_hold_up_a_change_fails_the_plan(db, cli, daily):
    cli("run", daily(), "--once").ok()
    db.run("CREATE VIEW shops AS SELECT shop FROM daily")
    result = cli("plan", daily("    shop: {terms: {field: shop}}\n", ""))
    assert (result.status, "the view shops needs it" in result.err) == (1, True)
    assert cli("run", "daily.yaml", "--once").status == 1


def test_a_new_owner_of_our_tables_is_named_in_the_grants(db, cli, daily):
    cli("run", daily(), "--once").ok()
    role = f"{db.name}_owner"
    db.as_admin(f"CREATE ROLE {role} ROLE app; ALTER TABLE transformd.definitions OWNER TO {role}")
    db.run("INSERT INTO sales (at, shop, price) VALUES ('2024-01-01Z', 'late', 1)")
    assert cli("run", "daily.yaml", "--once").status == 1
    (warning,) = planned(cli, "daily.yaml")["warnings"]
    db.as_admin(warning.split("run: ")[1])
    cli("run", "daily.yaml", "--once").ok()


def test_a_move_to_another_database_is_foreseen(cli, daily, other_db):
    cli("run", daily(), "--once").ok()
    moved = ("id: daily", f"id: daily\ndest: {{url: '{other_db.url}'}}")
    found = planned(cli, daily(*moved))
    assert (found["action"], "moves" in found["summary"]) == ("create", True)
    assert "the password in dest.url is not stored" in found["warnings"][0]

    cli("seal", "daily", "--before", "2024-02-01").ok()
    found = planned(cli, "daily.yaml")
    assert (found["action"], found["creates"]) == ("refuse", [])
    assert cli("run", "daily.yaml", "--once").status == 1
    assert "before 2024-02-01T05:00:00Z are sealed" in planned(cli, daily())["notes"][0]


def test_the_advised_grants_are_enough(db, cli, daily):
    role = f"{db.name}_reader"
    db.as_admin(f"""
        CREATE ROLE {role} LOGIN PASSWORD '{db.server.password}';
        REVOKE TEMPORARY ON DATABASE {db.name} FROM PUBLIC; GRANT SELECT (at) ON sales TO {role}
    """)
    as_role = ("--database", db.server.url(db.name, role))
    result = cli("plan", daily(), *as_role)
    assert result.status == 2
    db.as_admin(result.err.split("run: ")[1])
    assert "GRANT" not in cli("plan", "daily.yaml", *as_role).ok().out
    cli("run", "daily.yaml", "--once", *as_role).ok()


def test_grants_are_advised_for_an_unreadable_table_alone(db, cli, daily):
    role = f"{db.name}_reader"
    db.as_admin(f"CREATE ROLE {role} LOGIN PASSWORD '{db.server.password}'")
    as_role = ("--database", db.server.url(db.name, role))
    Path("query.yaml").write_text("select: SELECT at, count(*) FROM sales GROUP BY 1")
    for path in (daily(), "query.yaml"):
        refusal = cli("plan", path, *as_role).err
        assert "GRANT SELECT" in refusal and "CREATE SCHEMA transformd" in refusal

    refusal = cli("plan", daily("sales", "GRANTS"), *as_role).err
    assert 'no table "GRANTS"' in refusal and "CREATE SCHEMA" not in refusal


@pytest.mark.parametrize(("command", "start"), [("plan", "daily: new"), ("preview", "daily:\nday")])
def test_every_file_is_judged(cli, daily, command, start):
    Path("broken.yaml").write_text("source: [")
    Path("wrong.yaml").write_text(Path(daily("sales", "sale", "id: daily", "")).read_text())
    daily()
    result = cli(command, ".")
    assert result.status == 2
    assert result.out.startswith(start)
    assert [line.split(":")[0] for line in result.err.splitlines()] == ["broken.yaml", "wrong.yaml"]


def test_a_source_out_of_reach_fails_alone(db, cli, daily):
    url = db.server.url("gone")
    Path("away.yaml").write_text(
        Path(daily("forever", f"forever\n  url: {url}", "id: daily", "")).read_text()
    )
    result = cli("plan", "away.yaml", daily())
    assert result.status == 1
    assert result.out.startswith("daily: new")
    assert result.err.startswith("away: ")


def test_another_zone_has_the_unsealed_buckets_read_again(cli, daily):
    cli("run", daily(), "--once").ok()
    zoned = daily("  retention: forever\n", "  retention: forever\n  time_zone: Europe/Berlin\n")
    assert planned(cli, zoned)["scans"][0].startswith("the unsealed part")


@pytest.mark.parametrize(("zone", "hints"), [("America/New_York", 1), ("Asia/Tokyo", 0)])
def test_weeks_moved_by_an_offset_get_a_pointer_to_week_start(cli, daily, zone, hints):
    weekly = daily("1d, time_zone: America/New_York", f"1w, offset: -1d, time_zone: {zone}")
    assert sum("week_start: sunday" in text for text in planned(cli, weekly)["warnings"]) == hints


def test_a_view_is_not_advised_an_index_of_its_own(db, cli, daily):
    db.run("CREATE VIEW seen AS SELECT *, at + interval '1 day' AS due FROM sales")
    path = Path(daily("table: sales", "table: seen"))
    path.write_text(path.read_text().replace("histogram: {field: at", "histogram: {field: due"))
    result = cli("plan", str(path)).ok()
    said = " ".join((result.out + result.err).split())
    assert 'the column that "due" comes from' in said
    assert "CREATE INDEX" not in said
