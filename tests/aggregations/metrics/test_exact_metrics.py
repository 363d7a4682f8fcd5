"""The exact metrics, against calculations in Python."""

import math
import statistics
from datetime import timedelta
from decimal import Decimal
from fractions import Fraction

import pytest

from tests.aggregations.metrics import pivots
from tests.aggregations.metrics.pivots import (
    START,
    assert_has,
    insert,
    only_row,
    percentile,
    pivot,
    present,
)
from transformd.errors import Invalid

MICROSECOND = timedelta(microseconds=1)
MERGING = {
    "v": {"extended_stats": {"field": "v"}},
    "seen": {"stats": {"field": "seen"}},
    "rank": {"percentile_ranks": {"field": "d", "values": [1, -2.25]}},
    "w": {"weighted_avg": {"value": {"field": "f"}, "weight": {"field": "d"}}},
    "box": {"geo_bounds": {"field": "spot"}},
    "middle": {"geo_centroid": {"field": "spot"}},
}
REBUILDING = {
    "names": {"cardinality": {"field": "name", "precision_threshold": 1}},
    "scores": {"cardinality": {"field": "scores"}},
    "spots": {"cardinality": {"field": "spot"}},
    "p": {"percentiles": {"field": "f", "percents": [99.9, 50], "tdigest": {"compression": 1}}},
    "mad": {"median_absolute_deviation": {"field": "d", "compression": 1}},
    "plot": {"boxplot": {"field": "v"}},
}


def merging(rows):
    whole, exact, times = (present(rows, name) for name in ("v", "d", "seen"))
    pairs = [(Fraction(r["f"]), Fraction(r["d"])) for r in rows if None not in (r["f"], r["d"])]
    weight = sum(weight for _, weight in pairs)
    expected = {
        "v_sum_of_squares": sum(v * v for v in whole) if whole else None,
        "v_std_deviation": statistics.pstdev(whole) if whole else None,
        "seen_count": len(times),
        "seen_min": min(times, default=None),
        "seen_sum": Decimal(sum(round(time.timestamp() * 1e6) for time in times)) / 1000,
        "w": float(sum(value * weight for value, weight in pairs) / weight) if weight else None,
    }
    for name, limit in {"rank_1": 1, "rank_minus_2_25": Decimal("-2.25")}.items():
        expected[name] = 100 * sum(d <= limit for d in exact) / len(exact) if exact else None
    return expected | places([tuple(map(float, s[1:-1].split(","))) for s in present(rows, "spot")])


def places(points):
    if not points:
        return {"box_left": None, "middle_lat": None, "middle_count": 0}
    longitudes, latitudes = zip(*points, strict=True)
    plain, around = sorted(longitudes), sorted(longitudes, key=lambda x: x % 360)
    narrower = min(plain, around, key=lambda ordered: (ordered[-1] - ordered[0]) % 360)
    return {
        "box_top": max(latitudes),
        "box_bottom": min(latitudes),
        "box_left": narrower[0],
        "box_right": narrower[-1],
        "middle_lat": statistics.fmean(latitudes),
        "middle_lon": statistics.fmean(longitudes),
        "middle_count": len(points),
    }


def rebuilding(rows):
    whole, exact, floats = (present(rows, name) for name in "vdf")
    q1, q2, q3 = (percentile(whole, percent) for percent in (25, 50, 75))
    inside = [v for v in whole if q1 - 1.5 * (q3 - q1) <= v <= q3 + 1.5 * (q3 - q1)]
    return {
        "names": len(set(present(rows, "name"))),
        "scores": len({score for scores in present(rows, "scores") for score in scores}),
        "spots": len(set(present(rows, "spot"))),
        "p_50": percentile(floats, 50),
        "p_99_9": percentile(floats, 99.9),
        "mad": percentile([abs(d - statistics.median(exact)) for d in exact], 50),
        "plot_max": max(whole, default=None),
        "plot_q1": q1,
        "plot_q2": q2,
        "plot_q3": q3,
        "plot_lower": min(inside, default=None),
        "plot_upper": max(inside, default=None),
    }


