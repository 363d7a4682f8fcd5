"""What a reader asks of its log."""

from dataclasses import dataclass
from functools import cached_property

from transformd import sql
from transformd.changes.triggers.design import Time
from transformd.changes.triggers.names import Names, watermark
from transformd.compiler.logged import Log, unseen_by, ways_unseen_by
from transformd.compiler.statement import Statement, marker
from transformd.expressions.times import TimeColumn
from transformd.store.connections import Session

SERVER_RUN = "concat(pg_postmaster_start_time(), pg_stat_get_bgwriter_stat_reset_time())"
"""Changes when the server restarts or recovers from a crash."""
_UNSEEN = unseen_by(marker("snapshot", "pg_snapshot"))
_MOST_COUNTED = 100_000


def count_unread(
    session: Session, names: Names, log: Log | None, snapshot: str
) -> tuple[int | None, int]:
    """Since when entries have waited, and how many. `log` is None for one of 0.2.0."""
    query = Statement.of(f"""
        SELECT min(logged_at), count(*) FROM (
            SELECT logged_at FROM {names("log")}
            WHERE {_UNSEEN} AND {log.concerns_reader if log else "true"} LIMIT {_MOST_COUNTED}
        ) entries
    """)
    since, count = session.one(query, {"snapshot": snapshot})
    return since, count


@dataclass(frozen=True)
class LogQueries:
    """Columns for the statement that also checks the catalog.

    Both lists begin with the server's run, the alarm and the reader's beats.
    Both go by the snapshot in the reader's row, which the last checkpoint's may have passed.
    """

    log: Log
    sync: TimeColumn | None
    span: str
    """Of an entry for many rows."""

    @cached_property
    def at_poll(self) -> str:
        """Then the room until it lapses, whether there are entries, and the watermark."""
        names = self._names
        # Asked as one, it may be planned as a search of all entries for the first that fits.
        unseen = ways_unseen_by(self._of_our_row("seen"))
        return f"""{self._standing},
            {self._of_our_row(f"lapses_at - coalesce({names.last_value('number')}, lapses_at)")},
            {" OR ".join(f"EXISTS (SELECT FROM {names('log')} WHERE {test})" for test in unseen)},
            {names.last_value(watermark(Time.of(self.sync))) if self.sync else "NULL"}"""

    @cached_property
    def at_snapshot(self) -> str:
        """Then the count of entries, of the new ones for single rows, and the spans of the others."""
        unseen = unseen_by(self._of_our_row("seen"))
        return f"""{self._standing}, coalesce(sum(entries), 0)::bigint,
            coalesce(sum(entries) FILTER (WHERE is_new AND span IS NULL), 0)::bigint,
            array_agg(ROW(lower(span), upper(span), kept)) FILTER (WHERE is_new AND span IS NOT NULL)
            FROM (SELECT {_UNSEEN} AND {self.log.concerns_reader} AS is_new, {self.span} AS span,
                         rows_kept IS NULL AS are_deletes, count(*) AS entries,
                         sum(greatest(-rows_kept, 1)) FILTER (WHERE rows_kept IS NOT NULL) AS kept
                  FROM {self._names("log")} WHERE {unseen} GROUP BY 1, 2, 3) l
        """

    @property
    def _names(self) -> Names:
        return Names(self.log.capture)

    @property
    def _standing(self) -> str:
        beats = self._of_our_row("ARRAY[beat, next_beat]")
        return f", {SERVER_RUN}, {self._names.last_value('alarm')}, {beats}"

    def _of_our_row(self, value: str) -> str:
        reader = sql.quote_text(self.log.reader)
        return f"(SELECT {value} FROM {self._names('readers')} WHERE id = {reader})"
