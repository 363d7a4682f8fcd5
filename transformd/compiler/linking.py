"""Giving each segment of a series the point before it and the point after."""

from collections.abc import Mapping

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.levels import ROW_COUNT, Level
from transformd.aggregations.core.series import AFTER, BEFORE, FIRST, LAST, linked, part
from transformd.compiler.grouping import GroupBy
from transformd.compiler.statement import parameter
from transformd.compiler.storage import BUCKET, ID, CellTable, listing
from transformd.sql import Expr, Select
from transformd.time.ranges import NOTHING, Ranges

_SEALED = parameter("sealed", "tstzmultirange")


def link_stored(root: CellTable, unfilled: Mapping[str, Ranges], *, listed: bool) -> Select:
    """Link the selected cells, which have changed, and their neighbours. Gives a listing of those written.

    A sealed neighbour keeps the point after it, so that later rows never change its results.
    """
    segments, found = root.level.segments, root.selected(listed=listed, by=BUCKET).subquery("_all")
    changed = sa.select(found.c[BUCKET], found.c[ID]).cte("_changed")
    reached = [sa.select(changed, sa.true().label("_has_changed"))]
    for name, state in segments.items():
        for is_later in (True, False) if state.looks_ahead else (True,):
            other = _nearest(root, name, changed.name, sql.ref(BUCKET), is_later=is_later)
            reached.append(sa.select(other, changed.c[ID], sa.false()))
    every = sa.union_all(*reached).subquery("_reached")
    address = every.c[BUCKET], every.c[ID]
    wanted = sa.select(*address, sa.func.bool_or(every.c._has_changed).label("_has_changed"))
    targets = wanted.group_by(*address).subquery("_targets")
    cell = root.lookup(
        "_cell", *(root.relation.c[n] == sql.ref("_targets", n) for n in (BUCKET, ID))
    )
    is_sealed = sql.op(cell.c[BUCKET], "<@", _SEALED)
    is_final, values = sa.and_(is_sealed, sa.not_(targets.c._has_changed)), []
    for name, state in segments.items():
        gaps = unfilled.get(root.path(name), NOTHING)
        ends = sql.ref(BUCKET), sql.ref("_cell", BUCKET)
        last, first = (_point(sql.ref(name), place, gaps, ends) for place in (LAST, FIRST))
        before = _nearest(root, name, "_cell", last, is_later=False)
        after = _nearest(root, name, "_cell", first, is_later=True)
        after = sa.case((is_final, part(cell.c[name], AFTER)), else_=after)
        value = linked(cell.c[name], before, after if state.looks_ahead else sql.literal(None))
        values.append(sql.label(value, name))
    links = sa.select(cell.c.ctid.label("_row"), *values).select_from(targets.join(cell, sa.true()))
    new, stored = links.cte("_links").prefix_with("MATERIALIZED"), root.relation.c
    differs = sql.any_of(stored[name].is_distinct_from(new.c[name]) for name in segments)
    update = sa.update(root.relation).where(stored.ctid == new.c._row, differs)
    written = update.values({name: new.c[name] for name in segments})
    cells = written.returning(stored[BUCKET], stored[ID]).cte("_linked")
    return sa.select(*listing(sa.select(cells), BUCKET, with_keys=False))


