"""The readers of a log: what each needs, and how far it has come. The slowest decides what is trimmed.

A reader's row only follows its destination, so it may be behind but never ahead. A reader that has
left too many entries unread *lapses*: whoever trims next deletes its row, and it must join again.

The *beat* is a random number that a row and its destination both hold. If they disagree, one of the
two databases has been restored, or a copy of the destination has been reading under the same id.
Between two databases, a checkpoint offers the next beat before the destination commits, and
confirms it afterwards.
"""

from dataclasses import dataclass
from typing import NamedTuple

from pydantic import TypeAdapter

from transformd.changes.triggers.design import MOST_ENTRIES, Needs
from transformd.changes.triggers.names import Names
from transformd.changes.triggers.writing import alarm
from transformd.compiler.statement import Parameters, Statement
from transformd.store.connections import Row, Session

_NEEDS = TypeAdapter(Needs)
_IDENTITY = Statement("""
    SELECT concat_ws(' ', (SELECT oid FROM pg_database WHERE datname = current_database()),
                     (SELECT oid FROM pg_namespace WHERE nspname = 'transformd')),
           pg_postmaster_start_time()
""")


class Reader(NamedTuple):
    id: str
    transform: str
    home: str
    role: str | None
    """As SQL, unless it has been dropped."""
    needs: Needs
    mark: str
    beats: tuple[int, int] = (0, 0)

    @property
    def token(self) -> str:
        """The transform's, which its copies share."""
        return self.id.split("-")[0]


def home_of(dest: Session, source: Session) -> str:
    """Tells a destination's database from a dump or a template of it. Empty for the source's own."""
    here, there = dest.one(_IDENTITY), source.one(_IDENTITY)
    return "" if here == there else str(here[0])


