"""Changes that no trigger sees: `TRUNCATE`, partitions that come and go, rewrites, swaps, restores.

Each poll compares one fingerprint of the catalog. Only when it differs are the details read.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from transformd import sql
from transformd.changes.bounds import CHECKS, PartitionBounds, of_child, of_partition
from transformd.compiler.plan import Plan
from transformd.compiler.statement import Parameters, Statement
from transformd.expressions.fields import Fields
from transformd.expressions.times import TimeColumn
from transformd.store.catalog import MEMBERS, TREE, Relation
from transformd.store.connections import Session
from transformd.store.definitions import Member, SourceRecord
from transformd.time.instants import EARLIEST, FOREVER, LATEST, NO_TIME
from transformd.time.ranges import EVERYTHING, NOTHING, TIMELESS, Range, Ranges

# A row's `xmin` changes when a trigger is disabled and enabled again.
_OUR_TRIGGERS = """(
    SELECT sum(t.xmin::text::bigint) FROM pg_trigger t
    WHERE t.tgrelid = c.oid AND starts_with(t.tgname, %(triggers)s::text)
)"""
_MEMBER_FINGERPRINT = "concat_ws(' ', c.relfilenode, tree.attached)"
_VIEW = "(SELECT max(r.xmin::text) FROM pg_rewrite r WHERE r.ev_class = c.oid)"
# Of the column `a`: an enum, or an array or domain of one, or both.
_LABELS = """
    FROM pg_type t, pg_type inside, LATERAL (
        SELECT oid, xmin, enumlabel FROM pg_enum
        WHERE enumtypid = ANY(ARRAY[inside.oid, inside.typelem, inside.typbasetype]) OFFSET 0) e
    WHERE t.oid = a.atttypid AND inside.oid = coalesce(nullif(t.typelem, 0), nullif(t.typbasetype, 0), t.oid)
"""
FINGERPRINT = f"""(
    {TREE}
    SELECT concat_ws(' ', sum(hashtextextended(concat_ws(' ',
               c.oid, c.relowner, {_MEMBER_FINGERPRINT}, {_OUR_TRIGGERS},
               CASE WHEN tree.attached <> '' THEN (SELECT sum(k.oid::bigint) {CHECKS}) END), 0)),
           sum(CASE WHEN tree.attached = '' THEN hashtextextended(concat_ws(' ',
               row_security_active(c.oid), {_VIEW},
               (SELECT sum(i.indexrelid::bigint) FROM pg_index i WHERE i.indrelid = c.oid AND i.indisvalid),
               (SELECT sum(a.xmin::text::bigint * a.attnum) FROM pg_attribute a
                WHERE a.attrelid = c.oid AND a.attnum > 0),
               (SELECT sum((SELECT sum(e.xmin::text::bigint) {_LABELS}))
                FROM pg_attribute a WHERE a.attrelid = c.oid AND a.attnum > 0 AND a.atttypid > 16383)), 0) END))
    FROM {MEMBERS}
)"""
_FUNCTIONS = "FROM pg_proc WHERE proname = ANY(%(functions)s::name[])"
_FUNCTION_VERSIONS = f"(SELECT sum(xmin::text::bigint) {_FUNCTIONS})"
_FINGERPRINT = Statement.indexed(f"SELECT concat_ws(' ', {FINGERPRINT}, {_FUNCTION_VERSIONS})")
_MEMBERS = Statement.indexed(f"""
    {TREE}
    SELECT c.oid, {_MEMBER_FINGERPRINT}, c.relkind::text, c.relispartition OR tree.attached = '',
           (SELECT i.inhparent FROM pg_inherits i WHERE i.inhrelid = c.oid AND tree.attached <> '' LIMIT 1),
           CASE WHEN c.relkind = 'p' THEN pg_get_partkeydef(c.oid) END,
           pg_get_expr(c.relpartbound, 0),
           CASE WHEN c.relkind = 'r' AND tree.attached <> '' THEN pg_relation_size(c.oid) = 0 END,
           ARRAY(SELECT pg_get_expr(k.conbin, k.conrelid) {CHECKS})
    FROM {MEMBERS}
