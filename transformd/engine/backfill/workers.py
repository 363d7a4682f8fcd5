"""Working off pending buckets with several connections, newest first.

Each chunk is one transaction at a snapshot of its own. It records that snapshot beside its
buckets, so that the next checkpoint skips the log entries which the chunk has already seen. No
checkpoint runs while a chunk does, and two chunks can't claim the same bucket.
"""

import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import psycopg
import sqlalchemy as sa

from transformd.compiler.selection import Selection, range_parameters
from transformd.config.models import parse_share
from transformd.engine.backfill.chunks import Chunk, Chunker
from transformd.engine.compiled import CompiledTransform
from transformd.engine.retention.brake import Guard, Tripped
from transformd.engine.storage.cells import CellWriter
from transformd.progress.record import Built, Record
from transformd.store import progress
from transformd.time.instants import FOREVER
from transformd.time.ranges import NOTHING, Ranges

Watcher = Callable[[Record], None]
"""Told after each chunk, from a worker's thread."""


@dataclass
class Build:
    compiled: CompiledTransform
    chunker: Chunker
    stopping: threading.Event
    watcher: Watcher | None = None
    _taken: Ranges = NOTHING
    _lock: threading.Lock = field(default_factory=threading.Lock)
    _over: threading.Event = field(default_factory=threading.Event)

    def run(self, seconds: float) -> None:
        """Until nothing is pending, or the time is up and a checkpoint should have its tx."""
        deadline = time.monotonic() + seconds
        with ThreadPoolExecutor(self._workers, "build") as pool:
            futures = [pool.submit(self._work, deadline) for _ in range(self._workers)]
            try:
                for future in futures:
                    future.result()
            finally:
                self._over.set()

    @property
    def _workers(self) -> int:
        return self.compiled.config.settings.workers if self._is_parallel else 1

    @property
    def _is_parallel(self) -> bool:
        return bool(self.compiled.source.bucket_index) and not self._reaches_out

    @property
    def _reaches_out(self) -> bool:
        """Whether a chunk writes to other buckets than the ones that it reads."""
        return self.compiled.plan.is_shifted or self.compiled.tables.root.links

    def _work(self, deadline: float) -> None:
        idle_share = 1 / parse_share(self.compiled.config.settings.max_load) - 1
        try:
            while not (self._over.is_set() or self.stopping.is_set()):
                began = time.monotonic()
                if not self.next_chunk():
                    return
                self.stopping.wait((time.monotonic() - began) * idle_share)
                if time.monotonic() > deadline:
                    return
        except psycopg.errors.SerializationFailure:
            self._over.set()  # another process is building too, and had these buckets first
        except Tripped:
            self._over.set()  # only a checkpoint can apply the brake
            raise
        except BaseException:
            self._over.set()
            self.chunker.forget()
            raise

    def next_chunk(self) -> bool:
        """Gives whether there was one."""
        feed, began = self.compiled.feed, time.monotonic()
        with self.compiled.transaction(shared=self._is_parallel) as tx:
            record, number = tx.record, tx.definition.number
            if (snapshot := feed.begin_chunk(tx)) is None:
                return False
            cells = self.compiled.writer(tx, snapshot.now)
            with self._lock:
                if not (wanted := (record.unbuilt & cells.history.live) - self._taken):
                    return False
                share = self._fair_share(record, wanted)
                chunk = self.chunker.next(
                    cells.source, tx.source, wanted, record.progress.frontier, share
                )
                self._taken |= chunk.buckets
            is_new = not cells.has_cells(chunk.buckets)
            guard = Guard(cells, feed.reads_raw_rows)
            if not is_new:
                guard.before_chunk()
            if not progress.claim(tx.dest, number, chunk.buckets, snapshot.id):
                return False
            self.build_chunk(cells, chunk, is_new=is_new)
            guard.after_chunk()
            progress.report(tx.dest, number, chunk.buckets, cells.statistics)
            # Nothing relies on a chunk until the next checkpoint, whose commit makes it durable.
            tx.dest.script("SET LOCAL synchronous_commit = off")
            feed.end_chunk(tx)
        self.chunker.learn(chunk, cells.statistics.documents_processed, time.monotonic() - began)
        if self.watcher:
            record.built.append(Built(chunk.buckets, snapshot.id, cells.statistics))
            self.watcher(record)
        return True

    def _fair_share(self, record: Record, wanted: Ranges) -> int:
        """Chunks shrink towards the end, so that the workers finish together."""
        if record.progress.backfill.extent is None or self._workers == 1:
            return FOREVER
        left = wanted & Ranges.between(*record.progress.backfill.extent)
        return sum(end - start for start, end in left) // (self._workers + 1)

    def build_chunk(self, cells: CellWriter, chunk: Chunk, *, is_new: bool) -> None:
        is_new &= not self._reaches_out
        only_adds = is_new and not self._has_rows_shown(cells, chunk.buckets)
        for part in chunk.parts:
            if is_new:
                cells.fill(part)
            else:
                cells.rebuild(Selection(part))
        cells.publish(chunk.buckets, is_new=only_adds)

    def _has_rows_shown(self, cells: CellWriter, buckets: Ranges) -> bool:
        if not cells.tables.layout.is_published:
            return True
        query = cells.tables.statement(
            "has rows shown",
            lambda: sa.select(cells.tables.publishing.shown().exists()),
            pinned=True,
        )
        return bool(cells.tx.dest.value(query, range_parameters(buckets)))
