"""What all commands share: the choice of database, exit statuses, terminals and pipes."""

import os
import pty
import signal
import subprocess
from contextlib import suppress

import pytest
from psycopg.conninfo import conninfo_to_dict

from tests.support.commands import PROGRAM, environment, invoke, spawn
from tests.support.daemon import eventually
from transformd import __version__


def on_terminal(*arguments, **variables):
    ours, theirs = pty.openpty()
    variables = environment(TERM="xterm", COLUMNS="100", **{"NO_COLOR": "", **variables})
    with subprocess.Popen([*PROGRAM, *arguments], env=variables, stdout=theirs, stderr=theirs):
        os.close(theirs)
        printed = b""
        with suppress(OSError):  # how a terminal says that its other end has closed
            while block := os.read(ours, 65536):
                printed += block
    os.close(ours)
    return printed.decode()


def test_help_lists_the_commands_without_loading_a_heavy_library():
    result = spawn("--help", PYTHONPROFILEIMPORTTIME="1").ok()
    for name in ("init", "plan", "preview", "run", "verify", "erase", "schema"):
        assert f"\n  {name} " in result.out
    loaded = {line.split("|")[-1].strip() for line in result.err.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"sqlalchemy", "pydantic", "psycopg", "fastapi", "numpy", "rich.console"}


def test_a_command_spends_no_time_on_full_garbage_collections():
    script = (
        "import atexit, gc; from transformd.cli import main; "
        "atexit.register(lambda: print(gc.get_stats()[2]['collections'], gc.get_freeze_count() > 0)); "
        "main()"
    )
    done = subprocess.run(
        [PROGRAM[0], "-c", script, "schema"], env=environment(), capture_output=True
    )
    assert done.stdout.endswith(b"\n0 True\n")


def test_version():
    assert invoke("--version").ok().out == f"transformd {__version__}\n"


def test_the_shell_completes_commands_and_options():
    def complete(words):
        cursor = str(len(words.split()) - 1)
        return spawn(_TRANSFORMD_COMPLETE="complete_bash", COMP_WORDS=words, COMP_CWORD=cursor).out

    assert complete("transformd pre").split() == ["preview"]
    assert complete("transformd delete --dr").split() == ["--drop-dest"]


def test_the_option_beats_the_variable_on_either_side_of_the_command(cli, other_db):
    other_db.run("CREATE TABLE elsewhere (name text)")
    assert cli("init", "elsewhere").status == 2
    cli("init", "elsewhere", "--database", other_db.url).ok()
    cli("--database", other_db.url, "init", "elsewhere").ok()


def test_libpq_variables_come_last(cli, db, other_db, monkeypatch):
    other_db.run("CREATE TABLE elsewhere (name text)")
    for key, value in conninfo_to_dict(other_db.url).items():
        monkeypatch.setenv("PGDATABASE" if key == "dbname" else f"PG{key.upper()}", value)
    assert cli("init", "elsewhere").status == 2
    monkeypatch.delenv("TRANSFORMD_DATABASE_URL")
    cli("init", "elsewhere").ok()


def test_a_failure_is_one_line_without_the_password(db):
    result = invoke("init", "sales", "--database", db.url.replace(db.server.password, "hunter2"))
    assert result.status == 1
    (line,) = result.err.splitlines()
    assert "check the role and password" in line
    assert "hunter2" not in line


def test_a_closed_pipe_is_quiet():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [*PROGRAM, "schema"], env=environment(), stdout=writing, stderr=subprocess.PIPE
    )
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.parametrize("command", [["refresh", "daily"], ["run", "daily.yaml", "--once"]])
def test_ctrl_c_ends_a_waiting_command_and_its_statement(db, cli, daily, command):
    cli("run", daily(), "--once").ok()
    db.connect(autocommit=False).execute("LOCK sales")
    waiting = "SELECT count(*) FROM pg_locks WHERE relation = 'sales'::regclass AND NOT granted"
    with subprocess.Popen(
        [*PROGRAM, *command, "--database", db.url],
        env=environment(),
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        eventually(lambda: db.value(waiting))
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1].partition(b";")[0] in (b"", b"stopped")
    assert process.returncode == 130
    eventually(lambda: not db.value(waiting))


def test_values_are_never_markup_or_escapes(db, cli, daily):
    db.run("UPDATE sales SET shop = E'[red]:smile:\\x1b[2J\\t\\n[/]'")
    shown = r"[red]:smile:\x1b[2J\t\n[/]"
    heading, row = cli("preview", daily(), "--limit", 1).ok().out.splitlines()
    assert heading == "day\tshop\tdoc_count\ttotal"
    assert row.split("\t")[1] == shown
    printed = on_terminal("preview", "daily.yaml", "--database", db.url)
    assert shown in printed
    assert "\x1b[2J" not in printed
    assert "─" in printed


def test_letters_that_the_locale_lacks_are_escaped(db, cli, daily):
    db.run("UPDATE sales SET shop = '東'")
    shown = spawn("preview", daily(), "-d", db.url, PYTHONIOENCODING="latin-1").ok().out
    assert "\\u6771" in shown


def test_a_wide_table_is_cut_into_parts_that_repeat_its_keys(db, cli, daily):
    printed = on_terminal("preview", daily("{sum:", "{extended_stats:"), "--database", db.url)
    headings = [line for line in printed.splitlines() if "day" in line]
    assert len(headings) > 1
    assert all("shop" in line for line in headings)
    assert "total_std_deviation" in headings[-1]


def test_a_build_shows_its_progress_only_on_a_terminal(db, cli, daily):
    assert cli("run", daily(), "--once").ok().err == ""
    assert "━" in on_terminal("reset", "daily", "--database", db.url)


def test_colour_is_for_terminals_that_want_it():
    assert "\x1b[31m" in on_terminal("init")
    assert "\x1b" not in on_terminal("init", NO_COLOR="1")
    assert "\x1b" not in invoke("init").err