""")
_SHAPE = Statement.fixed(f"""
    SELECT concat_ws(' ', {_VIEW}, (SELECT oid FROM pg_database WHERE datname = current_database()),
               (SELECT string_agg(e.oid || e.enumlabel, ' ' ORDER BY e.oid)
                FROM pg_attribute a, LATERAL (SELECT e.* {_LABELS}) e
                WHERE a.attrelid = c.oid AND a.attname = ANY(%(columns)s::name[])),
               (SELECT sum(d.oid::bigint)
                FROM pg_attribute a JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
                WHERE a.attrelid = c.oid AND a.attgenerated = 'v' AND a.attname = ANY(%(columns)s::name[])),
               (SELECT sum(hashtext(concat(oid, prosrc, pg_get_function_sqlbody(oid),
                                           pg_get_function_arguments(oid), proconfig, proisstrict)))
                {_FUNCTIONS})),
           quote_ident(%(time)s::text)
    FROM pg_class c WHERE c.oid = %(oid)s::oid
""")


@dataclass(frozen=True)
class Survey:
    """The source's catalog now."""

    fingerprint: str
    shape: str
    members: dict[int, Member]
    escapes_triggers: bool = False
    """Whether some member is a foreign table or an inheritance child."""
    empty: frozenset[int] = frozenset()
    """Partitions that have not a page."""
    is_looked_up: bool = False
    """If so, the rows that found theirs in a partition have no time once it has gone."""
    others: Mapping[int, "Survey"] = field(default_factory=dict)
    """Of the looked-up tables, by oid."""

    @property
    def record(self) -> SourceRecord:
        others = {oid: other.record for oid, other in self.others.items()}
        return SourceRecord(self.fingerprint, self.shape, members=self.members, others=others)

    def with_triggers(self, versions: Mapping[int, int]) -> "Survey":
        """Have each member's fingerprint cover its triggers too."""
        members = {
            oid: replace(member, fingerprint=f"{member.fingerprint} {versions.get(oid)}")
            for oid, member in self.members.items()
        }
        return replace(self, members=members)

    def unused_since(self, before: SourceRecord) -> set[int]:
        """New partitions that brought no rows, such as those that are made ahead of their time."""
        return set(self.empty) - before.members.keys()

    def changed_since(self, before: SourceRecord, spared: Collection[int]) -> Ranges:
        """The times whose rows may have changed unseen, outside the `spared` members."""
        if self.shape != before.shape:
            return EVERYTHING
        changed = NOTHING
        for oid, other in self.others.items():
            known = before.others.get(oid, SourceRecord())
            changed |= other.changed_since(known, other.unused_since(known))
        for ours, theirs in ((self.members, before.members), (before.members, self.members)):
            changed |= Ranges.of(
                part
                for oid, m in ours.items()
                if theirs.get(oid) != m and oid not in spared
                for part in m.times
            )
        return changed | TIMELESS if changed and self.is_looked_up else changed


@dataclass(frozen=True)
class Watched:
    """One of the tables that a plan reads."""

    relation: Relation
    fields: Fields
    """With the columns that any of its roles uses."""
    time: TimeColumn | None
    """The date bucket's column, if each of its rows bears only on the bucket of that."""


def watched(relation: Relation, plan: Plan) -> list[Watched]:
    """The source comes first. A table that is read twice is here once."""
    time = plan.bucketing.column if plan.bucketing else None
    holder, name = plan.table.owner(time.column.name) if time else (None, "")
    if holder and holder.known_as and plan.table.lookups[holder.known_as].as_of:
        holder = None
    found: dict[int, Watched] = {}
    for each, fields in zip(relation.each, plan.fields.each, strict=True):
        used = {column: set(paths) for column, paths in fields.used.items()}
        has_time = holder is not None and holder.alias == fields.table.alias
        if first := found.get(each.oid):
            for column, paths in used.items():
                first.fields.used.setdefault(column, set()).update(paths)
            found[each.oid] = replace(first, time=None)
        else:
            own = replace(time, column=fields.table.columns[name]) if time and has_time else None
            found[each.oid] = Watched(each, replace(fields, used=used), own)
    return list(found.values())