def link_new(
    root: CellTable, unfilled: Mapping[str, Ranges], new: str, superseded: sa.FromClause
) -> Select:
    """As `link_stored` would leave them: the cells of the step `new`, and those that get new links.

    `superseded` has the addresses of the stored cells that no longer count. With the stored
    neighbours of each, the nearest cell on either side of a change is in hand.
    """
    segments, columns = root.level.segments, list(map(sql.ref, root.columns))
    changed = sa.select(sql.ref(BUCKET), sql.ref(ID)).select_from(superseded).cte("_changed")
    sides = [(name, place) for name in segments for place in (BEFORE, AFTER)]
    reached = sa.union_all(
        *(
            sa.select(
                _nearest(root, name, changed.name, sql.ref("ctid"), is_later=place == BEFORE).label(
                    "_row"
                ),
                sql.literal(number).label("_side"),
            ).select_from(changed)
            for number, (name, place) in enumerate(sides)
        )
    ).subquery("_reached")
    near = sa.select(reached.c._row, sa.func.array_agg(reached.c._side).label("_sides"))
    neighbours = near.group_by(reached.c._row).subquery("_near")
    cell = root.lookup("_cell", root.relation.c.ctid == sql.ref("_near", "_row"))
    # As arrays, which PostgreSQL takes to be short enough to hash.
    addresses = sql.unnest("_addresses", **{c.name: sql.collect(sa.select(c)) for c in changed.c})
    is_unchanged = sa.tuple_(cell.c[BUCKET], cell.c[ID]).not_in(sa.select(addresses))
    stale_sides = sql.ref("_sides")  # NULL for a new cell, all of whose links are stale
    every = sa.union_all(
        sa.select(*columns, sql.literal(None, "int[]").label("_sides")).select_from(sa.table(new)),
        sa.select(*columns, stale_sides)
        .select_from(neighbours.join(cell, sa.true()))
        .where(is_unchanged),
    )

    def link(name: str, place: int) -> Expr:
        if place == AFTER and not segments[name].looks_ahead:
            return sql.literal(None)
        segment, step = sql.ref(name), sa.func.lag if place == BEFORE else sa.func.lead
        series = sql.ref(ID), sa.and_(segment.is_not(None), sql.ref(ROW_COUNT) > 0)
        other, bucket = (
            step(each).over(partition_by=series, order_by=sql.ref(BUCKET))
            for each in (segment, sql.ref(BUCKET))
        )
        gaps, ends = unfilled.get(root.path(name), NOTHING), (bucket, sql.ref(BUCKET))
        point = _point(other, LAST if place == BEFORE else FIRST, gaps, ends)
        is_stale = sql.template(f"{sides.index((name, place))} = ANY({{}})", stale_sides)
        if place == AFTER:
            is_stale = sa.and_(is_stale, sa.not_(sql.op(sql.ref(BUCKET), "<@", _SEALED)))
        kept = part(segment, place, place + 1)
        return sa.case((sa.or_(stale_sides.is_(None), is_stale), point), else_=kept)

    values = {n: linked(sql.ref(n), link(n, BEFORE), link(n, AFTER)) for n in segments}
    links = sa.select(sql.raw("*"), *(sql.label(v, f"_{n}") for n, v in values.items()))
    differs = (sql.ref(f"_{name}").is_distinct_from(sql.ref(name)) for name in segments)
    return (
        sa.select(*(sql.label(sql.ref(f"_{n}" if n in segments else n), n) for n in root.columns))
        .select_from(links.select_from(every.subquery("_series")).subquery("_links"))
        .where(sa.or_(stale_sides.is_(None), *differs))
    )


def _point(segment: Expr, place: int, gaps: Ranges, ends: tuple[Expr, Expr]) -> Expr:
    """Of a neighbour. A series starts anew if buckets between two `ends` lack their segments."""
    point = part(segment, place, place + 1)
    between = sa.func.tstzrange(sa.func.least(*ends), sa.func.greatest(*ends))
    is_cut = sql.op(between, "&&", sql.literal(gaps.to_sql_text(), "tstzmultirange"))
    return sa.case((sa.not_(is_cut), point)) if gaps else point


def _nearest(root: CellTable, name: str, outer: str, value: Expr, *, is_later: bool) -> Expr:
    """Of the nearest cell on one side that has a segment. Only the index by series can serve this."""
    series, place = sql.ref(outer, ID), sa.tuple_(sql.ref(outer, ID), sql.ref(outer, BUCKET))
    order = [sql.ref(ID), sql.ref(BUCKET)]
    if is_later:
        side = [sa.tuple_(*order) > place, order[0] <= series]
    else:
        side, order = [sa.tuple_(*order) < place, order[0] >= series], [o.desc() for o in order]
    cells = sa.select(value).select_from(root.relation.alias("_other")).correlate(None)
    cells = cells.where(*side, sql.ref(name).is_not(None), sql.ref(ROW_COUNT) > 0)
    return cells.order_by(*order).limit(sql.raw("1")).scalar_subquery()


def link_and_combine(level: Level, deltas: Select) -> Select:
    """A search's cells, from the segments of all time. None of those crosses the edge of its span."""
    series, columns = [key.column for key in level.keys if not key.rounding], []
    for name, state in level.segments.items():
        segment = sql.ref(name)
        time, edges = sql.item(segment, sql.literal(FIRST)), state.edges
        before, after = (
            step(part(segment, place, place + 1)).over(
                partition_by=[*series, segment.is_(None)], order_by=time
            )
            for step, place in ((sa.func.lag, LAST), (sa.func.lead, FIRST))
        )
        counts = (time >= edge if side == "start" else time < edge for side, edge in edges.items())
        columns.append(
            sql.label(sa.case((sql.all_of(counts), linked(segment, before, after))), name)
        )
    others = (*(key.column for key in level.keys), sql.ref(ROW_COUNT))
    rows = sa.select(*others, *columns).select_from(deltas.subquery("_segments"))
    return GroupBy.of_deltas(level, rows.subquery("_linked")).select()
