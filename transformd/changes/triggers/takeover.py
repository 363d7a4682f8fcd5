"""Taking over the triggers and the log that 0.2.0 made for one transform alone.

The triggers are swapped under the table's lock, so each change is in the old log or in the shared
one. The unread entries move afterwards, with no lock. If the table has no capture yet, the old log
becomes its log: a new table would stop the subscribers of a publication that covers our schema.
"""

from dataclasses import dataclass

from transformd import sql
from transformd.changes.catalog import Survey
from transformd.changes.triggers import capture, ddl
from transformd.changes.triggers.names import EVENTS, Names
from transformd.changes.triggers.subscription import lock_carriers
from transformd.compiler.logged import Log, unseen_by
from transformd.compiler.statement import Statement
from transformd.progress.parts import LogCursor
from transformd.store.catalog import Relation
from transformd.store.connections import Row, Session
from transformd.store.locks import lock_briefly
from transformd.time.instants import MILLISECOND

_SEQUENCES = ("number", "limit", "beat", "watermark")
_BEAT_STEP = 2
_OWN_TRIGGERS = Statement.fixed("""
    SELECT tgname::text, tgrelid FROM pg_trigger
    WHERE starts_with(tgname, %(prefix)s::text) AND tgparentid = 0
""")
_TRIGGERS = Statement.fixed("""
    SELECT tgrelid, sum(xmin::text::bigint)::bigint, count(*) FILTER (WHERE tgenabled = 'A')
    FROM pg_trigger WHERE starts_with(tgname, %(prefix)s::text) GROUP BY 1
""")


@dataclass(frozen=True)
class OldCapture:
    session: Session
    names: Names
    """Its capture's name is the transform's token."""

    def exists(self) -> bool:
        """Also if only its log is left, after a takeover that was cut short."""
        parts = capture.parts_of(self.session, self.names)
        return bool(parts) and ("write" in parts or "readers" not in parts)

    def lock(self, source: Relation) -> None:
        """Keep writers out. Readers may go on, unless the triggers have ended up on another table."""
        if any(oid != source.oid for _, oid in self._triggers()):
            lock_carriers(self.session, self.names)
        lock_briefly(self.session, source.table.qualified, "SHARE ROW EXCLUSIVE")

    def is_whole(self, cursor: LogCursor, frontier: int | None, *, is_local: bool) -> bool:
        """Whether its log has every change since the cursor. `frontier` is None with no sync field."""
        names, parts = self.names, capture.parts_of(self.session, self.names)
        if not parts.keys() >= {"log", "write", *_SEQUENCES} or capture.damaged(parts):
            return False
        log = f"'{names('log')}'::regclass"
        values = (f"coalesce({names.last_value(p)}, -1)" for p in _SEQUENCES)
        number, limit, beat, watermark, was_never_emptied, next_xid = self.session.one(
            Statement(
                f"SELECT {', '.join(values)}, pg_relation_filenode({log}) = {log}, "
                "pg_snapshot_xmax(pg_current_snapshot())::text::bigint"
            )
        )
        return bool(
            was_never_emptied
            and number <= cursor.log_limit <= limit
            and (is_local or 0 <= beat - cursor.beat <= _BEAT_STEP)
            and (frontier is None or watermark * MILLISECOND >= frontier)
            and next_xid >= int(cursor.snapshot.split(":")[1])
        )

    def surveyed(self, survey: Survey) -> Survey:
        """With its members' fingerprints as 0.2.0 stored them."""
        rows = self.session.run(_TRIGGERS, {"prefix": self.names.trigger_prefix})
        return survey.with_triggers(
            {oid: total for oid, total, enabled in rows if enabled == len(EVENTS)}
        )

    def disable(self, source: Relation) -> None:
        """Dropping them would have to wait for the table's readers too."""
        table = source.table.qualified
        ours = (name for name, oid in self._triggers() if oid == source.oid)
        self.session.script(*(f"ALTER TABLE {table} DISABLE TRIGGER {name}" for name in ours))

    def move_entries(self, columns: list[str], since: str, until: str, to: Log) -> None:
        """Hand the entries between two snapshots to one reader, as this transaction's own.

        `columns` are those of the old images, in order.
        """
        places = {to.slots[name]: place for place, name in enumerate(columns, 1)}
        audience = sql.render(sql.literal(f"[0:0]={sql.array_text([to.reader])}", "text[]"))

        def moved(image: str) -> str:
            slots = range(1, max(places, default=0) + 1)
            items = (f"{image}[{places[slot]}]" if slot in places else "NULL" for slot in slots)
            return f"CASE WHEN {image} IS NOT NULL THEN {audience} || ARRAY[{', '.join(items)}]::text[] END"

        self.session.run(
            Statement.fixed(f"""
                WITH taken AS (
                    DELETE FROM {self.names("log")}
                    WHERE NOT {unseen_by("%(until)s::pg_snapshot")} AND {unseen_by("%(since)s::pg_snapshot")}
                    RETURNING *
                )
                INSERT INTO transformd.{to.name}
                SELECT pg_current_xact_id(), logged_at,
                       CASE WHEN buckets IS NULL THEN {moved("old")} ELSE {audience} END, {moved("new")},
                       buckets, -rows_kept, member
                FROM taken
            """),
            {"since": since, "until": until},
        )

    def empty(self) -> None:
        if "log" in capture.parts_of(self.session, self.names):
            self.session.script(f"DELETE FROM {self.names('log')}")

    def drop(self) -> None:
        lock_carriers(self.session, self.names)
        self.session.script(ddl.drop(self.names))

    def _triggers(self) -> list[Row]:
        return self.session.run(_OWN_TRIGGERS, {"prefix": self.names.trigger_prefix})
