"""One transform's use of one table's capture: joining it, keeping it in order, and leaving it.

Nothing here knows of buckets or windows, so a transform can have one for each table that it reads.
"""

import secrets
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import psycopg

from transformd import sql
from transformd.changes.triggers import capture, ddl
from transformd.changes.triggers.capture import Alteration, Capture
from transformd.changes.triggers.design import Design, Needs
from transformd.changes.triggers.names import Names
from transformd.changes.triggers.readers import Reader, Readers
from transformd.compiler.logged import Log
from transformd.compiler.statement import Statement
from transformd.errors import Invalid
from transformd.store import catalog
from transformd.store.catalog import Relation
from transformd.store.connections import Session
from transformd.store.locks import Blocked, lock_briefly
from transformd.store.migrate import ensure_schema

_CARRIERS = Statement.fixed("""
    SELECT DISTINCT tgrelid::regclass::text FROM pg_trigger
    WHERE starts_with(tgname, %(prefix)s::text) AND tgparentid = 0
""")
_IS_OUR_SCHEMA = Statement(f"""
    SELECT EXISTS (SELECT FROM pg_namespace n WHERE nspname = 'transformd' AND pg_has_role(nspowner, 'USAGE')
                   AND obj_description(oid, 'pg_namespace') = '{ddl.SCHEMA_COMMENT}'
                   AND NOT EXISTS (SELECT FROM pg_class WHERE relnamespace = n.oid))
""")


@dataclass(frozen=True)
class Subscription:
    capture: Capture
    reader: str
    needs: Needs
    readers: list[Reader] | None
    """All that the log has now, if we may see them."""

    @classmethod
    def read(
        cls, session: Session, names: Names, relation: Relation, reader: str, needs: Needs
    ) -> Self:
        found = Capture.read(session, names, relation)
        return cls(found, reader, needs, capture.readers_in(session, names, found.parts))

    @property
    def row(self) -> Reader | None:
        return next((each for each in self.readers or () if each.id == self.reader), None)

    @property
    def log(self) -> Log:
        """As it will be once the capture serves this reader."""
        return Log(self.capture.names.capture, self.reader, self._design().slots_of(self.needs))

    @property
    def mark(self) -> str:
        return self.needs.mark(self.log.slots)

    @property
    def is_served(self) -> bool:
        design, table = self.capture.design, self.capture.relation.table
        return design is not None and design.serves(self.needs, table) and self.capture.is_sound

    @property
    def needs_owner(self) -> bool:
        """Whether this role can't go on until the table's owner has run `alteration`."""
        return not self.is_served and not _may(self.capture, self.alteration())

    def alteration(self, also: Collection[Needs] = (), *, narrow: bool = False) -> Alteration:
        """`also` are the needs of readers that have yet to join."""
        return self.capture.alteration(
            self._design(also, narrow=narrow), _roles(self.readers or ())
        )

    def migration(self, also: Collection[Needs], *, keeps_state: bool) -> list[tuple[str, str]]:
        """`alteration` as a script, each statement with who should run it.

        With `keeps_state`, this role also needs the schema for tables of its own.
        """
        around, table = self.capture.around, self.capture.relation.table.qualified
        alteration, statements = self.alteration(also), []
        if not around.has_schema:
            statements += ["CREATE SCHEMA IF NOT EXISTS transformd", ddl.DESCRIBE_SCHEMA]
            statements += [f"GRANT CREATE ON SCHEMA transformd TO {around.role}"] * keeps_state
        if alteration.needs_lock and self.capture.design:
            statements.append(f"LOCK {table} IN SHARE ROW EXCLUSIVE MODE")
        first = "first, for the owner of the schema transformd to run"
        then = f"for the owner of {table} to run, in one transaction"
        grants = (f"GRANT USAGE, CREATE ON SCHEMA transformd TO {r}" for r in around.lack_create)
        return [
            *((first, text) for text in grants),
            *((then, text) for text in (*statements, *alteration.statements)),
        ]

    def with_own_row(self, home: str, beat: int) -> Self:
        """A row that is not in step may be the original's, if we are a copy. So we take another id."""
        if self.row is None or (self.row.home == home and beat in self.row.beats):
            return self
        return replace(self, reader=f"{self.row.token}-{secrets.token_hex(4)}")

    def serve(self, session: Session) -> bool:
        """Have the capture serve all its readers. Gives whether that locked out the table's writers."""
        alteration, narrowed = self.alteration(), self.alteration(narrow=True)
        if narrowed != alteration and _may(self.capture, narrowed):
            with suppress(Blocked), session.savepoint():  # it only frees a column
                return _alter(session, self.capture, narrowed)
        if _may(self.capture, alteration):
            return _alter(session, self.capture, alteration)
        if self.is_served:
            return False
        raise self.refusal()

    def refusal(self) -> Invalid:
        found, role = self.capture, self.capture.around.role
        cure = 'have its owner run the statements from "transformd plan --sql", or connect as the owner'
        if found.relation.is_owned and not found.is_ours:
            others = ", ".join(sorted({p.owner for p in found.parts.values() if not p.is_ours}))
            cure = f"give {found.names('*')} back to it, or run: GRANT {others} TO {role}"
        return Invalid(
            f"role {role} can't give {found.relation.table.qualified} the triggers that this needs; "
            f'{cure}; or use "capture: poll"',
            "sync",
            "capture",
        )

    def _design(self, also: Collection[Needs] = (), *, narrow: bool = False) -> Design:
        design, table = self.capture.design or Design(), self.capture.relation.table
        if self.readers is None:
            return design.extended([*also, self.needs], table)
        others = (each.needs for each in self.readers if each.id != self.reader)
        needs = [each for each in (*others, *also, self.needs) if each.fit(table)]
        return design.serving(needs, table, narrow=narrow)


