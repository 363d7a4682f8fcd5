"""The values that a field, script or SQL expression gives for one row: none, one or several."""

import math
import struct
from collections.abc import Callable
from dataclasses import dataclass, replace

import sqlalchemy as sa

from transformd import sql
from transformd.errors import Invalid
from transformd.expressions.signatures import Signature
from transformd.expressions.times import EpochFormat, TimeColumn
from transformd.expressions.types import Column, Type
from transformd.sql import Expr

Function = Callable[[Expr], Expr]

_LARGEST_REAL = 3.4028234663852886e38
USUAL_DIGITS = 1000
"""Before the point: the most that a declared precision allows."""
MOST_DIGITS = 30_000
"""Sums of products of such numbers still fit in a `numeric`."""
# A number of more digits is missing. This form reads it only once.
JSON_TO_NUMERIC = (
    "CASE jsonb_typeof({0}) WHEN 'number' THEN "
    "nullif(nullif(greatest(least(CAST({0} AS numeric), #), -#), #), -#) END"
).replace("#", f"1e{USUAL_DIGITS}")
NUMERIC_TO_FLOAT = (
    "CASE width_bucket(abs({0}), CAST('{{5e-324,1.7976931348623158e308,Infinity}}' AS numeric[])) "
    "WHEN 0 THEN 0 WHEN 2 THEN NULL ELSE CAST({0} AS float8) END"
)


def unchanged(value: Expr) -> Expr:
    return value


@dataclass(frozen=True)
class Condition:
    """A test on a row. NULL counts as false."""

    sql: Expr
    signature: Signature
    requires: Signature | None = None
    """The signature of values that every row which passes is known to have."""
    moved_by: tuple[Signature, ...] = ()
    """The `time_shift`s that it encloses."""


