"""The daemon: a runner for each transform in the files, and the signals that control it."""

import os
import signal
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from transformd.config import files
from transformd.config.files import ConfigFile
from transformd.daemon import logs, systemd
from transformd.daemon.assignment import Assignment
from transformd.daemon.runner import Runner
from transformd.daemon.scheduler import JobQueue, Scheduler
from transformd.daemon.signals import Signals
from transformd.daemon.status_cache import StatusCache
from transformd.engine.transform import Step
from transformd.errors import Invalid, not_found
from transformd.store.connections import Databases

_BEAT_SECONDS = 1.0
_DEAD_SECONDS = 30.0
_START_SECONDS = 10.0
_STOP_SECONDS = 2.0
_UPKEEP = JobQueue("upkeep")


class Conflict(Invalid):
    """The transform exists, but is in no state to do what was asked."""


class Daemon:
    def __init__(self, databases: Databases, paths: Sequence[Path]) -> None:
        """Raises if the files hold no transform that could run."""
        self.databases = databases
        self.status_cache = StatusCache(databases, lambda: self.runners)
        self.reloads_on_sighup = False
        self._paths = paths
        self._scheduler = Scheduler()
        self._runners: dict[str, Runner] = {}
        self._origins: dict[str, Path] = {}
        self._began = self._beaten_at = time.monotonic()
        self._fingerprint = files.fingerprint(paths)
        self._loaded = files.read(paths)
        if not self._loaded.files:
            raise self._loaded.faults[0].error

    @property
    def runners(self) -> dict[str, Runner]:
        return {name: runner for name, runner in self._runners.items() if not runner.is_deleted}

    @property
    def is_alive(self) -> bool:
        return time.monotonic() - self._beaten_at < _DEAD_SECONDS

    @property
    def is_starting(self) -> bool:
        """Until every file has been tried. One that hangs does not count for long."""
        runners = self._runners.values()
        has_tried = (
            self.status_cache.has_read and runners and all(r.has_tried_file for r in runners)
        )
        return not has_tried and time.monotonic() - self._began < _START_SECONDS

    def runner(self, transform_id: str) -> Runner:
        runner = self._runners.get(transform_id)
        if runner and not runner.is_retired:
            return runner
        if transform_id in self.status_cache.entries():
            raise Conflict(
                f'this daemon has no file for "{transform_id}"; add one and reload, or ask the '
                "daemon that has"
            )
        raise not_found(transform_id, self.runners)

    def catch_up(self, transform_id: str, *, sweep: bool = False) -> Step:
        """Its ancestors first, then the transform, then its descendants."""
        line = [self.runner(transform_id)]
        while line[0].parent:
            line.insert(0, line[0].parent)
        for ancestor in line[:-1]:
            if ancestor.catch_up(sweep=sweep).runs:
                ancestor.wake_children()
        step, descendants = line[-1].catch_up(sweep=sweep), list(line[-1].children)
        for descendant in descendants:
            # A child that fails says so in its own health, and holds up no other transform.
            with suppress(Exception):
                descendant.catch_up()
            descendants += descendant.children
        return step

    def __enter__(self) -> Self:
        self._scheduler.start()
        self._assign()
        self._scheduler.call_in(0, self._beat, "beat", _UPKEEP)
        return self

    def obey(self, signals: Signals, *, watch: bool = False) -> None:
        """Until SIGTERM or SIGINT. With `watch`, a change to the files counts as a SIGHUP."""
        self.reloads_on_sighup = signals.reloads and not watch
        self._announce()
        seen = self._fingerprint
        while (received := signals.next(_BEAT_SECONDS)) in (None, signal.SIGHUP):
            before, seen = seen, files.fingerprint(self._paths) if watch else self._fingerprint
            # Only once they have stood still for a beat, as they may be half written.
            if received or (watch and before == seen != self._fingerprint):
                self._reload()
            self._scheduler.check_clock()

    def _reload(self) -> None:
        systemd.reloading()
        logs.inform("reloading")
        self._fingerprint = files.fingerprint(self._paths)
        self._loaded = files.read(self._paths)
        self.databases.close()  # new connections have the latest passwords, roles and settings
        self.status_cache.read_anew()
        self._assign()
        self._announce()

    def _assign(self) -> None:
        wanted, runners = self._wanted(), self.runners
        for name, runner in runners.items():
            if name not in wanted and not runner.is_retired:
                runner.is_retired = True
                logs.inform("its file is gone, so it stops and keeps its data", transform=name)
                self._scheduler.call_in(0, runner.assignment.withdraw, f"end {name}", _UPKEEP)
        placed: dict[str, Runner] = {}
        entries = self.status_cache.entries()
        for name, given in wanted.items():
            assignment = Assignment(self.databases, name, given)
            new = Runner(self._scheduler, assignment, self.status_cache.announce)
            runner = runners.setdefault(name, new)
            if name in entries and runner.assignment.keep_for(given, entries[name]):
                assignment = runner.assignment
            parent = assignment.file and (
                assignment.file.config.source.transform
                or max(assignment.file.follows, key=list(wanted).index, default=None)
            )
            runner.parent = placed.get(parent or "")
            runner.assignment, runner.is_retired = assignment, False
            placed[name] = runner
        for runner in runners.values():
            runner.children = [child for child in placed.values() if child.parent is runner]
        self._runners = runners
        for runner in placed.values():
            runner.wake()

    def _announce(self) -> None:
        count = len(self._loaded.files)
        summary = f"running {count} transform{'' if count == 1 else 's'}"
        logs.inform(summary)
        systemd.ready(summary)

    def _wanted(self) -> dict[str, ConfigFile | Invalid]:
        """Parents first. A fault stands for the transforms that its file held, or would hold."""
        good = {file.config.id: file for file in self._loaded.files}
        faulty: dict[str, ConfigFile | Invalid] = {}
        origins = {name: file.path for name, file in good.items()}
        for fault in self._loaded.faults:
            if _is_gone(fault.path):
                logs.failed(fault.error)
                continue
            held = {
                name: path
                for name, path in self._origins.items()
                if name not in good and fault.path in (path, path.parent)
            }
            meant = dict.fromkeys(fault.ids or [fault.path.name], fault.path)
            for name, path in (held or meant).items():
                if name not in origins:
                    faulty[name], origins[name] = fault.error, path
        self._origins = origins
        return faulty | good

    def _beat(self) -> None:
        """Shows that the scheduler works, and notices what commands and other daemons have done."""
        limit = systemd.watchdog_seconds() or float("inf")
        self._scheduler.call_in(min(_BEAT_SECONDS, limit / 3), self._beat, "beat", _UPKEEP)
        self._beaten_at = time.monotonic()
        systemd.alive()
        self.status_cache.read(_BEAT_SECONDS / 4)
        self.status_cache.send_heartbeats()
        entries, runners = self.status_cache.entries(), self.runners
        for name, runner in runners.items():
            if runner.is_busy or runner.failure or runner.revision is None:
                continue
            entry = entries.get(name)
            has_work = entry and entry.record.progress.pending and not entry.definition.is_stopped
            if entry is None or entry.definition.revision != runner.revision or has_work:
                runner.wake()

    def __exit__(self, *_: object) -> None:
        systemd.stopping()
        logs.inform("stopping")
        for runner in self._runners.values():
            runner.is_retired = True
        self.databases.stopping.set()
        self._scheduler.stop()
        deadline = time.monotonic() + _STOP_SECONDS
        while any(r.is_busy for r in self._runners.values()) and time.monotonic() < deadline:
            time.sleep(0.01)


def _is_gone(path: Path) -> bool:
    """Whether a fault is just that a file is not there, or that a folder has none."""
    return not os.path.lexists(path) or (os.path.isdir(path) and os.access(path, os.R_OK))  # noqa: PTH112