@dataclass(frozen=True)
class Readers:
    session: Session
    names: Names

    def every(self) -> list[Reader]:
        rows = self._run("""
            SELECT id, transform, home, to_regrole(quote_ident(role))::text, needs, mark, beat, next_beat
            FROM {readers} ORDER BY id
        """)
        return [
            Reader(id_, transform, home, role, _NEEDS.validate_json(needs), mark, (beat, next_beat))
            for id_, transform, home, role, needs, mark, beat, next_beat in rows
        ]

    def join(self, reader: Reader, seen: str | None = None) -> str:
        """Gives this moment's snapshot. The log keeps what that does not see, or `seen` if given."""
        self.remove(reader.id)
        # An entry that is visible though its transaction is not came from another cluster.
        self._run("DELETE FROM {log} WHERE xid >= pg_snapshot_xmax(pg_current_snapshot())")
        ((snapshot,),) = self._run(
            """
            INSERT INTO {readers} VALUES (%(id)s, %(transform)s, %(home)s, current_user, %(needs)s, %(mark)s,
                coalesce(%(seen)s::pg_snapshot, pg_current_snapshot()), %(limit)s::bigint, 0, 0)
            RETURNING pg_current_snapshot()::text
            """,
            id=reader.id,
            transform=reader.transform,
            home=reader.home,
            needs=_NEEDS.dump_json(reader.needs).decode(),
            mark=reader.mark,
            seen=seen,
            limit=self._make_room(),
        )
        return str(snapshot)

    def remove(self, *ids: str) -> None:
        for each in ids:
            self._run("DELETE FROM {readers} WHERE id = %(id)s::text", id=each)

    def rename(self, reader: str, transform: str) -> None:
        self._run(
            "UPDATE {readers} SET transform = %(transform)s WHERE id = %(id)s::text",
            id=reader,
            transform=transform,
        )

    def renew(self, reader: str) -> None:
        """Let the log take as many entries again as a reader may leave unread."""
        self._run(
            "UPDATE {readers} SET lapses_at = %(limit)s::bigint WHERE id = %(id)s::text",
            id=reader,
            limit=self._make_room(),
        )

    def offer(self, reader: str, beat: int, next_beat: int) -> bool:
        """False if the row has gone, or another has moved it."""
        offered = self._run(
            """
            UPDATE {readers} SET beat = %(beat)s::bigint, next_beat = %(next)s::bigint
            WHERE id = %(id)s::text AND %(beat)s::bigint IN (beat, next_beat) RETURNING true
            """,
            id=reader,
            beat=beat,
            next=next_beat,
        )
        return bool(offered)

    def advance(self, reader: str, beat: int, snapshot: str) -> None:
        self._run(
            """
            UPDATE {readers} SET beat = next_beat, seen = %(seen)s::pg_snapshot
            WHERE id = %(id)s::text AND next_beat = %(beat)s::bigint
            """,
            id=reader,
            beat=beat,
            seen=snapshot,
        )

    def trim(self) -> bool:
        """Remove the readers that have lapsed, and the entries that all others have seen.

        It waits for nobody. Gives whether any reader lapsed.
        """
        ((has_lapsed,),) = self._run(f"""
            WITH lapsed AS (
                DELETE FROM {{readers}} WHERE id IN (
                    SELECT id FROM {{readers}} WHERE lapses_at < {self.names.last_value("number")}
                    FOR UPDATE SKIP LOCKED)
                RETURNING id
            ), cursors AS (
                SELECT seen FROM {{readers}} WHERE id NOT IN (SELECT id FROM lapsed)
            ), trimmed AS (
                DELETE FROM {{log}} WHERE ctid = ANY(ARRAY(
                    SELECT ctid FROM {{log}}
                    WHERE xid < coalesce((SELECT min(pg_snapshot_xmax(seen)) FROM cursors),
                                         pg_snapshot_xmax(pg_current_snapshot()))
                      AND xid <> ALL(ARRAY(SELECT pg_snapshot_xip(seen) FROM cursors))
                    FOR UPDATE SKIP LOCKED))
            )
            SELECT EXISTS (SELECT FROM lapsed)
        """)
        return bool(has_lapsed)

    def behind(self, reader: str) -> list[str]:
        """The transforms that have yet to read some entry which a reader has read."""
        rows = self._run(
            """
            SELECT r.transform FROM {readers} r, {readers} own WHERE own.id = %(id)s::text AND EXISTS (
                SELECT FROM {log} WHERE pg_visible_in_snapshot(xid, own.seen)
                                    AND NOT pg_visible_in_snapshot(xid, r.seen))
            """,
            id=reader,
        )
        return [name for (name,) in rows]

    def close(self) -> None:
        """With no reader left, have the log take nothing more."""
        self._run(f"SELECT setval('{self.names('limit')}', 0)")
        self.trim()

    def sound_alarm(self) -> int:
        """Have every reader rebuild. Gives the alarm's new value."""
        return int(self._run("SELECT " + alarm(f"'{self.names('alarm')}'"))[0][0])

    def alarm(self) -> int:
        """Its value. One that was never set, or that a crash has reset, is set first."""
        ((value,),) = self._run(f"SELECT {self.names.last_value('alarm')}")
        return int(value or self.sound_alarm())

    def raise_to(self, part: str, value: int) -> None:
        """Sequences change at once, for every isolation level. This one must never move back.

        Ending the block by an error frees the lock before other readers can notice it, and undoes no
        `setval`. A `ROLLBACK TO` would too, but psycopg drops all prepared statements when it sees one.
        """
        sequence = self.names(part)
        self.session.script(f"""DO $$ BEGIN
            PERFORM pg_advisory_xact_lock(hashtextextended('{sequence}', 0));
            PERFORM setval('{sequence}', greatest({self.names.last_value(part)}, {value:d}));
            RAISE SQLSTATE 'TD002';
        EXCEPTION WHEN SQLSTATE 'TD002' THEN END $$""")

    def _make_room(self) -> int:
        ((number,),) = self._run(
            f"SELECT coalesce({self.names.last_value('number')}, setval('{self.names('number')}', 0))"
        )
        self.raise_to("limit", number + MOST_ENTRIES)
        return int(number) + MOST_ENTRIES

    def _run(self, text: str, **parameters: str | int | None) -> list[Row]:
        named = text.format(readers=self.names("readers"), log=self.names("log"))
        given: Parameters = parameters
        return self.session.run(Statement.indexed(named), given)
