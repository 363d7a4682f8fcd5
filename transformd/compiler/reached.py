"""The signed rows that changes make of a source with lookups.

With S for the source and L for the looked-up tables, the join changes by

    (S now - S before) x L before  +  S now x (L now - L before)

So the source's own images are looked up in the tables as they were. Each present row that leads to a
changed key is removed as it was, and added as it is. A row that changed on both sides counts once.
A table as it was is the table as it is, with the net of its images undone.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from transformd import sql
from transformd.aggregations.core.states import SIGN
from transformd.expressions import lookups
from transformd.expressions.columns import reference
from transformd.expressions.fields import Fields
from transformd.expressions.types import INTEGERS, TIMES, Lookup
from transformd.sql import Expr, Select

_AT, _WAS = "_logged_at", "_was"
_FENCE = sql.raw("0")
_GREATEST = dict.fromkeys(TIMES, "'infinity'") | dict.fromkeys(INTEGERS, str(2**63 - 1))


@dataclass(frozen=True)
class Reached:
    fields: Fields
    images: Mapping[str, sa.FromClause]
    """By each table's alias, and under it: its added and removed rows, with `_sign` and `_logged_at`.

    The source may have none.
    """
    leaves_out: Collection[str] = ()
    """The lookups whose changes are to reach no rows."""

    def rows(self, origin: Expr) -> sa.FromClause:
        """They stand in for `Fields.relation`, with `_sign`, `_logged_at` and `_origin`.

        `_entry` is the same for both versions of a reached row, and NULL for the source's images.
        """
        rows = self._own_rows()
        for lookup in self._lookups:
            rows = self._look_up(rows, lookup)
        relation: sa.FromClause = self._with_changes(rows).offset(_FENCE).subquery("_signed")
        for table in self.fields.table.each:
            # SQL may take a row as a whole, so each name gets its table's columns alone, in order.
            named = (
                sql.label(sql.ref("_signed", self._labels[field]), column.alias)
                for column in table.columns.values()
                if (field := table.field_of(column.name)) in self._labels
            )
            relation = relation.join(sa.select(*named).lateral(sql.exactly(table.alias)), sa.true())
        located = sa.select(sql.label(origin, "_origin")).offset(_FENCE)
        return relation.join(located.lateral("_located"), sa.true())

    def count(self, most: Expr) -> Select:
        """How often present rows lead to a changed key, up to `most`. Mostly indexes can tell."""
        some = sa.select(sql.literal(1)).select_from(self._reached(once=False)).limit(most)
        return self._with_changes(sql.count_of(some.subquery("_some")))

    def in_force(self, lookup: Lookup, convert: Callable[[Expr], Expr]) -> sa.Select[Any, Any]:
        """With `as_of`: from and until when its changed rows were or are. No row if none has changed."""
        bounds = sa.select(*map(convert, self._in_force(lookup)))
        return self._with_changes(
            bounds.where(sa.exists().select_from(sa.table(self._name(lookup))))
        )

    @property
    def _lookups(self) -> list[Lookup]:
        return list(self.fields.table.lookups.values())

    @cached_property
    def _labels(self) -> dict[str, str]:
        """Until the end, all columns are in one row, under these names."""
        return {field: f"_{number}" for number, field in enumerate(sorted(self.fields.used))}

    @cached_property
    def _own_columns(self) -> list[Expr]:
        return [sql.label(self._field(name), self._labels[name]) for name in self._own_fields]

    @property
    def _own_fields(self) -> list[str]:
        return sorted(self.fields.each[0].used)

    def _field(self, name: str) -> Expr:
        return reference(self.fields.table, self.fields.table.columns[name])

    def _name(self, lookup: Lookup) -> str:
        return f"_changed{self._lookups.index(lookup)}"

    def _with_changes(self, query: Select) -> Select:
        changes = (self._changes(each).cte(self._name(each)) for each in self._lookups)
        return query.add_cte(*changes, nest_here=True)

    def _changes(self, lookup: Lookup) -> Select:
        """A row for each changed key, with an array of its former rows' texts for each column."""
        table, names = lookup.table, lookup.table.among(self.fields.used)
        label = {name: self._labels[table.field_of(name)] for name in names}
        # As text, since not every type has an equality, and some take different values for equal.
        texts = {name: sql.cast(lookups.column_of(lookup)(name), "text") for name in names}
        net = (
            sa.select(*(sql.label(text, label[name]) for name, text in texts.items()))
            .add_columns(sql.label(sa.func.sum(SIGN), "_net"))
            .add_columns(sql.label(sa.func.max(sql.ref(_AT)), _AT))
            .select_from(self.images[table.alias])
            .where(*lookups.has_constants(lookup))
            .group_by(*texts.values(), *(sql.template('{} COLLATE "C"', t) for t in texts.values()))
        )

        def typed(name: str) -> Expr:
            return table.columns[name].parse(sql.ref(label[name]))

        def compared(field: str, name: str) -> Expr:
            """A key that is equal to others just where our field is, and that suits its index."""
            ours, theirs, key = self.fields.table.columns[field], table.columns[name], typed(name)
            if theirs.base_type == "citext" != ours.base_type:
                key = sql.cast(key, "text")
            is_other = ours.collation != theirs.collation and theirs.exact_equality
            return lookups.collated_as(ours, key) if is_other else key

        count = sql.ref("_net")
        keys = {_key(lookup, name): compared(field, name) for field, name in lookup.on.items()}
        columns: dict[str, Expr] = {_AT: sa.func.max(sql.ref(_AT))}
        columns |= {
            name: sa.func.array_agg(sql.ref(name)).filter(count < 0) for name in label.values()
        }
        if lookup.as_of:
            start = typed(lookup.as_of[1])
            columns["_added"] = sa.func.array_agg(start).filter(count > 0)
            for name, order in (("_earliest", "ASC"), ("_latest", "DESC NULLS LAST")):
                starts = f"array_agg({{0}} ORDER BY {{0}} {order}) FILTER (WHERE {{1}})"
                columns[name] = sql.item(sql.template(starts, start, count != 0), sql.literal(1))
        return (
            sa.select(*sql.labelled(keys | columns))
            .select_from(net.subquery("_netted"))
            .group_by(*keys.values())
            .having(sa.func.bool_or(count != 0))
        )

    def _in_force(self, lookup: Lookup) -> tuple[Expr, Expr]:
        """From the first changed row's start, to that of the unchanged row after the last, or NULL."""
        assert lookup.as_of
        changed, theirs = sa.table(self._name(lookup)), lookups.column_of(lookup)
        start, key, columns = (
            theirs(lookup.as_of[1]),
            self._changed_key(lookup),
            lookup.table.columns,
        )
        following = (
            sa.select(start)
            .select_from(lookups.rows_of(lookup.table, lookup.unique_columns))
            .where(start > sql.ref(changed.name, "_latest"), *lookups.has_constants(lookup))
            .where(
                *(columns[name].collated(theirs(name)) == key(name) for name in lookup.on.values())
            )
        )

        def first(rows: Select, order: str = "1") -> Expr:
            return rows.order_by(sql.raw(order)).limit(sql.raw("1")).scalar_subquery()

        return (
            first(sa.select(sql.ref("_earliest")).select_from(changed)),
            first(sa.select(first(following)).select_from(changed), "1 DESC NULLS FIRST"),
        )

    def _leads_to_change(self, lookup: Lookup) -> list[Expr]:
        """Tests of a present row. The first is of its keys. If it has none, any change will do."""
        changed = sa.table(self._name(lookup))
        keys = sa.select(*(sql.ref(_key(lookup, name)) for name in lookup.on.values()))
        ours = sa.tuple_(*map(self._field, lookup.on))
        # Under `IS TRUE` it is a hash table whatever the planner expects, and never a loop.
        has_key = sql.is_true(ours.in_(keys.select_from(changed)))
        tests = [has_key if lookup.on else sa.exists().select_from(changed)]
        if lookup.as_of:
            (field, _), (start, end) = lookup.as_of, self._in_force(lookup)
            time = lookups.as_of(self.fields.table, lookup, self._field, self.fields.time_zone)
            greatest = _GREATEST.get(self.fields.table.columns[field].base_type)
            # With no mention of the row on its side, the end too can bound a scan of an index.
            end = sa.func.coalesce(end, sql.raw(greatest) if greatest else time)
            tests += [time >= start, time <= end]
        return tests

    def _reached(self, *, once: bool = True) -> sa.FromClause:
        """The present rows that lead to a changed key. If `once`, only by the first such lookup."""
        fields, branches = self.fields, []
        for position, lookup in enumerate(self._lookups):
            if lookup.name in self.leaves_out:
                continue
            earlier, changed = self._lookups[:position], sa.table(self._name(lookup))
            own = lookups.rows_of(fields.table, self._own_fields)
            joined = lookups.looking_up(own, fields.table, earlier, fields.used, fields.time_zone)
            has_key, *is_in_force = self._leads_to_change(lookup)
            rows = sa.select(*self._own_columns).select_from(joined).where(*is_in_force)
            for other in earlier if once else ():
                rows = rows.where(sql.all_of(self._leads_to_change(other)).is_not(True))
            if lookup.is_indexed:
                rows = rows.where(self._has_changed_key(lookup, self._field))
                found = rows.offset(_FENCE).lateral("_found")
                branches.append(sa.select(found).select_from(changed.join(found, sa.true())))
            else:
                branches.append(rows.where(sa.exists().select_from(changed), has_key))
        nothing = (
            sa.select(*self._own_columns).select_from(fields.each[0].relation).where(sa.false())
        )
        return sa.union_all(*branches or [nothing]).subquery("_reached")

    def _changed_key(self, lookup: Lookup) -> lookups.ByName:
        return lambda name: sql.ref(self._name(lookup), _key(lookup, name))

    def _has_changed_key(self, lookup: Lookup, ours: lookups.ByName) -> Expr:
        key = self._changed_key(lookup)
        return sql.all_of(ours(field) == key(name) for field, name in lookup.on.items())

    def _own_rows(self) -> Select:
        """`_was` says whether a row is to be looked up in the tables as they were."""
        number = sql.raw("row_number() OVER ()").label("_entry")
        reached = sa.select(self._reached(), number).subquery("_numbered")
        signs = sql.unnest("_signs", _sign=sql.literal("{-1,1}", "int[]"))
        never = sql.label(sql.literal(None, "timestamptz"), _AT)
        rows = sa.select(reached, SIGN, sql.label(SIGN < 0, _WAS), never)
        rows = rows.select_from(reached.join(signs, sa.true()))
        if (images := self.images.get(self.fields.table.alias)) is None:
            return rows
        own = sa.select(*self._own_columns, sa.null(), SIGN, sa.true(), sql.ref(_AT)).select_from(
            images
        )
        return sa.select(sa.union_all(rows, own).subquery("_own"))

    def _look_up(self, rows: Select, lookup: Lookup) -> Select:
        """Adds a lookup's columns. A reached row takes the time of the first change on its way."""
        table, changed = lookup.table, self._name(lookup)
        label = {name: self._labels[table.field_of(name)] for name in table.among(self.fields.used)}
        was, changed_at = sql.ref("_row", _WAS), sql.ref(changed, _AT)

        def ours(field: str) -> Expr:
            return sql.ref("_row", self._labels[field])

        def former(name: str) -> Expr:
            return table.columns[name].parse(sql.ref("_former", label[name]))

        def version(column: lookups.ByName, relation: sa.FromClause, *tests: Expr) -> Select:
            columns = (sql.label(column(name), alias) for name, alias in label.items())
            found = sa.select(*columns).select_from(relation).where(*tests)
            if lookup.as_of is None:
                return found
            time = lookups.as_of(self.fields.table, lookup, ours, self.fields.time_zone)
            return lookups.latest(found, lookup, time, column)

        present = lookups.column_of(lookup)
        is_new: Expr = changed_at.is_not(None)
        if lookup.as_of:
            is_new = sql.template(
                "{} = ANY({})", present(lookup.as_of[1]), sql.ref(changed, "_added")
            )
        texts = sql.unnest(
            "_former", **{alias: sql.ref(changed, alias) for alias in label.values()}
        )
        versions = sa.union_all(
            version(
                present,
                lookups.rows_of(table, label),
                lookups.matches(self.fields.table, lookup, ours),
                sa.and_(was, is_new).is_not(True),
            ),
            version(former, texts, was, changed_at.is_not(None)),
        )
        if lookup.as_of:
            versions = versions.order_by(sql.ref(label[lookup.as_of[1]]).desc())
        found = versions.limit(sql.raw("1")).lateral("_found")
        # A full join can only hash or merge, so no estimate can make it quadratic.
        relation = rows.subquery("_row").join(
            sa.table(changed), self._has_changed_key(lookup, ours), full=True
        )
        kept = (
            sql.label(sql.ref("_row", c.name), c.name)
            for c in rows.selected_columns
            if c.name != _AT
        )
        at = sql.label(sa.func.coalesce(sql.ref("_row", _AT), changed_at), _AT)
        is_row = (
            sa.func.coalesce(sql.ref("_row", "_sign"), 0) != 0
        )  # too lax to make it a left join
        return (
            sa.select(*kept, at, found)
            .select_from(relation.outerjoin(found, sa.true()))
            .where(is_row)
        )


def _key(lookup: Lookup, column: str) -> str:
    return f"_k{lookup.unique_columns.index(column)}"
