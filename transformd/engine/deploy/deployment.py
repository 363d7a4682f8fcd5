"""From a config, or a stored definition, to a job whose tables and triggers are in place."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import partial

import psycopg

from transformd.changes import catalog
from transformd.changes.catalog import Survey
from transformd.config.models import TransformConfig
from transformd.engine.compiled import CompiledTransform, Outdated
from transformd.engine.deploy import attach, batch, chains, install
from transformd.engine.deploy.inspection import Inspection, database_clock, inspect
from transformd.engine.deploy.uninstall import remove_capture, remove_state
from transformd.errors import Invalid, NotFound, TransformdError, at, suggest
from transformd.progress.history import History
from transformd.store import definitions
from transformd.store import progress as stored
from transformd.store.connections import Database, Databases
from transformd.store.definitions import Definition
from transformd.store.locks import patiently
from transformd.store.migrate import migrate
from transformd.store.urls import without_password


def locate(databases: Databases, transform_id: str) -> tuple[Database, Definition]:
    """Find a stored transform, in the daemon's database or in the one that it points to."""
    database, lineage = locate_lineage(databases, transform_id)
    return database, deepcopy(lineage[0])


def locate_lineage(databases: Databases, transform_id: str) -> tuple[Database, list[Definition]]:
    """`locate`, with the transform's ancestors too, as `definitions.lineage` gives them."""
    known: list[str] = []
    if migrate(databases.default, create=False):
        with databases.default.transaction() as session:
            remotes = definitions.remote_destinations(session)
            if transform_id not in remotes and (here := definitions.lineage(session, transform_id)):
                return databases.default, here
            known = [*remotes, *definitions.ids(session)]
        database = databases.at(remotes.get(transform_id))
        if transform_id in remotes and migrate(database, create=False):
            with database.transaction() as session:
                if there := definitions.lineage(session, transform_id):
                    return database, there
    cure = (
        suggest(transform_id, known)
        or '; start it with "transformd run", or check the database URL'
    )
    raise NotFound(f'there is no transform "{transform_id}"{cure}')


def find(database: Database, transform_id: str) -> Definition | None:
    if not migrate(database, create=False):
        return None
    with database.transaction() as session:
        return definitions.find(session, transform_id)


def _differ(config: TransformConfig, other: TransformConfig) -> bool:
    return definitions.without_secrets(config) != definitions.without_secrets(other)


