"""What running a config would create, read and lose, and what it lacks. Nothing is changed."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from transformd import sql
from transformd.aggregations.core.states import Count, Total
from transformd.changes.source import Source
from transformd.compiler.outputs import DestColumn
from transformd.compiler.plan import Plan
from transformd.compiler.publishing import Publishing
from transformd.compiler.selection import Selection
from transformd.compiler.statement import Statement
from transformd.config.models import TransformConfig
from transformd.engine.checkpoint import issues
from transformd.engine.commands.plan_losses import differences, losses
from transformd.engine.compiled import CompiledTransform
from transformd.engine.deploy import compare, exposure, grants, install
from transformd.engine.deploy.compare import Action, Judgement
from transformd.engine.deploy.deployment import Deployment, find
from transformd.engine.storage import destination
from transformd.errors import Forbidden, Invalid
from transformd.progress.history import History
from transformd.progress.parts import Progress
from transformd.progress.record import Record
from transformd.store import catalog
from transformd.store import progress as stored
from transformd.store.connections import Database, Databases
from transformd.store.definitions import Definition
from transformd.store.profile import estimated_rows
from transformd.store.urls import without_password
from transformd.time.instants import EARLIEST, to_iso
from transformd.time.ranges import Ranges

# A table is locked before it is read, for which grants on its columns are not enough.
_SOURCE_GRANTS = Statement.fixed("""
    SELECT format('GRANT SELECT ON %s TO %I', oid::regclass, current_user) FROM pg_class
    WHERE oid = %(oid)s::oid AND NOT has_table_privilege(oid, 'SELECT')
      AND (relkind IN ('r', 'p') OR EXISTS (SELECT FROM unnest(%(columns)s::text[]) name
                                            WHERE NOT has_column_privilege(oid, name, 'SELECT')))
