"""The function behind a live view.

It is `STABLE`, so all that it reads is at the reader's snapshot. Its body is text, so nothing depends
on the source's columns.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from transformd import sql
from transformd.compiler.live import overlay
from transformd.compiler.live.backlog import LAYOUT, NO_TIMES
from transformd.compiler.live.rows import changed_rows
from transformd.compiler.statement import Statement, bind, marker
from transformd.engine.deploy.live_view.stage import VARIABLES, Stage
from transformd.store.catalog import TREE
from transformd.store.connections import Session
from transformd.store.definitions import Definition, Layout
from transformd.store.transactions import Outdated
from transformd.time.instants import WEEK

_VARIABLES = {"caller": "name", **VARIABLES, **overlay.HANDED_OVER}
_HANDED_OVER = ", ".join(f"_live.{name}" for name in overlay.HANDED_OVER)
_NO_CHANGES = " ".join(
    f"_live.{name} := {NO_TIMES if name == 'replaced' else 'NULL'};" for name in overlay.HANDED_OVER
)
# What a child's function has built in of an ancestor. A new partition, for one, changes none of it.
_ESSENCE = """md5(concat(
    config, {0} -> 'tables', {0} -> 'meaning', {0} #> '{{source,shape}}',
    jsonb_path_query_array({0}, '$.source.others.*.shape')))"""
_ESSENCE_NOW = Statement.fixed(f"""
    SELECT {_ESSENCE.format("layout::jsonb")} FROM transformd.definitions
    WHERE (number, revision) = (%(number)s::int, %(revision)s::bigint)
