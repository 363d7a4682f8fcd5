"""`approximate: true`."""

import math
import random
import struct

import numpy as np
import pytest

from tests.aggregations.metrics import pivots
from tests.aggregations.metrics.pivots import (
    assert_has,
    insert,
    only_row,
    percentile,
    pivot,
    present,
)
from transformd.aggregations.core.frames import frame
from transformd.aggregations.metrics.sketches import distinct, quantiles
from transformd.aggregations.python import slices
from transformd.errors import Invalid, TransformdError
from transformd.search.table import search_table

PERCENTS = [0, 10, 50, 99.9, 100]
SUFFIXES = ["0", "10", "50", "99_9", "100"]


def sketched(field):
    return {"percentiles": {"field": field, "percents": PERCENTS, "approximate": True}}


def counted(field):
    return {"cardinality": {"field": field, "approximate": True}}


def wanted(name, values):
    return {f"{name}_{s}": percentile(values, p) for s, p in zip(SUFFIXES, PERCENTS, strict=True)}


def raw_values(values):
    return frame(b"v", b"".join(struct.pack("!d", value)[:3] for value in values))


def raw_hashes(hashes):
    return frame(b"h", np.asarray(hashes).astype(">u4").tobytes())


def test_sketches_follow_random_changes(db, setup):
    capture, dest = setup
    aggregations = {
        **{name: sketched(name) for name in ("f", "v", "d", "scores")},
        **{f"{name}_n": counted(name) for name in ("name", "d", "f", "seen", "spot", "scores")},
        "rank": {"percentile_ranks": {"field": "f", "values": [0, 7], "approximate": True}},
    }
    for shown, rows in pivots.cells(db, dest, pivot(aggregations, capture)):
        values = {name: present(rows, name) for name in ("f", "v", "d", "name", "seen", "spot")}
        values["scores"] = [score for scores in present(rows, "scores") for score in scores]
        for name in ("f", "v", "d", "scores"):
            assert_has(shown, wanted(name, values[name]), rel=0.01)
        assert_has(shown, {f"{n}_n": len(set(values[n])) for n in values if n != "v"})
        for limit in (0, 7) if values["f"] else ():
            low, high = (sum(f <= limit * by for f in values["f"]) for by in (0.99, 1.01))
            assert low <= round(shown[f"rank_{limit}"] * len(values["f"]) / 100) <= high


def test_new_late_and_removed_rows_cost_only_themselves(ev):
    insert(ev, f=range(1, 501), v=range(500))
    transform = ev.transform(pivot({"p": sketched("f"), "n": counted("v")}))
    transform.catch_up()
    insert(ev, f=[0.5, 900], v=[None, 900], ts=["2025-01-01 00:00", "2025-01-01 00:30"])
    transform.catch_up()
    ev.run("DELETE FROM ev WHERE f = 0.5")
    transform.catch_up()
    assert pivots.rows_read(ev) == 503
    assert_has(only_row(ev), {"n": 501, **wanted("p", [*range(1, 501), 900])}, rel=0.01)


def test_a_percentile_between_the_signs_keeps_its_bound(ev):
    transform = ev.transform(pivot({"p": sketched("f")}))
    for change in (
        "INSERT INTO ev (f) VALUES (1), (100.2)",
        "DELETE FROM ev WHERE f = 1",
        "INSERT INTO ev (f) VALUES (-100)",
        "INSERT INTO ev (f) VALUES (-50), (50.001)",
        "DELETE FROM ev WHERE abs(f) < 60",
    ):
        ev.run(change)
        transform.catch_up()
        assert_has(only_row(ev), wanted("p", present(ev.dicts("SELECT f FROM ev"), "f")), rel=0.01)


@pytest.mark.parametrize(
    "values",
    [
        [-math.inf, -1e308, -1e-300, -0.0, 0.0, 1e-300, 1.79e308, math.inf, math.nan],
        [1.0, math.inf],
        [-math.nan],
        [None],
    ],
)
def test_odd_floats_rank_as_in_percentile_cont(ev, values):
    percents = [12.5 * step for step in range(9)]
    options = {"field": "f", "percents": percents}
    insert(ev, f=values)
    ev.run_once(
        pivot(
            {"a": {"percentiles": options | {"approximate": True}}, "e": {"percentiles": options}}
        )
    )
    row = only_row(ev)
    for name in (name[1:] for name in row if name.startswith("e_")):
        exact = row[f"e{name}"]
        assert row[f"a{name}"] == (exact and pytest.approx(exact, rel=0.01, abs=0, nan_ok=True))


def test_every_value_is_within_one_percent_of_its_bin():
    edges = [1 + step / 4096 for step in range(4096)]
    values = edges + [math.nextafter(edge, 0) for edge in edges]
    cells = quantiles.compact([raw_values([value]) for value in values])
    found = quantiles.quantiles(cells, [0.5], [(None, None)] * len(cells), whole=False)
    assert np.abs(np.ravel(found) / values - 1).max() < 0.0098


