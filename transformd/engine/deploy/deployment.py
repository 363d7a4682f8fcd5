"""From a config, or a stored definition, to a compiled transform whose tables and triggers are in place."""

from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import partial

import psycopg

from transformd.changes import feeds, upstream
from transformd.changes.catalog import Survey
from transformd.changes.parent import lineage
from transformd.config.models import TransformConfig
from transformd.engine.compiled import CompiledTransform
from transformd.engine.deploy import (
    attach,
    batch,
    compare,
    exposure,
    grants,
    install,
    kept_settings,
    rewrites,
    upgrading,
)
from transformd.engine.deploy.live_view import view as live_view
from transformd.engine.deploy.uninstall import remove_state
from transformd.errors import Invalid, NotFound, Refused, TransformdError, at, not_found
from transformd.progress.record import Issue
from transformd.store import definitions, publications
from transformd.store import progress as stored
from transformd.store.connections import SHORT_WAITS, Database, Databases
from transformd.store.definitions import Definition, Restraint
from transformd.store.locks import patiently
from transformd.store.migrate import migrate
from transformd.store.remotes import remote_destinations, set_destination
from transformd.store.transactions import DatabasePair, Outdated
from transformd.store.urls import without_password


def locate(databases: Databases, transform_id: str) -> tuple[Database, Definition]:
    """Find a stored transform, in the daemon's database or in the one that it points to."""
    database, line = locate_lineage(databases, transform_id)
    return database, deepcopy(line[0])


def locate_lineage(databases: Databases, transform_id: str) -> tuple[Database, list[Definition]]:
    """`locate`, with the transform's ancestors too, as `definitions.lineage` gives them."""
    known: list[str] = []
    if migrate(databases.default, create=False):
        with databases.default.transaction() as session:
            remotes = remote_destinations(session)
            if transform_id not in remotes and (here := definitions.lineage(session, transform_id)):
                return databases.default, here
            known = [*remotes, *definitions.ids(session)]
        database = databases.at(remotes.get(transform_id))
        if transform_id in remotes and migrate(database, create=False):
            with database.transaction() as session:
                if there := definitions.lineage(session, transform_id):
                    return database, there
    raise not_found(transform_id, known, ", or give its destination's database as --database")


def find(database: Database, transform_id: str) -> Definition | None:
    if not migrate(database, create=False):
        return None
    with database.transaction() as session:
        return definitions.find(session, transform_id)


def note_destination(databases: Databases, transform_id: str, url: str | None) -> None:
    """Have the daemon's database point to where a transform is kept, or with None nowhere."""
    with databases.default.transaction() as session:
        set_destination(session, transform_id, url)


