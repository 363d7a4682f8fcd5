"""Plain SQL's answer for each checkpoint.

A trigger on `transformd.progress` copies the destination as each checkpoint commits, so none goes
unchecked. Another keeps signed rows of the source with their transaction ids. The source as a
snapshot saw it is the source now, less the changes that the snapshot did not see. A child is compared
with its parent's destination, which the same trigger copies at the child's snapshot.
"""

from collections import Counter, defaultdict
from collections.abc import Set
from dataclasses import dataclass, field, replace
from typing import Any

import psycopg

from benchmarks.chaos import live_views
from benchmarks.chaos.subjects import JOINS, SECONDS, SUBJECTS, VISITORS, Child, Subject
from transformd.progress.parts import Progress
from transformd.store import progress as stored
from transformd.time.instants import NO_TIME, SECOND, to_sql_text

Connection = psycopg.Connection[tuple[Any, ...]]
Cells = dict[tuple[int | None, str | None], tuple[int, ...]]

_KEPT_FOR_VISITORS = 2000
"""Transactions, as these may lag the others."""

AUDIT = """
    CREATE TABLE audit (
        xid xid8 DEFAULT pg_current_xact_id(), sign int,
        ts timestamptz, updated_at timestamptz, k text, v int, w int, made_at timestamptz
    );
    CREATE INDEX ON audit (xid);
    CREATE TABLE moments (at timestamptz, snapshot pg_snapshot);
    CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF TG_OP <> 'INSERT' THEN
            INSERT INTO audit VALUES (DEFAULT, -1, OLD.ts, OLD.updated_at, OLD.k, OLD.v, OLD.w, OLD.made_at);
        END IF;
        IF TG_OP <> 'DELETE' THEN
            INSERT INTO audit VALUES (DEFAULT, 1, NEW.ts, NEW.updated_at, NEW.k, NEW.v, NEW.w, NEW.made_at);
        END IF;
        RETURN NULL;
    END $$;
    CREATE TRIGGER audit AFTER INSERT OR UPDATE OR DELETE ON ev FOR EACH ROW EXECUTE FUNCTION audit();
    CREATE TABLE lookup_audit (xid xid8 DEFAULT pg_current_xact_id(), sign int, name name, image jsonb);
    CREATE FUNCTION audit_lookup() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO lookup_audit (sign, name, image) SELECT sign, TG_TABLE_NAME, image
        FROM (VALUES (-1, to_jsonb(OLD)), (1, to_jsonb(NEW))) v(sign, image) WHERE image IS NOT NULL;
        RETURN NULL;
    END $$;
    CREATE TRIGGER audit AFTER INSERT OR UPDATE OR DELETE ON kinds
    FOR EACH ROW EXECUTE FUNCTION audit_lookup();
    CREATE TRIGGER audit AFTER INSERT OR UPDATE OR DELETE ON families
    FOR EACH ROW EXECUTE FUNCTION audit_lookup()
"""
_MICROSECONDS = "(extract(epoch FROM bucket) * 1e6)::bigint"
WITNESS = f"""
    CREATE TABLE witnessed (
        number bigserial PRIMARY KEY, id text, kind text, capture text, progress text,
        cells json, parent_cells json
    );
    CREATE FUNCTION cells_of(id text, OUT cells json) STRICT LANGUAGE plpgsql AS $$ BEGIN
        EXECUTE format($q$
            SELECT coalesce(json_agg(json_build_array(
                {_MICROSECONDS}, to_json(d) -> 'k', doc_count, total, to_json(d) -> 'most')), '[]')
            FROM %I d
        $q$, id) INTO cells;
    END $$;
    CREATE FUNCTION witness() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO witnessed (id, kind, capture, progress, cells, parent_cells)
        SELECT id, config::json ->> 'description', layout::json #>> '{{source,capture}}', NEW.detail,
               cells_of(id), cells_of(config::json #>> '{{source,transform}}')
        FROM transformd.definitions WHERE number = NEW.transform;
        RETURN NULL;
    END $$;
    CREATE TRIGGER witness AFTER UPDATE ON transformd.progress
    FOR EACH ROW EXECUTE FUNCTION witness()
"""
_AS_IT_WAS = """{0} AS (
    SELECT was.* FROM (
        SELECT 1, to_jsonb(t) FROM public.{0} t
        UNION ALL
        SELECT -sign, image FROM lookup_audit
        WHERE name = '{0}' AND NOT pg_visible_in_snapshot(xid, %(snapshot)s::pg_snapshot)
    ) signed(sign, image), jsonb_populate_record(NULL::public.{0}, image) was
    GROUP BY {1} HAVING sum(sign) > 0
)"""
_AS_OF = f"""
    WITH {_AS_IT_WAS.format("kinds", "v, family")}, {_AS_IT_WAS.format("families", "id, k")},
    signed AS (
        SELECT 1 AS sign, ts, updated_at, made_at, k, {{summed}} AS v, false AS is_later FROM ev
        UNION ALL
        SELECT -sign, ts, updated_at, made_at, k, {{summed}}, true FROM audit
        WHERE xid >= pg_snapshot_xmin(%(snapshot)s::pg_snapshot)
          AND NOT pg_visible_in_snapshot(xid, %(snapshot)s::pg_snapshot)
    ), counted AS (
        SELECT date_bin('{SECONDS} s', ts, 'epoch') AS bucket, {{keyed}}.k, v, sum(sign) AS n,
               bool_or(is_later) AS is_later
        FROM signed {JOINS}
        WHERE ({{sync}} >= %(frontier)s::timestamptz) IS NOT TRUE GROUP BY 1, 2, 3
    )
    SELECT {_MICROSECONDS}, k, sum(n)::bigint, coalesce(sum(n * v), 0)::bigint,
           max(v) FILTER (WHERE n > 0), bool_or(is_later)
    FROM counted GROUP BY 1, 2
"""
_MOMENT = """
    SELECT snapshot::text FROM moments WHERE at < %s::timestamptz ORDER BY at DESC LIMIT 1
"""


