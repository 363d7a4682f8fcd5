"""Merging, rebuilding and publishing, within one transaction."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import ROW_COUNT
from transformd.changes.source import Source
from transformd.compiler import writing
from transformd.compiler.change_records import of_cells, of_deltas
from transformd.compiler.linking import link_stored
from transformd.compiler.reading import SIGNED_FORMS, Form, Pass, Read
from transformd.compiler.selection import MOST_LISTED, Selection, cell_parameters, range_parameters
from transformd.compiler.statement import Parameters, Statement
from transformd.compiler.storage import CellTable
from transformd.engine.storage.staging import FILL, Staging
from transformd.engine.storage.steps import Steps
from transformd.engine.storage.tables import Tables
from transformd.progress.history import History
from transformd.progress.runs import Statistics
from transformd.sql import Select
from transformd.store import change_records
from transformd.store.connections import Row
from transformd.store.transactions import Transaction
from transformd.time.instants import LATEST
from transformd.time.ranges import NOTHING, Ranges


class _WouldLoseRows(Exception):
    def __init__(self, buckets: Ranges) -> None:
        self.buckets = buckets


@dataclass
class CellWriter:
    source: Source
    tables: Tables
    tx: Transaction
    history: History
    statistics: Statistics = field(default_factory=Statistics)
    changed: Selection = field(default_factory=Selection)
    """Neither published nor told to children yet."""
    _told: Selection = field(default_factory=Selection)
    """Not yet published."""

    def merge(self, read: Pass, open_buckets: Ranges, *, is_last: bool) -> Selection:
        """Apply the rows that a pass reads to their cells. Gives the cells that need a rebuild.

        `is_last` says that nothing else changes those cells in this transaction.
        """
        layout = self.tables.layout
        # Other levels would need their own merges first.
        publishes = is_last and len(self.tables.cells) == 1 and layout.is_published
        # A shifted delta changes another bucket than its own, which only a list of cells can say.
        tells = bool(layout.children) and not self.source.plan.is_shifted
        if self.tables.root.links:  # its cells are not whole until they are linked
            publishes = tells = False
        parameters = {
            "open": open_buckets.to_sql_text(),
            "sealed": self.history.sealed.to_sql_text(),
            "children": sql.array_text(map(str, layout.children.values())),
            **self.history.expiry,
        }
        read, stale = replace(read, parameters={**read.parameters, **parameters}), Selection()
        for table in self.tables.cells.values():
            with self._timed("search_time_in_ms"):
                row = writing.Written.of(self._merge_level(table, read, publishes, tells))
            self._note(table, row, self._told if tells else self.changed)
            stale.add(self.source.selection_of(*row.stale))
            if table.is_root:
                self.statistics.buckets_merged += len(row.growth)
                if read.read.form not in SIGNED_FORMS:
                    late = self.tx.progress.sealing.meet_again(row.sealed_rows)
                    self.statistics.documents_too_late += late
        return stale

    def rebuild(self, selection: Selection, frontier: int | None = None) -> None:
        """Recompute cells from their rows, unless that would follow a purge of an overdue bucket."""
        overdue = self.history.overdue
        frontier = self.history.progress.frontier if frontier is None else frontier
        if not selection.within(overdue):
            self._rebuild(selection, frontier, NOTHING)
            return
        before, growth = Statistics(**vars(self.statistics)), self.tx.growth.copy()
        try:
            with self.tx.dest.savepoint():
                self._rebuild(selection, frontier, overdue)
        except _WouldLoseRows as purged:
            self.statistics = before
            self.tx.growth.clear()
            self.tx.growth.update(growth)
            self.statistics.buckets_kept += len(purged.buckets.parts)
            self.rebuild(selection.within(~purged.buckets), frontier)

    def fill(self, buckets: Ranges) -> None:
        """`rebuild`, for buckets that have no cells."""
        for read in self.source.reading.passes(Selection(buckets), self.history.progress.frontier):
            for table in self.tables.cells.values():
                build = partial(writing.fill, table, in_order=read.read.form is not Form.SEEK)
                with self._timed("search_time_in_ms"):
                    rows, filled, malformed = self.staging.run(table, read, FILL, build)
                self.statistics.values_malformed += malformed
                if table.is_root:
                    self.statistics.documents_processed += rows
                    self.statistics.buckets_rebuilt += filled
                    self.statistics.pages_processed += 1
        self._link(Selection(buckets))

    def publish(self, whole: Ranges = NOTHING, *, is_new: bool = False) -> Selection:
        """Publish what has changed, and all of the `whole` buckets. Gives what it published."""
        self.changed.add(self._link(self.changed))
        self.changed.add(Selection(whole))
        self._tell_children(self.changed)
        self.changed.add(self._told)
        changed = self.changed.within(~self.history.dropped)
        self.changed, self._told, publishing = Selection(), Selection(), self.tables.publishing
        if changed.buckets:
            build = publishing.publish_new_buckets if is_new else publishing.publish_buckets
            deleted = self._publish(build, range_parameters(changed.buckets), listed=False)
            self.statistics.documents_deleted += deleted
        if changed.cells:
            listed = cell_parameters(changed.cells)
            # Groups seldom go, and the statement that removes them is slow to start.
            if self._publish(publishing.publish_cells, listed, listed=True):
                self.statistics.documents_deleted += self._publish(
                    publishing.remove_cells, listed, listed=True
                )
        return changed

    def stored_rows(self, buckets: Ranges) -> int:
        """How many source rows the cells of some buckets stand for."""
        root = self.tables.root
        query = self.tables.statement(
            "stored rows",
            lambda: _rows_in(root.selected(listed=False, by=root.origin)),
            pinned=True,
        )
        return int(self.tx.dest.value(query, range_parameters(buckets)))

    def source_rows(self, buckets: Ranges) -> dict[int, int]:
        """For each bucket, what `stored_rows` would be after a rebuild.

        A row that an update has taken past the frontier will be back, so it counts too.
        """
        reading, root, counts = self.source.reading, self.tables.root, dict[int, int]()

        def build(read: Read) -> Select:
            bucket = sql.ref(root.origin)
            return _rows_in(reading.deltas(root, read), bucket).group_by(bucket)

        frontier = self.history.progress.frontier if reading.plan.follows_buckets else LATEST
        for read in reading.passes(Selection(buckets), frontier):
            query = self.tables.statement(("source rows", read.read), partial(build, read.read))
            counts.update(self.tx.source.run(query, read.parameters))
        return counts

    def has_cells(self, buckets: Ranges) -> bool:
        def build() -> Select:
            tables = self.tables.cells.values()
            return sa.select(
                sql.any_of(t.selected(listed=False, by=t.origin).exists() for t in tables)
            )

        query = self.tables.statement("has cells", build, pinned=True)
        return bool(self.tx.dest.value(query, range_parameters(buckets)))

    def differing(self, buckets: Ranges, frontier: int | None = None) -> set[int]:
        """The buckets in which a rebuild would change some cell. It writes no cell."""
        frontier = self.history.progress.frontier if frontier is None else frontier
        found: set[int] = set()
        for read in self.source.reading.passes(Selection(buckets), frontier):
            for table in self.tables.cells.values():
                build = partial(writing.compare, table, listed=read.read.listed)
                found.update(self.staging.run(table, read, "compare", build)[0])
        return found

    def _rebuild(self, selection: Selection, frontier: int, guarded: Ranges) -> None:
        for read in self.source.reading.passes(selection, frontier):
            for table in self.tables.cells.values():
                build = partial(writing.rebuild, table, listed=read.read.listed)
                with self._timed("search_time_in_ms"):
                    row = writing.Written.of(self.staging.run(table, read, "rebuild", build))
                lost = self.source.reading.buckets_at(row.lost) & guarded if guarded else NOTHING
                if lost and (table.is_root or table.level.shifts):
                    raise _WouldLoseRows(lost)
                self._note(table, row, self.changed)
                if table.is_root:
                    self.statistics.buckets_rebuilt += len(row.growth)

    def _merge_level(self, table: CellTable, read: Pass, publishes: bool, tells: bool) -> Row:
        def write(outcome: Select, deltas: sa.CTE) -> Select:
            shortcut = self.tables.publishing if publishes else None
            written = writing.write(table, outcome, deltas, shortcut)
            if not tells:
                return written
            merged = sa.select(deltas).where(writing.in_open_bucket(table))
            return written.add_cte(of_deltas(table, merged).cte("_noted_for_children"))

        source = self.source
        # Each partition would cost the statement as much to start as the look may save.
        is_at_hand = self.tx.is_local and source.reading.seeks and source.relation.kind == "r"
        seeks_ties = is_at_hand and read.read.form is Form.LOG
        return self.staging.merge(table, read, (publishes, tells), write, seeks_ties=seeks_ties)

    @property
    def staging(self) -> Staging:
        tx, source = self.tx, self.source
        is_distributed = tx.dest.connection.is_distributed and not source.is_plain
        steps = partial(Steps, source, tx.source)
        return Staging(
            source.reading, tx.source, tx.dest, is_distributed, self.tables.queries, steps
        )

    def _note(self, table: CellTable, row: writing.Written, changed: Selection) -> None:
        changed.add(self.source.selection_of(*row.changed))
        if len(changed.cells) > 2 * MOST_LISTED:
            changed.buckets |= self.source.reading.buckets_of(changed)
            changed.cells.clear()
        self.statistics.values_malformed += max(row.malformed, 0)
        self.statistics.documents_indexed += row.published
        self.statistics.index_time_in_ms += row.publishing_ms
        self.statistics.search_time_in_ms -= row.publishing_ms
        if table.is_root:
            self.tx.growth.update(row.growth)
            self.statistics.documents_processed += row.rows
            self.statistics.pages_processed += 1

    def _link(self, changed: Selection) -> Selection:
        """Gives the cells that got new links, in these or other buckets."""
        relinked, root = Selection(), self.tables.root
        for listed, some in ((False, changed.buckets), (True, changed.cells)):
            if root.links and some:
                build = partial(link_stored, root, self.tables.layout.unfilled, listed=listed)
                statement = self.tables.statement(("link", listed), build, pinned=True)
                given = (
                    cell_parameters(changed.cells) if listed else range_parameters(changed.buckets)
                )
                row = self.tx.dest.one(
                    statement, {**given, "sealed": self.history.sealed.to_sql_text()}
                )
                relinked.add(self.source.selection_of(*row))
        return relinked

    def _tell_children(self, changed: Selection) -> None:
        if children := list(self.tables.layout.children.values()):
            record = self.tables.statement(
                "record", partial(of_cells, self.tables.root), pinned=True
            )
            changed = changed.within(~self.history.dropped)
            for parameters in change_records.record_parameters(
                children, changed, self.source.reading.buckets_of(changed)
            ):
                self.tx.dest.run(record, parameters)

    def _publish(self, build: Callable[[], Select], selected: Parameters, *, listed: bool) -> int:
        """Counts the rows written, and gives the statement's other number."""
        if not self.tables.layout.is_published:
            clear = self.tables.statement(
                ("clear", listed), lambda: self.tables.publishing.clear_emptied(listed=listed)
            )
            self.tx.dest.run(clear, selected)
            return 0
        statement: Statement = self.tables.statement(build.__name__, build, pinned=True)
        with self._timed("index_time_in_ms"):
            written, others = self.tx.dest.one(statement, {**selected, **self.history.expiry})
        self.statistics.documents_indexed += written
        return int(others)

    @contextmanager
    def _timed(self, figure: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        spent = (time.perf_counter() - began) * 1000
        setattr(self.statistics, figure, getattr(self.statistics, figure) + spent)


def _rows_in(cells: Select, *by: sql.Expr) -> Select:
    return sa.select(*by, sql.total(sql.ref(ROW_COUNT))).select_from(cells.subquery("_cells"))
