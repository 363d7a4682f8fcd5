"""Several transforms on one table, and a look at the capture that they share."""

from tests.support import events

NEWEST = ("12:00", "z", 0)
TABLE = f"{events.TABLE}; ALTER TABLE ev ADD w int DEFAULT 0, ADD note text"


def summing(name, field="v", **changes):
    """With a long period, so that the frontier does not go off to follow the clock in a slow test."""
    pivot = {"aggregations": {"total": {"sum": {"field": field}}}}
    return events.merged(events.hourly("triggers", id=name, frequency="1h", pivot=pivot), changes)


def running(db, *configs, table=TABLE):
    """Transforms that have caught up with two rows. All before noon is late from then on."""
    if table:
        db.run(table)
        events.add(db, ("10:05", "a", 1), NEWEST)
    transforms = [db.transform(config) for config in configs]
    for transform in transforms:
        transform.catch_up()
    return transforms


def merges(transform):
    """Catch up, and give whether that needed no build. An error in the triggers would need one."""
    return not any(run.kind == "build" for run in transform.catch_up().runs)


def part(db, name):
    """The one capture's table or sequence of that name."""
    ((found,),) = db.run(
        "SELECT oid::regclass::text FROM pg_class WHERE relname ~ %s", [f"^capture_.*_{name}$"]
    )
    return found


def entries(db):
    return [text for (text,) in db.run(f"SELECT concat(old, new) FROM {part(db, 'log')}")]


def alarm(db):
    """It changes with any error in the triggers, which a rebuild would otherwise hide."""
    return db.value(f"SELECT last_value FROM {part(db, 'alarm')}")


def is_right(db, name, field="v", dest=None):
    truth = f"""SELECT date_trunc('hour', ts), k, coalesce(sum({field}), 0), count(*) FROM ev GROUP BY 1, 2"""
    shown = (dest or db).run(f"SELECT hour, k, total, doc_count FROM {name}")
    return set(shown) == set(db.run(truth))


def leftovers(db):
    return db.run("""
        SELECT tgname FROM pg_trigger WHERE tgname ~ '^transformd_'
        UNION ALL SELECT proname FROM pg_proc WHERE proname ~ '^capture_'
        UNION ALL SELECT relname FROM pg_class WHERE relname ~ '^capture_'
        UNION ALL SELECT typname FROM pg_type WHERE typname ~ '^capture_'
    """)


def new_role(db, name, options=""):
    role = f"{db.name}_{name}"
    db.as_admin(f"CREATE ROLE {role} LOGIN PASSWORD '{db.server.password}' {options}")
    return role


def copy_of(db, name):
    """Copy a database that nothing else is connected to. Gives the copy's URL."""
    db.connection.close()
    db.databases.default.pool.close()
    with db.connect(db.server.url()) as admin:
        admin.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = %s",
            [db.name],
        )
        admin.execute(f"CREATE DATABASE {db.name}_{name} TEMPLATE {db.name} OWNER app")
    db.connection = db.connect()
    return db.server.url(f"{db.name}_{name}", "app")
