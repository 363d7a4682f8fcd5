import json
from decimal import Decimal
from pathlib import Path

import pytest

from tests.support.configs import load
from transformd.engine.commands import preview

MONTHLY = """
source: {transform: daily}
pivot:
  group_by:
    day: {date_histogram: {field: at, calendar_interval: 1M, time_zone: America/New_York}}
    shop: {terms: {field: shop}}
  aggregations: inherit
"""
MORE = """    middle: {percentiles: {field: price, percents: [50]}}
    rough: {cardinality: {field: price, approximate: true}}
    before: {time_shift: {field: at, shift: -1M}, aggs: {total: {sum: {field: price}}}}
    notes: {terms: {field: note}}
    total:"""
DAYS = "date_histogram: {field: at, calendar_interval: 1d, time_zone: America/New_York"
VARIANTS = {
    "plain": (),
    "triggers": ("capture: poll", "capture: triggers"),
    "levels": ("    total:", MORE),
    "no date bucket": (DAYS, "terms: {sql: id % 9"),
}


def first_rows(db, table, limit, order="day DESC NULLS LAST"):
    query = f"SELECT row_to_json(t) FROM {table} t ORDER BY {order}, shop LIMIT {limit}"
    return [row for (row,) in db.run(query)]


@pytest.mark.parametrize("limit", [7, 1000])
@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.wide(after=1)
def test_the_rows_are_those_that_a_run_writes(db, cli, daily, catalog, variant, limit):
    db.run("UPDATE sales SET note = id % 2; INSERT INTO sales (shop) VALUES ('no time')")
    before = catalog()
    shown = cli("preview", daily(*VARIANTS[variant]), "--json", "--limit", limit).ok().json()
    assert catalog() == before
    cli("run", "daily.yaml", "--once").ok()
    order = ["day"] if variant == "no date bucket" else []
    assert shown["preview"] == first_rows(db, "daily", limit, *order)
    assert len(shown["preview"]) >= 7
    assert not shown["is_sample"]
    assert cli("preview", "daily.yaml", "--json", "--limit", limit).ok().json() == shown


def test_only_the_newest_buckets_are_read(db, cli, daily):
    poisoned = daily("{field: price}", "{sql: price / (id - 1)}")  # fails on the oldest row
    assert len(cli("preview", poisoned, "--json", "--limit", 5).ok().json()["preview"]) == 5
    assert "division by zero" in cli("preview", poisoned, "--limit", 1000).err


def test_a_source_that_is_too_slow_is_sampled(db, daily, monkeypatch):
    db.run(
        "CREATE VIEW endless AS SELECT at, shop, generate_series(1, 1e9::int) AS price FROM sales"
    )
    monkeypatch.setattr(preview, "SAMPLE_ROWS", 1000)
    (file,) = load([Path(daily("table: sales", "table: endless"))])
    found = preview.preview(db.databases, file.config, seconds=0.2)
    assert [(row["doc_count"], row["total"]) for row in found.rows()] == [(1000, 500500)]
    assert "only 1,000 source rows" in found.note


def test_numerics_keep_every_digit(db, cli, daily):
    price = Decimal("12345678901234567890.123456789")
    db.run("INSERT INTO sales (at, price) VALUES ('2025-01-01', %s)", [price])
    out = cli("preview", daily(), "--json").ok().out
    assert json.loads(out, parse_float=Decimal)["preview"][0]["total"] == price
    assert f"\tNULL\t1\t{price}\n" in cli("preview", "daily.yaml").ok().out


def test_an_empty_result_says_why(cli, daily):
    result = cli("preview", daily("forever", "forever\n  where: price < 0")).ok()
    assert result.out == "day\tshop\tdoc_count\ttotal\n"
    assert "filters match nothing" in result.err


def test_a_child_needs_its_parent_only_in_the_files(db, cli, daily, catalog):
    Path("by_month.yaml").write_text(MONTHLY)
    daily()
    before = catalog()
    planned = cli("plan", ".", "--json", "--sql").ok().json()["transforms"]
    assert [one["id"] for one in planned] == ["daily", "by_month"]
    options = ("--id", "by_month", "--json", "--limit", 5)
    shown = cli("preview", ".", *options).ok().json()["preview"]
    assert catalog() == before

    cli("run", ".", "--once").ok()
    assert shown == first_rows(db, "by_month", 5)
    db.run("TRUNCATE sales")
    for path in (".", "by_month.yaml"):
        assert cli("preview", path, *options).ok().json()["preview"] == shown
    assert {one["action"] for one in cli("plan", ".", "--json").json()["transforms"]} == {"keep"}


def test_a_destination_in_another_database(db, other_db, cli, daily):
    path = daily("id: daily", f"id: daily\ndest: {{url: '{other_db.url}'}}")
    shown = cli("preview", path, "--json").ok().json()["preview"]
    assert db.server.password not in cli("plan", path, "--json", "--sql").ok().out
    cli("run", path, "--once").ok()
    assert shown == first_rows(other_db, "daily", 20)
