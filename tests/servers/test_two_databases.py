"""`source.url` and `dest.url`: each change applies once, whichever side fails."""

import subprocess
import sys

import psycopg
import pytest

from tests.support import events
from tests.support.daemon import Daemon, environment, eventually
from tests.support.outages import hold_back_commits, restart
from tests.support.schedules import leave_out, log_size, once_after, started, with_and_without
from transformd.changes.triggers.feed import TriggerFeed
from transformd.changes.triggers.subscription import Subscription
from transformd.engine.checkpoint.run import Checkpoint
from transformd.engine.commands import operations
from transformd.engine.storage.cells import CellWriter
from transformd.engine.transform import Transform

FIRST, ON_TIME, LATE = ("10:05", "a", 1), ("10:30", "a", 2), ("10:01", "a", 4)


def sending_to(dest, capture="triggers"):
    return events.hourly(capture, frequency="1h", dest={"url": dest.url})


def end_transactions(db):
    """Those of transformd, as a crash would, and sooner."""
    ended = db.run(
        "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE "
        "datname = current_database() AND application_name = 'transformd' AND xact_start < now()"
    )
    assert ended


@pytest.mark.parametrize("side", ["source", "dest"])
@pytest.mark.parametrize(
    "moment", [(CellWriter, "merge"), (Checkpoint, "run")], ids=["merge", "commit"]
)
@pytest.mark.wide(after=1)
def test_a_side_that_fails_in_a_checkpoint(db, other_db, monkeypatch, capture, side, moment):
    transform = started(db, sending_to(other_db, capture), FIRST)
    events.add(db, ON_TIME, LATE)
    once_after(monkeypatch, *moment, lambda: end_transactions(db if side == "source" else other_db))
    with pytest.raises(psycopg.OperationalError):
        transform.step(sweep=False)
    assert other_db.status("rollup")["health"] == "yellow"
    operations.run_once(transform)
    assert events.totals(other_db) == {("10h", "a"): 7}
    assert other_db.status("rollup")["health"] == "green"
    assert capture == "poll" or log_size(db, transform) == 0


def test_an_entry_that_comes_after_the_snapshot_is_not_trimmed(db, other_db, monkeypatch):
    transform = started(db, sending_to(other_db), FIRST)
    events.add(db, LATE)
    once_after(monkeypatch, Checkpoint, "finish", lambda: events.add(db, LATE))
    transform.step()
    assert log_size(db, transform) == 1
    transform.step()
    assert events.totals(other_db) == {("10h", "a"): 9}


@with_and_without
def test_the_beat_makes_the_source_keep_what_was_counted(spare_db, db, monkeypatch, is_kept):
    transform = started(spare_db, sending_to(db), FIRST)
    if not is_kept:
        leave_out(monkeypatch, TriggerFeed, "secure")
        leave_out(monkeypatch, TriggerFeed, "offer_beat", transform.step().record.progress.log.beat)
    crash = hold_back_commits(spare_db)
    spare_db.run("SET synchronous_commit = off")
    events.add(spare_db, ON_TIME)
    transform.step()
    crash()
    assert events.totals(db) == {("10h", "a"): 3}
    assert spare_db.value("SELECT sum(v) FROM ev") == (3 if is_kept else 1)


def test_a_source_that_crashes_just_before_the_beat(spare_db, db, monkeypatch):
    transform = started(spare_db, sending_to(db), FIRST)
    crash = hold_back_commits(spare_db)
    spare_db.run("SET synchronous_commit = off")
    events.add(spare_db, ON_TIME)
    once_after(monkeypatch, Checkpoint, "finish", crash)
    with pytest.raises(psycopg.OperationalError):
        transform.step()
    assert spare_db.value("SELECT sum(v) FROM ev") == 1
    assert events.totals(db) == {("10h", "a"): 1}