def test_small_whole_numbers_are_exact():
    cells = [raw_values([number]) for number in range(-50, 51)]
    found = quantiles.quantiles(cells, [0.5], [(None, None)] * len(cells), whole=True)
    assert np.ravel(found).tolist() == list(range(-50, 51))


def test_sketches_do_not_depend_on_how_rows_were_split():
    chance = random.Random(1)
    values = [chance.lognormvariate(0, 2) for _ in range(5000)] + [3.0] * 400_000
    parts = quantiles.compact(
        [raw_values(values[n : n + 3000]) for n in range(0, len(values), 3000)]
    )
    assert quantiles.compact([None, b"".join(parts)]) == [
        None,
        *quantiles.compact([raw_values(values)]),
    ]
    hashes = np.random.default_rng(1).integers(2**32, size=300_000)
    cuts = [10, 20, 2000, 2500, 6000, 100_000]
    parts = distinct.compact([raw_hashes(part) for part in np.split(hashes, cuts)])
    assert distinct.compact([b"".join(parts)]) == distinct.compact([raw_hashes(hashes)])


def test_distinct_counts_have_under_one_percent_of_standard_error(ev):
    sizes = {str(k): 3001 + 1500 * k for k in range(20)} | {"small": 3000, "large": 300_000}
    for k, size in sizes.items():
        # Multiples of 2**32 + 1 all collide in PostgreSQL's hash of a bigint.
        ev.run(
            "INSERT INTO ev (k, d) SELECT %s, (n + %s * 1000::bigint) * 4294967297::numeric"
            " FROM generate_series(1, %s) n",
            [k, size, size],
        )
    ev.run_once(pivot({"n": counted("d")}))
    errors = {k: n / sizes[k] - 1 for k, n in ev.run("SELECT k, n FROM rollup")}
    assert errors["small"] == 0
    assert max(map(abs, errors.values())) < 0.025
    assert math.sqrt(sum(error**2 for error in errors.values()) / len(errors)) < 0.01


def test_stored_formats_never_change(ev):
    insert(ev, f=[1.5, 1.5, -2], v=[7, 7, 8], d=["7.0", "7", "8"])
    ev.run_once(pivot({"p": sketched("f"), "v": counted("v"), "d": counted("d")}))
    table = ev.value("SELECT tablename FROM pg_tables WHERE tablename ~ '^t1_[0-9a-f]{16}$'")
    (cell,) = ev.dicts(f"SELECT * FROM transformd.{table}")
    stored = [value for name, value in cell.items() if name[0] == "s" and isinstance(value, bytes)]
    pages = struct.pack("<HB35x", 2048 - 1024, 1) + struct.pack("<H21xB14x", 2048 + 1023, 2)
    hashes = frame(b"s", bytes.fromhex("75ec8480a395d439"))
    assert stored == [frame(b"1", pages), hashes, hashes]


def test_an_unknown_format_is_not_guessed_at():
    with pytest.raises(TransformdError, match="upgrade transformd"):
        distinct.compact([frame(b"z", b"1234")])


def test_times_are_not_approximated(ev):
    with pytest.raises(Invalid, match=r"percentiles\.approximate: a time can't be approximate"):
        ev.run_once(pivot({"p": sketched("seen")}))


@pytest.mark.parametrize("slice_bytes", [7, 100, 4001])
def test_a_group_that_comes_in_slices_has_the_same_sketches(db, monkeypatch, slice_bytes):
    pivots.create(db)
    chance = random.Random(slice_bytes)
    for key, count in (("large", 25 * min(slice_bytes, 200)), ("small", 1)):
        floats = [chance.gauss(0, 100) for _ in range(count)]
        insert(db, k=[key] * count, f=floats, v=range(count))
    aggregations = {"f": sketched("f"), "n": counted("v"), "none": sketched("d")}
    whole = db.transform(pivot(aggregations) | {"id": "whole"})
    whole.catch_up()
    monkeypatch.setattr(slices, "SLICE_BYTES", slice_bytes)
    compact, sizes = distinct.compact, []
    monkeypatch.setattr(
        distinct, "compact", lambda cells: sizes.append(len(cells[0] or b"")) or compact(cells)
    )
    sliced = db.transform(pivot(aggregations))
    sliced.catch_up()
    assert len(sizes) > 4
    for change in ("SELECT", "UPDATE ev SET f = f * 3 WHERE v % 3 = 1"):
        db.run(change)
        whole.catch_up(), sliced.catch_up()
        assert db.run("TABLE rollup ORDER BY k") == db.run("TABLE whole ORDER BY k")
    body = {"aggs": {"n": aggregations["n"], "f": aggregations["f"]}}
    answer = search_table(db.databases.default, "ev", body)["aggregations"]
    monkeypatch.undo()
    assert answer == search_table(db.databases.default, "ev", body)["aggregations"]
