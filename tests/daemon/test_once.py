import os
import pty
import subprocess
import sys
from contextlib import suppress

from tests.support.daemon import command, environment, write_configs
from tests.support.events import TABLE, add, hourly, totals
from tests.support.rollups import child


def test_it_does_all_due_work_parents_first_and_says_what_waits(db, tmp_path):
    db.run(TABLE)
    add(db, ("10:05", "a", 1), ("now", "a", 2))
    write_configs(
        tmp_path, {"daily": child(), "rollup": hourly("poll", sync={"time": {"delay": "1h"}})}
    )
    done = command(db.url, "run", tmp_path, "--once")
    assert (done.returncode, done.stderr) == (0, "")
    assert "1 newer row waits" in done.stdout
    add(db, ("08:00", "a", 4))
    assert command(db.url, "run", tmp_path, "--once").returncode == 0
    assert totals(db, "daily") == {("00h", "a"): 5}


def test_a_failure_is_1_and_a_bad_config_2_and_the_others_still_run(db, tmp_path):
    db.run(TABLE)
    add(db, ("10:05", "a", 1))
    failing = hourly("poll", id="failing", source={"where": "1 / (v - 1) > 0"})
    write_configs(tmp_path, {"failing": failing, "rollup": hourly("poll")})
    done = command(db.url, "run", tmp_path, "--once")
    assert (done.returncode, totals(db)) == (1, {("10h", "a"): 1})
    assert "failing: division by zero" in done.stderr

    add(db, ("10:10", "a", 2))
    write_configs(tmp_path, {"bad": hourly("poll", id="bad", source={"table": "evv"})})
    done = command(db.url, "run", tmp_path, "--once")
    assert (done.returncode, totals(db)) == (2, {("10h", "a"): 3})
    assert "bad.yaml:3: source.table" in done.stderr
    assert "Traceback" not in done.stderr


def test_a_terminal_gets_a_progress_bar(db, tmp_path):
    db.run(TABLE)
    add(db, ("10:05", "a", 1))
    write_configs(tmp_path, {"rollup": hourly("poll")})
    screen, terminal = pty.openpty()
    shown = b""
    with (
        subprocess.Popen(
            [sys.executable, "-m", "transformd", "run", tmp_path, "--once"],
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
    assert b"100%" in shown
