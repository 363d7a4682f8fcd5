"""What running a config would create, read and lose, and what it lacks. Nothing is changed."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Literal

import psycopg

from transformd import sql
from transformd.aggregations.states import Count, Sum
from transformd.compiler.selection import Selection
from transformd.compiler.statement import Parameters, Statement
from transformd.config.models import TransformConfig
from transformd.engine import destination, install, issues
from transformd.engine.history import History
from transformd.engine.job import Job
from transformd.engine.preparation import Preparation, find, locate
from transformd.errors import Invalid, TransformdError
from transformd.store import catalog, definitions
from transformd.store import progress as stored
from transformd.store.connections import Database, Databases
from transformd.store.definitions import Definition
from transformd.store.profile import estimated_rows
from transformd.store.progress import Progress
from transformd.store.urls import without_password
from transformd.time.instants import EARLIEST, to_iso
from transformd.time.ranges import EVERYTHING, Ranges

Action = Literal["create", "keep", "adjust", "extend", "rebuild", "refuse"]

_SCHEMA_GRANTS = Statement("""
    SELECT CASE
        WHEN n.oid IS NULL AND NOT has_database_privilege(current_database(), 'CREATE')
        THEN format('CREATE SCHEMA transformd AUTHORIZATION %I', current_user)
        WHEN NOT (has_schema_privilege(n.oid, 'USAGE') AND has_schema_privilege(n.oid, 'CREATE'))
        THEN format('GRANT USAGE, CREATE ON SCHEMA transformd TO %I', current_user)
        ELSE (SELECT format('GRANT %s TO %I', c.relowner::regrole, current_user) FROM pg_class c
              WHERE c.relnamespace = n.oid AND c.relname = 'definitions'
                AND NOT pg_has_role(c.relowner, 'USAGE')) END,
        CASE WHEN NOT has_database_privilege(current_database(), 'TEMPORARY')
        THEN format('GRANT TEMPORARY ON DATABASE %I TO %I', current_database(), current_user) END
    FROM (SELECT) one LEFT JOIN pg_namespace n ON n.nspname = 'transformd'
""")
# A table is locked before it is read, for which grants on its columns are not enough.
_SOURCE_GRANTS = Statement.fixed("""
    SELECT format('GRANT SELECT ON %s TO %I', oid::regclass, current_user) FROM pg_class
    WHERE oid = %(oid)s::oid AND NOT has_table_privilege(oid, 'SELECT')
      AND (relkind IN ('r', 'p') OR EXISTS (SELECT FROM unnest(%(columns)s::text[]) name
                                            WHERE NOT has_column_privilege(oid, name, 'SELECT')))
