"""APScheduler, made to follow the monotonic clock and never to skip or starve a job."""

# APScheduler has no type annotations.
# mypy: disable-error-code="import-untyped"

import threading
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from queue import SimpleQueue
from typing import Any, NamedTuple

from apscheduler.executors.base import BaseExecutor, run_job
from apscheduler.job import Job
from apscheduler.jobstores.memory import MemoryJobStore
from apscheduler.schedulers.background import BackgroundScheduler
from apscheduler.triggers.date import DateTrigger

# Jobs are dated from here, so that by the wall clock they are always due, whatever it says.
_ORIGIN = datetime(1000, 1, 1, tzinfo=UTC)
_SLOTS = 3
_QUICK_SECONDS = 0.2


class Lane(NamedTuple):
    """Jobs wait only for those in their own lane."""

    name: str
    is_slow: bool = False


def _steady_now() -> datetime:
    return _ORIGIN + timedelta(seconds=time.monotonic())


class _SteadyStore(MemoryJobStore):  # type: ignore[misc]
    """Decides what is due by the monotonic clock."""

    def get_due_jobs(self, now: datetime) -> Any:
        return super().get_due_jobs(_steady_now())

    def get_next_run_time(self) -> Any:
        soonest = super().get_next_run_time()
        return soonest and datetime.now(UTC) + (soonest - _steady_now())


class _Executor(BaseExecutor):  # type: ignore[misc]
    """Runs jobs in order, a few at a time, which keeps connections and memory low.

    A job that runs long gives up its slot, so that none holds up another for more than a moment.
    Its thread does not keep the process alive either.
    """

    def __init__(self, slots: int, is_slow: bool) -> None:
        super().__init__()
        self._slots, self._is_slow = slots, is_slow
        self._queue: SimpleQueue[tuple[Job, list[datetime]] | None] = SimpleQueue()
        self._began: dict[object, float] = {}
        self._changed = threading.Condition()

    def start(self, scheduler: BackgroundScheduler, alias: str) -> None:
        super().start(scheduler, alias)
        threading.Thread(target=self._dispatch, name=alias, daemon=True).start()

    def shutdown(self, wait: bool = True) -> None:
        self._queue.put(None)

    def _do_submit_job(self, job: Job, run_times: list[datetime]) -> None:
        self._queue.put((job, run_times))

    def _dispatch(self) -> None:
        while due := self._queue.get():
            with self._changed:
                while len(holding := self._seconds_left()) >= self._slots:
                    self._changed.wait(min(holding))
                self._began[ticket := object()] = time.monotonic()
            threading.Thread(target=self._run, args=(ticket, *due), daemon=True).start()

    def _seconds_left(self) -> list[float]:
        # Where all jobs are slow, each one more makes the others slower, so they are let in slower.
        patience = len(self._began) / self._slots if self._is_slow else _QUICK_SECONDS
        earliest = time.monotonic() - patience
        return [began - earliest for began in self._began.values() if began > earliest]

    def _run(self, ticket: object, job: Job, run_times: list[datetime]) -> None:
        self._run_job_success(job.id, run_job(job, "default", run_times, self._logger.name))
        with self._changed:
            del self._began[ticket]
            self._changed.notify()


class Scheduler:
    """Calls each function once. Whatever recurs asks again as it ends, so it never overlaps itself."""

    def __init__(self, slots: int = _SLOTS) -> None:
        self._slots = slots
        self._aliases: dict[Lane, str] = {}
        self._lock = threading.Lock()
        self._scheduler = BackgroundScheduler(
            timezone=UTC,
            jobstores={"default": _SteadyStore()},
            job_defaults={"misfire_grace_time": None, "max_instances": 2**31},
        )

    def start(self) -> None:
        self._scheduler.start()

    def stop(self) -> None:
        self._scheduler.shutdown(wait=False)

    def call_in(self, seconds: float, function: Callable[[], None], key: str, lane: Lane) -> None:
        """Replaces any call with the same key that is not yet due."""
        when = _steady_now() + timedelta(seconds=seconds)
        self._scheduler.add_job(
            function,
            DateTrigger(when, UTC),
            id=key,
            name=key,
            executor=self._alias(lane),
            next_run_time=when,
            replace_existing=True,
        )

    def nudge(self) -> None:
        """APScheduler reads the wall clock twice to time its sleep. This mends a jump in between."""
        self._scheduler.wakeup()

    def _alias(self, lane: Lane) -> str:
        with self._lock:
            if lane not in self._aliases:
                self._aliases[lane] = alias = f"lane {len(self._aliases)}"
                self._scheduler.add_executor(_Executor(self._slots, lane.is_slow), alias)
            return self._aliases[lane]
