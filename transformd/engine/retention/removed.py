"""The states of removed aggregations. They stay for the buckets whose rows may be gone.

Their columns and tables stay where they are, and nothing writes to them. `Layout.unfilled` says in
which buckets each is void, so putting an aggregation back is adding one that has a smaller gap.
"""

from collections.abc import Collection, Iterator, Mapping

from transformd import sql
from transformd.aggregations.core.levels import ROW_COUNT
from transformd.compiler.statement import Statement
from transformd.compiler.storage import BUCKET, ORIGIN, lies_in
from transformd.progress.history import History
from transformd.store.connections import Session
from transformd.store.definitions import Layout, Removed
from transformd.time.ranges import NOTHING, Ranges


def paths(removed: Mapping[str, Removed]) -> set[str]:
    """As `Layout.unfilled` names them."""
    return {f"{table}.{name}" for table, kept in removed.items() for name in kept.states}


def whole_table(columns: dict[str, str], keys: list[str]) -> Removed:
    states = {n: kind for n, kind in columns.items() if n == ROW_COUNT or n.startswith("s_")}
    return Removed(states, {n: kind for n, kind in columns.items() if n not in states}, keys)


def tables(layout: Layout) -> dict[str, Removed]:
    """Those that hold nothing else."""
    return {name: kept for name, kept in layout.removed.items() if kept.frame}


def keep(session: Session, layout: Layout, history: History, new: Collection[str]) -> None:
    """Of states that have just been removed, keep what no build could bring back."""
    if not new:
        return
    progress = history.progress
    kept = (history.kept | history.dropped | progress.brake.held) - progress.backfill.forced
    for path in new:
        layout.add_unfilled(path, layout.filling.pop(path, NOTHING) | ~kept)
    layout.unsealed_rows |= _rows(session, layout, kept - history.sealed - history.dropped)
    _clear(session, layout, new)


def settle(session: Session, layout: Layout, history: History) -> None:
    """Give them up in the buckets that were not quite sealed, and have changed since."""
    if not (had := layout.unsealed_rows) or not (bucketing := history.plan.bucketing):
        return
    has = _rows(session, layout, Ranges.between(min(had), max(had) + 1))
    changed = [start for start in had if has.get(start) != had[start]]
    layout.unsealed_rows = {b: had[b] for b in had.keys() - changed if b not in history.sealed}
    forget(session, layout, Ranges.of((start, bucketing.rounding.next(start)) for start in changed))


def forget(session: Session, layout: Layout, buckets: Ranges) -> None:
    """For buckets whose other states change."""
    if buckets:
        void(layout, buckets)
        _clear(session, layout, paths(layout.removed))


def void(layout: Layout, buckets: Ranges) -> None:
    for path in paths(layout.removed):
        layout.add_unfilled(path, buckets)


def _rows(session: Session, layout: Layout, buckets: Ranges) -> dict[int, int]:
    if not buckets:
        return {}
    query = f"SELECT {BUCKET}, sum({ROW_COUNT})::bigint FROM {layout.root_table}"
    return dict(session.run(Statement(f"{query} WHERE {_among(BUCKET, buckets)} GROUP BY 1")))


def _clear(session: Session, layout: Layout, names: Collection[str]) -> None:
    """Take some states out of their gaps, and drop those that have nothing left."""
    for name, kept in list(layout.removed.items()):
        gaps = {s: layout.unfilled[f"{name}.{s}"] for s in kept.states if f"{name}.{s}" in names}
        session.script(*_clearing(session, layout, name, gaps))


def _clearing(
    session: Session, layout: Layout, name: str, gaps: Mapping[str, Ranges]
) -> Iterator[str]:
    kept, table = layout.removed[name], sql.quote("transformd", name)
    origin = ORIGIN if ORIGIN in (kept.frame or layout.tables[name]) else BUCKET

    def has_values(state: str) -> bool:
        query = f"SELECT FROM {table} WHERE {_among(origin, ~gaps[state])} LIMIT 1"
        return bool(~gaps[state] and session.run(Statement(query)))

    def discard(*states: str) -> None:
        for state in states:
            layout.unfilled.pop(f"{name}.{state}", None)
        left = {state: kind for state, kind in kept.states.items() if state not in states}
        layout.removed[name] = Removed(left, kept.frame, kept.keys)
        if not left:
            del layout.removed[name]

    if kept.frame and ROW_COUNT in gaps:
        if has_values(ROW_COUNT):
            yield f"DELETE FROM {table} WHERE {_among(origin, gaps[ROW_COUNT])}"
        else:
            discard(*kept.frame, *kept.states)
            yield f"DROP TABLE {table}"
    elif not kept.frame:
        empty = [state for state in gaps if not has_values(state)]
        discard(*empty)
        yield from (f"ALTER TABLE {table} DROP COLUMN {state}" for state in empty)
        if tests := {s: _among(origin, gap) for s, gap in gaps.items() if s not in empty}:
            values = ", ".join(
                f"{s} = CASE WHEN NOT {test} THEN {s} END" for s, test in tests.items()
            )
            stale = " OR ".join(f"({s} IS NOT NULL AND {test})" for s, test in tests.items())
            yield f"UPDATE {table} SET {values} WHERE {stale}"


def _among(column: str, buckets: Ranges) -> str:
    return f"({sql.render(lies_in(sql.ref(column), buckets))})"
