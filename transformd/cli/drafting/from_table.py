"""A commented config for a table: a date bucket, one key and the statistics of its numbers."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from sqlalchemy.dialects.postgresql.base import RESERVED_WORDS

from transformd import sql
from transformd.cli.shared.terminal import counted, printable
from transformd.errors import Invalid
from transformd.expressions import epochs
from transformd.expressions.epochs import EpochFormat
from transformd.expressions.types import INTEGERS, TIMES
from transformd.store import catalog
from transformd.store.connections import Session
from transformd.store.lookups import foreign_keys
from transformd.store.profile import ColumnProfile, Profile, profile, written_zone

_NUMBERS = (*INTEGERS, "float4", "float8", "numeric", "money")
_MOST_GROUPS = 5000
_MOST_METRICS = 6
_MOST_ALTERNATIVES = 3
_ROWS_IN_A_GROUP = 5
_COMMENT_COLUMN = 32
_BIRTH = re.compile(r"creat|insert|occur|event|record|logged|(^|_)(ts|time|timestamp)(_|$)")
_CHANGE = re.compile(r"updat|modif|delet|expir|birth|last_|_until")
_TIME_NAME = re.compile(r"(^|_)(ts|time|timestamp|epoch|at|created|date)(_|$)")
_CODE_NAME = re.compile(r"(^|_)(id|code|status|type|kind|number|no|zip|port|year|version)$")
# A rollup has other readers than its source, and outlives its rows.
_SECRET_NAME = re.compile(
    r"(^|_)(password|passwd|secret|pwd|token|salt|ssn|api_key)(_hash|_digest)?$"
)
RETENTION = (
    "  # How long do you keep the raw rows?",
    "  #   forever  The rollup mirrors the table: rows deleted there leave the rollup too.",
    "  #   90d      Buckets older than this are sealed, and outlive a purge of their rows.",
    "  retention: forever",
)


@dataclass(frozen=True)
class _TimeColumn:
    of: ColumnProfile
    epoch: EpochFormat | None = None

    @property
    def field(self) -> str:
        name = f"field: {scalar(self.of.column.name)}"
        return f"{name}, format: {self.epoch}" if self.epoch else name


def draft(session: Session, table_name: str) -> str:
    found = profile(session, table_name)
    found.columns = [one for one in found.columns if not _SECRET_NAME.search(_words(one))]
    times = _times(found)
    time = times[0] if times else None
    keys = _keys(found, times)
    if time is None and not keys:
        keys = [one for one in found.columns if one.is_label or one.column.base_type in _NUMBERS]
    if time is None and not keys:
        raise Invalid(
            f'table "{table_name}" has no time, text or number column to group by; write the '
            'config by hand, with a path into jsonb or "sql" as the key'
        )
    unit = _unit(found, time, keys[0] if keys else None) if time else None
    suffix = {"hour": "hourly", "day": "daily", None: "summary"}[unit]
    numbers = [one for one in _numbers(found, times) if one not in keys[:1]]
    table = found.relation.table
    lines = [
        remark(
            f"A rollup of {table.qualified} (about {counted(found.rows, 'row')}). It runs as it is."
        ),
        remark('Try it with "transformd plan" and "transformd preview", then "transformd run".'),
        line(f"id: {scalar(_free_id(session, table.name, suffix))}", "also the new table's name"),
        "source:",
        f"  table: {scalar(table_name)}",
        *((*RETENTION, *_zone(session, found, time)) if time else ()),
        *_lookups(session, found),
        *(_sync(found, time) if time else _batch(found)),
        *_pivot(time, unit, keys, numbers),
    ]
    return "\n".join(lines) + "\n"


def _words(one: ColumnProfile) -> str:
    """`createdAt` and `Created At` as `created_at`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|\W+", "_", one.column.name).lower()