def leave(
    session: Session, token: str, home: str, known: Names | None, kept: Collection[Names] = ()
) -> list[str]:
    """Take a transform out of the capture that it is `known` to read, and of any other but `kept`.

    Gives warnings about what stays.
    """
    warnings = []
    for names in dict.fromkeys(filter(None, [known, *capture.every(session)])):
        parts = capture.parts_of(session, names)
        readers = capture.readers_in(session, names, parts) or []
        if names not in kept and (names == known or any(each.token == token for each in readers)):
            warnings += _leave(session, names, token, home)
    if session.value(_IS_OUR_SCHEMA):
        with suppress(psycopg.errors.DependentObjectsStillExist), session.savepoint():
            session.script("DROP SCHEMA transformd")
    return warnings


def _leave(session: Session, names: Names, token: str, home: str) -> list[str]:
    """The last reader takes the whole capture along."""
    capture.lock(session, names.capture)
    parts, readers = capture.parts_of(session, names), Readers(session, names)
    if (every := capture.readers_in(session, names, parts)) is None:
        return [f"this role can't read {names('readers')}, so its row there stays"]
    staying = [each for each in every if (each.token, each.home) != (token, home)]
    readers.remove(*(each.id for each in every if each not in staying))
    if staying:
        readers.trim()
        tidy(session, names, narrow=True)
        return [
            "the triggers still log for a copy of it in another database; if that has gone, run: "
            + (
                f"DELETE FROM {names('readers')} WHERE id = {sql.quote_text(each.id)}"
                if staying[1:]
                else ddl.drop_by_hand(names)
            )
            for each in staying
            if each.token == token
        ]
    if all(part.is_ours for part in parts.values()):
        if parts:
            lock_carriers(session, names)
            session.script(ddl.drop(names))
        return []
    if every:
        readers.close()
    return [f"nothing reads the triggers now; have their owner run: {ddl.drop_by_hand(names)}"]


def tidy(session: Session, names: Names, *, narrow: bool) -> None:
    """Stop logging what nobody reads any more, as far as this role can."""
    capture.lock(session, names.capture)
    for (table,) in session.run(_CARRIERS, {"prefix": names.trigger_prefix}):
        try:
            relation = with_persistence(session, catalog.describe(session, table))
        except Invalid:
            return  # its readers will, once they can read it
        found, readers = Capture.read(session, names, relation), Readers(session, names).every()
        needs = [each.needs for each in readers if each.needs.fit(relation.table)]
        design = (found.design or Design()).serving(needs, relation.table, narrow=narrow)
        alteration = found.alteration(design, _roles(readers))
        if needs and _may(found, alteration):
            _alter(session, found, alteration)


def lock_carriers(session: Session, names: Names) -> None:
    """To drop triggers, wherever they now are. Writers lock the table first too, so none deadlocks."""
    for (carrier,) in session.run(_CARRIERS, {"prefix": names.trigger_prefix}):
        lock_briefly(session, carrier, "ACCESS EXCLUSIVE")


def with_persistence(session: Session, relation: Relation) -> Relation:
    """A table with any unlogged partition counts as unlogged."""
    has_unlogged = catalog.has_unlogged_partition(session, relation)
    return replace(relation, is_unlogged=True) if has_unlogged else relation


def _roles(readers: Iterable[Reader]) -> set[str]:
    return {each.role for each in readers if each.role}


def _may(found: Capture, alteration: Alteration) -> bool:
    return found.is_ours and (found.relation.is_owned or not alteration.needs_lock)


def _alter(session: Session, found: Capture, alteration: Alteration) -> bool:
    if not found.around.has_schema:
        ensure_schema(session)
        session.script(ddl.DESCRIBE_SCHEMA)
    if alteration.needs_lock:
        lock_briefly(session, found.relation.table.qualified, "SHARE ROW EXCLUSIVE")
    session.script(*alteration.statements)
    return alteration.needs_lock