@dataclass
class Deployment:
    databases: Databases
    config: TransformConfig
    is_stored_only: bool = False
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

    def pair(self, config: TransformConfig) -> DatabasePair:
        return DatabasePair(self.dest_database(), self.source_database(config))

    def source_clock(self) -> int:
        return self.pair(self.config).source_clock()

    def draft(
        self,
        config: TransformConfig,
        before: Definition | None,
        parent: CompiledTransform | None = None,
    ) -> tuple[CompiledTransform, Survey]:
        """Check a config against both databases, and compile it. Nothing is written.

        `parent` stands in for a parent that is not stored yet.
        """
        plain = self.pair(config)
        if followed := upstream.followed(plain.source, config):
            config = upstream.completed(config)
        with plain.dest.transaction(pinned=False) as session:
            definition = install.draft(session, config, before)
        definition.layout.follows = [other.config.id for other in followed]
        if definition.layout.settings is None:
            kept_settings.choose(plain.source, definition, is_new=before is None)
        kept_settings.follow_zone(definition)
        databases = plain.under(definition.layout.settings)
        layout, unstored = definition.layout, (parent.definition, parent.rollup) if parent else None

        def inspect(restraint: Restraint | None) -> tuple[CompiledTransform, Survey]:
            layout.restraint = restraint
            with databases.source.transaction(
                SHORT_WAITS, snapshot=True, pinned=False, timeout=config.timeout
            ) as session:
                source = feeds.feed_for(config).inspect(session, definition, unstored)
                inherits = any(other.layout.has_row_security for other in followed)
                layout.has_row_security = source.has_row_security or inherits
                draft = CompiledTransform.of(definition, source, databases)
                return draft, draft.feed.survey(session)

        draft, survey = databases.source.giving_way(partial(inspect, None), config.timeout)
        if restraint := upgrading.restraint(databases.dest, definition, draft.source):
            draft, survey = databases.source.giving_way(partial(inspect, restraint), config.timeout)
        with databases.dest.transaction(pinned=False) as session:
            install.check(session, draft.tables)
            live_view.check(session, draft.tables)
        return draft, survey

    def stored_elsewhere(self) -> tuple[Database, Definition] | None:
        """For a transform that its destination's database does not know: where it was before."""
        with suppress(psycopg.Error, TransformdError):  # there is none, or its database has gone
            return locate(self.databases, self.config.id)
        return None

    def prepare(self) -> CompiledTransform:
        """A file's config is applied once. After that the stored definition rules, so that daemons
        with different files do not undo each other's work."""
        before = find(self.dest_database(), self.config.id)
        if self.is_stored_only or self._is_applied:
            if before is None:
                raise NotFound(
                    f'transform "{self.config.id}" has been deleted; reload to start it anew, once '
                    "its table is renamed, which may hold the only copy of purged history"
                )
            config = (before.refused if self.force else None) or before.config
            refused = None if self.force else before.refused
        else:
            config, refused = self.config, None
            if before and not config.is_continuous and definitions.differ(config, before.config):
                before = batch.move_clock(self.dest_database(), before, self.source_clock())
        try:
            compiled, survey = self._install(config, before, refused)
        except Refused as refusal:
            if before is None:
                raise
            self._keep_refused(config, before, refusal.reason)
            compiled, survey = self._install(before.config, before, config)
        if not (self._is_applied or self.is_stored_only):
            self._note_destination()
        self._is_applied, self.force = True, False
        if compiled.definition.is_stopped and not self.is_stored_only:
            return compiled
        rewrites.check(compiled, survey)
        return compiled if attach.attach(compiled.feed, survey) else self.prepare()

    def _install(
        self, config: TransformConfig, before: Definition | None, refused: TransformConfig | None
    ) -> tuple[CompiledTransform, Survey]:
        is_new_config = before is None or config is not before.config
        compiled, survey = self.draft(config, before)
        config = compiled.config
        grants.check(compiled.databases.dest, compiled.definition.layout.dest)
        compiled.definition.refused = refused
        if before is None or definitions.differ(config, before.config):
            compiled.feed.check_rights()
        exposure.check(compiled, before)
        if before is None:
            self._leave_old_destination(compiled)
        migrate(compiled.databases.dest)
        with compiled.databases.dest.transaction(pinned=False, timeout=config.timeout) as session:
            definitions.lock_id(session, config.id)
            if before:
                session.script(before.lock())
            latest = definitions.find(session, config.id)
            if (latest and latest.revision) != (before and before.revision):
                raise Outdated
            judgement = compare.judge(session, compiled, before, force=self.force)
            if judgement.action == "refuse":
                if is_new_config:
                    raise Refused(judgement.summary)
                raise Invalid(
                    f"a change to the source or the parent {judgement.change}, which would lose sealed history; "
                    f'undo it, or give up that history with "transformd reset {config.id} --force"'
                )
            if before is None:
                created = definitions.create(session, config, compiled.definition.layout)
                compiled = CompiledTransform.of(created, compiled.source, compiled.databases)
            live_view.release(session, compiled.tables, before, is_rebuilt=bool(judgement.change))
            install.install(session, compiled, before, judgement, force=self.force)
            live_view.install(session, compiled, before)
            old_parent, parent = before and before.config.source.transform, config.source.transform
            if old_parent and old_parent != parent:
                lineage.set_child(session, old_parent, compiled.definition, is_child=False)
            if parent:
                lineage.set_child(session, parent, compiled.definition, is_child=True)
        if before and not compare.is_same_database(config, before.config):
            self._remove_old_feed(compiled.databases.dest, before)
        return compiled, survey

    def _leave_old_destination(self, draft: CompiledTransform) -> None:
        if (found := self.stored_elsewhere()) is None:
            return
        if find(draft.databases.dest, self.config.id):
            raise Outdated  # another process has just created it
        database, old = found
        with database.transaction(pinned=False) as session:
            if (judgement := compare.judge_move(session, draft, old)).action == "refuse":
                raise Refused(judgement.summary, "dest", "url")
            remove_state(session, old)
        self._remove_old_feed(database, old)

    def _remove_old_feed(self, dest: Database, old: Definition) -> None:
        """Take triggers that nothing will read again out of their database, if it is still there."""

        def attempt() -> None:
            databases = DatabasePair(dest, self.source_database(old.config))
            with databases.sessions([], [], pinned=False) as sessions:
                feeds.uninstall(*sessions, old)

        if feeds.may_have_installed(old):
            with suppress(psycopg.Error, TransformdError):
                patiently(attempt, self.databases.stopping)

    def _keep_refused(self, config: TransformConfig, before: Definition, reason: str) -> None:
        """For `reset --force`. The old config goes on meanwhile."""
        with self.dest_database().transaction() as session:
            if definitions.locked(session, before).revision != before.revision:
                raise Outdated
            before.refused = config
            definitions.save(session, before)
            stored.set_issue(session, before.number, "definition", Issue("yellow", reason))
        self._is_applied = True

    def _note_destination(self) -> None:
        """So that commands given the daemon's database can find the transform, if we may write there."""
        default = self.databases.default
        url = None if self.dest_database() is default else self.config.dest.url
        with suppress(psycopg.Error, TransformdError):
            with default.transaction(pinned=False) as session:
                may_create = url is not None and (
                    self.config.dest.published or not publications.taking_in(session, "transformd")
                )
            if migrate(default, create=may_create):
                note_destination(self.databases, self.config.id, url)
