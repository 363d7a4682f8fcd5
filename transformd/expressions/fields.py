"""From a field's name to its values: a column, an array, or a path into `jsonb`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self

import sqlalchemy as sa

from transformd import sql
from transformd.errors import Invalid, at, suggest
from transformd.expressions import epochs, jsonb, lookups
from transformd.expressions.columns import UserSql, mentioned, reference, under_own_names
from transformd.expressions.epochs import EpochFormat
from transformd.expressions.local_dates import LocalDate
from transformd.expressions.signatures import Signature
from transformd.expressions.times import TimeColumn
from transformd.expressions.types import FIRST_STORAGE, PLAIN_TYPES, Column, Table, Type
from transformd.expressions.unreadable import Origin, Unreadable
from transformd.expressions.values import Function, Lone, Values, to_float, unchanged
from transformd.options import Options
from transformd.sql import Expr, Select
from transformd.time.zones import Zone, zone

# A column's type -> the type of its values, and the cast that gets there, if one is needed.
_TYPES: dict[str, tuple[Type, str | None]] = {
    **{name: (kind, None) for name, kind in PLAIN_TYPES.items()},
    "oid": (Type.INTEGER, "bigint"),
    "float4": (Type.FLOAT, "float8"),
    "money": (Type.NUMERIC, "numeric"),
    "text": (Type.TEXT, None),
    "timestamp": (Type.TIME, None),
    "inet": (Type.IP, None),
    "cidr": (Type.IP, "inet"),
    "point": (Type.POINT, None),
    "jsonb": (Type.JSON, None),
    "json": (Type.JSON, None),
}
_IS_SCALAR = '@.type() != "null" && @.type() != "object" && @.type() != "array"'


class Coordinates(Options):
    lat: str
    lon: str


PointField = str | Coordinates


@dataclass(frozen=True)
class Fields:
    """Resolves names against a table and its lookups, whose rows always go by their aliases."""

    table: Table
    time_zone: Zone = field(default_factory=lambda: zone("UTC"))
    """Of `timestamp` columns."""
    epochs: Mapping[str, EpochFormat] = field(default_factory=dict)
    """Integer columns that hold times."""
    trusted: bool = True
    """False over HTTP, where SQL and Python are refused."""
    now: int | None = None
    """None in a continuous transform, which must not depend on the clock."""
    nested: Mapping[str, Expr] = field(default_factory=dict)
    """Inside `nested`: the current item of each path."""
    used: dict[str, set[tuple[str, ...]]] = field(default_factory=dict)
    """Every column resolved so far, here or in a copy, with the paths into it. `()` is all of it."""
    unreadable: list[Unreadable] = field(default_factory=list)
    """Tests for the values that could not be read, as conversions are compiled."""

    def noting(self) -> Self:
        """A copy whose `unreadable` has only what is compiled with it."""
        return replace(self, unreadable=[])

    def origin(self, subject: str) -> Origin:
        return Origin(subject, self.unreadable, self.table.edition)

    def column(self, name: str) -> Column:
        """The column of that name, or the only one that has it in another letter case."""
        if found := self._find(name):
            return found
        table, own = self.table.owner(name)
        raise Invalid(f'table "{table.name}" has no column "{own}"{suggest(own, table.columns)}')

    def reference(self, column: Column, path: tuple[str, ...] = ()) -> Expr:
        self.used.setdefault(column.name, set()).add(path)
        return reference(self.table, column)

    @property
    def used_columns(self) -> list[Column]:
        return [self.table.columns[name] for name in sorted(self.used)]

    @property
    def each(self) -> list["Fields"]:
        """For the source alone and then each looked-up table, with the columns in use so far."""
        return [
            replace(self, table=t, used={n: self.used[t.field_of(n)] for n in t.among(self.used)})
            for t in self.table.each
        ]

    @property
    def relation(self) -> sa.FromClause:
        """The source's rows with their lookups, under the names that references have."""
        return self.looking_up(lookups.rows_of(self.table, self.each[0].used))

    def looking_up(self, rows: sa.FromClause, *, row_by_row: bool = False) -> sa.FromClause:
        every = self.table.lookups.values()
        return lookups.looking_up(
            rows, self.table, every, self.used, self.time_zone, row_by_row=row_by_row
        )

    def as_relation(self, rows: Select) -> sa.FromClause:
        """A query of the source's own columns in use, standing in for it."""
        return rows.subquery(sql.exactly(self.table.alias))

    def spelled(self, name: str) -> str:
        """A field's name, with its column in the table's own letter case."""
        column, steps = self._split(name)
        return ".".join([column.name, *steps])

    def values(self, name: str) -> Values:
        return replace(self._values(name), origin=self.origin(f'"{name}"'))

    def _values(self, name: str) -> Values:
        exact = self.spelled(name)
        for path in sorted(self.nested, key=len, reverse=True):
            if f"{exact}.".startswith(f"{path}."):
                steps = exact[len(path) :].split(".")[1:]
                return _json_values(self.nested[path], steps, self.signature(name))
        column, steps = self._split(name)
        signature = self.signature(exact)
        values = self._typed(self.reference(column, tuple(steps)), column, signature)
        if values.type is Type.JSON and not values.many:
            return _json_values(values.one, steps, signature)
        if steps:
            raise Invalid(
                f'"{column.name}" is {column.declared_type}, not jsonb, so it has no '
                f'"{".".join(steps)}"; name the column alone'
            )
        return values

    def time(self, name: str, epoch: EpochFormat | None = None) -> Values:
        """A field's values as times. `epoch` says how to read an integer or a UUID."""
        column = self._find(name)
        # `format` also says how keys are shown, so the sync field's own unit comes first.
        if self.table.edition > FIRST_STORAGE or epoch not in ("epoch_second", "epoch_millis"):
            epoch = self.epoch(name) or epoch
        if column and epoch and epochs.fits(epoch, column.base_type) and not column.is_array:
            time = TimeColumn(column, self.reference(column), self.time_zone, epoch)
            signature = self.signature(column.name).under(epoch)
            return Values(time.instant, Type.TIME, signature, time=time)
        return self.values(name).instants(epoch)

    def local_date(self, date: LocalDate) -> LocalDate:
        """The same buckets, as these fields can compute them."""
        return date

    def epoch(self, name: str) -> EpochFormat | None:
        """How an integer column holds times, if it is known to."""
        column = self._find(name)
        return self.epochs.get(column.name) if column else None

    def points(self, field: PointField) -> Values:
        """From a `point` column, an array of them, or a pair of numbers. x is the longitude."""
        if isinstance(field, str):
            values = self.values(field)
            if values.type is not Type.POINT:
                raise Invalid(
                    f'this needs points, but "{field}" is {values.type.value}; use a point '
                    "column, or name two columns, as {lat: latitude, lon: longitude}"
                )
            return values
        with at("lon"):
            x = self._coordinate(field.lon)
        with at("lat"):
            y = self._coordinate(field.lat)
        point = sa.func.point(to_float(x.one, x.type), to_float(y.one, y.type))
        return Values(point, Type.POINT, Signature.of("point", x.signature, y.signature))

    def _coordinate(self, name: str) -> Values:
        values = self.values(name).numbers().single()
        if values.many:
            raise Invalid(f'"{name}" is an array; use one number, or an array of points')
        return values

    def from_sql(self, text: str) -> Values:
        """A trusted SQL expression."""
        expression = self.trusted_sql(text)
        result = self.table.sql_results[text]
        if result.base_type == "text" and not result.is_array:
            expression = sql.cast(expression, "text")  # a bare constant has no type yet
        values = self._typed(expression, result, Signature(f"sql {json.dumps(text)}"))
        if values.type is Type.JSON and not values.many:
            values = _json_values(values.one, [], values.signature)
        return replace(values, time=None, column=None, origin=self.origin('an "sql" expression'))

    def trusted_sql(self, text: str) -> Expr:
        if not self.trusted:
            raise Invalid('SQL is taken only from files and the command line; use "script" here')
        for name in mentioned(text, self.table):
            self.reference(self.table.columns[name])
        return sql.raw(under_own_names(text, self.table), UserSql.of(text, self.table))

    def signature(self, meaning: Any) -> Signature:
        """Of a field or other plain data, which renaming a column does not change."""
        return Signature(json.dumps(self._under_former_names(meaning), sort_keys=True, default=str))

    def _under_former_names(self, data: Any) -> Any:
        if not (self.table.former_names or self.table.lookups):
            return data
        rename = self._under_former_names
        if isinstance(data, dict):
            return {rename(key): rename(value) for key, value in data.items()}
        if isinstance(data, list):
            return [rename(item) for item in data]
        return self.table.first_name(data) if isinstance(data, str) else data

    def _find(self, name: str) -> Column | None:
        if name in self.table.columns:
            return self.table.columns[name]
        alike = [c for c in self.table.columns.values() if c.name.lower() == name.lower()]
        if len(alike) > 1:
            names = " and ".join(f'"{column.name}"' for column in alike)
            raise Invalid(f'"{name}" could be {names}; write it in the letter case of one')
        return alike[0] if alike else None

    def _split(self, name: str) -> tuple[Column, list[str]]:
        steps = name.split(".")
        for length in range(len(steps), 1, -1):
            if column := self._find(".".join(steps[:length])):
                return column, steps[length:]
        length = 2 if steps[0] in self.table.lookups and steps[1:] else 1
        return self.column(".".join(steps[:length])), steps[length:]

    def _typed(self, source: Expr, column: Column, signature: Signature) -> Values:
        kind, conversion = _TYPES.get(column.base_type, (Type.TEXT, "text"))
        read: Function = unchanged
        time = None
        if kind.is_time:
            time = TimeColumn(column, source, self.time_zone)
            read = _time_reader(time)
            if column.base_type == "timestamp" and self.time_zone.name != "UTC":
                signature = signature.under(f"in {self.time_zone.name}")
        elif not column.exact_equality:
            read = _as_bytewise_text
        elif column.base_type == "json":
            read = _as_jsonb
        elif conversion:
            read = partial(sql.cast, type_name=conversion)
        many = column.is_array
        not_null = column.not_null and not many and time is None
        time = None if many else time
        return Values(source, kind, signature, many, read, not_null, time, column=column)