def _times(found: Profile) -> list[_TimeColumn]:
    """The likeliest to say when a row came about is first."""

    def may_be_a_time(one: ColumnProfile, epoch: EpochFormat) -> bool:
        if epoch != "uuid_v7":
            return bool(_TIME_NAME.search(_words(one)))
        return one.column.name in (*found.relation.table.primary_key[:1], "id")

    times = [_TimeColumn(one) for one in found.columns if one.column.base_type in TIMES]
    times += [
        _TimeColumn(one, epoch)
        for one in found.columns
        for epoch, scale in epochs.PER_SECOND.items()
        if epochs.fits(epoch, one.column.base_type) and may_be_a_time(one, epoch)
        if one.least and one.greatest and 5e8 * scale < one.least <= one.greatest < 5e9 * scale
    ]

    def unlikeliness(time: _TimeColumn) -> tuple[bool, ...]:
        one, name = time.of, _words(time.of)
        is_sparse = one.filled < 0.9 * found.sampled
        is_change, is_id = bool(_CHANGE.search(name)), time.epoch == "uuid_v7"
        return is_sparse, is_change, is_id, not one.is_indexed, not _BIRTH.search(name)

    return sorted(times, key=unlikeliness)


def _keys(found: Profile, times: list[_TimeColumn]) -> list[ColumnProfile]:
    def is_fit(one: ColumnProfile) -> bool:
        is_measure = one.column.base_type in INTEGERS and not _is_code(one)
        is_row_id = (one.column.name,) == found.relation.table.primary_key
        distinct = one.distinct or 0
        is_too_fine = distinct > min(_MOST_GROUPS, max(found.rows / 2, 20))
        return one.is_label and not (is_measure or is_row_id or is_too_fine)

    fit = [one for one in found.columns if is_fit(one) and all(one is not t.of for t in times)]
    return sorted(
        fit, key=lambda one: ((one.distinct or 0) < 2, one.column.name == "id", not one.is_indexed)
    )


def _numbers(found: Profile, times: list[_TimeColumn]) -> list[ColumnProfile]:
    taken = {*found.relation.table.primary_key, *(time.of.column.name for time in times)}
    return [
        one
        for one in found.columns
        if one.column.base_type in _NUMBERS and one.column.name not in taken and not _is_code(one)
    ]


def _is_code(one: ColumnProfile) -> bool:
    return one.is_foreign_key or bool(_CODE_NAME.search(_words(one)))


def _unit(found: Profile, time: _TimeColumn, key: ColumnProfile | None) -> str:
    """Hours if each group would still sum up several rows."""
    one = time.of
    if one.column.base_type == "date":
        return "day"
    if one.least is None or one.greatest is None:
        return "hour"
    hours = (one.greatest - one.least) / epochs.PER_SECOND[time.epoch or "epoch_second"] / 3600
    groups = hours * ((key and key.distinct) or 1)
    return "hour" if hours < 48 or found.sampled >= _ROWS_IN_A_GROUP * groups else "day"


def _free_id(session: Session, table_name: str, suffix: str) -> str:
    stem = sql.shortened(re.sub(r"\W+", "_", table_name.lower()).strip("_")) or "rollup"
    return sql.free_name(f"{stem}_{suffix}", partial(catalog.is_taken, session, None))


def _zone(session: Session, found: Profile, time: _TimeColumn) -> Iterator[str]:
    column = time.of.column
    if column.base_type == "timestamp":
        local, is_borne_out = written_zone(session, found.relation, column)
        proof = "as its newest rows show" if is_borne_out else "as far as can be told; check it"
        why = f"the zone in which {column.name} is written, {proof}"
        name = local.name if local.name[0].isalpha() else scalar(local.name)
        yield line(f"  time_zone: {name}", why)


def _lookups(session: Session, found: Profile) -> Iterator[str]:
    """One for each foreign key, named after its column, as `product` for `product_id`."""
    table, keys = found.relation.table, foreign_keys(session, found.relation)
    taken = {table.name, *(name.partition(".")[0] for name in table.columns)}
    if keys:
        yield "  # To use the columns of other tables, as NAME.column in any field, look them up:"
        yield "  # lookups:"
    for _, other, pairs in keys:
        words = next(iter(pairs)) if len(pairs) == 1 else other.rpartition(".")[2]
        stem = re.sub(r"(_id|Id)$", "", re.sub(r"\W+", "_", sql.shortened(words))).strip("_")
        if stem in RESERVED_WORDS:  # such as "order", which `sql` would have to quote
            stem += "s"
        name = _free_name(stem or "lookup", taken, [""])
        on = ", ".join(f"{scalar(ours)}: {scalar(theirs)}" for ours, theirs in pairs.items())
        yield f"  #   {scalar(name)}: {{table: {scalar(other)}, on: {{{on}}}}}"


