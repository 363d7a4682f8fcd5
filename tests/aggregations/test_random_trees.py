"""Random trees of bucket aggregations, in searches and in pivots, against plain Python."""

import random
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from tests.aggregations import reference
from tests.aggregations.reference import MAKERS, Bucket
from tests.support.conformance import differences
from transformd.engine.commands.verify import verify
from transformd.search import search_table


def filled(db, rng, count):
    db.run(reference.TABLE)
    db.run("CREATE INDEX ON things (ts)")
    rows = {row_id: reference.random_row(rng, row_id) for row_id in range(count)}
    for row in rows.values():
        reference.put(db.connection, row)
    return rows


@pytest.fixture(scope="module")
def things(new_db):
    with new_db() as db:
        yield db, list(filled(db, random.Random(1), 120).values())


def answer_in(agg, body):
    """A response in the form that the reference gives, with lists for tuples."""
    if agg.is_metric:
        return body["value"]
    buckets = body.get("buckets", [body])
    if isinstance(buckets, dict):
        buckets = [{"key": key, **bucket} for key, bucket in buckets.items()]
    return [
        [
            bucket["key_as_string"] if agg.kind == "multi_terms" else bucket.get("key"),
            bucket["doc_count"],
            {name: answer_in(child, bucket[name]) for name, child in agg.children.items()},
        ]
        for bucket in buckets
    ]


def plain(value):
    if isinstance(value, dict):
        return {key: plain(member) for key, member in value.items()}
    if isinstance(value, list | tuple):
        return [plain(member) for member in value]
    if isinstance(value, datetime):
        return value.timestamp() * 1000
    return float(value) if isinstance(value, Decimal) else value


@pytest.mark.parametrize("maker", MAKERS, ids=lambda maker: maker.__name__)
def test_search_equals_the_reference(things, maker):
    (db, rows), rng = things, random.Random(maker.__name__)
    for _ in range(5):
        aggs = {name: reference.tree(rng, reference.route_to(rng, maker)) for name in "ab"}
        body = {"aggs": {name: agg.written() for name, agg in aggs.items()}}
        bucket = Bucket(rows, rows)
        if rng.random() < 0.5:
            since = datetime(2024, 3, 30, 5, tzinfo=UTC)
            body["query"] = {"range": {"ts": {"gte": since.isoformat()}}}
            bucket = bucket.where(lambda row, since=since: row["ts"] and row["ts"] >= since)
        if rng.random() < 0.3:
            body["track_total_hits"] = False
        response = search_table(db.databases.default, "things", body)
        found = {name: answer_in(agg, response["aggregations"][name]) for name, agg in aggs.items()}
        wanted = {name: plain(agg.answer(bucket)) for name, agg in aggs.items()}
        assert differences(found, wanted) == [], body
        if "track_total_hits" not in body:
            assert response["hits"]["total"] == {"value": len(bucket.docs), "relation": "eq"}


def expected_rows(rows, group, aggs):
    """By day and by one more key, with a NULL key for the rows that have none."""
    whole = Bucket(rows, rows, in_pivot=True)
    days = reference.date_histogram(None, None).compute(whole)
    for day, of_day in [*days, (None, whole.where(lambda row: row["ts"] is None))]:
        groups = group.compute(of_day)
        tests = [inner.tests[-1] for _, inner in group.compute(whole)]
        rest = of_day.where(lambda row, tests=tests: not any(test(row) for test in tests))
        for key, bucket in [*groups, (None, rest)]:
            if bucket.docs:
                row = {"day": day, "key": key, "doc_count": len(bucket.docs)}
                for name, agg in aggs.items():
                    row |= reference.flattened(name, agg, agg.answer(bucket))
                yield row


GROUPS = {
    "range": lambda rng: reference.number_range(rng, "nums"),
    "filters": lambda rng: reference.filters(rng, "v"),
    "ip_range": lambda rng: reference.ip_range(rng, None),
    "geo_distance": lambda rng: reference.geo_distance(rng, None),
}


@pytest.mark.parametrize("grouping", GROUPS)
@pytest.mark.wide(after=2)
def test_pivot_follows_random_changes(db, capture, grouping):
    rng = random.Random(f"{capture} {grouping}")
    rows, group = filled(db, rng, 60), GROUPS[grouping](rng)
    makers = [maker for maker in MAKERS if maker is not reference.everything]
    ours = makers[list(GROUPS).index(grouping) :: len(GROUPS)]
    aggs = {m.__name__[:6]: reference.tree(rng, reference.route_to(rng, m)) for m in ours}
    transform = db.transform(
        {
            "source": {"table": "things", "retention": "forever"},
            "sync": {"capture": capture, "time": {"field": "ts", "delay": "0s"}},
            "pivot": {
                "group_by": {
                    "day": reference.date_histogram(rng, None).written(),
                    "key": group.written(),
                },
                "aggs": {name: agg.written() for name, agg in aggs.items()},
            },
        }
    )
    for _ in range(3):
        transform.catch_up(sweep=capture == "poll")
        shown, wanted = (
            {f"{plain(row['day'])} {row['key']}": plain(row) for row in found}
            for found in (
                db.dicts("SELECT * FROM rollup"),
                expected_rows(list(rows.values()), group, aggs),
            )
        )
        assert differences(shown, wanted) == []
        assert verify(transform).differing == []
        for row_id in rng.sample(range(70), rng.choice([2, 12])):
            if rng.random() < 0.3:
                rows.pop(row_id, None)
                db.run("DELETE FROM things WHERE id = %s", [row_id])
            else:
                rows[row_id] = reference.random_row(rng, row_id)
                reference.put(db.connection, rows[row_id])