@dataclass(frozen=True)
class Values:
    """`read` applied to `source`, or to each of its items if `many`. NULL is a missing value."""

    source: Expr
    type: Type
    signature: Signature
    many: bool = False
    read: Function = unchanged
    not_null: bool = False
    time: TimeColumn | None = None
    """Set when this is a plain time column."""
    json: Expr | None = None
    """Set for a path into `jsonb`: what stands there, arrays and all."""
    malformed: Condition | None = None
    """True for a row that has something here, but not of this type."""
    column: Column | None = None
    """Set when `source` is a plain column."""
    has_leaf: Expr | None = None
    """Set for a path into `jsonb`: whether some scalar lies at it, or anywhere below."""
    keys_as_text: bool = False
    """Set for a document script with no `value_type`, whose terms are strings."""
    base_type: str | None = None
    """PostgreSQL's type for them, as long as nothing has been computed from them."""

    def __post_init__(self) -> None:
        if self.column:
            object.__setattr__(self, "base_type", self.column.base_type)

    @property
    def are_days(self) -> bool:
        """A `date` is the same day in every zone, so its midnight in UTC must not be moved."""
        return self.base_type == "date"

    @property
    def digits(self) -> float:
        """Of exact numbers: the most that one can have before the point."""
        declared = self.column.declared_type if self.column else ""
        is_bounded = self.type is Type.INTEGER or "(" in declared or declared == "money"
        # A negative scale adds as many digits again.
        return 2 * USUAL_DIGITS if is_bounded else math.inf

    def nearest(self, number: float) -> float:
        """A written number as these values hold it, so that 19.99 equals the `real` 19.99."""
        if self.base_type == "float4" and abs(number) <= _LARGEST_REAL:
            (number,) = struct.unpack("f", struct.pack("f", number))
        return number

    @property
    def one(self) -> Expr:
        """The only value, or the smallest of several."""
        if not self.many:
            return self.read(self.source)
        items, value = self.items()
        smallest = sa.select(value).select_from(items).where(value.is_not(None))
        smallest = smallest.order_by(*sort_terms(value, self.type)).limit(sql.raw("1"))
        if self.json is None:
            return smallest.scalar_subquery()
        return sa.case((is_json_scalar(self.json), self.json), else_=smallest.scalar_subquery())

    def items(self, tag: str = "") -> tuple[sa.FromClause, Expr]:
        """For `many`: a relation with a row for each item, and the value in it."""
        name = f"_{sql.digest(self.signature, tag)[:8]}"
        return sql.unnest(name, _item=self.source), self.read(sql.ref(name, "_item"))

    def array(self, *, distinct: bool = False) -> Expr:
        """For `many`: the values that are not missing."""
        items, value = self.items()
        present = sa.select(value).select_from(items).where(value.is_not(None))
        return sql.collect(present.distinct() if distinct else present)

    def any(self, test: Function) -> Expr:
        """Whether some value passes."""
        if not self.many:
            return test(self.one)
        items, value = self.items()
        return sa.exists().select_from(items).where(test(value))

    @property
    def exists(self) -> Expr:
        return self.any(lambda value: value.is_not(None))

    @property
    def is_present(self) -> Expr:
        """As `exists`, but a `jsonb` object with something in it counts too. Never NULL."""
        return self.exists if self.has_leaf is None else self.has_leaf

    def map(self, function: Function, to: Type, operation: str) -> "Values":
        """`function` must give NULL for NULL."""
        return Values(
            self.source,
            to,
            self.signature.under(operation),
            self.many,
            lambda item: function(self.read(item)),
            malformed=self.malformed,
        )

    def only(self, test: Function, operation: str) -> "Values":
        """Values that fail the test become missing."""
        passing = self.map(lambda value: sa.case((test(value), value)), self.type, operation)
        return replace(passing, base_type=self.base_type)

    def read_from(self, source: Expr, signature: Signature, *, many: bool = False) -> "Values":
        """Values of the same kind, which `source` gives as they are."""
        return Values(source, self.type, signature, many, base_type=self.base_type)

    def distinct(self) -> "Values":
        if not self.many:
            return self
        return self.read_from(
            self.array(distinct=True), self.signature.under("distinct"), many=True
        )

    def or_else(self, default: Expr, operation: str, constant: object = None) -> "Values":
        """A row with no value gets `default`."""
        default = sql.cast(default, self.type.value)
        if self.many:
            found = sa.func.nullif(
                sql.cast(self.array(), f"{self.type.value}[]"), sql.literal("{}")
            )
            source = sa.func.coalesce(found, sql.array_of(default))
        else:
            source = sa.func.coalesce(self.one, default)
        signature = self.signature.under(operation, constant)
        return replace(self.read_from(source, signature, many=self.many), malformed=self.malformed)

    def numbers(self) -> "Values":
        """For arithmetic. Booleans are 0 and 1, and in `jsonb` only a number is a number."""
        if self.type.is_number:
            return self
        if self.type is Type.BOOLEAN:
            return self.map(lambda value: sql.cast(value, "int"), Type.INTEGER, "number")
        if self.json is not None:
            # Nothing stands at a path that leads through an array, yet there are values.
            is_other = sql.template(
                "(CASE WHEN {0} IS NOT NULL THEN FALSE WHEN ({1}) IS NULL THEN {2} "
                "ELSE jsonb_typeof({1}) <> 'null' END)",
                _summable(self.json),
                self.json,
                self.is_present,
            )
            malformed = Condition(is_other, self.signature.under("not a number"))
            whole = Values(self.json, Type.JSON, self.signature, malformed=malformed)
            return whole.map(_summable, Type.NUMERIC, "number")
        if self.type is Type.JSON:
            return self.map(_summable, Type.NUMERIC, "number")
        if self.base_type == "interval":
            raise Invalid(
                "this needs numbers, but the values are intervals; for seconds, write "
                "sql: extract(epoch FROM the_column)"
            )
        raise Invalid(
            f"this needs numbers, but the values are {self.type.value}; "
            'use a numeric field, or convert it with "sql"'
        )

    def instants(self, epoch: EpochFormat | None = None) -> "Values":
        """As `timestamptz`. In `jsonb`, a time is ISO 8601 text or milliseconds since 1970."""
        if epoch and self.type.is_number:
            unit = 1000 if epoch == "epoch_second" else 1
            return self.map(lambda number: from_millis(number, unit), Type.TIME, epoch)
        if self.type is Type.TIME:
            return self
        if self.type is Type.DATE:
            utc = sql.literal("UTC")
            midnights = self.map(
                lambda day: sa.func.timezone(utc, sql.cast(day, "timestamp")), Type.TIME, "instant"
            )
            return replace(midnights, time=self.time, base_type=self.base_type)
        if self.type is Type.JSON:
            return self.map(json_time, Type.TIME, "instant")
        raise Invalid(
            f"this needs times, but the values are {self.type.value}; use a timestamp or date "
            "field, or for an integer add format: epoch_millis or epoch_second"
        )


