import os
import re
import socket
import subprocess

import pytest

from tests.support.commands import ROOT
from tests.support.daemon import Daemon, needs
from tests.support.events import TABLE, hourly
from transformd.daemon import systemd

UNIT = ROOT / "systemd" / "transformd.service"


@pytest.fixture
def manager():
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
        channel.settimeout(30)
        yield channel


def test_the_daemon_tells_of_each_stage(db, tmp_path, manager):
    def told():
        while (message := manager.recv(1000).decode()) == "WATCHDOG=1":
            pass
        return message

    db.run(TABLE)
    name = f"transformd-test-{os.getpid()}"
    manager.bind(f"\0{name}")
    env = {"NOTIFY_SOCKET": f"@{name}", "WATCHDOG_USEC": 3_000_000}
    with Daemon(db.url, tmp_path, {"rollup": hourly("poll")}, env=env) as daemon:
        assert told() == "READY=1\nSTATUS=running 1 transform"
        assert [manager.recv(1000), manager.recv(1000)] == [b"WATCHDOG=1"] * 2
        daemon.reload({"other": hourly("poll", id="other")})
        assert re.fullmatch(r"RELOADING=1\nMONOTONIC_USEC=\d+", told())
        assert told() == "READY=1\nSTATUS=running 2 transforms"
        assert daemon.stop() == 0
        assert told() == "STOPPING=1"


def test_the_watchdog_of_another_process_is_left_alone(tmp_path, manager, monkeypatch):
    monkeypatch.chdir(tmp_path)
    manager.bind("notify")
    monkeypatch.setenv("NOTIFY_SOCKET", "notify")
    monkeypatch.setenv("WATCHDOG_USEC", "1000000")
    monkeypatch.setenv("WATCHDOG_PID", str(os.getppid()))
    systemd.alive()
    systemd.stopping()
    assert manager.recv(1000) == b"STOPPING=1"


@needs("systemd-analyze")
def test_the_unit_is_sound_and_confined():
    def analyze(*arguments):
        return subprocess.run(["systemd-analyze", *arguments, UNIT], capture_output=True, text=True)

    verified = analyze("verify")
    assert verified.returncode == 0
    assert UNIT.name not in verified.stdout + verified.stderr
    exposure = re.search(
        r"exposure level for \S+ ([\d.]+)", analyze("security", "--offline=true").stdout
    )
    assert float(exposure[1]) <= 2.0
