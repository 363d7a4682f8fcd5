"""A `select` beside the pivot that means the same."""

import statistics
from datetime import timedelta

from benchmarks.harness import END, Table, arguments, database, rollup, timed
from transformd.config.models import TransformConfig
from transformd.engine.commands import operations
from transformd.engine.transform import Transform
from transformd.options import validate
from transformd.store.connections import Databases

QUERY = """SELECT {} AS bucket, product_id, count(*), sum(stars), avg(stars) FROM reviews GROUP BY 1, 2"""
SHAPES = {
    "UTC hours": ("1h", "UTC", "time_bucket('1 hour', created_at)"),
    "Berlin days": ("1d", "Europe/Berlin", "(created_at AT TIME ZONE 'Europe/Berlin')::date"),
}


def pair(databases, interval, zone, key):
    pivot = rollup("by_pivot", "reviews", interval, zone)
    select = {"id": "by_select", "source": {"retention": "forever"}, "sync": pivot["sync"]}
    configs = (pivot, select | {"select": QUERY.format(key)})
    return [Transform(databases, validate(TransformConfig, config)) for config in configs]


def main():
    options = arguments(__doc__, rows=5_000_000, rounds=9)
    table = Table("Work", "Pivot, ms", "`select`, ms")
    for name, shape in SHAPES.items():
        with database(options.url) as db, Databases(db.url) as databases:
            db.create_reviews("reviews", options.rows)
            transforms = pair(databases, *shape)
            for transform in transforms:
                operations.run_once(transform)
            rebuilds, merges = [], []
            for turn in range(options.rounds):
                start = END - timedelta(hours=turn + 1)
                db.load("reviews", 200, start=start, end=END, first_id=options.rows + 200 * turn)
                merges.append([timed(transform.catch_up) for transform in transforms])
                rebuilds.append([timed(operations.refresh, transform) for transform in transforms])
            db.assert_same(
                "SELECT product_id, doc_count, total FROM by_pivot",
                "SELECT product_id, count, sum FROM by_select",
            )
            for work, times in (("Reading all again", rebuilds), ("200 late rows", merges)):
                table.row(f"{work}, {name}", *map(statistics.median, zip(*times, strict=True)))


if __name__ == "__main__":
    main()