@dataclass
class Deployment:
    databases: Databases
    config: TransformConfig
    is_stored_only: bool
    """Whether the config came from the database, as for a command, rather than from a file."""
    force: bool = False
    """Whether to take a refused config at the price of sealed history."""
    _is_applied: bool = False

    def dest_database(self) -> Database:
        with at("dest", "url"):
            url = self.config.dest.url
            if url and self.is_stored_only and find(self.databases.default, self.config.id):
                return self.databases.default  # the command was pointed at the destination itself
            return self.databases.at(url)

    def source_database(self, config: TransformConfig) -> Database:
        """The stored config has no passwords, so the file's URL serves where it is the same."""
        if config.source.transform is not None:
            return self.dest_database()
        url, given = config.source.url, self.config.source.url
        with at("source", "url"):
            return self.databases.at(given if given and without_password(given) == url else url)

    def source_clock(self) -> int:
        with self.source_database(self.config).transaction() as session:
            return database_clock(session)

    def draft(
        self,
        config: TransformConfig,
        before: Definition | None,
        parent: CompiledTransform | None = None,
    ) -> tuple[CompiledTransform, Survey]:
        """Check a config against both databases, and compile it. Nothing is written.

        `parent` stands in for a parent that is not stored yet.
        """
        dest, source = self.dest_database(), self.source_database(config)
        with dest.transaction(pinned=False) as session:
            definition = install.draft(session, config, before)
        with source.transaction(snapshot=True, pinned=False, timeout=config.timeout) as session:
            inspection: Inspection
            if config.source.transform is None:
                inspection = inspect(session, config, definition.layout)
                survey = catalog.survey(
                    session, inspection.relation, inspection.plan, definition.layout.token
                )
            else:
                unstored = (parent.definition, parent.rollup) if parent else None
                inspection = chains.inspect_child(session, config, unstored)
                survey = inspection.survey
        compiled = CompiledTransform(definition, inspection, dest, source)
        attach.check(compiled, survey)
        with dest.transaction(pinned=False) as session:
            install.check(session, compiled)
        return compiled, survey

    def prepare(self) -> CompiledTransform:
        """A file's config is applied once. After that the stored definition rules, so that daemons
        with different files do not undo each other's work."""
        before = find(self.dest_database(), self.config.id)
        if self.is_stored_only or self._is_applied:
            if before is None:
                raise NotFound(
                    f'transform "{self.config.id}" has been deleted; reload to start it anew, once '
                    "its table is dropped or renamed"
                )
            config = (before.refused if self.force else None) or before.config
            refused = None if self.force else before.refused
        else:
            config, refused = self.config, None
            if before and not config.is_continuous and _differ(config, before.config):
                before = batch.move_clock(self.dest_database(), before, self.source_clock())
        try:
            compiled, survey = self._install(config, before, refused)
        except install.WouldLoseHistory as loss:
            assert before
            compiled, survey = self._refuse(config, before, loss)
        if not (self._is_applied or self.is_stored_only):
            self._note_destination()
        self._is_applied, self.force = True, False
        if not compiled.definition.is_stopped or self.is_stored_only:
            attach.attach(compiled, survey)
        return compiled

    def _install(
        self, config: TransformConfig, before: Definition | None, refused: TransformConfig | None
    ) -> tuple[CompiledTransform, Survey]:
        compiled, survey = self.draft(config, before)
        compiled.definition.refused = refused
        if before is None:
            self._leave_old_destination(compiled)
        migrate(compiled.dest_database)
        with compiled.dest_database.transaction(pinned=False, timeout=config.timeout) as session:
            definitions.lock_id(session, config.id)
            if before:
                session.script(f"LOCK {before.lock_table} IN EXCLUSIVE MODE")
            latest = definitions.find(session, config.id)
            if (latest and latest.revision) != (before and before.revision):
                raise Outdated
            if before is None:
                created = definitions.create(session, config, compiled.definition.layout)
                compiled = CompiledTransform(
                    created, compiled.inspection, compiled.dest_database, compiled.source_database
                )
            install.install(session, compiled, before, force=self.force)
            old_parent, parent = before and before.config.source.transform, config.source.transform
            if old_parent and old_parent != parent:
                chains.set_child(session, old_parent, compiled.definition, is_child=False)
            if parent:
                chains.set_child(session, parent, compiled.definition, is_child=True)
        if before:
            self._leave_old_source(before, config)
        return compiled, survey

    def _leave_old_destination(self, compiled: CompiledTransform) -> None:
        """With another `dest.url`, the transform starts from nothing. Its state can't follow it."""
        try:
            database, old = locate(self.databases, self.config.id)
        except (psycopg.Error, TransformdError):
            return  # there is none, or its database has gone
        if find(compiled.dest_database, self.config.id):
            raise Outdated  # another process has just created it
        with database.transaction(pinned=False) as session:
            record = stored.load(session, old.number)
            history = record and History(compiled.plan, record.progress, compiled.inspection.now)
            if history and install.holds_history(session, compiled, old, history):
                raise Invalid(
                    f'"{old.config.id}" has sealed history in another database, which would not '
                    "follow; undo the change, give this config another id, or give up that history "
                    f'with "transformd delete {old.config.id}", which leaves its table',
                    "dest",
                    "url",
                )
            remove_state(session, old)
        self._remove_old_capture(old)

    def _leave_old_source(self, before: Definition, config: TransformConfig) -> None:
        url = config.source.url
        if before.config.source.url != (url and without_password(url)):
            self._remove_old_capture(before)

    def _remove_old_capture(self, old: Definition) -> None:
        """Take triggers that nothing will read again out of their database, if it is still there."""
        if old.layout.source.capture:
            with suppress(psycopg.Error, TransformdError):
                source = self.source_database(old.config)
                patiently(partial(remove_capture, source, old), self.databases.stopping)

    def _refuse(
        self, config: TransformConfig, before: Definition, loss: install.WouldLoseHistory
    ) -> tuple[CompiledTransform, Survey]:
        """Keep the config for `reset --force`, and go on with the old one."""
        if config is before.config:
            raise loss.error(config.id)
        with self.dest_database().transaction() as session:
            session.script(f"LOCK {before.lock_table} IN EXCLUSIVE MODE")
            latest = definitions.find(session, config.id)
            if latest is None or latest.revision != before.revision:
                raise Outdated
            before.refused = config
            definitions.save(session, before)
            stored.set_issue(session, before.number, "definition", loss.issue(config.id))
        self._is_applied = True
        try:
            return self._install(before.config, before, config)
        except install.WouldLoseHistory as again:
            raise again.error(config.id) from None

    def _note_destination(self) -> None:
        """So that commands given the daemon's database can find the transform, if it is writable."""
        default, is_remote = (
            self.databases.default,
            self.dest_database() is not self.databases.default,
        )
        with suppress(psycopg.Error, TransformdError):
            if migrate(default, create=is_remote):
                with default.transaction() as session:
                    definitions.note_destination(
                        session, self.config.id, self.config.dest.url if is_remote else None
                    )