def fingerprint(relation: Relation) -> str:
    """`FINGERPRINT`, and then those of the functions and of the looked-up tables."""
    own, tables = Statement.fixed(FINGERPRINT), {each.oid: each.table for each in relation.each}
    others = [
        own.inline({"table": t.qualified, "triggers": None}) for t in list(tables.values())[1:]
    ]
    if relation.table.functions:
        names = {"functions": sql.array_text(relation.table.functions)}
        others.insert(0, Statement.fixed(_FUNCTION_VERSIONS).inline(names))
    return f"concat_ws(' ', {', '.join([own.marked_text, *others])})" if others else own.marked_text


def survey(session: Session, relation: Relation, plan: Plan, triggers: str | None) -> Survey:
    """`triggers` is the prefix of ours."""
    surveys = {w.relation.oid: survey_of(session, w, triggers) for w in watched(relation, plan)}
    whole = " ".join(each.fingerprint for each in surveys.values())
    return replace(surveys.pop(relation.oid), fingerprint=whole, others=surveys)


def survey_of(session: Session, watched: Watched, triggers: str | None) -> Survey:
    relation, used, time = watched.relation, watched.fields.used_columns, watched.time
    functions = sql.array_text(relation.table.functions)
    parameters = {"table": relation.table.qualified, "triggers": triggers, "functions": functions}
    # The fingerprint first: a change after it makes the next poll look again.
    fingerprint = session.value(_FINGERPRINT, parameters)
    details: Parameters = {
        "oid": relation.oid,
        "columns": sql.array_text(column.name for column in used),
        "time": time.column.name if time else None,
    }
    wider, time_name = session.one(_SHAPE, {**parameters, **details})
    columns = [f"{c.number} {c.name} {c.declared_type} {c.collation}" for c in used]
    rows = {row[0]: row for row in session.run(_MEMBERS, parameters)}
    column = time.column if time else None
    may_be_null = column is not None and not column.not_null  # a CHECK lets that through
    bounds: dict[int, PartitionBounds] = {}
    for oid, (*_, parent, _, bound, _, checks) in rows.items():
        if column and parent:
            is_by_time = rows[parent][5] == f"RANGE ({time_name})"
            found = of_partition(bound) if is_by_time else of_child(checks, column, time_name)
            bounds |= {oid: found} if found else {}
    spans = _spans(session, time, bounds)

    def span(oid: int) -> Range:
        return spans.get(oid) or (span(rows[oid][4]) if rows[oid][4] else (NO_TIME, FOREVER))

    return Survey(
        fingerprint,
        sql.digest(str(relation.oid), wider, *columns),
        {
            oid: Member(row[1], *span(oid), may_be_null and not row[3])
            for oid, row in rows.items()
            if row[2] != "p"
        },
        escapes_triggers=any(row[2] == "f" or not row[3] for row in rows.values()),
        empty=frozenset(oid for oid, row in rows.items() if row[7]),
        is_looked_up=bool(relation.table.known_as),
    )


def _spans(
    session: Session, time: TimeColumn | None, bounds: dict[int, PartitionBounds]
) -> dict[int, Range]:
    """The times that each partition can hold."""
    if not bounds or time is None or time.is_uuid:
        return {}
    texts = [text for each in bounds.values() for text in (each.start, each.end)]
    instant = time.reading(sql.ref("bound")).instant
    values = sql.render(sql.array_literal(texts, time.column.declared_type))
    query = f"SELECT {sql.render(instant)} FROM unnest({values}) AS bounds(bound)"
    edges = [edge for (edge,) in session.run(Statement(query))]
    # Around a clock change, wall-clock bounds can be out by the size of the change.
    slack = 0 if time.zone.is_fixed else max(time.zone.offsets) - min(time.zone.offsets)
    slack += time.slack
    return {
        oid: (
            NO_TIME if start is None else max(start - slack - bounds[oid].slack, EARLIEST),
            FOREVER if end is None else min(end + slack + bounds[oid].slack, LATEST),
        )
        for oid, start, end in zip(bounds, edges[::2], edges[1::2], strict=True)
    }
