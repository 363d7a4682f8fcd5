"""transformd beside its peers, on the same server and the same rows, with the results compared."""

import itertools
import statistics
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

from benchmarks import chart
from benchmarks.contenders import Timescale, Transformd, peers
from benchmarks.harness import END, START, Daemon, Table, arguments, database, insertion, timed

_ids = itertools.count(10**9, 10**6)


class Feed:
    """Makes each change once, as a statement that every contender then runs on its own table."""

    def __init__(self, rows):
        self.rows, self.newest, self._round = rows, END, 0

    def append(self, count, seconds):
        start, self.newest = self.newest, self.newest + timedelta(seconds=seconds)
        return insertion(count, start=start, end=self.newest, first_id=next(_ids)), start

    def late(self, count):
        self._round += 1
        start = START + timedelta(seconds=97 * self._round)
        return insertion(count, start=start, first_id=next(_ids)), start

    def scattered(self, count, action):
        """By time, so that every table finds the rows through its one index."""
        self._round += 1
        step = (END - START) / timedelta(microseconds=1) / self.rows
        numbers = range(self._round * 37, self.rows, self.rows // count)
        times = ", ".join(f"'{START + timedelta(microseconds=int(n * step))}'" for n in numbers)
        return f"{action} WHERE created_at IN ({times})", START


UPDATE, DELETE = "UPDATE {table} SET stars = stars % 5 + 1", "DELETE FROM {table}"


@dataclass(frozen=True)
class Work:
    name: str
    change: object = None
    """From the feed to a statement and the oldest time that it touches. None for a first build."""
    interval: str = "1h"
    zone: str = "UTC"
    extremes: bool = False
    polls: bool = False
    """Whether polling finds this change in its next checkpoint."""
    prepare: object = None


WORKS = [
    Work("first build, UTC hours", polls=True),
    Work("first build, Berlin days", interval="1d", zone="Europe/Berlin", polls=True),
    Work("200 new rows, half-full day", lambda feed: feed.append(200, 100), "1d", polls=True),
    Work(
        "1,000 new rows, half-full hour",
        lambda feed: feed.append(1000, 10),
        polls=True,
        prepare=lambda feed: fill_half_an_hour(feed),
    ),
    Work("1,000 late rows over 30 days", lambda feed: feed.late(1000)),
    Work("100 scattered updates", lambda feed: feed.scattered(100, UPDATE)),
    Work("100 scattered deletes", lambda feed: feed.scattered(100, DELETE)),
    Work(
        "100 scattered deletes, with min and max",
        lambda feed: feed.scattered(100, DELETE),
        extremes=True,
    ),
]


def fill_half_an_hour(feed):
    feed.newest = feed.newest.replace(minute=0, second=0, microsecond=0) + timedelta(hours=1)
    return feed.append(180_000, 1800)


def measure(db, work, contenders, feed, rounds):
    """Median milliseconds by contender. They take turns, so that any drift hits all alike."""
    running = [c for c in contenders if work.polls or getattr(c, "capture", None) != "poll"]
    idle = [contender for contender in contenders if contender not in running]
    times = {contender.name: [] for contender in running}
    shape = work.interval, work.zone, work.extremes
    if work.prepare:
        statement, _ = work.prepare(feed)
        for contender in contenders:
            db.run(statement.format(table=contender.table), f"VACUUM ANALYZE {contender.table}")
    for number in range(1 if work.change else 3):
        for contender in running:
            if number:
                contender.drop()
            times[contender.name].append(timed(contender.build, *shape))
    if work.change:
        # Removing extremes takes pg_ivm seconds, so that gets fewer rounds.
        for number in range(1 + (min(rounds, 3) if work.extremes else rounds)):
            statement, start = work.change(feed)
            for contender in idle:
                contender.write(statement)
            for contender in running:
                contender.write(statement)
                spent = timed(contender.refresh, start)
                # The first round warms each one's caches, and replaces the build's time.
                times[contender.name] = [*times[contender.name], spent] if number else []
    for contender in running:
        db.assert_same(contender.rows(work.extremes), running[-1].rows(work.extremes))
    db.assert_same(running[-1].rows(work.extremes), running[-1].truth(*shape))
    for contender in running:
        contender.drop()
    return {name: statistics.median(spent) for name, spent in times.items()}


def main():
    options = arguments(__doc__, rows=5_000_000, rounds=11, chart="")
    with database(options.url) as db, Daemon(db) as daemon:
        print(db.value("SELECT version()"))
        contenders = [
            Transformd(db, daemon, "triggers"),
            Transformd(db, daemon, "poll"),
            *peers(db),
        ]
        db.run("SET work_mem = '256MB'")  # for the peers: transformd has connections of its own
        works = [work for work in WORKS if (options.only or "") in work.name]
        for contender in contenders if works else ():
            contender.create_table(options.rows)
        db.run("CHECKPOINT")
        names = [contender.name for contender in contenders]
        table = Table("Median ms", *names, "TimescaleDB / transformd")
        feed, results = Feed(options.rows), {}
        for work in works:
            medians = results[work.name] = measure(db, work, contenders, feed, options.rounds)
            theirs = medians.get(Timescale.name)
            ratios = [
                f"{theirs / medians[name]:.1f}x" for name in names[:2] if theirs and name in medians
            ]
            table.row(work.name, *map(medians.get, names), ", ".join(ratios))
        if options.chart:
            Path(options.chart).write_text(chart.bars(results))


if __name__ == "__main__":
    main()
