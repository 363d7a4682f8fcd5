"""Finding rows that were written behind the frontier: at the heap's end, and at the top of indexes.

A hint only names buckets to read again, so it may be wrong or miss a row without harm.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from transformd import sql
from transformd.changes.feed import Hint
from transformd.changes.polling.counters import Activity, WriteCounters
from transformd.changes.polling.keys import RisingKey, rising_keys
from transformd.compiler.reading import Reading
from transformd.compiler.selection import MOST_LISTED
from transformd.compiler.statement import Parameters, Statement, StatementCache, marker
from transformd.progress.trails import Trail, Trails, Transactions
from transformd.store.connections import Row, Session
from transformd.time.instants import to_sql_text

MOST_ROWS = 2_000_000
"""In one look, for each key and for all heaps together."""

_ROWS_IN_A_PAGE, _ROWS_IN_A_SECOND = 100, 100_000
_FEW_LEAVES = 32
# Writers fill pages side by side, and a bulk load adds empty ones ahead of its rows.
_PAGES_IN_USE, _PAGES_AHEAD = 32, 64
# Clocks tie and differ, so the last rows of a key are looked at again.
_KEYS_IN_USE = 32

Place = int | RisingKey
"""A leaf's oid stands for the end of its heap."""


@dataclass(frozen=True)
class Look:
    """What to look for."""

    trails: Trails
    activity: Activity
    snapshot: str
    frontier: int
    hints: Collection[Hint] = tuple(Hint)
    merged_after: int | None = None
    """The rows with a greater serial key are merged anyway."""
    most_rows: int = MOST_ROWS


@dataclass
class Findings:
    pages: dict[int, Trail[int]]
    keys: dict[str, Trail[str]]
    """The trails to go on from."""
    buckets: set[int] = field(default_factory=set)
    """Where there are rows that may be new."""
    new: Counter[int] = field(default_factory=Counter)
    """How many rows in each bucket the last checkpoint can't have seen."""
    unmerged: Counter[int] = field(default_factory=Counter)
    """Those of them that no merge takes."""


