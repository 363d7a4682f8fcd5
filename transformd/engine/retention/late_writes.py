"""Row versions that polling has seen arrive in sealed buckets: are they too late?"""

from collections import Counter
from contextlib import nullcontext

import psycopg

from transformd.engine.storage.cells import CellWriter
from transformd.time.instants import LATEST

_MOST_COMPARED = 32


def too_late(cells: CellWriter, writes: Counter[int]) -> int:
    """`writes` are by bucket. An update that changes no cell, as of an unused column, is harmless."""
    if not writes:
        return 0
    reading, tx, compared = cells.source.reading, cells.tx, sorted(writes)[-_MOST_COMPARED:]
    try:
        with tx.dest.savepoint(), nullcontext() if tx.is_local else tx.source.savepoint():
            differing = cells.differing(reading.buckets_at(compared), LATEST)
    except psycopg.DataError:  # no cell can have counted that value
        differing = set(compared)
    return writes.total() if differing >= set(compared) else sum(writes[b] for b in differing)
