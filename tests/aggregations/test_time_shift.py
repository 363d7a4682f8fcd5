import pytest

from tests.support import events
from transformd.engine.commands.verify import verify
from transformd.errors import Invalid
from transformd.search import search_table

REVENUE = {
    2018: {"A": 78, "D": 1, "E": 3},
    2019: {"A": 122, "B": 6, "C": 34, "D": 112, "E": 55},
    2020: {"A": 456, "B": 123, "C": 54, "E": 2},
}
TOTAL = {"revenue": {"sum": {"field": "v"}}}


def shifted(shift, field="ts", aggs=TOTAL, **options):
    return {"time_shift": {"field": field, "shift": shift, **options}, "aggs": aggs}


def dates(interval, field="ts", **options):
    return {"date_histogram": {"field": field, "calendar_interval": interval, **options}}


@pytest.fixture
def sales(db):
    db.run(events.TABLE)
    for year, products in REVENUE.items():
        events.add(db, *((f"{year}-06-01", name, total) for name, total in products.items()))
    return db


def ask(db, aggregation, **body):
    response = search_table(db.databases.default, "ev", {"aggs": {"a": aggregation}, **body})
    return response["aggregations"]["a"]


def test_top_products_beside_last_year(sales):
    top = {"field": "k", "size": 3, "order": {"revenue": "desc"}}
    products = {"p": {"terms": top, "aggs": {"last_year": shifted("-1y"), **TOTAL}}}
    years = dates("year", format="yyyy", order={"_key": "desc"}) | {"aggs": products}
    answer = ask(sales, years, query={"range": {"ts": {"gte": "2019-01-01"}}})
    assert [
        (year["key_as_string"], p["key"], p["revenue"]["value"], p["last_year"]["revenue"]["value"])
        for year in answer["buckets"]
        for p in year["p"]["buckets"]
    ] == [
        ("2020", "A", 456, 122),
        ("2020", "B", 123, 6),
        ("2020", "C", 54, 34),
        ("2019", "A", 122, 78),
        ("2019", "D", 112, 1),
        ("2019", "E", 55, 3),
    ]


def test_with_no_histogram_the_reference_range_or_the_query_is_shifted(sales):
    year = {"gte": "2020", "lt": "2021", "format": "yyyy"}
    by_range = ask(sales, shifted("-1y", reference_range=year))
    by_query = ask(sales, shifted("-1y"), query={"range": {"ts": year}})
    assert by_range == by_query == {"doc_count": 5, "revenue": {"value": 329}}


def test_an_empty_bucket_still_looks_back(sales):
    years = dates("year", extended_bounds={"max": "2022-01-01"}) | {"aggs": {"s": shifted("-1y")}}
    found = [(b["doc_count"], b["s"]["doc_count"]) for b in ask(sales, years)["buckets"]]
    assert found == [(3, 0), (5, 3), (4, 5), (0, 4), (0, 0)]


@pytest.mark.parametrize(("shift", "total"), [("-1d", 3), ("-24h", 2)])
def test_a_day_follows_the_wall_clock_and_24_hours_do_not(db, shift, total):
    db.run(events.TABLE)
    # Berlin's 27 October had 25 hours.
    events.add(
        db, ("2024-10-26 22:30", "a", 1), ("2024-10-27 12:00", "a", 2), ("2024-10-28 12:00", "a", 4)
    )
    days = dates("day", time_zone="Europe/Berlin") | {"aggs": {"s": shifted(shift)}}
    assert ask(db, days)["buckets"][1]["s"]["revenue"]["value"] == total


@pytest.mark.parametrize(
    ("column", "options"),
    [
        ("ts::date", {}),
        ("ts::timestamp", {}),
        ("extract(epoch FROM ts)::bigint", {"format": "epoch_second"}),
    ],
)
def test_each_kind_of_time_column(sales, column, options):
    sales.run(f"ALTER TABLE ev RENAME TO raw; CREATE VIEW ev AS SELECT {column} AS t, v FROM raw")
    years = dates("year", "t", **options) | {"aggs": {"s": shifted("+1y", "t")}}
    assert [bucket["s"]["doc_count"] for bucket in ask(sales, years)["buckets"]] == [5, 4, 0]
    if not options:
        day = {"gte": "2019-06-01", "lt": "2019-06-02"}
        assert ask(sales, shifted("+1y", "t", reference_range=day))["doc_count"] == 4