def _sync(found: Profile, time: _TimeColumn) -> Iterator[str]:
    relation = found.relation
    yield line("frequency: 10s", "the time between polls")
    yield "sync:"
    yield "  # How are late rows, updates and deletes found?"
    yield "  #   poll      Creates nothing in the source. A slow sweep finds them in time."
    if not relation.is_table:
        yield "  #   triggers  Not for this source, which is not a table."
    elif not relation.is_owned:
        yield "  #   triggers  Each is in the next checkpoint, but only the table's owner may use them."
    else:
        yield "  #   triggers  Each is in the next checkpoint. Writes get a little slower."
    yield "  capture: poll"
    yield "  # Rows are read once they are as old as the delay, so that slow commits are not missed."
    yield f"  time: {{{time.field}, delay: 60s}}"
    if not time.of.is_indexed:
        name = sql.quote(time.of.column.name)
        yield "  " + remark(
            f'{name} has no index, so polls are slow; "transformd plan" has the cure.'
        )


def _batch(found: Profile) -> Iterator[str]:
    yield '# With no time column this is a batch, built again by each "transformd run --once".'
    if found.relation.is_table:
        yield "# To follow every change as it happens, add this line as the table's owner:"
        yield "# sync: {capture: triggers}"


def _pivot(
    time: _TimeColumn | None,
    unit: str | None,
    keys: list[ColumnProfile],
    numbers: list[ColumnProfile],
) -> Iterator[str]:
    taken = {"doc_count", unit or ""}
    yield "pivot:"
    yield line("  group_by:", "one row for each combination")
    if time and unit:
        zone = "" if time.of.column.base_type == "date" else ", time_zone: UTC"
        yield f"    {unit}: {{date_histogram: {{{time.field}, calendar_interval: 1{unit[0]}{zone}}}}}"
    for index, one in enumerate(keys[: 1 + _MOST_ALTERNATIVES]):
        entry = _entry(one, "terms", taken, [""])
        count = f"about {counted(one.distinct, 'value')}" if one.distinct else ""
        yield line(f"    {'# ' if index else ''}{entry}", count)
    if not numbers:
        yield "  # Each row has doc_count. For more, add such as:"
        yield "  # aggregations: {users: {cardinality: {field: user_id}}}"
        return
    yield line("  aggregations:", "beside doc_count; stats gives count, min, max, avg and sum")
    for index, one in enumerate(numbers[: _MOST_METRICS + _MOST_ALTERNATIVES]):
        entry = _entry(one, "stats", taken, ["", "_count", "_min", "_max", "_avg", "_sum"])
        yield f"    {'' if index < _MOST_METRICS else '# '}{entry}"


def _entry(one: ColumnProfile, kind: str, taken: set[str], suffixes: list[str]) -> str:
    """Named after its column, unless that would make two destination columns collide."""
    name = _free_name(sql.shortened(one.column.name), taken, suffixes)
    return f"{scalar(name)}: {{{kind}: {{field: {scalar(one.column.name)}}}}}"


def _free_name(stem: str, taken: set[str], suffixes: list[str]) -> str:
    name = sql.free_name(stem, lambda name: any(name + suffix in taken for suffix in suffixes))
    taken.update(name + suffix for suffix in suffixes)
    return name


def scalar(text: str) -> str:
    if re.fullmatch(r"[^\W\d][\w.]*", text) and text.lower() not in ("true", "false", "null"):
        return text
    return json.dumps(text, ensure_ascii=not text.isprintable())


def remark(text: str) -> str:
    return f"# {printable(text)}"


def line(code: str, comment: str) -> str:
    return f"{code:{_COMMENT_COLUMN - 2}}  {remark(comment)}" if comment else code
