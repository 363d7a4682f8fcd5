"""Triggers and logs that 0.2.0 made. A dump would lose their transaction ids, so that version is run."""

import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from pathlib import Path

import pytest

from tests.support.captures import NEWEST, TABLE, entries, is_right, leftovers, merges, summing
from tests.support.daemon import environment, write_configs
from tests.support.events import add
from tests.support.schedules import Died, die, once_after
from transformd.changes.triggers.takeover import OldCapture
from transformd.engine.commands import operations

RELEASE = "44781cf"
LATE = ("10:10", "a", 2)
PUBLISHED = "SELECT schemaname, tablename, attnames::text FROM pg_publication_tables"


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    command = ["git", "archive", RELEASE, "transformd", "migrations"]
    archive = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True)
    if archive.returncode:
        pytest.skip("this needs the repository's history")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extractall(folder)
    return folder


@pytest.fixture
def made(db, release, tmp_path):
    """Has 0.2.0 build some transforms, and gives them as this version takes them."""

    def make(*configs):
        db.run(TABLE)
        add(db, ("10:05", "a", 1), NEWEST)
        write_configs(tmp_path, {config["id"]: config for config in configs})
        command = [sys.executable, "-m", "transformd", "run", "--once", tmp_path]
        subprocess.run(
            command, cwd=release, env=environment(db.url) | {"PYTHONPATH": str(release)}, check=True
        )
        assert db.value(
            "SELECT count(*) FROM pg_trigger WHERE tgrelid = 'ev'::regclass"
        ) == 3 * len(configs)
        return [db.transform(config) for config in configs]

    return make


def test_each_hands_over_its_unread_entries_amid_writes_and_publishes_no_new_table(
    db, other_db, made
):
    remote = summing("remote", "w", dest={"url": other_db.url}, sync={"time": None})
    transforms = made(summing("one"), summing("two", "w"), remote)
    db.as_admin("CREATE PUBLICATION everything FOR ALL TABLES")
    published, writer, is_done = set(db.run(PUBLISHED)), db.connect(), []
    db.run(
        "INSERT INTO ev (ts, k, v) SELECT '2025-01-01 08:10', 'bulk', 1 FROM generate_series(1, 10001)"
    )

    def write():
        while not is_done:
            add(writer, LATE)
            writer.execute("UPDATE ev SET v = v + 1, w = w + 2 WHERE id = 1; SELECT pg_sleep(0.02)")

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(write)
        try:
            were_merged = [merges(transform) for transform in transforms]
        finally:
            is_done.append(True)
    writing.result()
    assert were_merged == [merges(transform) for transform in transforms] == [True] * 3
    assert (
        is_right(db, "one") and is_right(db, "two", "w") and is_right(db, "remote", "w", other_db)
    )
    assert db.value("SELECT count(*) FROM pg_trigger WHERE tgrelid = 'ev'::regclass") == 3
    assert entries(db) == []
    assert set(db.run(PUBLISHED)) < published
    for name in ("one", "two", "remote"):
        operations.delete(db.databases, name)
    assert leftovers(db) == []


def test_a_long_read_holds_up_only_the_dropping_of_the_old_triggers(db, made):
    transforms = made(summing("one"), summing("two"))
    reader = db.connect(autocommit=False)
    reader.execute("TABLE ev")
    for transform in transforms:
        add(db, LATE)
        assert merges(transform) and is_right(db, transform.id)
    assert (
        db.value(
            "SELECT count(*) FROM pg_trigger WHERE tgname ~ '^transformd_' AND tgenabled <> 'D'"
        )
        == 3
    )
    reader.rollback()
    db.run_once(summing("two"))
    assert db.value("SELECT count(*) FROM pg_trigger WHERE tgname ~ '^transformd_'") == 3


def test_what_the_old_log_lacks_is_rebuilt(db, made, monkeypatch):
    names = ("emptied", "disabled", "cut_short", "deleted")
    emptied, disabled, cut_short, _ = made(*map(summing, names))
    tokens = dict(db.run("SELECT id, layout ->> 'token' FROM transformd.definitions"))
    trigger = f"transformd_{tokens['disabled']}_insert"
    db.run(f"ALTER TABLE ev DISABLE TRIGGER {trigger}")
    add(db, LATE)
    db.run(f"ALTER TABLE ev ENABLE ALWAYS TRIGGER {trigger}")
    db.run(f"TRUNCATE transformd.capture_{tokens['emptied']}_log")
    once_after(monkeypatch, OldCapture, "move_entries", die)
    with pytest.raises(Died):
        cut_short.step()
    for transform in (emptied, disabled, cut_short):
        assert not merges(transform) and is_right(db, transform.id)
    for name in reversed(names):
        operations.delete(db.databases, name)
    assert leftovers(db) == []
