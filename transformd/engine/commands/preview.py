"""The first rows that a config would give. Nothing is changed.

The newest buckets are built as a first build would, but into temporary tables, in a transaction
that is rolled back. If not even one bucket is built in a few seconds, a sample stands in.
"""

import json
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import takewhile
from typing import Any

import psycopg
import sqlalchemy as sa

from transformd import sql
from transformd.compiler.plan import Plan
from transformd.compiler.publishing import Publishing
from transformd.compiler.reading import Reading
from transformd.compiler.selection import range_parameters
from transformd.compiler.statement import Statement
from transformd.compiler.storage import cell_tables
from transformd.config.files import ConfigFile
from transformd.config.models import TransformConfig
from transformd.engine.backfill.chunks import Chunker
from transformd.engine.compiled import CompiledTransform
from transformd.engine.deploy.deployment import Deployment, find
from transformd.engine.storage.tables import Tables
from transformd.expressions.unreadable import explained
from transformd.progress.history import History
from transformd.progress.parts import Progress, Window
from transformd.progress.record import Record
from transformd.store.connections import Databases
from transformd.store.definitions import differ
from transformd.store.transactions import Transaction
from transformd.time.instants import DAY, FOREVER, LATEST, NO_TIME
from transformd.time.ranges import EVERYTHING, Ranges

SAMPLE_ROWS = 50_000

_MEAN_MONTH = 146_097 * DAY // 4800


@dataclass(frozen=True)
class Preview:
    id: str
    columns: dict[str, str]
    """The destination's, with their SQL types."""
    key_count: int
    """How many of the first columns are its keys."""
    texts: list[str]
    """Each row as PostgreSQL writes it in JSON, with every digit of a `numeric`."""
    warnings: list[str]
    """About values that could not be read."""
    is_sample: bool = False

    def rows(self, *, exact: bool = False) -> list[dict[str, Any]]:
        """As plain data. With `exact`, fractions are `Decimal`s."""
        return [json.loads(text, parse_float=Decimal if exact else float) for text in self.texts]

    @property
    def note(self) -> str | None:
        if self.is_sample:
            return (
                f"these figures come from only {SAMPLE_ROWS:,} source rows, since whole buckets "
                "take too long for a preview; the destination's will differ"
            )
        return None if self.texts else "no rows; the source is empty, or the filters match nothing"

    def to_json(self) -> str:
        about = {"id": self.id, "columns": self.columns, "is_sample": self.is_sample}
        head = json.dumps(about | ({"warnings": self.warnings} if self.warnings else {}))
        return head[:-1] + ', "preview": [\n' + ",\n".join(self.texts) + "\n]}"


@dataclass(frozen=True)
class _Sampling(Reading):
    @property
    def source(self) -> sa.FromClause:
        fields = self.plan.fields
        own = fields.each[0]
        columns = list(map(own.reference, own.used_columns)) or [sql.literal(1)]
        rows = sa.select(*columns).select_from(super().source)
        rows = rows.where(*(condition.sql for condition in self.plan.admitted))
        return fields.looking_up(fields.as_relation(rows.limit(sql.literal(SAMPLE_ROWS))))


def preview(
    databases: Databases,
    config: TransformConfig,
    limit: int = 20,
    *,
    others: Mapping[str, ConfigFile] | None = None,
    seconds: float = 4.0,
) -> Preview:
    """A parent that is among `others` need not have been run."""
    chain = _lineage(databases, config, others or {})
    shown = chain[-1].tables.publishing.columns
    columns = {column.name: column.output.sql_type for column in shown}
    key_count = len(list(takewhile(lambda column: column.key, shown)))
    try:
        if found := _from_whole_buckets(chain, limit, seconds):
            return Preview(config.id, columns, key_count, *found)
    except psycopg.Error as error:
        chain[0].source.bad_rows.annotate(error, chain[0].databases.source)
        raise
    chain = _lineage(databases, config, others or {})
    if is_sample := chain[0].feed.reads_raw_rows:
        sample = replace(chain[0].source, reading=_Sampling(chain[0].plan, seeks=False))
        chain[0] = replace(chain[0], source=sample)
    with _scratch(chain, config.timeout) as tx:
        # So that each statement reads the same rows.
        tx.source.script(
            "SET LOCAL synchronize_seqscans = off", "SET LOCAL max_parallel_workers_per_gather = 0"
        )
        _fill(chain, tx, EVERYTHING)
        texts = _rows(chain[-1], tx, EVERYTHING, limit)
        return Preview(config.id, columns, key_count, texts, _warnings(chain, tx), is_sample)