""")


@dataclass
class Forecast:
    id: str
    action: Action
    summary: str
    destination: str
    columns: dict[str, str]
    creates: list[str] = field(default_factory=list)
    scans: list[str] = field(default_factory=list)
    loses: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def forecast(
    databases: Databases, config: TransformConfig, parent: Job | None = None
) -> tuple[Forecast, Job]:
    """Raises `Invalid` if it could not run, as for want of a grant. `parent` may be a draft."""
    job, before = _draft(Preparation(databases, config, is_stored_only=False), parent)
    columns = {column.name: column.output.sql_type for column in job.publishing.columns}
    action = _action(job, before) if before else _first_action(databases, job)
    found = Forecast(config.id, *action, job.publishing.qualified, columns)
    found.creates = [] if found.action == "refuse" else list(_creations(job, before))
    found.scans = list(_scans(job, before, found.action))
    found.loses = list(_losses(job, before, found.action))
    found.notes = list(_notes(job, before))
    found.warnings = [*_missing_indexes(job), *_unstored_passwords(config)]
    return found, job


def statements(job: Job) -> Iterator[tuple[str, str]]:
    """The main SQL, each with its purpose. The reads are ready for `EXPLAIN`."""
    for table in job.tables.values():
        yield from (("create the state", text) for text in table.create())
    for text in destination.create_statements(job.publishing, job.definition.layout.token):
        yield "create the destination", text
    if capture := job.source.capture:
        yield from (("capture changes", text) for text in capture.statements)
    now, bucketing = job.inspection.now, job.plan.bucketing
    buckets = bucketing.rounding.cover(Ranges.between(now - 1, now)) if bucketing else EVERYTHING
    for read in job.reading.passes(Selection(buckets), now):
        for table in job.tables.values():
            query = Statement.of(job.reading.parts(table, read.read))
            yield (
                f"read {'the current bucket' if bucketing else 'the source'}",
                query.inline(read.parameters),
            )
    yield "publish changed buckets", Statement.of(job.publishing.publish_buckets()).text


def _draft(preparation: Preparation, parent: Job | None) -> tuple[Job, Definition | None]:
    config, dest = preparation.config, preparation.dest_database()
    with dest.transaction(pinned=False) as session:
        grants = [grant for grant in session.one(_SCHEMA_GRANTS) if grant]
    try:
        before = None if grants else find(dest, config.id)
        job, _ = preparation.draft(config, before, parent)
    except Invalid as error:
        if grants and "GRANT" in error.reason:
            error.reason += f"; {'; '.join(grants)}"
        if not grants or "GRANT" in error.reason:
            raise
    else:
        grants += _source_grants(job)
    if grants:
        raise Invalid(f"this role lacks rights; have the owner run: {'; '.join(grants)}")
    return job, before


def _source_grants(job: Job) -> list[str]:
    if job.config.source.transform:
        return []
    used: Parameters = {
        "oid": job.source.relation.oid,
        "columns": sql.array_text(sorted(job.plan.fields.used)),
    }
    with job.source_database.transaction(pinned=False) as session:
        grants = [grant for (grant,) in session.run(_SOURCE_GRANTS, used)]
        if job.source.capture and not job.is_local and (grant := session.value(_SCHEMA_GRANTS)):
            grants.append(f"{grant} (in the source's database)")
    return grants


def _first_action(databases: Databases, job: Job) -> tuple[Action, str]:
    """For a transform that its destination's database does not know. Another may."""
    name = job.config.id
    with suppress(psycopg.Error, TransformdError):
        if _holds_history(job, *locate(databases, name)):
            return "refuse", (
                'its sealed history would not follow to the new "dest.url", so the old definition '
                "keeps running; undo the change, give this config another id, or give up that "
                f'history with "transformd delete {name}", which leaves its table'
            )
        return "create", "it moves to another database and is built anew; the old table stays"
    return "create", "new"


def _progress(database: Database, definition: Definition) -> Progress:
    with database.transaction() as session:
        record = stored.load(session, definition.number)
    return record.progress if record else Progress()


def _holds_history(job: Job, database: Database, before: Definition) -> bool:
    history = History(job.plan, _progress(database, before), job.inspection.now)
    with database.transaction(pinned=False) as session:
        return install.holds_history(session, job, before, history)


def _action(job: Job, before: Definition) -> tuple[Action, str]:
    if change := install.change_of_meaning(job, before):
        if _holds_history(job, job.dest_database, before):
            return "refuse", install.WouldLoseHistory(change).issue(job.config.id).message
        return "rebuild", f"it {change}, so it is rebuilt; readers see the old result until then"
    if added := [c.name for c in job.publishing.columns if c.name not in before.layout.columns]:
        return "extend", f"it adds {', '.join(added)}, filled in place and NULL in sealed buckets"
    if definitions.without_secrets(job.config) != definitions.without_secrets(before.config):
        return "adjust", "new settings, which apply at once"
    return "keep", "unchanged"


def _creations(job: Job, before: Definition | None) -> Iterator[str]:
    with job.dest_database.transaction(pinned=False) as session:
        if not install.check(session, job):
            yield f"the table {job.publishing.qualified}, with an index on its keys"
    if before is None:
        yield 'its state, in the schema "transformd"'
    if job.source.capture and not (before and before.layout.source.capture):
        yield f"three row triggers on {job.plan.table.qualified}, and a log of late changes"


def _scans(job: Job, before: Definition | None, action: Action) -> Iterator[str]:
    config = job.config
    if action in ("create", "rebuild"):
        yield f"all of {_source_size(job)}"
    elif action == "extend" or (before and action == "adjust" and _resyncs(config, before.config)):
        yield f"the unsealed part of {_source_size(job)}"
    if config.source.transform:
        yield f'what changes in "{config.source.transform}", every {config.frequency}'
    elif config.polls:
        sweep = f"{config.sweep_share * 100:g}% of the time"
        yield f"new rows every {config.frequency}, and old buckets for up to {sweep}"
    elif config.uses_triggers:
        yield f"new rows and logged changes every {config.frequency}"
    else:
        yield 'a batch: the source again on each "start" and "run --once"'