@pytest.mark.parametrize(
    ("aggregations", "calculate"),
    [(MERGING, merging), (REBUILDING, rebuilding)],
    ids=["merging", "rebuilding"],
)
def test_metrics_follow_random_changes(db, setup, aggregations, calculate):
    capture, dest = setup
    for shown, rows in pivots.cells(db, dest, pivot(aggregations, capture)):
        assert_has(shown, calculate(rows))


def test_new_and_late_rows_merge_without_a_rebuild(ev):
    transform = ev.transform(pivot(MERGING))
    for size in (100, 3):
        numbers = range(1, size + 1)
        spots, times = [f"({n},1)" for n in numbers], [START + 2 * n * MICROSECOND for n in numbers]
        insert(ev, v=numbers, f=numbers, d=numbers, spot=spots, seen=times)
        transform.catch_up()
    assert pivots.rows_read(ev) == 103
    assert only_row(ev)["seen_avg"] == START + round(2 * (5050 + 6) / 103) * MICROSECOND


def test_whole_numbers_and_numerics_never_overflow(ev):
    ev.run("ALTER TABLE ev ALTER v TYPE bigint")
    insert(ev, v=[2**63 - 1] * 3, d=["1e400", "1", "1e-400"])
    median = {"percentiles": {"field": "d", "percents": [0, 50, 100]}}
    ev.run_once(
        pivot({"v": {"extended_stats": {"field": "v"}}, "d": {"sum": {"field": "d"}}, "p": median})
    )
    assert_has(only_row(ev), {"v_sum": 3 * (2**63 - 1), "v_variance": 0.0})
    assert_has(only_row(ev), {"p_0": 0.0, "p_50": 1.0, "p_100": math.inf})
    assert ev.value("SELECT d = 1e400 + 1 + 1e-400 FROM rollup")


@pytest.mark.parametrize("odd", [math.nan, math.inf, -math.inf, 1e17, 1e200, 1e-200, 1.7e308])
@pytest.mark.wide(after=2)
def test_an_odd_float_leaves_no_trace_once_removed(ev, odd):
    weighted = {"weighted_avg": {"value": {"field": "f"}, "weight": {"field": "f"}}}
    transform = ev.transform(pivot({"f": {"extended_stats": {"field": "f"}}, "w": weighted}))
    insert(ev, f=[0.1, 0.3])
    transform.catch_up()
    insert(ev, f=[odd])
    transform.catch_up()
    assert_has(only_row(ev), {"f_sum": odd + 0.4, "f_sum_of_squares": odd * odd + 0.1})
    ev.run("DELETE FROM ev WHERE id = 3")
    transform.catch_up()
    assert_has(only_row(ev), {"f_sum": 0.4, "f_variance": 0.01, "f_max": 0.3, "w": 0.25})


def test_float_sums_that_overflow_become_infinite(ev):
    transform = ev.transform(pivot({"f": {"stats": {"field": "f"}}}))
    for change, total in [
        ("INSERT INTO ev (f) VALUES (1.7e308), (1)", 1.7e308),
        ("INSERT INTO ev (f) VALUES (1.7e308), (1.7e308)", math.inf),
        ("DELETE FROM ev WHERE f > 1", 1.0),
    ]:
        ev.run(change)
        transform.catch_up()
        assert_has(only_row(ev), {"f_sum": total})


def test_variance_survives_a_large_mean(ev):
    transform = ev.transform(pivot({"f": {"extended_stats": {"field": "f"}}}))
    for offsets in ([4, 7], [13], [16]):
        insert(ev, f=[1e12 + offset for offset in offsets])
        transform.catch_up()
    assert_has(only_row(ev), {"f_variance": 22.5})


@pytest.mark.parametrize(
    ("aggregation", "message"),
    [
        ({"percentiles": {"field": "f", "percents": [101]}}, "percents.0: 101 is out of range"),
        ({"percentiles": {"field": "f", "percents": [5, 5.0]}}, "twice"),
        ({"percentile_ranks": {"field": "f"}}, '"values" is missing'),
        ({"boxplot": {"field": "name"}}, "this needs numbers"),
        ({"geo_centroid": {"field": "f"}}, "this needs points"),
        ({"sum": {"field": "f", "format": "yyyy"}}, "sum.format: .* not a number format"),
    ],
)
def test_bad_options_are_refused(ev, aggregation, message):
    with pytest.raises(Invalid, match=message):
        ev.run_once(pivot({"a": aggregation}))