def _lineage(
    databases: Databases, config: TransformConfig, others: Mapping[str, ConfigFile]
) -> list[CompiledTransform]:
    """With temporary cell tables: the config's comes last, after its parents' from files."""
    chain = []
    parent = others.get(config.source.transform or "")
    if parent and not _is_stored(databases, parent.config):
        with parent.locating_errors():
            chain = _lineage(databases, parent.config, others)
    deployment = Deployment(databases, config)
    before = find(deployment.dest_database(), config.id)
    draft, _ = deployment.draft(config, before, chain[-1] if chain else None)
    draft.definition.layout.unfilled.clear()
    cells = cell_tables(draft.plan, "pg_temp", f"preview{len(chain)}")
    return [*chain, replace(draft, tables=Tables(draft.plan, cells, draft.definition.layout))]


def _is_stored(databases: Databases, config: TransformConfig) -> bool:
    stored = find(Deployment(databases, config).dest_database(), config.id)
    return stored is not None and not differ(stored.config, config)


def _from_whole_buckets(
    chain: list[CompiledTransform], limit: int, seconds: float
) -> tuple[list[str], list[str]] | None:
    """The rows and warnings. None if the time ran out before any row was found."""
    first, last = chain[0], chain[-1]
    texts: list[str] = []
    warnings: list[str] = []
    wanted = unfilled = EVERYTHING
    chunker, deadline = Chunker(), time.monotonic() + seconds
    try:
        with _scratch(chain, seconds) as tx:
            while wanted and len(texts) < limit:
                if (began := time.monotonic()) > deadline:
                    return (texts, warnings) if texts else None
                chunk = chunker.next(first.source, tx.source, wanted, LATEST)
                buckets = last.plan.cover(chunk.buckets) & wanted
                needed = _looked_at(last.plan, buckets) & unfilled
                _fill(chain, tx, needed)
                warnings = _warnings(chain, tx)
                texts += _rows(last, tx, buckets, limit - len(texts))
                chunker.learn(chunk, 0, 10 * (time.monotonic() - began))  # short chunks
                wanted, unfilled = wanted - buckets, unfilled - needed
    except psycopg.errors.QueryCanceled:
        return (texts, warnings) if texts else None
    return texts, warnings


def _warnings(chain: list[CompiledTransform], tx: Transaction) -> list[str]:
    found = {text for each in chain for text in each.tables.warnings(tx.dest, NO_TIME)}
    return [explained([text]) for text in sorted(found)]


def _looked_at(plan: Plan, buckets: Ranges) -> Ranges:
    """Some buckets, and those whose rows they see through a `time_shift` or along a series."""
    seen = EVERYTHING if plan.root.segments else buckets
    for level in plan.levels:
        spans = [shift.span for shift in level.shifts]
        offset = sum(span.length + span.months * _MEAN_MONTH for span in spans)
        slack = sum(5 * DAY if span.months else DAY for span in spans)  # months and days vary
        seen |= Ranges.of(
            (max(start + offset - slack, NO_TIME), min(end + offset + slack, FOREVER))
            for start, end in buckets
        )
    return plan.cover(seen)


@contextmanager
def _scratch(chain: list[CompiledTransform], timeout: float) -> Iterator[Transaction]:
    first = chain[0]
    with first.databases.sessions(
        [],
        first.source.relation.lock,
        snapshot=True,
        timeout=timeout,
        commit=False,
        pinned=False,
        pauses=True,
    ) as (dest, source):
        dest.script(*(text for each in chain for text in each.tables.create_statements))
        yield Transaction(dest, source, first.definition, Record(progress=Progress(Window(LATEST))))


def _fill(chain: list[CompiledTransform], tx: Transaction, buckets: Ranges) -> None:
    for compiled in chain:
        compiled.writer(tx, compiled.source.inspected_at).fill(buckets)
        tx = replace(tx, source=tx.dest)  # where a child finds its parent's cells


def _rows(compiled: CompiledTransform, tx: Transaction, buckets: Ranges, limit: int) -> list[str]:
    history = History(compiled.plan, tx.progress, compiled.source.inspected_at)
    query = Statement.of(_first_rows(compiled.tables.publishing, limit))
    return [text for (text,) in tx.dest.run(query, {**range_parameters(buckets), **history.expiry})]


def _first_rows(publishing: Publishing, limit: int) -> sql.Select:
    rows = publishing.rows(listed=False).subquery("_rows")
    values = {column.name: rows.c[f"c{index}"] for index, column in enumerate(publishing.columns)}
    order = [
        values[key.name].desc().nulls_last() if key is publishing.time_column else values[key.name]
        for key in publishing.keys
    ]
    named = sa.select(*sql.labelled(values))
    first = named.where(rows.c._keep).order_by(*order).limit(sql.literal(limit))
    return sa.select(sql.raw("CAST(row_to_json(_first.*) AS text)")).select_from(
        first.subquery("_first")
    )