@dataclass(frozen=True)
class Hints:
    reading: Reading
    counters: WriteCounters
    keys: Sequence[RisingKey]
    _statement: StatementCache = field(default_factory=StatementCache)

    @classmethod
    def of(cls, session: Session, reading: Reading, *, reads_elsewhere: bool) -> "Hints":
        counters = WriteCounters.of(session, reading.plan.table, reads_elsewhere=reads_elsewhere)
        keys = rising_keys(session, reading.plan) if _can_follow_keys(counters) else []
        return cls(reading, counters, keys)

    @property
    def wants_index(self) -> bool:
        """Whether one on a column such as `updated_at` would find more."""
        has_one = any(key.follows_updates for key in self.keys)
        return _can_follow_keys(self.counters) and self.reading.plan.follows_buckets and not has_one

    @cached_property
    def heaps(self) -> list[int]:
        return [
            oid
            for oid, leaf in self.counters.leaves.items()
            if leaf.shows_versions and (leaf.is_partition or leaf.bounds is None)
        ]

    @property
    def serial_key(self) -> RisingKey | None:
        return next((key for key in self.keys if key.hint is Hint.SERIAL_KEY), None)

    def find(self, session: Session, look: Look, *, admitted_only: bool = False) -> Findings:
        """`admitted_only` applies the transform's filters, which may raise on a bad value."""
        now, activity = Transactions.of(look.snapshot), look.activity
        found = self._started(session, look, now)
        keys: list[Place] = [key for key in self.keys if key.column.name in found.keys]
        heaps: list[Place] = list(found.pages)
        batches = [([*keys, *heaps], True)]
        if len(heaps) > _FEW_LEAVES:  # only those that seem written are worth a look
            heaps = [
                oid for oid, trail in found.pages.items() if trail.activity != activity.of(oid)
            ]
            keys = keys if heaps or activity.counts is None else []
            batches = [(keys, True), (heaps, False)]
        rows = [
            (places[number], *rest)
            for places, is_usual in batches
            if places
            for number, *rest in session.run(
                self._query(places, is_usual=is_usual, admitted_only=admitted_only),
                dict(self._parameters(places, look, found, now)),
            )
        ]
        self._take_in(rows, [*keys, *heaps], found, activity, now)
        return found

    def young_buckets(
        self, session: Session, oid: int, pages: range, xid: int, frontier: int
    ) -> list[int]:
        """Those with a row in some pages that `xid` or a later transaction has written."""
        is_young = f"age(xmin) <= (SELECT age({marker('xid', 'xid')})) AND age(xmin) >= 0"
        rows = f"{self._rows(oid, 'start')} AND ctid < {marker('end', 'tid')} AND {is_young}"
        query = Statement.of(f"""
            SELECT DISTINCT {sql.render(self.reading.origin())} FROM {self._as_source(rows)}
            WHERE {sql.render(self.reading.before_frontier())}""")
        parameters: Parameters = {
            "start": f"({pages.start},0)",
            "end": f"({pages.stop},0)",
            "xid": xid % 2**32,
            "frontier": to_sql_text(frontier),
        }
        return [start for (start,) in session.run(query, parameters)]

    def _started(self, session: Session, look: Look, now: Transactions) -> Findings:
        """With a trail for each place. A new one begins at the place's end."""

        def from_here(position: Any, activity: int = 0) -> Trail[Any]:
            return Trail([(now.next, position)]).moved_to(position, now, activity)

        def is_valid(trail: Trail[Any] | None) -> bool:
            return trail is not None and trail.steps[-1][0] <= now.next

        found, trails, activity = Findings({}, {}), look.trails, look.activity
        for oid in self.heaps if Hint.HEAP_END in look.hints else ():
            first = max(activity.pages[oid] - _PAGES_AHEAD - 1, 0)
            is_known = is_valid(trails.pages.get(oid))
            found.pages[oid] = trails.pages[oid] if is_known else from_here(first, activity.of(oid))
        for key in self.keys:
            if key.hint not in look.hints:
                continue
            if is_valid(trails.keys.get(name := key.column.name)):
                found.keys[name] = trails.keys[name]
            else:
                top = session.value(Statement(f"SELECT {self._top(key)}", pinned=True))
                found.keys[name] = from_here(top)
        return found

    def _parameters(
        self, places: Sequence[Place], look: Look, found: Findings, now: Transactions
    ) -> Iterator[tuple[str, str | int | None]]:
        last = Transactions.of(look.trails.snapshot or look.snapshot)
        yield "frontier", to_sql_text(look.frontier)
        yield "next", last.next % 2**32
        yield "open", sql.array_text(str(xid % 2**32) for xid in last.open)
        yield "merged_after", look.merged_after
        timeout = self.reading.plan.config.timeout
        most = min(look.most_rows, int(timeout * _ROWS_IN_A_SECOND) or MOST_ROWS)
        most_pages = most // _ROWS_IN_A_PAGE // max(_count_backlogs(places, look, found, now), 1)
        yield "most", most
        for number, place in enumerate(places):
            if isinstance(place, RisingKey):
                xid, start = found.keys[place.column.name].start(now)
            else:
                (xid, page), size = found.pages[place].start(now), look.activity.pages[place]
                # A vacuum may have cut the heap short.
                page = max(min(page, size - 1), size - max(most_pages, _PAGES_AHEAD + 1), 0)
                start = f"({page},0)"
            yield f"xid_{number}", xid % 2**32
            yield f"start_{number}", start

    def _take_in(
        self,
        rows: list[Row],
        places: Sequence[Place],
        found: Findings,
        activity: Activity,
        now: Transactions,
    ) -> None:
        """Two hints may find the same row, so each bucket gets the most that any one has found."""
        new: dict[RisingKey | Hint, Counter[int]] = {}
        unmerged: dict[RisingKey | Hint, Counter[int]] = {}
        ends: dict[Place, list[tuple[str | None, str | None]]] = {place: [] for place in places}
        for place, bucket, is_located, new_rows, unmerged_rows, first, last in rows:
            ends[place].append((first, last))
            if bucket is not None:
                hint = place if isinstance(place, RisingKey) else Hint.HEAP_END
                found.buckets.update([bucket] * is_located)
                new.setdefault(hint, Counter())[bucket] += new_rows
                unmerged.setdefault(hint, Counter())[bucket] += unmerged_rows
        for hint in new:
            found.new |= new[hint]
            found.unmerged |= unmerged[hint]
        for place, edges in ends.items():
            if isinstance(place, RisingKey):
                keys = found.keys[place.column.name]
                top = next((last for _, last in edges if last), keys.steps[-1][1])
                found.keys[place.column.name] = keys.moved_to(top, now, 0)
            else:
                pages = found.pages[place]
                page = _first_in_use(edges, min(pages.steps[-1][1], activity.pages[place]))
                found.pages[place] = pages.moved_to(page, now, activity.of(place))

    def _query(self, places: Sequence[Place], *, is_usual: bool, admitted_only: bool) -> Statement:
        """A row for each place and bucket. The bucket is NULL for rows that are old, or on time."""

        def build() -> str:
            parts = (self._part(*each, admitted_only) for each in enumerate(places))
            return f"{' UNION ALL '.join(parts)} ORDER BY 2 DESC NULLS FIRST LIMIT {MOST_LISTED}"

        if is_usual:
            return self._statement((*places, admitted_only), build, pinned=True)
        return Statement.of(build())

    def _part(self, number: int, place: Place, admitted_only: bool) -> str:
        plan, serial = self.reading.plan, self.serial_key
        young = f"age(_xid) BETWEEN 0 AND age({marker(f'xid_{number}', 'xid')})"
        is_new = (
            f"(age(_xid) <= age({marker('next', 'xid')}) OR _xid = ANY({marker('open', 'xid[]')}))"
        )
        unmerged = f"(_value > {marker('merged_after', 'bigint')}) IS NOT TRUE"
        late = [self.reading.before_frontier()]
        late += [c.sql for c in (*plan.admitted, *plan.root.where)] * admitted_only
        columns = [
            "xmin AS _xid",
            "ctid AS _position",
            f"{sql.quote(serial.column.name) if serial else 'NULL::bigint'} AS _value",
        ]
        if isinstance(place, RisingKey):
            edges = f"NULL, {self._top(place)}"
        else:
            age = f"(age(_xid)) FILTER (WHERE {young})"
            first = f"CASE WHEN min{age} < max{age} THEN min(_position) FILTER (WHERE {young}) END"
            edges = f"({first})::text, max(_position)::text"
        return f"""(
            SELECT {number}, CASE WHEN {young} THEN CASE WHEN {sql.render(sql.all_of(late))}
                             THEN {sql.render(self.reading.origin())} END END,
                   bool_or({unmerged}), count(*) FILTER (WHERE {is_new}),
                   count(*) FILTER (WHERE {is_new} AND {unmerged}), {edges}
            FROM {self._as_source(self._rows(place, f"start_{number}"), *columns)}
            GROUP BY 2)"""

    def _as_source(self, rows: str, *more_columns: str) -> str:
        """Some of its rows under the source's name, with their lookups."""
        plan = self.reading.plan
        own = plan.fields.each[0].used_columns
        columns = [*(f"{sql.quote(c.name)} AS {sql.quote(c.alias)}" for c in own), *more_columns]
        aliased = f"(SELECT {', '.join(columns)} FROM {rows}) AS {sql.quote(plan.table.alias)}"
        return sql.render_from(plan.fields.looking_up(sql.raw_from(aliased), row_by_row=True))

    def _rows(self, place: Place, start: str) -> str:
        source = self.reading.plan.table.qualified
        if isinstance(place, RisingKey):
            later = f"{sql.quote(place.column.name)} > {marker(start, place.type)}"
            return (
                f"{source} WHERE {later} AND {_from_the_top(place)} LIMIT {marker('most', 'int')}"
            )
        leaf, later = self.counters.leaves[place], f"ctid >= {marker(start, 'tid')}"
        if leaf.bounds is None:
            return f"ONLY {leaf.name} WHERE {later}"
        return f"{source} WHERE {later} AND tableoid = {place} AND {leaf.bounds}"

    def _top(self, key: RisingKey) -> str:
        """From where on to look next time."""
        return f"""coalesce((
            SELECT {sql.quote(key.column.name)} FROM {self.reading.plan.table.qualified}
            WHERE {_from_the_top(key)} OFFSET {_KEYS_IN_USE} LIMIT 1)::text, '{key.least}')"""