def test_the_last_day_of_a_short_month_looks_back_at_several(sales):
    events.add(sales, *((f"2021-01-{day}", "a", 1) for day in range(27, 32)))
    day = {"gte": "2021-02-28", "lt": "2021-03-01"}
    assert ask(sales, shifted("-1M", reference_range=day))["doc_count"] == 4


@pytest.mark.parametrize("text", ["extract(year FROM TS)", 'date(ev."ts")', "md5(ev::text)"])
def test_sql_that_reads_the_time_cannot_be_shifted(sales, text):
    years = {"terms": {"sql": text}, "aggs": {"s": shifted("-1y")}}
    with pytest.raises(Invalid, match="SQL can't be shifted"):
        ask(sales, years)


@pytest.mark.parametrize(
    "query",
    [{"term": {"k": "ts"}}, {"term": {"k": "other"}}, {"prefix": {"k": '"ev"."ts"'}}],
)
def test_a_value_that_spells_the_field_is_nothing_to_shift(sales, query):
    with pytest.raises(Invalid, match="nothing to shift"):
        ask(sales, shifted("-1y"), query=query)
    with pytest.raises(Invalid, match="nothing to shift"):
        ask(sales, {"filter": query, "aggs": {"s": shifted("-1y")}})


@pytest.mark.parametrize(
    "text", ["k || 'ts'", "ev.k -- not ts", "k /* ts */ || E'\\' ts' || $$ts$$"]
)
def test_sql_that_only_spells_the_field_is_no_obstacle(sales, text):
    inner = {
        "terms": {"sql": text, "size": 1, "order": {"_key": "asc"}},
        "aggs": {"s": shifted("-1y")},
    }
    years = ask(sales, dates("year") | {"aggs": {"p": inner}})["buckets"]
    assert [year["p"]["buckets"][0]["s"]["revenue"]["value"] for year in years] == [0, 78, 122]


def test_a_filter_that_spells_the_field_keeps_its_stored_name(sales):
    inner = {"f": {"filter": {"term": {"k": "ts"}}, "aggs": {"s": shifted("-1h", aggs={})}}}
    sales.run_once(events.hourly("poll", pivot={"aggregations": inner}))
    assert sales.run(
        "SELECT 1 FROM information_schema.columns WHERE column_name = 's_d6c4b85d048e0a37'"
    )


def test_pivot_adds_no_rows_and_follows_the_bucket_that_it_looks_at(sales, capture):
    middle = {"percents": [50], "field": "v"}
    aggs = {
        **TOTAL,
        "mid": {"percentiles": middle},
        "near": {"percentiles": middle | {"approximate": True}},
    }
    pivot = {
        "group_by": {"hour": dates("year")},
        "aggregations": {"before": shifted("-1y", aggs=aggs)},
    }
    transform = sales.transform(events.hourly(capture, pivot=pivot))

    def product_b():
        transform.catch_up(sweep=capture == "poll")
        columns = "before_doc_count, before_revenue, before_mid_50, round(before_near_50)"
        return sales.run(f"SELECT {columns} FROM rollup WHERE k = 'B' ORDER BY hour")

    assert product_b() == [(0, 0, None, None), (1, 6, 6, 6)]
    assert sales.value("SELECT count(*) FROM rollup") == 12
    events.add(sales, ("2019-02-01", "B", 6), ("2019-12-31", "B", 9), ("2018-02-01", "B", 1))
    assert product_b() == [(0, 0, None, None), (1, 1, 1, 1), (3, 21, 6, 6)]
    sales.run("DELETE FROM ev WHERE k = 'B' AND ts < '2020-01-01'")
    assert product_b() == [(0, 0, None, None)]
    assert verify(transform).differing == []


def test_pivot_refuses_to_put_exact_results_together(sales):
    distinct = shifted("-1y", aggs={"n": {"cardinality": {"field": "v"}}})
    pivot = {"group_by": {"hour": dates("day")}, "aggregations": {"before": distinct}}
    with pytest.raises(Invalid, match="parts of two buckets"):
        sales.run_once(events.hourly("poll", pivot=pivot))


def test_a_script_that_reads_the_time_is_shifted(sales):
    years = {"script": "doc['ts'].value.year", "order": {"_key": "asc"}}
    answer = ask(sales, {"terms": years, "aggs": {"s": shifted("-1y")}})
    assert [bucket["s"]["doc_count"] for bucket in answer["buckets"]] == [0, 3, 5]
