"""Searches of the flights, each beside the SQL that one would write by hand for the same answer.

Run `python -m benchmarks.search` with the flights at hand (see tests/support/conformance.py). Both
sides run in turn on warm connections with the same settings, and their answers are compared first.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any
from unittest.mock import patch

import psycopg

from tests.support import conformance
from transformd.compiler.statement import Statement
from transformd.demo.postgres import PrivatePostgres
from transformd.search import search_table
from transformd.search.time_limit import TimeLimit
from transformd.store.connections import Databases


@dataclass(frozen=True)
class Case:
    name: str
    body: dict[str, Any]
    sql: str
    """Gives the rows that `rows_of` makes of the response, after the total if the body counts it."""


def avg(field: str) -> dict[str, Any]:
    return {"avg": {"field": field}}


def terms(field: str, size: int, order: object = None, **aggs: object) -> dict[str, Any]:
    options = {"field": field, "size": size} | ({"order": order} if order else {})
    return {"terms": options, "aggs": aggs}


def dates(interval: str, zone: str = "UTC", **aggs: object) -> dict[str, Any]:
    options = {"field": "ts", "calendar_interval": interval, "time_zone": zone}
    return {"date_histogram": options, "aggs": aggs}


LATE = {"filter": {"range": {"arr_delay": {"gt": 15}}}}
EDGES = [0, 15, 30, 60, 120]
BANDS = [{"from": a, "to": b} for a, b in zip([None, *EDGES], [*EDGES, None], strict=True)]

CASES = [
    Case(
        "metrics of the table",
        {"aggs": {"delay": avg("dep_delay"), "air": {"stats": {"field": "air_time"}}}},
        """SELECT count(*), avg(dep_delay), count(air_time), min(air_time), max(air_time),
                  avg(air_time), sum(air_time) FROM flights""",
    ),
    Case(
        "top destinations",
        {"aggs": {"dest": terms("dest", 10, delay=avg("arr_delay"))}},
        """SELECT total, dest, n, delay FROM (
               SELECT sum(count(*)) OVER () total, dest, count(*) n, avg(arr_delay) delay
               FROM flights GROUP BY dest) d
           WHERE dest IS NOT NULL ORDER BY n DESC, dest COLLATE "C" LIMIT 10""",
    ),
    Case(
        "planes by a metric",
        {
            "aggs": {
                "p": terms("tailnum", 10, {"miles": "desc"}, miles={"sum": {"field": "distance"}})
            }
        },
        """SELECT total, tailnum, n, miles FROM (
               SELECT sum(count(*)) OVER () total, tailnum, count(*) n, sum(distance) miles
               FROM flights GROUP BY tailnum) p
           WHERE tailnum IS NOT NULL ORDER BY miles DESC, tailnum COLLATE "C" LIMIT 10""",
    ),
    Case(
        "terms in terms",
        {"aggs": {"c": terms("carrier", 5, delay=avg("dep_delay"), d=terms("dest", 3))}},
        """WITH pairs AS (
               SELECT carrier, dest, count(*) n, sum(dep_delay) s, count(dep_delay) c
               FROM flights GROUP BY 1, 2),
           top AS (
               SELECT carrier, sum(n) n, sum(s) / sum(c) delay FROM pairs WHERE carrier IS NOT NULL
               GROUP BY 1 ORDER BY 2 DESC, carrier COLLATE "C" LIMIT 5)
           SELECT (SELECT sum(n) FROM pairs), carrier, top.n, delay, dest, d.n FROM top, LATERAL (
               SELECT dest, n FROM pairs WHERE carrier = top.carrier AND dest IS NOT NULL
               ORDER BY n DESC, dest COLLATE "C" LIMIT 3) d
           ORDER BY top.n DESC, d.n DESC""",
    ),
    Case(
        "days",
        {"aggs": {"day": dates("day", delay=avg("dep_delay"))}},
        """SELECT sum(count(*)) OVER (), date_bin('1 day', ts, '2000-01-01Z'), count(*), avg(dep_delay)
           FROM flights GROUP BY 2 ORDER BY 2""",
    ),
    Case(
        "local months, by origin",
        {"aggs": {"month": dates("month", "America/New_York", o=terms("origin", 3, late=LATE))}},
        """SELECT sum(n) OVER (), month, sum(n) OVER (PARTITION BY month), origin, n, late FROM (
               SELECT date_trunc('month', ts, 'America/New_York') AS month, origin, count(*) n,
                      count(*) FILTER (WHERE arr_delay > 15) late
               FROM flights GROUP BY 1, 2) m
           ORDER BY month, n DESC""",
    ),
    Case(
        "ranges",
        {
            "aggs": {
                "band": {
                    "range": {"field": "dep_delay", "ranges": BANDS},
                    "aggs": {"a": avg("air_time")},
                }
            }
        },
        f"""SELECT total, n, air FROM (
                SELECT sum(count(*)) OVER () total, width_bucket(dep_delay, ARRAY{EDGES}) band,
                       count(*) n, avg(air_time) air FROM flights GROUP BY 2) b
            WHERE band IS NOT NULL ORDER BY band""",
    ),
    Case(
        "histogram",
        {"aggs": {"h": {"histogram": {"field": "distance", "interval": 250, "min_doc_count": 1}}}},
        """SELECT sum(count(*)) OVER (), distance / 250 * 250, count(*) FROM flights
           GROUP BY 2 ORDER BY 2""",
    ),
    Case(
        "a filter, then terms",
        {"track_total_hits": False, "aggs": {"late": LATE | {"aggs": {"c": terms("carrier", 5)}}}},
        """SELECT sum(count(*)) OVER (), carrier, count(*) FROM flights WHERE arr_delay > 15
           GROUP BY carrier ORDER BY 3 DESC LIMIT 5""",
    ),
    Case(
        "distinct planes",
        {"aggs": {"o": terms("origin", 3, planes={"cardinality": {"field": "tailnum"}})}},
        """SELECT sum(sum(n)) OVER (), origin, sum(n), count(tailnum)
           FROM (SELECT origin, tailnum, count(*) n FROM flights GROUP BY 1, 2) p
           GROUP BY origin ORDER BY 3 DESC""",
    ),
    Case(
        "medians",
        {
            "aggs": {
                "c": terms(
                    "carrier", 5, p={"percentiles": {"field": "dep_delay", "percents": [50, 99]}}
                )
            }
        },
        """SELECT total, carrier, n, p[1], p[2] FROM (
               SELECT sum(count(*)) OVER () total, carrier, count(*) n,
                      percentile_cont('{0.5,0.99}'::float8[]) WITHIN GROUP (ORDER BY dep_delay) p
               FROM flights GROUP BY carrier) c
           ORDER BY n DESC LIMIT 5""",
    ),
    Case(
        "weeks of a half-year",
        {
            "query": {"range": {"ts": {"gte": "2013-01-07", "lt": "2013-07-01"}}},
            "aggs": {"week": dates("week", worst={"max": {"field": "arr_delay"}})},
        },
        """SELECT sum(count(*)) OVER (), date_bin('7 days', ts, '2000-01-03Z'), count(*), max(arr_delay)
           FROM flights WHERE ts >= '2013-01-07Z' AND ts < '2013-07-01Z' GROUP BY 2 ORDER BY 2""",
    ),
]


def rows_of(body: dict[str, Any], aggs: dict[str, Any]) -> Iterator[list[Any]]:
    """A row for each innermost bucket, with the keys, counts and metrics on the way to it."""
    row: list[Any] = []
    inner: list[list[Any]] = [[]]
    for name, request in aggs.items():
        answer, below = body[name], request.get("aggs", {})
        if "buckets" in answer:
            inner = [
                [*[bucket["key"]] * ("range" not in request), bucket["doc_count"], *rest]
                for bucket in answer["buckets"]
                for rest in rows_of(bucket, below)
            ]
        elif "doc_count" in answer:
            inner = [[answer["doc_count"], *rest] for rest in rows_of(answer, below)]
        else:
            row += answer.get("values", answer).values()
    return ([*row, *rest] for rest in inner)


def check(case: Case, response: dict[str, Any], rows: list[tuple[Any, ...]]) -> None:
    total = [response["hits"]["total"]["value"]] if "total" in response["hits"] else []
    ours = [[*total, *row] for row in rows_of(response["aggregations"], case.body["aggs"])]
    theirs = [[_as_shown(value) for value in row] for row in rows]
    if found := conformance.differences(ours, theirs):
        sys.exit(f"{case.name}: the answers differ: {found[0]}")


def _as_shown(value: Any) -> Any:
    is_instant = isinstance(value, int) and value > 10**15
    return value // 1000 if is_instant else float(value) if isinstance(value, Decimal) else value


def measure(databases: Databases, case: Case, runs: int) -> tuple[float, float, float]:
    """The median milliseconds of the search, of its statements alone, and of the SQL."""
    run, in_statements = TimeLimit.run, []

    def timed_run(*arguments: Any) -> Any:
        began = time.perf_counter()
        rows = run(*arguments)
        in_statements[-1] += (time.perf_counter() - began) * 1000
        return rows

    def search() -> dict[str, Any]:
        in_statements.append(0.0)
        with patch.object(TimeLimit, "run", timed_run):
            return search_table(databases.default, "flights", case.body)

    def by_hand() -> list[tuple[Any, ...]]:
        with databases.default.transaction(pinned=False) as session:
            return session.run(Statement(case.sql))

    check(case, search(), by_hand())
    times: dict[Any, list[float]] = {search: [], by_hand: []}
    for _ in range(runs):
        for action, taken in times.items():
            began = time.perf_counter()
            action()
            taken.append((time.perf_counter() - began) * 1000)
    ours, statements, theirs = map(
        statistics.median, (times[search], in_statements, times[by_hand])
    )
    return ours, statements, theirs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=15)
    parser.add_argument("--only", default="", help="run the cases whose names hold this")
    options = parser.parse_args()
    if "flights" not in conformance.FOLDERS:
        sys.exit("the flights are not at hand; set TRANSFORMD_CONFORMANCE to their folder")
    ratios = []
    with PrivatePostgres({}) as server, Databases(server.url()) as databases:
        with psycopg.connect(server.url(), autocommit=True) as connection:
            conformance.load(connection, "flights")
        print(
            "| Search | By hand, ms | Its statements, ms | The whole call, ms |\n|---|---|---|---|"
        )
        for case in (case for case in CASES if options.only in case.name):
            ours, statements, theirs = measure(databases, case, options.runs)
            ratios.append(statements / theirs)
            shown = (f"{ms:.0f} ({ms / theirs:.2f}x)" for ms in (statements, ours))
            print(f"| {case.name} | {theirs:.0f} | {' | '.join(shown)} |", flush=True)
    print(f"\nMedians of {options.runs} runs. The statements' worst ratio is {max(ratios):.2f}.")


if __name__ == "__main__":
    main()
