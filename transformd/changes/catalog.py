"""Changes that no trigger sees: `TRUNCATE`, partitions that come and go, rewrites, swaps, restores.

Each poll compares one fingerprint of the catalog. Only when it differs are the details read.
"""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from transformd import sql
from transformd.compiler.plan import Plan
from transformd.compiler.statement import Parameters, Statement
from transformd.store.catalog import Relation
from transformd.store.connections import Session
from transformd.store.definitions import Member, SourceRecord
from transformd.time.instants import EARLIEST, FOREVER, LATEST, NO_TIME
from transformd.time.ranges import EVERYTHING, NOTHING, Range, Ranges

# Unlike `pg_partition_tree`, this takes no locks. The fences keep every poll on the catalog's
# indexes, which the planner would pass over, as it expects a large tree.
TREE = """
    WITH RECURSIVE tree(oid, attached) AS (
        SELECT to_regclass(%(table)s::text)::oid, ''
        UNION ALL
        SELECT i.inhrelid, i.xmin::text
        FROM tree, LATERAL (SELECT inhrelid, xmin FROM pg_inherits WHERE inhparent = tree.oid OFFSET 0) i
    )
"""
MEMBERS = "tree, LATERAL (SELECT * FROM pg_class WHERE oid = tree.oid OFFSET 0) c"
# A row's `xmin` changes when a trigger is disabled and enabled again.
_OUR_TRIGGERS = """(
    SELECT sum(t.xmin::text::bigint) FROM pg_trigger t
    WHERE t.tgrelid = c.oid AND starts_with(t.tgname, %(triggers)s::text)
)"""
_MEMBER_FINGERPRINT = "concat_ws(' ', c.relfilenode, tree.attached)"
_VIEW = "(SELECT max(r.xmin::text) FROM pg_rewrite r WHERE r.ev_class = c.oid)"
FINGERPRINT = f"""(
    {TREE}
    SELECT concat_ws(' ', sum(hashtextextended(concat_ws(' ',
               c.oid, c.relowner, {_MEMBER_FINGERPRINT}, {_OUR_TRIGGERS}), 0)),
           sum(CASE WHEN tree.attached = '' THEN hashtextextended(concat_ws(' ',
               row_security_active(c.oid), {_VIEW},
               (SELECT sum(i.indexrelid::bigint) FROM pg_index i WHERE i.indrelid = c.oid AND i.indisvalid),
               (SELECT sum(a.xmin::text::bigint * a.attnum) FROM pg_attribute a
                WHERE a.attrelid = c.oid AND a.attnum > 0),
               (SELECT sum((SELECT sum(xmin::text::bigint) FROM pg_enum WHERE enumtypid = a.atttypid))
                FROM pg_attribute a WHERE a.attrelid = c.oid AND a.attnum > 0 AND a.atttypid > 16383)), 0) END))
    FROM {MEMBERS}
)"""
_FINGERPRINT = Statement.fixed(f"SELECT {FINGERPRINT}", pinned=True)
_MEMBERS = Statement.fixed(f"""
    {TREE}
    SELECT c.oid, {_MEMBER_FINGERPRINT}, c.relkind::text, c.relispartition OR tree.attached = '',
           (SELECT i.inhparent FROM pg_inherits i WHERE i.inhrelid = c.oid AND tree.attached <> '' LIMIT 1),
           CASE WHEN c.relkind = 'p' THEN pg_get_partkeydef(c.oid) END,
           pg_get_expr(c.relpartbound, 0),
           CASE WHEN c.relkind = 'r' AND tree.attached <> '' THEN pg_relation_size(c.oid) = 0 END
    FROM tree JOIN pg_class c USING (oid)
""")
_SHAPE = Statement.fixed(f"""
    SELECT concat_ws(' ', {_VIEW}, (SELECT oid FROM pg_database WHERE datname = current_database()),
               (SELECT string_agg(e.oid || e.enumlabel, ' ' ORDER BY e.oid)
                FROM pg_attribute a JOIN pg_enum e ON e.enumtypid = a.atttypid
                WHERE a.attrelid = c.oid AND a.attname = ANY(%(columns)s::name[]))),
           quote_ident(%(time)s::text)
    FROM pg_class c WHERE c.oid = %(oid)s::oid
""")
_BOUNDS = re.compile(r"FOR VALUES FROM \(([^,()]+)\) TO \(([^,()]+)\)")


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

    @property
    def record(self) -> SourceRecord:
        return SourceRecord(self.fingerprint, self.shape, members=self.members)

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
        for ours, theirs in ((self.members, before.members), (before.members, self.members)):
            changed |= Ranges.of(
                (m.start, m.end)
                for oid, m in ours.items()
                if theirs.get(oid) != m and oid not in spared
            )
        return changed


def survey(
    session: Session, relation: Relation, plan: Plan, parameters: Mapping[str, str | None]
) -> Survey:
    """`parameters` are those of `FINGERPRINT`: the `table`, and our `triggers`' prefix."""
    # The fingerprint first: a change after it makes the next poll look again.
    fingerprint = session.value(_FINGERPRINT, parameters)
    used = [relation.table.columns[name] for name in sorted(plan.fields.used)]
    details: Parameters = {
        "oid": relation.oid,
        "columns": sql.array_text(column.name for column in used),
        "time": plan.bucketing.column.column.name if plan.bucketing else None,
    }
    wider, time_name = session.one(_SHAPE, {**parameters, **details})
    columns = [f"{c.number} {c.name} {c.declared_type} {c.collation}" for c in used]
    rows = {row[0]: row for row in session.run(_MEMBERS, parameters)}
    bounds = {
        oid: match
        for oid, (*_, parent, _, bound, _) in rows.items()
        if parent
        and rows[parent][5] == f"RANGE ({time_name})"
        and (match := _BOUNDS.fullmatch(bound))
    }
    spans = _spans(session, plan, bounds)

    def span(oid: int) -> Range:
        return spans.get(oid) or (span(rows[oid][4]) if rows[oid][4] else (NO_TIME, FOREVER))

    return Survey(
        fingerprint,
        sql.digest(str(relation.oid), wider, *columns),
        {oid: Member(row[1], *span(oid)) for oid, row in rows.items() if row[2] != "p"},
        escapes_triggers=any(row[2] == "f" or not row[3] for row in rows.values()),
        empty=frozenset(oid for oid, row in rows.items() if row[7]),
    )


def _spans(session: Session, plan: Plan, bounds: dict[int, re.Match[str]]) -> dict[int, Range]:
    """The times that each partition can hold."""
    if not bounds or plan.bucketing is None or plan.bucketing.column.is_uuid:
        return {}
    time = plan.bucketing.column
    texts = [
        None if text in ("MINVALUE", "MAXVALUE") else text.strip("'")
        for match in bounds.values()
        for text in match.groups()
    ]
    instant = time.reading(sql.ref("bound")).instant
    values = sql.render(sql.array_literal(texts, time.column.declared_type))
    query = f"SELECT {sql.render(instant)} FROM unnest({values}) AS bounds(bound)"
    edges = [edge for (edge,) in session.run(Statement(query))]
    # Around a clock change, wall-clock bounds can be out by the size of the change.
    slack = 0 if time.zone.is_fixed else max(time.zone.offsets) - min(time.zone.offsets)
    return {
        oid: (
            NO_TIME if start is None else max(start - slack, EARLIEST),
            FOREVER if end is None else min(end + slack, LATEST),
        )
        for oid, start, end in zip(bounds, edges[::2], edges[1::2], strict=True)
    }
