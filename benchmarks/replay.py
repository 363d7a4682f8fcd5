"""A steady feed of reviews in compressed time: how often is each row read, and each bucket written?

The counts are PostgreSQL's own. Elasticsearch, on the same scenario, read each row 3.96 times and
wrote each bucket 6.98 times.
"""

import time
from datetime import UTC, datetime, timedelta

from benchmarks.harness import COLUMNS, Daemon, Table, arguments, database, rollup

CHECKPOINTS_IN_A_BUCKET = 6
_COUNTERS = """
    SELECT s.seq_tup_read + (SELECT sum(idx_tup_read) FROM pg_stat_user_indexes WHERE relid = s.relid),
           d.n_tup_ins + d.n_tup_upd + d.n_tup_del
    FROM pg_stat_user_tables s, pg_stat_user_tables d WHERE s.relname = '{0}' AND d.relname = '{0}_rollup'
"""


def replay(db, capture, aligned, rows, buckets):
    """Aligned checkpoints follow the clock, so their buckets are a second long and fed live."""
    table = f"{capture}_{'aligned' if aligned else 'plain'}"
    db.run(f"CREATE TABLE {table} ({COLUMNS})", f"CREATE INDEX ON {table} (created_at)")
    config = rollup(f"{table}_rollup", table, "1s" if aligned else "1m", capture=capture)
    del config["pivot"]["group_by"]["product_id"]
    config["sync"] |= {"sweep": "0%", "time": {"field": "created_at", "delay": "2s"}}
    config["settings"] = {"align_checkpoints": aligned}
    length = timedelta(seconds=1 if aligned else 60)
    batches = buckets * CHECKPOINTS_IN_A_BUCKET
    with Daemon(db) as daemon:
        daemon.add(config)
        start = datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=1)
        start = start if aligned else datetime(2025, 1, 1, tzinfo=UTC)
        for number in range(batches):
            first, following = (rows * n // batches for n in (number, number + 1))
            begins, ends = (
                start + n * length / CHECKPOINTS_IN_A_BUCKET for n in (number, number + 1)
            )
            db.load(table, following - first, start=begins, end=ends, first_id=first)
            time.sleep(max((ends - datetime.now(UTC)).total_seconds(), 0))
            daemon.checkpoint(config["id"])
        time.sleep(3.1 if aligned else 0)
        daemon.checkpoint(config["id"])
        memory = daemon.peak_megabytes()
    time.sleep(1.5)  # the daemon's backends report their counts as they end
    ((read, written),) = db.run(_COUNTERS.format(table))
    bucket = f"date_bin('{length}', created_at, '2000-01-01Z')"
    db.assert_same(
        f"SELECT bucket, doc_count, total FROM {table}_rollup",
        f"SELECT {bucket}, count(*), sum(stars) FROM {table} GROUP BY 1",
    )
    return f"{read / rows:.3f}", f"{written / buckets:.2f}", memory


def main():
    options = arguments(__doc__, rows=5_261_600, buckets=452)
    with database(options.url) as db:
        table = Table("Capture", "Reads of each row", "Writes of each bucket", "Daemon's peak MB")
        for aligned in (False, True):
            for capture in ("triggers", "poll"):
                name = capture + (", align_checkpoints" if aligned else "")
                if (options.only or "") in name:
                    table.row(name, *replay(db, capture, aligned, options.rows, options.buckets))


if __name__ == "__main__":
    main()
