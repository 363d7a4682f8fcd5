"""The real daemon, as a subprocess on a free port."""

import json
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import httpx
import pytest

from tests.support import commands
from tests.support.commands import PROGRAM, ROOT

TOKEN = "operator-token"


def eventually(check, seconds=30):
    """Call `check` until it gives something true, and give that. An exception counts as false."""
    deadline = time.monotonic() + seconds
    while True:
        is_last = time.monotonic() > deadline
        try:
            if result := check():
                return result
        except Exception:
            if is_last:
                raise
        assert not is_last, f"still {result!r} after {seconds}s"
        time.sleep(0.03)


def environment(url, **more):
    """A value of None leaves a variable unset, as are those of the caller's own service manager."""
    unset = dict.fromkeys(["NOTIFY_SOCKET", "WATCHDOG_PID", "WATCHDOG_USEC"])
    chosen = {**commands.environment(), **unset, "TRANSFORMD_DATABASE_URL": url, **more}
    return {name: str(value) for name, value in chosen.items() if value is not None}


def write_configs(folder, configs):
    """By id, each as plain data or as a file's text. None removes the file."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, config in configs.items():
        path = folder / f"{name}.yaml"
        if config is None:
            path.unlink()
        else:
            path.write_text(config if isinstance(config, str) else json.dumps(config, indent=1))


class Daemon:
    """`with Daemon(db.url, tmp_path, {"rollup": config}) as daemon:` starts it and waits until ready.

    Several may share a folder. `http` is a client that sends the API token.
    """

    def __init__(self, url, folder, configs=None, *, arguments=(), env=None, ready=True):
        self.folder = Path(folder) / "configs"
        self.command = PROGRAM
        self._log = Path(folder) / f"daemon-{time.monotonic_ns()}.log"
        self._arguments = ["run", self.folder, "--listen", "127.0.0.1:0", *arguments]
        self._environment = environment(url, **{"TRANSFORMD_API_TOKEN": TOKEN, **(env or {})})
        self._probe = "/readyz" if ready else "/healthz"
        write_configs(self.folder, configs or {})

    def __enter__(self):
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [*self.command, *self._arguments],
                env=self._environment,
                cwd=ROOT,
                stdout=log,
                stderr=log,
            )
        self.http = httpx.Client(
            headers={"Authorization": f"Bearer {TOKEN}"}, timeout=120, trust_env=False
        )
        try:
            eventually(lambda: self._port() or self.process.poll() is not None, 60)
            assert self._port(), self.log
            self.url = self.http.base_url = f"http://127.0.0.1:{self._port()}"
            eventually(lambda: self.http.get(self._probe).is_success)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.http.close()
        self.process.kill()
        self.process.wait()
        print(self.log[-4000:], file=sys.stderr)  # noqa: T201 (shown if the test fails)

    @property
    def log(self):
        return self._log.read_text()

    def stop(self, number=signal.SIGTERM):
        """Gives the exit status."""
        self.process.send_signal(number)
        return self.process.wait(30)

    def reload(self, configs=None):
        """Returns once the files have been read. They are applied soon after."""
        write_configs(self.folder, configs or {})
        before = len(re.findall(r"running \d+ transform", self.log))
        self.process.send_signal(signal.SIGHUP)
        eventually(lambda: len(re.findall(r"running \d+ transform", self.log)) > before)

    def stats(self, transform_id="rollup"):
        return _body(self.http.get(f"/_transform/{transform_id}/_stats"))["transforms"][0]

    def health(self, transform_id="rollup"):
        return self.stats(transform_id)["health"]["status"]

    def post(self, action, transform_id="rollup", **query):
        return _body(self.http.post(f"/_transform/{transform_id}/{action}", params=query))

    def catch_up(self, transform_id="rollup", *, sweep=False):
        """With `sweep`, every bucket is read again, which polling needs to find late changes."""
        return self.post("_schedule_now", transform_id, wait=True, sweep=sweep)

    def _port(self):
        return (found := re.search(r"status page is at http://\S+:(\d+)/", self.log)) and found[1]


def _body(response):
    assert response.is_success, response.text
    return response.json()


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")
