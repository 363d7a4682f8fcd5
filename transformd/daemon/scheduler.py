"""When the daemon's jobs run: APScheduler, and queues that keep few of them going at once."""

# APScheduler has no type annotations.
# mypy: disable-error-code="import-untyped"

import sys
import threading
import time
from collections.abc import Callable
from concurrent import futures
from contextlib import ExitStack, suppress
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.jobstores.base import JobLookupError
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.date import DateTrigger

from transformd.daemon import logs
from transformd.store.slots import Slots

_SLOTS = 3
_QUICK_SECONDS = 0.2
_JUMP_SECONDS = 0.005


class JobQueue(NamedTuple):
    """Jobs wait only for those in their own queue, and only until those have run for a moment."""

    name: str
    is_slow: bool = False
    """Where all jobs are slow, each one more slows the others, so they are let in ever slower."""


class Scheduler:
    """Calls each function once, however late. Whatever recurs asks again as it ends."""

    def __init__(self, slots: int = _SLOTS) -> None:
        self._size = slots
        self._queues: dict[JobQueue, tuple[str, Slots]] = {}
        self._clock_offset = time.time() - time.monotonic()
        """Between the wall clock and the monotonic one, as the jobs' dates have it."""
        self._lock = threading.Lock()
        self._threads = futures.ThreadPoolExecutor(sys.maxsize)  # the slots set the limit
        never_skipped = {"misfire_grace_time": None, "max_instances": sys.maxsize}
        self._scheduler = BackgroundScheduler(timezone=UTC, job_defaults=never_skipped)

    def start(self) -> None:
        self._scheduler.start()

    def stop(self) -> None:
        self._scheduler.shutdown(wait=False)

    def call_in(
        self, seconds: float, function: Callable[[], None], key: str, queue: JobQueue
    ) -> None:
        """Replaces any call with the same key that is not yet due."""
        with self._lock:
            self._follow_clock()
            due = datetime.fromtimestamp(time.monotonic() + self._clock_offset + seconds, UTC)
            executor = (self._queues.get(queue) or self._add(queue))[0]
            job = {"id": key, "name": key, "executor": executor, "replace_existing": True}
            self._scheduler.add_job(self._begin, DateTrigger(due, UTC), [function, queue], **job)

    def check_clock(self) -> None:
        """Call it often. Once the wall clock is set back, no job would run that could notice."""
        with self._lock:
            self._follow_clock()
        self._scheduler.wakeup()

    def _follow_clock(self) -> None:
        """APScheduler goes by the wall clock, so when that is set, the jobs must move with it."""
        jump = time.time() - time.monotonic() - self._clock_offset
        if abs(jump) > _JUMP_SECONDS:
            self._clock_offset += jump
            for job in self._scheduler.get_jobs():
                with suppress(JobLookupError):  # it has just begun
                    job.reschedule(DateTrigger(job.next_run_time + timedelta(seconds=jump), UTC))

    def _add(self, queue: JobQueue) -> tuple[str, Slots]:
        size, executor = self._size, f"queue {len(self._queues)}"  # its name may hold a password
        slots = Slots(size, size, lambda taken: taken / size if queue.is_slow else _QUICK_SECONDS)
        self._scheduler.add_executor(ThreadPoolExecutor(1), executor)
        return self._queues.setdefault(queue, (executor, slots))

    def _begin(self, function: Callable[[], None], queue: JobQueue) -> None:
        """A job gets a thread only once it has a slot. Hundreds that wait would each cost memory."""
        slot = ExitStack()
        slot.enter_context(self._queues[queue][1].take())

        def end(job: futures.Future[None]) -> None:
            slot.close()
            if error := job.exception():
                logs.failed(error)

        # Polls reuse threads, which is cheaper. Slow jobs pile up at times, so theirs end with them.
        threads = futures.ThreadPoolExecutor(1) if queue.is_slow else self._threads
        with suppress(RuntimeError):  # Python is exiting
            threads.submit(function).add_done_callback(end)
