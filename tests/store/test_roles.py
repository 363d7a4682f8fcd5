"""Logins that come and go, as members of the role that owns everything."""

import pytest

from tests.support.commands import invoke
from tests.support.daemon import Daemon, eventually, write_configs
from tests.support.events import TABLE, add, hourly, totals


def member(db, name, options="IN ROLE app"):
    role = f"{db.name}_{name}"
    db.as_admin(f"CREATE ROLE {role} LOGIN PASSWORD '{db.server.password}' {options}")
    return role


def run_as(db, role, folder, configs):
    write_configs(folder, configs)
    return invoke("run", folder, "--once", "-d", db.server.url(db.name, role))


def cut_connections(db):
    db.as_admin(f"""SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
                    WHERE datname = '{db.name}' AND application_name = 'transformd'""")


@pytest.mark.parametrize("inheriting", ["INHERIT", "NOINHERIT"])
def test_members_take_turns_and_are_dropped(db, tmp_path, inheriting):
    db.run(TABLE)
    configs = {}
    for total, capture in enumerate(["triggers", "poll", "triggers"], start=1):
        role = member(db, total, f"{inheriting} IN ROLE app")
        configs[f"r{total}"] = hourly(capture, id=f"r{total}")
        add(db, ("10:05", "a", 1))
        run_as(db, role, tmp_path, configs).ok()
        db.as_admin(f"DROP ROLE {role}")
        assert [totals(db, name) for name in configs] == [{("10h", "a"): total}] * total


def test_a_member_with_rights_of_its_own_keeps_them(db, tmp_path):
    role = member(db, "own")
    db.as_admin(f"{TABLE}; INSERT INTO ev VALUES (1, '2025-01-01 10:05Z', 'a', 1)")
    db.as_admin(f"GRANT SELECT ON ev TO {role}")
    for _ in range(2):
        run_as(db, role, tmp_path, {"rollup": hourly("poll")}).ok()
    assert db.as_admin("SELECT total FROM rollup") == [(1,)]


def test_a_login_that_does_not_inherit_reads_another_database(db, other_db, tmp_path):
    other_db.run(TABLE)
    add(other_db, ("10:05", "a", 1))
    url = db.server.url(other_db.name, member(db, "reader", "NOINHERIT IN ROLE app"))
    run_as(db, "app", tmp_path, {"rollup": hourly("poll", source={"url": url})}).ok()
    assert totals(db) == {("10h", "a"): 1}


def test_a_running_daemon_follows_a_new_password_and_a_new_login(db, tmp_path):
    passwords, services = tmp_path / "pgpass", tmp_path / "services"
    passwords.touch(0o600)

    def log_in(role, password):
        db.as_admin(f"ALTER ROLE {role} PASSWORD '{password}'")
        escaped = password.replace(":", r"\:")
        passwords.write_text(f"*:*:*:{role}:{escaped}\n")
        services.write_text(f"[shop]\nuser={role}\n")

    db.run(TABLE)
    first, second = member(db, "first"), member(db, "second")
    log_in(first, "one")
    url = f"postgresql://127.0.0.1:{db.server.port}/{db.name}?service=shop&passfile={passwords}"
    env = {"PGSERVICEFILE": services}
    with Daemon(url, tmp_path, {"rollup": hourly("triggers")}, env=env) as daemon:
        daemon.catch_up()
        log_in(first, "db:5432/?Action=connect&Token=" + "x" * 900)
        cut_connections(db)
        add(db, ("10:05", "a", 1))
        eventually(lambda: totals(db) == {("10h", "a"): 1})

        log_in(second, "two")
        db.as_admin(f"DROP ROLE {first}")  # whose connections stay open
        add(db, ("10:10", "a", 2))
        eventually(lambda: totals(db) == {("10h", "a"): 3})
        eventually(lambda: daemon.health() == "green")


def plan_as(db, role, folder, config):
    write_configs(folder, {"rollup": config})
    return invoke("plan", folder, "--json", "-d", db.server.url(db.name, role))


def test_a_read_only_role_plans_and_is_told_what_a_run_needs(db, tmp_path, capture):
    db.run(TABLE)
    reader = member(db, "reader", "IN ROLE pg_read_all_data")
    db.as_admin(f"ALTER ROLE {reader} SET default_transaction_read_only = on")
    for action in ("create", "keep"):
        (found,) = plan_as(db, reader, tmp_path, hourly(capture)).ok().json()["transforms"]
        assert found["action"] == action
        assert "can plan it, but not run it" in found["warnings"][0]
        db.run_once(hourly(capture))


def test_a_stranger_is_told_the_grants_to_plan_and_to_run(db, tmp_path):
    db.run(TABLE)
    db.run_once(hourly("triggers"))
    role = member(db, "stranger", "")
    db.run(f"GRANT SELECT ON ev TO {role}")
    refused = plan_as(db, role, tmp_path, hourly("triggers"))
    assert refused.status == 2
    db.as_admin(refused.err.split("plan: ")[1].split(". ")[0])
    plan_as(db, role, tmp_path, hourly("triggers")).ok()
    db.as_admin(refused.err.split("run: ")[1])
    run_as(db, role, tmp_path, {}).ok()
