"""The tables that hold a source's rows, and PostgreSQL's own counts of the writes to each."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from transformd import sql
from transformd.compiler.statement import Statement
from transformd.expressions.types import Table
from transformd.progress.tally import Counts
from transformd.store.catalog import MEMBERS, TREE
from transformd.store.connections import Session

_LEAVES = Statement.indexed(f"""
    {TREE}
    SELECT c.oid, c.oid::regclass::text, c.relispartition OR tree.attached = '',
           c.relkind = 'r' AND to_regclass('pg_catalog.pg_dist_partition') IS NULL,
           c.relam = (SELECT oid FROM pg_am WHERE amname = 'heap')
               AND has_table_privilege(to_regclass(%(table)s::text), 'SELECT'),
           CASE WHEN NOT (has_table_privilege(c.oid, 'SELECT') AND NOT row_security_active(c.oid)
                          AND has_schema_privilege(c.relnamespace, 'USAGE'))
           THEN coalesce(pg_get_partition_constraintdef(c.oid), 'true') END
    FROM {MEMBERS} WHERE c.relkind <> 'p'
""")
# TimescaleDB keeps a chunk's compressed rows in a table that is no child of the hypertable.
_HAS_COMPRESSION = Statement("""
    SELECT EXISTS (SELECT FROM pg_attribute a JOIN pg_class c ON c.oid = a.attrelid
                   JOIN pg_namespace n ON n.oid = c.relnamespace
                   WHERE nspname = '_timescaledb_catalog' AND relname = 'compression_settings'
                     AND attname = 'compress_relid' AND has_table_privilege(c.oid, 'SELECT'))
""")
_COMPRESSED = Statement("""
    SELECT relid::oid, compress_relid::oid FROM _timescaledb_catalog.compression_settings
    WHERE compress_relid IS NOT NULL
""")
_ARE_KEPT = "current_setting('track_counts')::boolean AND NOT pg_is_in_recovery()"
# A crash resets all counters, and the time of that tells. A clean restart keeps them.
# Any write to compressed rows counts as an update, as it may stand for a thousand of any kind.
_COUNTS = Statement.indexed(f"""
    SELECT pg_current_snapshot()::text,
           CASE WHEN {_ARE_KEPT} THEN concat_ws(' ', pg_stat_get_bgwriter_stat_reset_time(),
               pg_stat_get_db_stat_reset_time(
                   (SELECT oid FROM pg_database WHERE datname = current_database()))) END,
           ARRAY(SELECT ARRAY[
               leaf::bigint, coalesce(pg_relation_size(leaf), 0) / current_setting('block_size')::int,
               pg_stat_get_tuples_inserted(leaf), pg_stat_get_tuples_updated(leaf) + packed,
               pg_stat_get_tuples_deleted(leaf), pg_stat_get_mod_since_analyze(leaf) + packed,
               pg_stat_get_live_tuples(leaf),
               pg_stat_get_analyze_count(leaf) + pg_stat_get_autoanalyze_count(leaf)]
           FROM unnest(%(leaves)s::oid[], %(compressed)s::oid[]) u(leaf, compressed),
                coalesce(pg_stat_get_tuples_inserted(compressed) + pg_stat_get_tuples_updated(compressed)
                         + pg_stat_get_tuples_deleted(compressed), 0) packed)
    """)


@dataclass(frozen=True)
class Leaf:
    """A table that holds source rows: the source itself, or a partition or child of it."""

    name: str
    is_partition: bool
    """Or the source itself."""
    is_local: bool
    shows_versions: bool
    """Whether we may read its rows' `ctid` and `xmin`."""
    bounds: str | None
    """If we may read it only through its parent: a condition that leaves out other partitions."""


@dataclass(frozen=True)
class Activity:
    snapshot: str = ""
    counts: dict[int, Counts] | None = None
    """None if they can't tell."""
    epoch: str = ""
    pages: Mapping[int, int] = field(default_factory=dict)

    def of(self, oid: int) -> int:
        """A figure that changes when a leaf is written."""
        return self.pages[oid] + (sum(self.counts[oid][:3]) if self.counts else 0)


@dataclass(frozen=True)
class WriteCounters:
    leaves: Mapping[int, Leaf]
    compressed: Mapping[int, int]
    tell_all: bool
    """Whether the rollup can change only through a write that they count."""
    are_kept: bool
    """As of the inspection. A replica keeps none, until it is promoted."""

    @classmethod
    def of(cls, session: Session, table: Table, *, reads_elsewhere: bool) -> "WriteCounters":
        rows = session.run(_LEAVES, {"table": table.qualified})
        leaves = {oid: Leaf(*rest) for oid, *rest in rows}
        may_be_compressed = not all(leaf.is_partition for leaf in leaves.values())
        has_compression = may_be_compressed and session.value(_HAS_COMPRESSION)
        return cls(
            {oid: leaf for oid, leaf in leaves.items() if leaf.is_local},
            dict(session.run(_COMPRESSED)) if has_compression else {},
            tell_all=all(leaf.is_local for leaf in leaves.values()) and not reads_elsewhere,
            are_kept=session.value(Statement(f"SELECT {_ARE_KEPT}")),
        )

    def read(self, session: Session) -> Activity:
        if not (self.leaves or self.tell_all):
            return Activity()
        compressed = (self.compressed.get(oid) for oid in self.leaves)
        oids = {
            "leaves": sql.array_text(map(str, self.leaves)),
            "compressed": sql.array_text(None if oid is None else str(oid) for oid in compressed),
        }
        snapshot, epoch, rows = session.one(_COUNTS, oids)
        counts = {oid: Counts(*figures) for oid, _, *figures in rows}
        pages = {oid: size for oid, size, *_ in rows}
        return Activity(snapshot, counts if epoch and self.tell_all else None, epoch or "", pages)