def _can_follow_keys(counters: WriteCounters) -> bool:
    """Other children than partitions may have rows with no `xmin`, as compressed chunks do."""
    leaves = counters.leaves.values()
    return bool(leaves) and all(leaf.is_partition and leaf.shows_versions for leaf in leaves)


def _count_backlogs(places: Sequence[Place], look: Look, found: Findings, now: Transactions) -> int:
    """The heaps that have grown by much."""
    heaps = (place for place in places if isinstance(place, int))
    return sum(
        look.activity.pages[oid] - found.pages[oid].start(now)[1] > 2 * _PAGES_AHEAD
        for oid in heaps
    )


def _from_the_top(key: RisingKey) -> str:
    """Without times that lie ahead, which would hide all the others."""
    column = sql.quote(key.column.name)
    lead = "1 minute" if key.type == "timestamptz" else "15 hours"  # of any zone
    limit = f"CAST(statement_timestamp() + interval '{lead}' AS {key.type})"
    test = f"< {limit}" if key.is_time else "IS NOT NULL"
    return f"{column} {test} ORDER BY {column} DESC"


def _first_in_use(edges: list[tuple[str | None, str | None]], otherwise: int) -> int:
    """The first page that writers are filling, from the last row, and the first young one if
    several transactions have written those."""
    young = [_page(first) for first, _ in edges if first]
    last = [_page(tid) for _, tid in edges if tid]
    return max(min(young, default=max(last)), max(last) - _PAGES_IN_USE) if last else otherwise


def _page(tid: str) -> int:
    return int(tid[1:].partition(",")[0])
