"""Another transform as a source. Its notes say what changed, and its progress how current it is."""

from dataclasses import dataclass

from transformd.changes.source import Probe, Snapshot, Source
from transformd.compiler.chain import ChainReading
from transformd.compiler.statement import Statement
from transformd.store import change_records
from transformd.store import progress as stored
from transformd.store.connections import Session
from transformd.store.progress import Progress

_PARENT = Statement.fixed(
    f"""
    SELECT statement_timestamp(), d.revision::text, p.detail::text, {change_records.ARE_WAITING},
           EXISTS (SELECT FROM transformd.issues WHERE transform = d.number AND expires_at > now()
                   AND (health = 'red' OR kind IN ('parent', 'too_late', 'missed_check', 'sweep')))
    FROM (SELECT) one
    LEFT JOIN (transformd.definitions d JOIN transformd.progress p ON p.transform = d.number)
        ON d.number = %(parent)s::int
    """,
    pinned=True,
)


@dataclass(frozen=True)
class ParentSource(Source):
    reading: ChainReading
    number: int = 0
    """The child's."""

    def probe(self, session: Session, progress: Progress) -> Probe:
        now, stamp, parent, has_notes, is_doubted = self._look(session)
        return Probe(
            now,
            stamp,
            progress.snapshot,
            "",
            None,
            has_notes,
            parent=parent,
            doubts_parent=is_doubted,
        )

    def sight(self, session: Session, progress: Progress, *, with_log: bool = True) -> Snapshot:
        now, stamp, parent, has_notes, _ = self._look(session)
        return Snapshot(now, stamp, progress.snapshot, "", entries=has_notes, parent=parent)

    def _look(self, session: Session) -> tuple[int, str, Progress | None, bool, bool]:
        now, stamp, detail, has_notes, is_doubted = session.one(
            _PARENT, {"parent": self.relation.oid, "number": self.number}
        )
        return now, stamp, stored.parse(detail) if detail else None, has_notes, is_doubted