def test_a_destination_that_commits_lazily_loses_nothing(db, spare_db):
    spare_db.run(f"ALTER DATABASE {spare_db.name} SET synchronous_commit = off")
    transform = started(db, sending_to(spare_db), FIRST)
    spare_db.as_admin("CHECKPOINT")
    crash = hold_back_commits(spare_db)
    events.add(db, LATE)
    transform.step()
    crash()
    assert events.totals(spare_db) == {("10h", "a"): 5}


@with_and_without
def test_a_destination_that_is_restored_from_a_backup(db, spare_db, monkeypatch, is_kept):
    def as_admin(*statements):
        db.databases.at(spare_db.url).pool.close()
        spare_db.connection.close()
        with psycopg.connect(spare_db.server.url(), autocommit=True) as admin:
            for statement in statements:
                admin.execute(statement)
        spare_db.connection = spare_db.connect()

    transform, name = started(db, sending_to(spare_db), FIRST), spare_db.name
    if not is_kept:
        leave_out(monkeypatch, TriggerFeed, "check_place")
        monkeypatch.setattr(Subscription, "with_own_row", lambda same, home, beat: same)
        leave_out(monkeypatch, TriggerFeed, "offer_beat", transform.step().record.progress.log.beat)
    as_admin(f"CREATE DATABASE backup TEMPLATE {name} OWNER app")
    events.add(db, LATE)
    transform.catch_up()
    as_admin(f"DROP DATABASE {name}", f"ALTER DATABASE backup RENAME TO {name}")
    transform.catch_up()
    assert events.totals(spare_db) == {("10h", "a"): 5 if is_kept else 1}


def test_a_source_elsewhere_that_crashes(db, spare_db, capture):
    spare_db.run(events.TABLE)
    events.add(spare_db, FIRST)
    transform = db.transform(events.hourly(capture, source={"url": spare_db.url}))
    transform.catch_up()
    events.add(spare_db, ON_TIME, LATE)
    restart(spare_db)
    operations.run_once(transform)
    assert events.totals(db) == {("10h", "a"): 7}


def test_a_stored_url_borrows_a_password_that_works(db, other_db):
    transform = started(db, sending_to(other_db), FIRST)
    with pytest.raises(psycopg.OperationalError):
        wrong = other_db.url.replace(db.server.password, "wrong")
        db.run_once(events.hourly("poll", id="other", dest={"url": wrong}))
    events.add(db, LATE)
    Transform.open(db.databases, transform.id).catch_up()
    assert events.totals(other_db) == {("10h", "a"): 5}


def test_no_password_is_stored_logged_or_shown(db, other_db, spare_db, tmp_path):
    wrong = "not-the-password"
    spare_db.run(events.TABLE)
    events.add(spare_db, FIRST)
    config = events.hourly("triggers", source={"url": spare_db.url}, dest={"url": other_db.url})
    refused = spare_db.url.replace(spare_db.server.password, wrong)
    configs = {"rollup": config, "refused": events.hourly("poll", source={"url": refused})}
    with Daemon(db.url, tmp_path, configs, ready=False) as daemon:
        eventually(lambda: events.totals(other_db) == {("10h", "a"): 1})
        eventually(lambda: "password" in daemon.stats("refused")["reason"])
        routes = ["/", "/metrics", "/_transform", "/_transform/_stats", "/_transform/rollup/_runs"]
        texts = [*(daemon.http.get(route).text for route in routes), daemon.log]
    for arguments in (["status", "--json"], ["plan", daemon.folder, "--sql"]):
        command = [sys.executable, "-m", "transformd", *arguments]
        done = subprocess.run(command, env=environment(db.url), capture_output=True, text=True)
        texts.append(done.stdout + done.stderr)
    texts += [each.server.run("pg_dump", each.admin_url) for each in (db, other_db, spare_db)]
    assert f"127.0.0.1:{spare_db.server.port}" in texts[-2]
    for password in (wrong, db.server.password, spare_db.server.password):
        assert not [text for text in texts if password in text]
