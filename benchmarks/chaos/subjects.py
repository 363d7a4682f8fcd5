"""The table that the writers change, and the transforms that must follow it."""

from dataclasses import dataclass
from typing import Any

BUCKET = "5 seconds"
KEYS = ("a", "b", "c", "d", None)

TABLE = """
    CREATE SEQUENCE ids;
    CREATE TABLE ev (
        id bigint NOT NULL DEFAULT nextval('ids'), ts timestamptz, k text, v int,
        updated_at timestamptz DEFAULT now()
    ) PARTITION BY LIST (k);
    CREATE TABLE ev_ab PARTITION OF ev FOR VALUES IN ('a', 'b');
    CREATE TABLE ev_rest PARTITION OF ev DEFAULT;
    CREATE INDEX ON ev (id);
    CREATE INDEX ON ev (ts);
    CREATE INDEX ON ev (updated_at);
    -- No writer touches this oldest row, so no delete looks like a purge to the brake.
    INSERT INTO ev (id, ts, k, v) VALUES (0, now() - interval '10 days', 'a', 1)
"""


@dataclass(frozen=True)
class Subject:
    id: str
    capture: str
    sync_field: str | None
    is_remote: bool = False
    has_max: bool = False
    """Losing a maximum has its cell rebuilt, which would hide a wrong merge, so most go without."""

    def config(self, frequency: str) -> dict[str, Any]:
        sync: dict[str, Any] = {"capture": self.capture}
        if self.sync_field:
            sync["time"] = {"field": self.sync_field, "delay": "0s"}
        if self.capture == "poll":
            sync["sweep"] = "10%"
        metrics = {"total": {"sum": {"field": "v"}}}
        if self.has_max:
            metrics["most"] = {"max": {"field": "v"}}
        return {
            "source": {"table": "ev", "retention": "forever"},
            "dest": {"url": "${CHAOS_REMOTE_URL}"} if self.is_remote else {},
            "frequency": frequency,
            "sync": sync,
            "pivot": {
                "group_by": {
                    "bucket": {"date_histogram": {"field": "ts", "fixed_interval": "5s"}},
                    "k": {"terms": {"field": "k"}},
                },
                "aggregations": metrics,
            },
        }


SUBJECTS = {
    subject.id: subject
    for subject in (
        Subject("by_time", "triggers", "ts"),
        Subject("by_stamp", "triggers", "updated_at"),
        Subject("all_logged", "triggers", None, has_max=True),
        Subject("polled", "poll", "ts", has_max=True),
        Subject("remote", "triggers", "ts", is_remote=True),
    )
}
