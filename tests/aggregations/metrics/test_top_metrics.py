import pytest

from tests.aggregations.metrics import pivots
from tests.aggregations.metrics.pivots import assert_has, insert, only_row, pivot
from transformd.errors import Invalid


def top(metrics, sort, **options):
    return {"top_metrics": {"metrics": [{"field": f} for f in metrics], "sort": sort, **options}}


def ranked(rows, *keys):
    """Keys are (field, descending). Missing values come last, and ties go by id."""
    rows = sorted(rows, key=lambda row: row["id"], reverse=keys[0][1])
    for name, descending in reversed(keys):
        known = [row for row in rows if row[name] is not None]
        known.sort(key=lambda row: row[name], reverse=descending)
        rows = known + [row for row in rows if row[name] is None]
    return rows


def test_top_rows_follow_random_changes(db, setup):
    capture, dest = setup
    aggregations = {
        "last": top(["f", "name", "spot", "d"], {"seen": "desc"}),
        "first": top(["seen", "scores"], "name"),
        "few": top(["name", "v"], [{"v": {"order": "desc"}}, {"name": "asc"}], size=3),
        "mixed": top(["id"], [{"d": "asc"}, {"f": "DESC"}]),
    }
    for shown, rows in pivots.cells(db, dest, pivot(aggregations, capture)):
        last, first = ranked(rows, ("seen", True))[0], ranked(rows, ("name", False))[0]
        few, scores = ranked(rows, ("v", True), ("name", False))[:3], first["scores"]
        assert_has(shown, {f"last_{name}": last[name] for name in ("f", "name", "spot", "d")})
        assert_has(shown, {f"few_{name}": [row[name] for row in few] for name in ("name", "v")})
        assert shown["first_seen"] == first["seen"]
        assert_has(shown, {"first_scores": sum(scores) / len(scores) if scores else None})
        assert shown["mixed_id"] == ranked(rows, ("d", False), ("f", True))[0]["id"]


def test_only_removing_a_winner_rebuilds(ev):
    insert(ev, v=range(100), f=range(100))
    transform = ev.transform(pivot({"t": top(["f"], {"v": "desc"}, size=2)}))
    transform.catch_up()
    for change, rows_read, expected in [
        ("INSERT INTO ev (ts, v, f) VALUES ('2025-01-01', 200, 7)", 1, [7, 99]),
        ("DELETE FROM ev WHERE v = 98", 1, [7, 99]),
        ("DELETE FROM ev WHERE v = 200", 1 + 99, [99, 97]),
    ]:
        before = pivots.rows_read(ev)
        ev.run(change)
        transform.catch_up()
        assert (pivots.rows_read(ev) - before, only_row(ev)["t_f"]) == (rows_read, expected)


def test_without_a_primary_key_ties_go_by_the_metrics_in_byte_order(ev):
    ev.run('ALTER TABLE ev DROP id, ALTER name TYPE text COLLATE "und-x-icu"')
    insert(ev, v=[1, 1, 1], name=["a", "B", "Z"])
    ev.run_once(pivot({"hi": top(["name"], {"v": "desc"}), "lo": top(["name"], "v")}))
    assert_has(only_row(ev), {"hi_name": "a", "lo_name": "B"})


def test_arrays_collapse_by_mode(ev):
    insert(ev, scores=[[1, 2, 6], [3, 4], None], v=[1, 2, 3])
    modes = {"min": 1, "max": 6, "sum": 9, "avg": 3.0}
    aggregations = {mode: top(["scores"], "v", multi_value_mode=mode) for mode in modes}
    aggregations |= {
        "by_max": top(["v"], {"scores": "desc"}),
        "by_avg": top(["v"], {"scores": {"order": "desc", "mode": "avg"}}),
        "by_none": top(["v"], {"scores": {"missing": "_first"}}),
        "by_default": top(["v"], {"scores": {"order": "desc", "missing": 50}}),
    }
    ev.run_once(pivot(aggregations))
    assert_has(only_row(ev), {f"{mode}_scores": value for mode, value in modes.items()})
    assert_has(only_row(ev), {"by_max_v": 1, "by_avg_v": 2, "by_none_v": 3, "by_default_v": 3})


def test_json_values_keep_their_type(ev):
    ev.run("ALTER TABLE ev ADD doc jsonb")
    insert(ev, doc=['{"n": 9, "x": "red"}', '{"n": 10, "x": [1, 2]}', '{"x": true}'])
    ev.run_once(pivot({"t": top(["doc.x"], {"doc.n": "desc"}, size=3)}))
    assert only_row(ev)["t_doc_x"] == [1.5, "red", True]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"size": 101}, "size: .* at most 100"),
        ({"order": "desc"}, r"as in sort: \{date: desc\}"),
        ({"metric": {"field": "v"}}, 'write "metrics"'),
        ({"sort": {"field": "ts"}}, r"as in \{ts: desc\}"),
        ({"sort": {"ts": "newest"}}, "asc.* or .*desc"),
        ({"sort": "spot"}, "points have no order"),
        ({"sort": "_score"}, 'rows have no "_score"'),
        ({"metrics": [{"field": "v"}, {"field": "v"}]}, 'give one a "name"'),
    ],
)
def test_bad_options_are_refused(ev, options, message):
    with pytest.raises(Invalid, match=message):
        ev.run_once(pivot({"t": {"top_metrics": top(["v"], "ts")["top_metrics"] | options}}))
