import os
import pty
import signal
import subprocess
from contextlib import suppress

import pytest

from tests.support.clock import set_clock
from tests.support.commands import PROGRAM, invoke
from tests.support.daemon import environment, eventually, write_configs
from tests.support.events import TABLE, add, hourly, merged, totals
from tests.support.rollups import child
from tests.support.schedules import waiting_backends


def test_it_does_all_due_work_parents_first_and_says_what_waits(db, tmp_path):
    db.run(TABLE)
    add(db, ("10:05", "a", 1), ("now", "a", 2))
    write_configs(
        tmp_path, {"daily": child(), "rollup": hourly("poll", sync={"time": {"delay": "1h"}})}
    )
    done = invoke("-d", db.url, "run", tmp_path, "--once")
    assert (done.status, done.err) == (0, "")
    assert "1 newer row waits" in done.out
    add(db, ("08:00", "a", 4))
    assert invoke("-d", db.url, "run", tmp_path, "--once").status == 0
    assert totals(db, "daily") == {("00h", "a"): 5}


def test_a_failure_is_1_and_a_bad_config_2_and_the_others_still_run(db, tmp_path):
    db.run(TABLE)
    add(db, ("10:05", "a", 1))
    failing = hourly("poll", id="failing", source={"where": "1 / (v - 1) > 0"})
    write_configs(tmp_path, {"failing": failing, "rollup": hourly("poll")})
    done = invoke("-d", db.url, "run", tmp_path, "--once")
    assert (done.status, totals(db)) == (1, {("10h", "a"): 1})
    assert "failing: division by zero" in done.err

    add(db, ("10:10", "a", 2))
    write_configs(tmp_path, {"bad": hourly("poll", id="bad", source={"table": "evv"})})
    done = invoke("-d", db.url, "run", tmp_path, "--once")
    assert (done.status, totals(db)) == (2, {("10h", "a"): 3})
    assert "bad.yaml:3: source.table" in done.err
    assert "Traceback" not in done.err


def test_a_terminal_gets_a_progress_bar(db, tmp_path):
    db.run(TABLE)
    add(db, ("10:05", "a", 1))
    write_configs(tmp_path, {"rollup": hourly("poll")})
    screen, terminal = pty.openpty()
    shown = b""
    with (
        subprocess.Popen(
            [*PROGRAM, "run", tmp_path, "--once"],
            env=environment(db.url, TERM="xterm"),
            stdout=terminal,
            stderr=terminal,
        ) as process,
        suppress(OSError),  # as the terminal closes
    ):
        os.close(terminal)
        while part := os.read(screen, 4096):
            shown += part
    os.close(screen)
    assert process.returncode == 0
    assert "rollup \x1b" in shown.decode()
    assert "━" in shown.decode()


@pytest.mark.parametrize("command", [("run", "configs"), ("demo",)])
def test_windows_is_refused_in_plain_words(monkeypatch, command):
    monkeypatch.delattr(signal, "SIGHUP")
    done = invoke(*command)
    assert (done.status, "does not support Windows" in done.err) == (1, True)


def test_a_signal_says_that_finished_work_is_kept(db, tmp_path):
    db.run(TABLE)
    write_configs(tmp_path, {"rollup": hourly("poll")})
    db.connect(autocommit=False).execute("LOCK ev")
    command = [*PROGRAM, "run", tmp_path, "--once"]
    with subprocess.Popen(command, env=environment(db.url), stderr=subprocess.PIPE) as process:
        eventually(lambda: waiting_backends(db))
        process.terminate()
        assert b"what was finished is kept" in process.communicate()[1]
    assert process.returncode == 1


def test_the_last_good_definition_runs_when_the_file_does_not_apply(db, other_db, tmp_path):
    set_clock(db, "2025-01-05 12:00")
    db.run(TABLE)
    add(db, ("10:05", "a", 1))
    good = hourly("triggers", source={"retention": "1d"})
    cases = [
        (good, 0, "green"),
        (merged(good, {"dest": {"url": other_db.url}}), 1, "yellow"),
        (merged(good, {"source": {"table": "evv"}}), 2, "yellow"),
        (good, 0, "green"),
        (good | {"frequncy": "1s"}, 2, "green"),
    ]
    for total, (config, status, health) in enumerate(cases, start=1):
        add(db, ("2025-01-05 10:05", "a", 1))
        write_configs(tmp_path, {"rollup": config})
        done = invoke("-d", db.url, "run", tmp_path, "--once")
        assert (done.status, db.status("rollup")["health"]) == (status, health), done.err
        assert totals(db) == {("10h", "a"): 1, ("2025-01-05 10h", "a"): total}