""")


@dataclass
class RunPlan:
    id: str
    action: Action
    summary: str
    destination: str
    columns: dict[str, str]
    upkeep: dict[str, str] = field(default_factory=dict)
    """For each column, how a change to the rows reaches it."""
    changes: list[str] = field(default_factory=list)
    readers: list[str] = field(default_factory=list)
    """The roles that may read the destination, besides its owner."""
    creates: list[str] = field(default_factory=list)
    scans: list[str] = field(default_factory=list)
    loses: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def plan_run(
    databases: Databases, config: TransformConfig, parent: CompiledTransform | None = None
) -> tuple[RunPlan, CompiledTransform]:
    """Raises `Invalid` if it could not run, or the role may not read all it needs. `parent` may be a draft."""
    deployment = Deployment(databases, config)
    compiled, before, lacking = _draft(deployment, parent)
    publishing, judgement = compiled.tables.publishing, _judge(deployment, compiled, before)
    columns = {column.name: column.output.sql_type for column in publishing.columns}
    found = RunPlan(config.id, judgement.action, judgement.summary, publishing.qualified, columns)
    if not (parent and parent.config.dest.published):
        exposure.check(compiled, before)
    found.upkeep = {column.name: _upkeep(column, publishing) for column in publishing.columns}
    found.changes = differences(before.config, compiled.config) if before else []
    found.scans = list(_scans(compiled, before, judgement))
    with compiled.databases.dest.transaction(pinned=False) as session:
        record = (before and stored.load(session, before.number)) or Record()
        history = History(compiled.plan, record.progress, compiled.source.inspected_at)
        exists = install.check(session, compiled.tables)
        found.loses = list(losses(session, compiled.tables, before, history, found.action))
        found.readers = exposure.readers(session, compiled.definition, exists=exists)
        leaks = list(exposure.warnings(session, compiled.definition)) if exists else []
    if found.action != "refuse":
        found.creates = list(_creations(compiled, before, exists=exists))
    found.notes = list(_notes(compiled, record.progress))
    found.warnings = [
        *leaks,
        *_missing_indexes(compiled),
        *_unstored_passwords(config),
        *_moved_weeks(compiled.plan, compiled.source.inspected_at),
    ]
    if lacking:
        cure = f"have the owner run: {'; '.join(lacking)}"
        found.warnings.append(f"this role can plan it, but not run it; for that, {cure}")
    try:
        compiled.feed.check_rights()
    except Invalid as refusal:
        found.warnings.append(refusal.reason)
    return found, compiled


def statements(compiled: CompiledTransform) -> Iterator[tuple[str, str]]:
    """The main SQL, each with its purpose. The reads are ready for `EXPLAIN`."""
    tables, reading = compiled.tables, compiled.source.reading
    yield from (("create the state", text) for text in tables.create_statements)
    for text in destination.create_statements(tables.publishing, tables.layout.token):
        yield "create the destination", text
    yield from (("capture changes", text) for text in compiled.feed.describe().statements)
    now, plan = compiled.source.inspected_at, compiled.plan
    purpose = "read the current bucket" if plan.bucketing else "read the source"
    for read in reading.passes(Selection(plan.cover(Ranges.between(now - 1, now))), now):
        for table in tables.cells.values():
            yield purpose, Statement.of(reading.deltas(table, read.read)).inline(read.parameters)
    yield "publish changed buckets", Statement.of(tables.publishing.publish_buckets()).text


def _draft(
    deployment: Deployment, parent: CompiledTransform | None
) -> tuple[CompiledTransform, Definition | None, list[str]]:
    """Also the grants that a run would need. Planning needs only the right to read."""
    config, databases = deployment.config, deployment.pair(deployment.config)
    to_plan = grants.to_read_stored(databases)
    before = None if to_plan else find(databases.dest, config.id)
    to_run = grants.to_run(databases, config, before)
    if to_plan:
        raise Invalid(
            f"this role can't read what is stored. To let it plan: {'; '.join(to_plan)}. "
            f"To let it run too, have the owner run: {'; '.join(to_run or to_plan)}"
        )
    try:
        compiled, _ = deployment.draft(config, before, parent)
    except Invalid as error:
        if isinstance(error.__cause__ or error, Forbidden):  # a `select` adds its place
            error.reason = "; ".join([error.reason, *to_run])
        raise
    if to_read := _source_grants(compiled):
        raise Invalid(f"this role lacks rights; have the owner run: {'; '.join(to_read + to_run)}")
    return compiled, before, to_run


def _source_grants(compiled: CompiledTransform) -> list[str]:
    if not compiled.feed.reads_raw_rows:
        return []
    lacking = []
    with compiled.databases.source.transaction(pinned=False) as session:
        for each in compiled.source.relation.each:
            columns = sql.array_text(each.table.among(compiled.plan.fields.used))
            lacking += session.run(_SOURCE_GRANTS, {"oid": each.oid, "columns": columns})
    return [grant for (grant,) in lacking]


def _judge(
    deployment: Deployment, draft: CompiledTransform, before: Definition | None
) -> Judgement:
    if before is None and (found := deployment.stored_elsewhere()):
        with found[0].transaction(pinned=False) as session:
            return compare.judge_move(session, draft, found[1])
    with draft.databases.dest.transaction(pinned=False) as session:
        return compare.judge(session, draft, before)


def _creations(
    compiled: CompiledTransform, before: Definition | None, *, exists: bool
) -> Iterator[str]:
    if not exists:
        yield f"the table {compiled.tables.publishing.qualified}, with an index on its keys"
    view, had = compiled.config.dest.live_view, before and before.config.dest.live_view
    if view and view != had:
        yield f"the live view {view}"
    if before is None:
        yield 'its state, in the schema "transformd"'
    if not (before and before.layout.source.capture):
        yield from compiled.feed.describe().creates


def _scans(
    draft: CompiledTransform, before: Definition | None, judgement: Judgement
) -> Iterator[str]:
    has_moved = before and not compare.is_same_database(draft.config, before.config)
    action = judgement.action
    if action in ("create", "rebuild"):
        yield f"all of {_source_size(draft)}"
    elif action == "extend" or judgement.resyncs or (action == "adjust" and has_moved):
        sealed = ", and then any rows left in sealed buckets" * judgement.refills
        yield f"the unsealed part of {_source_size(draft)}{sealed}"
    yield draft.feed.describe().scans


def _source_size(compiled: CompiledTransform) -> str:
    if parent := compiled.config.source.transform:
        return f'the state of "{parent}"'
    relation = compiled.source.relation
    with compiled.databases.source.transaction(pinned=False) as session:
        rows = estimated_rows(session, relation)
    return f"{relation.table.qualified}, about {rows:,} {'row' if rows == 1 else 'rows'}"


def _upkeep(column: DestColumn, publishing: Publishing) -> str:
    if column.key:
        return "date bucket" if column is publishing.time_column else "key"
    states = (read.level.slots[read.name].state for read in column.states)
    return "merges" if all(state.merges for state in states) else "its group is read again"


def _notes(compiled: CompiledTransform, progress: Progress) -> Iterator[str]:
    plan, config = compiled.plan, compiled.config
    aged_before = History(plan, Progress(), compiled.source.inspected_at).aged_before
    if progress.sealing.sealed_before > max(aged_before, EARLIEST):
        yield f"buckets before {to_iso(progress.sealing.sealed_before)} are sealed, and stay so"
    if aged_before > EARLIEST:
        when = "" if progress.backfill.is_built else "once built, "
        yield (
            f"{when}buckets older than {config.source.retention} (now those before "
            f"{to_iso(aged_before)}) are sealed: they no longer follow the source"
        )
    elif plan.bucketing and compiled.feed.reads_raw_rows:
        part = "the rest" if progress.sealing.sealed_before > EARLIEST else "the destination"
        yield f"{part} mirrors the source: rows deleted there leave it too"
    plain = [f'"{name}"' for name, lookup in plan.table.lookups.items() if not lookup.as_of]
    if plain and config.source.table and config.is_continuous:
        yield (
            f"a change to {' or '.join(plain)}, such as a new price, also changes the numbers of all "
            'unsealed history; to keep the value that held at the time, look it up with "as_of"'
        )
    if not (plan.bucketing or config.source.transform or compiled.source.step_column):
        cures = map(compiled.source.relation.how_to_index, plan.step_columns)
        yield (
            "with no date bucket, a build, a sweep or verify reads the whole source in one statement, "
            f"which must fit in settings.statement_timeout; to go in steps, {next(cures, 'add a date_histogram')}"
        )
    yield from compiled.feed.describe().notes
    if compiled.definition.is_stopped:
        yield f'it is stopped; "transformd start {config.id}" resumes it'


def _missing_indexes(compiled: CompiledTransform) -> Iterator[str]:
    plan, relation = compiled.plan, compiled.source.relation
    if issue := issues.missing_index(compiled.source):
        yield issue.message
    if plan.bucketing and not plan.follows_buckets and not compiled.source.bucket_index:
        yield (
            "no index serves the date bucket's field, so each rebuild reads the whole source; "
            + relation.how_to_index(plan.bucketing.column.column.name)
        )
    if compiled.feed.reads_raw_rows and plan.config.is_continuous and plan.table.lookups:
        yield from _missing_for_lookups(compiled.databases.source, compiled.source)
    if key := _unindexed_key(compiled):
        yield (
            "no index leads with a key, so reading a changed group again reads the whole source; "
            + relation.how_to_index(key)
        )


def _missing_for_lookups(database: Database, source: Source) -> Iterator[str]:
    """All at once, though an index behind a missing one is of no use until that is there."""
    plan, relation = source.plan, source.relation

    def lacks_index(field: str) -> bool:
        owner, column = plan.table.owner(field)
        with database.transaction(pinned=False) as session:
            own = relation.lookups.get(owner.known_as, relation)
            return not catalog.time_index(session, own, column)

    linked = {name: replace(x, is_indexed=True) for name, x in plan.table.lookups.items()}
    advice = replace(relation, table=replace(plan.table, lookups=linked)).how_to_index
    for name, lookup in plan.table.lookups.items():
        if lookup.is_indexed or not lookup.on:
            continue
        if all(map(lacks_index, lookup.on)):
            cure = advice(*lookup.on, *(lookup.as_of or ())[:1])
        elif all(plan.table.owner(field)[0] is plan.table for field in lookup.on):
            cure = "give the columns on both sides one type and collation"
        else:
            cure = relation.how_to_index(next(iter(lookup.on)))
        yield (
            f'no index leads from "{name}" back to the source, so each change to it reads the whole '
            f"source; {cure}"
        )
    for time in {t.column.name for t in (plan.sync, plan.bucketing and plan.bucketing.column) if t}:
        if advice(time) != relation.how_to_index(time) and lacks_index(time):
            yield f'"{time}" needs an index too; {advice(time)}'


def _unindexed_key(compiled: CompiledTransform) -> str | None:
    """With no date bucket, a group's rows are found by its keys, if they are ever read again."""
    plan, relation = compiled.plan, compiled.source.relation
    states = [slot.state for level in plan.levels for slot in level.slots.values()]
    only_merges = compiled.feed.hears_of_every_change and all(
        isinstance(s, Count | Total) for s in states
    )
    if plan.bucketing or compiled.config.sync is None or only_merges or not relation.stores_rows:
        return None
    columns = plan.key_columns
    with compiled.databases.source.transaction(pinned=False) as session:
        if any(catalog.time_index(session, relation, column) for column in columns):
            return None
    return next(iter(columns), None)


def _moved_weeks(plan: Plan, now: int) -> Iterator[str]:
    roundings = {key.rounding for level in plan.levels for key in level.keys}
    days = {r.intended_week_start(now) for r in roundings if r}
    for day in sorted(filter(None, days)):
        yield (
            "an offset is elapsed time, so weeks around a clock change do not start at midnight; "
            f'for weeks from local midnight, write "week_start: {day}" in place of the offset'
        )


def _unstored_passwords(config: TransformConfig) -> Iterator[str]:
    for key, url in (("source.url", config.source.url), ("dest.url", config.dest.url)):
        if url and without_password(url) != url.strip():
            yield (
                f'the password in {key} is not stored, so "status" and other commands that take an '
                "id will lack it; write it as ${NAME}, or put it in ~/.pgpass"
            )