""")
LEFT_BEHIND = (
    "SELECT current_setting('transformd.replaced'), current_setting('transformd.new_cells')"
)


def name_of(layout: Layout) -> str:
    return f"live_{layout.token}"


def basis(layout: Layout, now: int) -> str:
    """What a function has built in, and can change with no deployment."""
    return str((layout.is_published, layout.unfilled, now // WEEK))


@dataclass(frozen=True)
class Function:
    """Its arguments say whether row security restricts the reader, and whether to give cells, not rows."""

    session: Session
    stages: Sequence[Stage]
    """From the table down to the view's own transform."""
    reads_buckets: bool = True
    """If not, it raises an error where it would read whole buckets of the table."""

    def body(self, columns: Sequence[str]) -> str:
        """`columns` are in the view's order. Its first line changes whenever the rest does."""
        own = self.stages[-1]
        if own.compiled.definition.layout.is_published:
            name = name_of(own.compiled.definition.layout)
            is_this_one = f"""EXISTS (
                SELECT FROM pg_proc WHERE proname = '{name}' AND starts_with(prosrc, {marker("mark", "text")}))"""
            steps = [
                self._check_reader(),
                _retry_unless(is_this_one),
                *self._up_to_own_history(),
                f"""IF $2 THEN {self._hand_over(own)}
                               RETURN QUERY SELECT _live.replaced, _live.new_cells;
                    ELSE {self._give_rows(columns)} END IF;""",
                *self._check_files(),
            ]
        else:
            steps = [
                f"PERFORM {own.refusal('is being rebuilt for a new config', 'wait for that')};"
            ]
        text = plpgsql(steps)
        mark = f"-- {sql.digest(text)}"
        return f"{mark}\n{bind(text, mark=sql.quote_text(mark))}"

    def block(self) -> str:
        """For `DO`, where there is no function. `LEFT_BEHIND` then gives what that would of the cells."""
        cells = self._hand_over(self.stages[-1])
        leave = (
            f"PERFORM set_config('transformd.{name}', _live.{name}::text, true);"
            for name in ("replaced", "new_cells")
        )
        return plpgsql([*self._up_to_own_history(), cells, *self._check_files(), *leave])

    def _up_to_own_history(self) -> Iterator[str]:
        own = self.stages[-1]
        yield "_live.now := statement_timestamp();"
        for stage, child in pairwise(self.stages):
            has_changed = f'has yet to follow a change to "{stage.compiled.config.id}"'
            yield stage.load()
            yield own.unless(self._is_as_built_in(stage.compiled.definition), has_changed)
            yield stage.history()
            yield self._hand_over(stage)
            # Such as a query's time zone. The function's own `SET` clauses undo this.
            for name, value in sorted(child.settings.items() - stage.settings.items()):
                yield f"PERFORM set_config('{name}', {sql.quote_text(value)}, true);"
        yield own.load()
        yield own.history()

    def _hand_over(self, stage: Stage) -> str:
        steps, has_child = stage.steps(finishes=False), stage is not self.stages[-1]
        answer = (
            f"{overlay.handover(stage.cells, steps, with_records=has_child)} INTO {_HANDED_OVER};"
        )
        if stage is self.stages[0] and not self.reads_buckets:
            answer = stage.unless("isempty(_live.raw)", "has buckets to read again") + answer
        return stage.if_due(answer, otherwise=_NO_CHANGES)

    def _is_as_built_in(self, ancestor: Definition) -> str:
        which = {"number": ancestor.number, "revision": ancestor.revision}
        if not (found := self.session.run(_ESSENCE_NOW, which)):
            raise Outdated
        return f"""(SELECT {_ESSENCE.format(LAYOUT)} FROM transformd.definitions
                    WHERE number = {ancestor.number}) = '{found[0][0]}'"""

    def _give_rows(self, columns: Sequence[str]) -> str:
        own = self.stages[-1]
        publishing = own.compiled.tables.publishing
        file = f"pg_relation_filenode({sql.quote_text(publishing.qualified)})::text"
        expired = [publishing.expired_rows().exists()] if publishing.expiring_column else []
        answer = f"RETURN QUERY {changed_rows(publishing, own.steps(finishes=True), columns)};"
        return f"""
            {own.unless(f"{LAYOUT} #>> '{{dest,file}}' = {file}", "has had its destination emptied or rewritten")}
            {own.if_due(answer, also_due=list(map(sql.render, expired)))}"""

    def _check_reader(self) -> str:
        """Anyone may call it, and it runs as its owner. No function can change `role` for its caller."""
        own = self.stages[-1]
        name, cells = own.compiled.tables.publishing.qualified, own.compiled.tables.root.qualified
        dest = f"to_regclass({sql.quote_text(name)})"
        denied = sql.quote_text(
            f"the live view is only for roles that may read all rows of {name}; read that table instead"
        )
        return f"""
            _live.caller := coalesce(nullif(current_setting('role'), 'none'), session_user);
            {own.unless(f"{dest} IS NOT NULL", "has lost its destination")}
            IF $1 OR NOT has_table_privilege(_live.caller, {dest}, 'SELECT')
               OR $2 AND NOT has_table_privilege(_live.caller, {sql.quote_text(cells)}, 'SELECT') OR EXISTS (
                SELECT FROM pg_class c, pg_roles r
                WHERE c.oid = {dest} AND r.rolname = _live.caller AND c.relrowsecurity
                  AND NOT (r.rolsuper OR r.rolbypassrls)
                  AND (c.relforcerowsecurity OR NOT pg_has_role(r.oid, c.relowner, 'USAGE')))
            THEN RAISE insufficient_privilege USING MESSAGE = {denied}; END IF;"""

    def _check_files(self) -> Iterator[str]:
        """A table that was truncated, rewritten or detached since the snapshot has lost its rows to it.

        This is asked last, when the tables that were read are locked.
        """
        ours = [self.stages[-1].compiled.tables.publishing.qualified]
        ours += (t.qualified for stage in self.stages for t in stage.compiled.tables.cells.values())
        sources = self.stages[0].compiled.plan.table.each
        for source in dict.fromkeys(sql.quote_text(table.qualified) for table in sources):
            yield _retry_unless(f"""NOT EXISTS (
                {bind(Statement.marked(TREE), table=source)}
                SELECT FROM (SELECT oid FROM tree UNION ALL
                             SELECT unnest({sql.quote_text(sql.array_text(ours))}::text[])::regclass) t
                LEFT JOIN LATERAL (SELECT * FROM pg_class WHERE oid = t.oid OFFSET 0) c ON true
                WHERE c.oid IS NULL OR nullif(c.relfilenode, 0) IS DISTINCT FROM pg_relation_filenode(c.oid)
                   OR c.relispartition AND pg_partition_root(c.oid) IS DISTINCT FROM pg_partition_root({source}))""")
            ours = []


def _retry_unless(condition: str) -> str:
    message = "the live view or a table behind it has changed since this snapshot; try again"
    return (
        f"IF NOT {condition} THEN RAISE serialization_failure USING MESSAGE = '{message}'; END IF;"
    )


def plpgsql(steps: Sequence[str]) -> str:
    declared = " ".join(f"{name} {kind};" for name, kind in _VARIABLES.items())
    text = bind("\n".join(steps), **{name: f"_live.{name}" for name in _VARIABLES})
    return f"#variable_conflict use_column\n<<_live>> DECLARE {declared}\nBEGIN\n{text}\nEND"
