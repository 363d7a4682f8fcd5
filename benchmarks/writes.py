"""What keeping a rollup costs the application's own writes.

pg_ivm is left out: its refresh is part of the write, and is timed with the refreshes.
"""

import statistics
from datetime import timedelta

from benchmarks.contenders import MaterializedView, Timescale, Transformd, has_extension
from benchmarks.harness import END, START, Table, reviews, timed

_ROUNDS = 7
_SEED_ROWS = 300_000
_COPIED = 300_000
_INSERTED = 3000


def compare(db, daemon):
    # A materialized view adds nothing to a write, so its table is the bare one.
    contenders = [MaterializedView(db, "w_bare"), Transformd(db, daemon, "triggers", "w_ours")]
    contenders += [Timescale(db, "w_timescale")] if has_extension(db, "timescaledb") else []
    for contender in contenders:
        contender.create_table(_SEED_ROWS)
        contender.build("1h", "UTC", False)
    table = Table(
        "Median ms (times the bare table's)", "bare table", *(c.name for c in contenders[1:])
    )
    hours = iter(range(1, 1000))

    def on_time(count):
        start = END + timedelta(hours=next(hours))
        return reviews(count, start, start + timedelta(minutes=50))

    for name, write, rows, durable in (
        (
            f"{_INSERTED:,} one-row inserts, asynchronous commit",
            insert,
            lambda: on_time(_INSERTED),
            "off",
        ),
        (
            f"{_INSERTED:,} one-row inserts, durable commit",
            insert,
            lambda: on_time(_INSERTED),
            "on",
        ),
        (f"COPY of {_COPIED:,} rows on time", copy, lambda: on_time(_COPIED), "on"),
        (f"COPY of {_COPIED:,} late rows", copy, lambda: reviews(_COPIED, START, END), "on"),
    ):
        db.run(f"SET synchronous_commit = {durable}")
        times = {contender: [] for contender in contenders}
        for _ in range(_ROUNDS):
            with db.connection.cursor().copy(f"COPY ({rows()}) TO STDOUT") as sent:
                text = b"".join(sent)
            for contender in contenders:
                times[contender].append(timed(write, db, contender.table, text))
            for contender in contenders[1:]:
                contender.refresh(START)
        medians = [statistics.median(spent) for spent in times.values()]
        table.row(name, medians[0], *(f"{ms:,.0f} ({ms / medians[0]:.2f}x)" for ms in medians[1:]))
    contenders[0].refresh(START)
    for contender in contenders[1:]:
        db.assert_same(contender.rows(False), contenders[0].rows(False))


def insert(db, table, text):
    statement = f"INSERT INTO {table} VALUES (%s, %s, %s, %s)"
    db.connection.prepare_threshold = 0
    for line in text.decode().splitlines():
        db.connection.execute(statement, line.split("\t"))
    db.connection.prepare_threshold = None


def copy(db, table, text):
    with db.connection.cursor().copy(f"COPY {table} FROM STDIN") as received:
        received.write(text)