def _as_jsonb(value: Expr) -> Expr:
    return jsonb.from_json(_as_bytewise_text(value), value)


def _as_bytewise_text(value: Expr) -> Expr:
    return sql.template('(CAST({} AS text) COLLATE "C")', value)


def _time_reader(time: TimeColumn) -> Function:
    def read(native: Expr) -> Expr:
        this = time.reading(native)
        return sa.case((this.is_usable, native)) if time.is_date else this.instant

    return read


def _json_values(document: Expr, steps: list[str], signature: Signature) -> Values:
    """Every scalar at the path. Arrays on the way are opened; null and objects are missing."""
    places = [document]
    for step in steps:
        places.append(sql.op(places[-1], "->", sql.literal(step, "text")))
    whole = places[-1]
    path = jsonb.path_of(steps)
    searched = sa.func.jsonb_path_query(document, sql.literal(f"{path}[*] ? ({_IS_SCALAR})"))
    # A lone scalar is by far the commonest case, and needs no path search.
    lone = Lone(jsonb.is_scalar(whole), whole)
    found = sa.case((lone.holds, sql.array_of(whole)), else_=sql.collect(sa.select(searched)))
    # The path stops at the first array on its way.
    last_type = sa.func.coalesce(*map(sa.func.jsonb_typeof, reversed(places)), sql.literal("null"))
    items = sql.collect(sa.select(sa.func.jsonb_path_query(document, sql.literal(f"{path}[*][*]"))))
    flat = Lone(last_type != sql.literal("array"), whole)
    below = sa.func.jsonb_path_exists(document, sql.literal(f"{path}.** ? ({_IS_SCALAR})"))
    contents = Values(items, Type.JSON, signature, many=True, lone=flat)
    return replace(
        contents,
        source=found,
        lone=lone,
        json=whole,
        contents=contents,
        has_leaf=sql.is_true(below),
    )
