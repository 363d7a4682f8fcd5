"""Taking a group's rows out of a log that others read too."""

from collections.abc import Callable
from dataclasses import replace

import sqlalchemy as sa

from transformd import sql
from transformd.changes.triggers import capture
from transformd.changes.triggers.names import Names
from transformd.changes.triggers.readers import Readers
from transformd.compiler.grouping import GroupBy
from transformd.compiler.logged import Log
from transformd.compiler.reading import Form, Read, Reading
from transformd.compiler.statement import Statement
from transformd.sql import Expr
from transformd.store.connections import Session


def erase(
    session: Session, reading: Reading, in_group: Callable[[GroupBy], list[Expr]]
) -> tuple[int, list[int], list[str]]:
    """Gives how many entries had the group, their buckets, and who else has yet to read any.

    Each such entry is split. This reader keeps the image that is not of the group, if there is one.
    The others that are waiting for it keep both images, with just the values that they use.
    """
    log = reading.log
    assert log
    names = Names(log.capture)
    reading = replace(reading, log=replace(log, takes_all=True))
    rows = reading.rows(reading.plan.root, Read(Form.LOG))
    images = sa.select(*map(sql.ref, ("_entry", "_sign", "_origin"))).select_from(rows.relation)
    ours = sql.array_literal(map(str, log.slots.values()), "int")
    query = f"""
        WITH images AS ({sql.render(images.where(*in_group(rows)))}), taken AS (
            DELETE FROM {names("log")} l
            USING (SELECT _entry, bool_or(_sign < 0) AS has_old, bool_or(_sign > 0) AS has_new
                   FROM images GROUP BY 1) entries
            WHERE l.ctid = _entry RETURNING *
        ), waiting AS (
            SELECT _entry, id, transform, slots FROM taken, LATERAL ({_others(session, log)}) others
            WHERE concerns AND NOT pg_visible_in_snapshot(xid, seen)
        ), kept AS (
            SELECT _entry, string_agg(DISTINCT id, ',') AS audience, array_agg(slot) AS slots,
                   true AS with_old, true AS with_new
            FROM waiting LEFT JOIN unnest(slots) slot ON true GROUP BY 1
            UNION ALL
            SELECT _entry, {sql.quote_text(log.reader)}, {sql.render(ours)}, NOT has_old, NOT has_new
            FROM taken WHERE old IS NOT NULL AND new IS NOT NULL AND has_old <> has_new
              AND {log.concerns_reader}
        ), split AS (
            INSERT INTO {names("log")}
            SELECT xid, logged_at, {_narrowed("old")}, {_narrowed("new")}, NULL, NULL, member
            FROM taken JOIN kept USING (_entry)
        )
        SELECT (SELECT count(*) FROM taken), ARRAY(SELECT DISTINCT _origin FROM images),
               ARRAY(SELECT DISTINCT transform FROM waiting ORDER BY 1)
    """
    entries, starts, waiting = session.one(Statement.of(query))
    return entries, starts, waiting


def _others(session: Session, log: Log) -> str:
    """The other readers, each with its slots and whether an entry concerns it."""
    names = Names(log.capture)
    design = capture.design_of(capture.parts_of(session, names))
    assert design
    slots, concerns = [], []
    for reader in Readers(session, names).every():
        theirs = replace(log, reader=reader.id, slots=design.slots_of(reader.needs))
        when = f"WHEN {sql.quote_text(reader.id)} THEN"
        slots.append(
            f"{when} {sql.render(sql.array_literal(map(str, theirs.slots.values()), 'int'))}"
        )
        concerns.append(f"{when} {theirs.concerns_reader}")
    return f"""
        SELECT id, transform, seen, CASE id {" ".join(slots)} END AS slots,
               CASE id {" ".join(concerns)} END AS concerns
        FROM {names("readers")} WHERE id <> {sql.quote_text(log.reader)}"""


def _narrowed(image: str) -> str:
    items = f"""ARRAY(SELECT CASE WHEN slot = ANY(slots) THEN {image}[slot] END
                      FROM generate_series(1, array_upper({image}, 1)) slot)"""
    head = "array_fill(audience, '{1}', '{0}')"
    return f"CASE WHEN with_{image} AND {image} IS NOT NULL THEN {head} || {items} END"