@dataclass
class Oracle:
    checkpoints: Counter[str] = field(default_factory=Counter)
    cells: int = 0
    live_reads: Counter[str] = field(default_factory=Counter)
    wrong: list[str] = field(default_factory=list)
    latest: dict[str, Progress] = field(default_factory=dict)
    disturbed: list[str] = field(default_factory=list)
    _captures: dict[str, tuple[str, int]] = field(default_factory=dict)
    _forgotten_before: int = 0
    _snapshots: dict[str, str] = field(default_factory=dict)

    def check(self, source: Connection, dest: Connection) -> None:
        """Compare what has committed in one database since the last call."""
        source.execute("INSERT INTO moments VALUES (clock_timestamp(), pg_current_snapshot())")
        rows = dest.execute("SELECT * FROM witnessed ORDER BY number").fetchall()
        for _, name, kind, capture, detail, cells, parent_cells in rows:
            progress, last = stored.parse(detail), self.latest.get(name)
            if last and progress.counters.checkpoint < last.counters.checkpoint:
                continue  # a crash came before these were deleted
            shown = {(bucket, k): tuple(values) for bucket, k, *values in cells}
            if isinstance(
                subject := replace(VISITORS[kind], id=name) if kind else SUBJECTS[name], Child
            ):
                is_new = (
                    last is not None and progress.counters.checkpoint > last.counters.checkpoint
                )
                wanted = _rolled_up(subject, parent_cells)
                was_compared = is_new and self._tally(name, progress, shown, wanted)
            else:
                was_compared = self._compare(source, subject, progress, shown)
            self.checkpoints["visitors" if kind else name] += was_compared and (
                last is None or progress.counters.checkpoint > last.counters.checkpoint
            )
            self.latest[name] = progress
            if not kind:
                self._check_undisturbed(name, capture, progress)
        dest.execute("DELETE FROM witnessed WHERE number = ANY(%s)", [[row[0] for row in rows]])

    def check_live_view(self, source: Connection) -> None:
        """The one that has been read least, of those that are built."""
        built = (name for name, progress in self.latest.items() if progress.backfill.is_built)
        views = [name for name in built if name in live_views.NAMES]
        if name := min(views, key=self.live_reads.__getitem__, default=None):
            found = source.execute(live_views.differences(SUBJECTS[name]))
            self.wrong += [f"the live view of {name} {row}" for (row,) in found]
            self.live_reads[name] += 1

    def prune(self, source: Connection) -> None:
        """Forget the changes that every transform has seen."""
        if len(self._snapshots) == sum(isinstance(each, Subject) for each in SUBJECTS.values()):
            oldest = min(int(snapshot.split(":")[0]) for snapshot in self._snapshots.values())
            oldest = self._forgotten_before = max(
                self._forgotten_before, oldest - _KEPT_FOR_VISITORS
            )
            for audit in ("audit", "lookup_audit"):
                source.execute(f"DELETE FROM {audit} WHERE xid < %s::text::xid8", [oldest])
            source.execute(
                "DELETE FROM moments WHERE pg_snapshot_xmin(snapshot) < %s::text::xid8", [oldest]
            )

    def has_caught_up(self, source: Connection, dests: dict[str, Connection]) -> bool:
        """Whether every destination equals a plain `GROUP BY`, once the writers have stopped."""

        def is_equal(subject: Subject | Child, dest: Connection) -> bool:
            key = "k" if subject.has_key else "NULL::text"
            keyed = ("families." if subject.has_lookups else "ev.") * subject.has_key
            plain = f"""
                SELECT date_bin('{subject.seconds} s', ts, 'epoch'), {keyed}{key}, count(*),
                       coalesce(sum(v), 0)
                FROM ev {JOINS} GROUP BY 1, 2
            """
            shown = dest.execute(f"SELECT bucket, {key}, doc_count, total FROM {subject.id}")
            return Counter(shown) == Counter(source.execute(plain))

        return all(is_equal(SUBJECTS[name], dest) for name, dest in dests.items())

    def _check_undisturbed(self, name: str, capture: str, progress: Progress) -> None:
        """Nothing in this run should make a transform lose its log. A rebuild would hide a fault."""
        now = (capture, progress.log.alarm)
        if progress.log.alarm and self._captures.setdefault(name, now) != now:
            self.disturbed.append(
                f"{name} lost its log at checkpoint {progress.counters.checkpoint}"
            )

    def _compare(
        self, source: Connection, subject: Subject, progress: Progress, shown: Cells
    ) -> bool:
        snapshot = _promised_snapshot(source, subject, progress)
        if snapshot is None or int(snapshot.split(":")[0]) < self._forgotten_before:
            return False
        if subject.id in SUBJECTS:
            self._snapshots[subject.id] = snapshot
        keyed = "families" if subject.has_lookups else "signed"
        query = _AS_OF.format(
            sync=subject.sync_field or "NULL::timestamptz", summed=subject.summed, keyed=keyed
        )
        given = {"snapshot": snapshot, "frontier": to_sql_text(progress.frontier)}
        wanted: Cells = {}
        unpromised = set()
        for bucket, k, count, total, most, is_later in source.execute(query, given):
            if is_later and subject.capture == "poll":
                unpromised.add((bucket, k))
            elif count:
                wanted[bucket, k] = (count, total, most if subject.has_max else None)
        return self._tally(subject.id, progress, shown, wanted, unpromised)

    def _tally(
        self,
        name: str,
        progress: Progress,
        shown: Cells,
        wanted: Cells,
        unpromised: Set[Any] = frozenset(),
    ) -> bool:
        promised = [
            cell
            for cell in (wanted.keys() | shown.keys()) - unpromised
            if (NO_TIME if cell[0] is None else cell[0]) not in progress.pending
        ]
        self.cells += len(promised)
        self.wrong += [
            f"{name}, checkpoint {progress.counters.checkpoint}, cell {cell}: "
            f"{shown.get(cell)}, but the source has {wanted.get(cell)}"
            for cell in promised
            if shown.get(cell) != wanted.get(cell)
        ]
        return bool(promised)


def _rolled_up(child: Child, parent_cells: list[list[Any]]) -> Cells:
    groups = defaultdict(list)
    for bucket, k, *values in parent_cells:
        start = bucket and bucket - bucket % (child.seconds * SECOND)
        groups[start, k if child.has_key else None].append(values)
    return {
        cell: (sum(counts), sum(totals), max((m for m in mosts if m is not None), default=None))
        for cell, values in groups.items()
        for counts, totals, mosts in [zip(*values, strict=True)]
    }


def _promised_snapshot(source: Connection, subject: Subject, progress: Progress) -> str | None:
    """Polling promises only the changes from before `verified_at`, and may have later ones too."""
    if subject.capture == "triggers":
        return progress.log.snapshot if progress.backfill.is_built else None
    if progress.freshness.verified_at is None:
        return None
    found = source.execute(_MOMENT, [to_sql_text(progress.freshness.verified_at)]).fetchone()
    return found[0] if found else None
