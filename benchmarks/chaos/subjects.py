"""The table that the writers change, and the transforms that must follow it."""

from dataclasses import dataclass
from typing import Any

SECONDS = 5
KEYS = ("a", "b", "c", "d", None)
_LOOKUPS = {"kinds": {"on": {"v": "v"}}, "families": {"on": {"kinds.family": "id"}}}
JOINS = "LEFT JOIN kinds USING (v) LEFT JOIN families ON families.id = family"
"""The same in SQL."""

TABLE = """
    CREATE SEQUENCE ids;
    -- A kill may leave one burst's rows for the next to meet, and `twin` finds rows by id.
    CREATE SEQUENCE burst_ids INCREMENT -1;
    CREATE TABLE ev (
        id bigint NOT NULL DEFAULT nextval('ids'), ts timestamptz, k text, v int,
        updated_at timestamptz DEFAULT now(), w int DEFAULT 1, made_at timestamptz DEFAULT now()
    ) PARTITION BY LIST (k);
    CREATE TABLE ev_ab PARTITION OF ev FOR VALUES IN ('a', 'b');
    CREATE TABLE ev_rest PARTITION OF ev DEFAULT;
    CREATE INDEX ON ev (id);
    CREATE INDEX ON ev (ts);
    CREATE INDEX ON ev (updated_at);
    CREATE INDEX ON ev (made_at);
    CREATE TABLE kinds (v int PRIMARY KEY, family int);
    CREATE TABLE families (id int PRIMARY KEY, k text);
    INSERT INTO kinds SELECT v, v % 3 FROM generate_series(0, 9) v;
    INSERT INTO families VALUES (0, 'a'), (1, 'b'), (2, 'c');
    INSERT INTO ev (id, ts, k, v) VALUES (0, now() - interval '10 days', 'a', 1);
    -- A copy for the transforms that need every row logged. On `ev` they would leave no writer
    -- a chance to pass the watermark, and no burst a chance to close the gate.
    CREATE TABLE twin AS TABLE ev;
    CREATE INDEX ON twin (id);
    CREATE INDEX ON twin (ts);
    CREATE INDEX ON twin (v);
    CREATE FUNCTION copy_to_twin() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF TG_OP = 'INSERT' THEN INSERT INTO twin SELECT NEW.*;
        ELSIF TG_OP = 'DELETE' THEN DELETE FROM twin WHERE id = OLD.id;
        ELSE UPDATE twin SET (ts, k, v) = (NEW.ts, NEW.k, NEW.v) WHERE id = OLD.id; END IF;
        RETURN NULL;
    END $$;
    CREATE TRIGGER copy_to_twin AFTER INSERT OR UPDATE OR DELETE ON ev
    FOR EACH ROW EXECUTE FUNCTION copy_to_twin()
"""


@dataclass(frozen=True)
class Subject:
    id: str
    capture: str
    sync_field: str | None
    is_remote: bool = False
    has_max: bool = False
    """Losing a maximum has its cell rebuilt, which would hide a wrong merge, so most go without."""
    seconds: int = SECONDS
    has_key: bool = True
    summed: str = "v"
    table: str = "ev"
    has_live_view: bool = False
    has_lookups: bool = False
    """If so, its key is that of the family of the kind of its value."""
    has_series: bool = False
    """Only its live view's are compared. That shows the stored ones wherever nothing waits."""

    def config(self, frequency: str) -> dict[str, Any]:
        sync: dict[str, Any] = {"capture": self.capture}
        if self.sync_field:
            sync["time"] = {"field": self.sync_field, "delay": "0s"}
        if self.capture == "poll":
            sync["sweep"] = "10%"
        metrics = {"total": {"sum": {"field": self.summed}}}
        if self.has_max:
            metrics["most"] = {"max": {"field": "v"}}
        if self.has_series:
            metrics["rise"] = {"counter": {"field": "v"}}
            metrics["level"] = {"time_weighted_avg": {"field": "v"}}
        dest = {"url": "${CHAOS_REMOTE_URL}"} if self.is_remote else {}
        lookups = {"lookups": _LOOKUPS} if self.has_lookups else {}
        return {
            "source": {"table": self.table, "retention": "forever", **lookups},
            "dest": dest | ({"live_view": f"{self.id}_now"} if self.has_live_view else {}),
            "frequency": frequency,
            "sync": sync,
            "settings": {"brake": False},  # the writers' deletes would look like a purge
            "pivot": {"group_by": _group_by(self), "aggregations": metrics},
        }


@dataclass(frozen=True)
class Child:
    id: str
    parent: str
    seconds: int
    has_key: bool = True
    is_remote: bool = False
    has_lookups: bool = False
    has_live_view: bool = False

    def config(self, frequency: str) -> dict[str, Any]:
        return {
            "source": {"transform": self.parent},
            "dest": {"live_view": f"{self.id}_now"} if self.has_live_view else {},
            "frequency": frequency,
            "pivot": {"group_by": _group_by(self), "aggregations": "inherit"},
        }


def _group_by(subject: Subject | Child) -> dict[str, Any]:
    bucket = {
        "bucket": {"date_histogram": {"field": "ts", "fixed_interval": f"{subject.seconds}s"}}
    }
    key = "families.k" if subject.has_lookups else "k"
    return bucket | {"k": {"terms": {"field": key}}} if subject.has_key else bucket


SUBJECTS: dict[str, Subject | Child] = {
    subject.id: subject
    for subject in (
        Subject("by_time", "triggers", "ts", has_live_view=True),
        Subject("by_stamp", "triggers", "updated_at", has_live_view=True),
        Subject("all_logged", "triggers", None, has_max=True, table="twin", has_live_view=True),
        Subject("polled", "poll", "ts", has_max=True),
        Subject("remote", "triggers", "ts", is_remote=True),
        Subject("joined", "triggers", "ts", table="twin", has_lookups=True, has_live_view=True),
        Subject("series", "triggers", "ts", has_series=True, has_live_view=True),
        Child("coarser", "by_time", 15),
        Child("keyless", "coarser", 60, has_key=False, has_live_view=True),
        Child("extremes", "all_logged", 15, has_live_view=True),
        Child("longer_series", "series", 15, has_live_view=True),
    )
}
VISITORS = {
    subject.id: subject
    for subject in (
        Subject("the same columns", "triggers", "ts"),
        Subject("another column", "triggers", "ts", summed="w"),
        Subject("another column, all logged", "triggers", None, summed="w"),
        Subject("another time column", "triggers", "made_at"),
    )
}
"""The kinds of transform that come and go. Each has its kind as its description."""