def to_float(value: Expr, of_type: Type) -> Expr:
    """A `numeric` that is too large for a double is missing, and one too small is 0."""
    if of_type is Type.NUMERIC:
        return sql.template(NUMERIC_TO_FLOAT, value)
    return sql.cast(value, "float8")


def from_millis(number: Expr, unit: int = 1) -> Expr:
    """A time from a count of `unit` milliseconds since 1970. One that is out of range is missing."""
    whole = sql.cast(sa.func.floor(sql.cast(number, "numeric") * sql.literal(unit)), "bigint")
    seconds = sa.func.to_timestamp(sql.op(whole, "/", sql.literal(1000)))
    time = seconds + sql.op(whole, "%", sql.literal(1000)) * sql.literal("1 ms", "interval")
    low, high = sql.literal(-(10**14) // unit), sql.literal(10**15 // unit)
    return sa.case((number.between(low, high), time))


def json_number(value: Expr) -> Expr:
    return sa.case((_is_json(value, "number"), sql.cast(value, "numeric")))


def _summable(value: Expr) -> Expr:
    return sql.template(JSON_TO_NUMERIC, value)


def json_text(value: Expr) -> Expr:
    return sql.op(value, "#>>", sql.literal("{}", "text[]"))


def json_string(value: Expr) -> Expr:
    return sa.case((_is_json(value, "string"), json_text(value)))


def is_json_scalar(value: Expr) -> Expr:
    kinds = [sql.literal(kind) for kind in ("string", "number", "boolean")]
    return sa.func.jsonb_typeof(value).in_(kinds)


def json_boolean(value: Expr) -> Expr:
    return sa.case((_is_json(value, "boolean"), sql.cast(value, "boolean")))


def _is_json(value: Expr, kind: str) -> Expr:
    return sa.func.jsonb_typeof(value) == sql.literal(kind)


_ISO_TIME = (
    r"^(?!0000)\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])"
    r"([T ]([01]\d|2[0-3]):[0-5]\d(:[0-5]\d(\.\d{1,9})?)?(Z|[+-](0\d|1[0-5])(:?[0-5]\d)?)?)?$"
).replace(r"\d", "[0-9]")  # in an ICU locale, other scripts have digits too


def json_time(value: Expr) -> Expr:
    """One bad value must not fail the statement, and PostgreSQL 15 has no cast that gives NULL."""
    text, number = json_text(value), json_number(value)
    first_day = sql.cast(sa.func.left(text, 8).concat(sql.literal("01")), "date")
    day = first_day + sql.cast(sa.func.substr(text, 9, 2), "int") - sql.literal(1)
    exists = sa.func.to_char(day, sql.literal("MM")) == sa.func.substr(text, 6, 2)
    return sa.case(
        (_is_json(value, "number"), from_millis(number)),
        (
            sql.op(text, "~", sql.literal(_ISO_TIME)),
            sa.case((exists, sql.cast(text, "timestamptz"))),
        ),
    )


def sort_terms(value: Expr, of_type: Type, collation: str = "C") -> list[Expr]:
    """What to order by. Text sorts by its bytes, whatever the database's locale."""
    collated = "({}) COLLATE " + sql.quote(collation).replace("{", "{{").replace("}", "}}")
    if of_type is Type.TEXT:
        return [sql.template(collated, value)]
    if of_type is Type.JSON:
        return [json_number(value), sql.template(collated, json_text(value))]
    return [value]
