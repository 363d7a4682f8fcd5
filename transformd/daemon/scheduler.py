"""When the daemon's jobs run: APScheduler, and queues that keep few of them going at once."""

# APScheduler has no type annotations.
# mypy: disable-error-code="import-untyped"

import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from apscheduler.executors.pool import ThreadPoolExecutor
from apscheduler.jobstores.base import JobLookupError
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.date import DateTrigger

from transformd.store.slots import Slots

_SLOTS = 3
_QUICK_SECONDS = 0.2
_JUMP_SECONDS = 0.005


class Scheduler:
    """Calls each function once, however late. Whatever recurs asks again as it ends."""

    def __init__(self) -> None:
        self._queues: dict[str, Slots] = {}
        self._clock_offset = time.time() - time.monotonic()
        """Between the wall clock and the monotonic one, as the jobs' dates have it."""
        self._lock = threading.Lock()
        self._scheduler = BackgroundScheduler(
            timezone=UTC,
            # A thread starts only when all others are busy, so there is about one for each key.
            executors={"default": ThreadPoolExecutor(sys.maxsize)},
            job_defaults={"misfire_grace_time": None, "max_instances": sys.maxsize},
        )

    def start(self) -> None:
        self._scheduler.start()

    def stop(self) -> None:
        self._scheduler.shutdown(wait=False)

    def call_in(self, seconds: float, function: Callable[[], None], key: str) -> None:
        """Replaces any call with the same key that is not yet due."""
        with self._lock:
            self._follow_clock()
            due = datetime.fromtimestamp(time.monotonic() + self._clock_offset + seconds, UTC)
            trigger = DateTrigger(due, UTC)
            self._scheduler.add_job(function, trigger, id=key, name=key, replace_existing=True)

    def queue(self, name: str, *, is_slow: bool) -> Slots:
        """Where all jobs are slow, each one more slows the others, so they are let in ever slower."""
        slots = Slots(_SLOTS, _SLOTS, lambda taken: taken / _SLOTS if is_slow else _QUICK_SECONDS)
        return self._queues.setdefault(name, slots)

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