def _source_size(job: Job) -> str:
    if parent := job.config.source.transform:
        return f'the state of "{parent}"'
    relation = job.source.relation
    with job.source_database.transaction(pinned=False) as session:
        rows = estimated_rows(session, relation)
    return f"{relation.table.qualified}, about {rows:,} {'row' if rows == 1 else 'rows'}"


def _losses(job: Job, before: Definition | None, action: Action) -> Iterator[str]:
    if action == "refuse":
        yield f'nothing, unless "{"reset --force" if before else "delete"}" gives up the sealed history'
        return
    if before and action == "rebuild":
        kept = {column.name for column in job.publishing.columns}
        yield from (f'the column "{name}"' for name in before.layout.columns if name not in kept)
    if policy := job.config.retention_policy:
        yield f'destination rows whose "{policy.time.field}" is older than {policy.time.max_age}'


def _notes(job: Job, before: Definition | None) -> Iterator[str]:
    plan, config = job.plan, job.config
    aged_before = History(plan, Progress(), job.inspection.now).aged_before
    progress = _progress(job.dest_database, before) if before else Progress()
    if progress.sealed_before > max(aged_before, EARLIEST):
        yield f"buckets before {to_iso(progress.sealed_before)} are sealed, and stay so"
    if aged_before > EARLIEST:
        when = "" if progress.is_built else "once built, "
        yield (
            f"{when}buckets older than {config.source.retention} (now those before "
            f"{to_iso(aged_before)}) are sealed: they no longer follow the source"
        )
    elif plan.bucketing and not config.source.transform:
        part = "the rest" if progress.sealed_before > EARLIEST else "the destination"
        yield f"{part} mirrors the source: rows deleted there leave it too"
    times = (plan.sync, plan.bucketing.column if plan.bucketing else None)
    for name in sorted({time.column.name for time in times if time and config.uses_triggers}):
        yield (
            f'the triggers\' WHEN clause blocks retyping or dropping the column "{name}"; '
            'change to "capture: poll" for such a migration'
        )
    if before and before.is_stopped:
        yield f'it is stopped; "transformd start {config.id}" resumes it'


def _missing_indexes(job: Job) -> Iterator[str]:
    plan = job.plan
    if issue := issues.missing_index(job):
        yield issue.message
    if plan.bucketing and not plan.follows_buckets and not job.inspection.bucket_index:
        column = sql.quote(plan.bucketing.column.column.name)
        yield (
            f"no index serves the date bucket's field, so each rebuild reads the whole source; "
            f"index it, as in: CREATE INDEX ON {plan.table.qualified} ({column})"
        )
    if key := _unindexed_key(job):
        how = "" if job.source.relation.kind == "p" else " CONCURRENTLY"
        yield (
            "no index leads with a key, so reading a changed group again reads the whole source; "
            f"run: CREATE INDEX{how} ON {plan.table.qualified} ({sql.quote(key)})"
        )


def _unindexed_key(job: Job) -> str | None:
    """With no date bucket, a group's rows are found by its keys, if they are ever read again."""
    plan, relation = job.plan, job.source.relation
    states = [slot.state for level in plan.levels for slot in level.slots.values()]
    only_merges = job.config.uses_triggers and all(isinstance(s, Count | Sum) for s in states)
    if plan.bucketing or job.config.sync is None or only_merges or relation.kind not in "rpm":
        return None
    columns = [
        column.name
        for key in plan.other_keys
        if (column := key.of.column) and not key.of.many
        if key.sql is key.of.source or key.of.base_type == "varchar"  # else no index would serve
    ]
    with job.source_database.transaction(pinned=False) as session:
        if any(catalog.time_index(session, relation, column) for column in columns):
            return None
    return next(iter(columns), None)


def _unstored_passwords(config: TransformConfig) -> Iterator[str]:
    for key, url in (("source.url", config.source.url), ("dest.url", config.dest.url)):
        if url and without_password(url) != url.strip():
            yield (
                f'the password in {key} is not stored, so "status" and other commands that take an '
                "id will lack it; write it as ${NAME}, or put it in ~/.pgpass"
            )


def _resyncs(config: TransformConfig, before: TransformConfig) -> bool:
    """Whether changes are found in another way, which has all unsealed buckets read again."""
    new, old = map(install.sync_signature, (config, before))
    old_url, new_url = (without_password(one.source.url or "") for one in (before, config))
    return new != old or new_url != old_url
