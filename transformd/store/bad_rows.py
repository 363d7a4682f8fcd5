"""Finding the row on which a user's SQL fails, since PostgreSQL's error does not say."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import psycopg
import sqlalchemy as sa

from transformd import sql
from transformd.compiler.plan import Bucketing
from transformd.compiler.statement import Statement
from transformd.errors import Location, TransformdError
from transformd.expressions.columns import enclose
from transformd.store.catalog import Relation
from transformd.store.connections import Database
from transformd.time.instants import EARLIEST, LATEST, to_iso, to_sql
from transformd.time.ranges import EVERYTHING, Ranges

BAD_VALUES = (psycopg.DataError, psycopg.errors.RaiseException)

_SECONDS = 3
_FOUND = Statement("SELECT current_setting('transformd.bad_row', true)")
# Only the very error that was met counts, as a query may keep other bad rows from the expression.
_SEARCH = """
    #variable_conflict use_column
    DECLARE _found record; _nth int;
    BEGIN
        FOR _found IN {rows} LOOP
            BEGIN
                {attempts}
            EXCEPTION WHEN data_exception OR raise_exception THEN
                CONTINUE WHEN SQLERRM <> {message};
                PERFORM set_config('transformd.bad_row', json_build_array(
                    _nth, _found._place, floor(extract(epoch FROM _found._time) * 1000000))::text, true);
                RETURN;
            END;
        END LOOP;
    END
"""
_PLACE = "format('SELECT * FROM ONLY %s WHERE ctid = %L', tableoid::regclass, ctid)"


@dataclass(frozen=True)
class BadRowFinder:
    """It tells a row by its place and its bucket, since health shows no value from the source."""

    relation: Relation
    expressions: Sequence[tuple[str, Location]]
    bucketing: Bucketing | None = None
    is_indexed: bool = False
    """Whether the rows can be read newest first, as a build meets them."""

    def annotate(
        self, error: psycopg.Error, database: Database, among: Ranges = EVERYTHING
    ) -> None:
        """Add a note to the error, if it is of a value and the row is found in a few seconds."""
        if not (self.expressions and isinstance(error, BAD_VALUES)):
            return
        search = self._search(error.diag.message_primary or "", among)
        found = None
        with (
            suppress(psycopg.Error, TransformdError),
            database.transaction(timeout=_SECONDS, pinned=False, commit=False) as session,
        ):
            session.script(f"DO {sql.quote_text(search)}")
            found = session.value(_FOUND)
        if found:
            error.add_note(self._described(*json.loads(found)))

    def _described(self, nth: int, place: str | None, time: int | None) -> str:
        text = f"{'.'.join(map(str, self.expressions[nth][1]))} fails on a row"
        if self.bucketing and time is not None:
            text += f" of the bucket {to_iso(self.bucketing.rounding.floor(int(time)))}"
        return f"{text} (see it with: {place})" if place else text

    def _search(self, message: str, among: Ranges) -> str:
        table, column = self.relation.table, self.bucketing.column if self.bucketing else None
        # The user's SQL needs the real names, and not the aliases of our other statements.
        column = column and column.reading(sql.ref(table.name, column.column.name))
        name, has_places = sql.quote(table.name), self.relation.stores_rows
        rows = sa.select(
            sql.label(sql.raw(f"CAST(ROW({name}.*) AS {table.qualified})"), "_row"),
            sql.label(sql.raw(_PLACE if has_places else "NULL::text"), "_place"),
            sql.label(column.instant if column else sql.raw("NULL::timestamptz"), "_time"),
        ).select_from(sql.table(table.schema, table.name))
        if column and self.is_indexed and among and EARLIEST < among.end < LATEST:
            rows = rows.where(column.before(to_sql(among.end)))
        if column and self.is_indexed:
            rows = rows.order_by(column.native.desc())
        attempts = (
            f"_nth := {nth}; PERFORM {enclose(text)} FROM (SELECT (_found._row).* OFFSET 0) {name};"
            for nth, (text, _) in enumerate(self.expressions)
        )
        return _SEARCH.format(
            rows=sql.render(rows), attempts="\n".join(attempts), message=sql.quote_text(message)
        )
