"""The values that a field, script or SQL expression gives for one row: none, one or several."""

import math
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import sqlalchemy as sa

from transformd import sql
from transformd.errors import Invalid
from transformd.expressions import epochs, jsonb
from transformd.expressions.epochs import EpochFormat
from transformd.expressions.signatures import Signature
from transformd.expressions.times import TimeColumn
from transformd.expressions.types import FIRST_STORAGE, Column, Type
from transformd.expressions.unreadable import Origin, Unreadable, not_of_type
from transformd.sql import Expr

Function = Callable[[Expr], Expr]

_LARGEST_REAL = 3.4028234663852886e38
MOST_DIGITS = 30_000
"""Sums of products of such numbers still fit in a `numeric`."""
_UTF8 = (
    r"^([\x01-\x7f]|[\xc2-\xdf]@|(\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef]@|\xed[\x80-\x9f])@"
    r"|(\xf0[\x90-\xbf]|[\xf1-\xf3]@|\xf4[\x80-\x8f])@@)*$"
).replace("@", r"[\x80-\xbf]")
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
class Lone:
    """The usual row of `jsonb`, which has no array to open, so that no subquery is needed."""

    holds: Expr
    item: Expr
    """Its only item, which may be NULL."""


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
    contents: "Values | None" = None
    """Set for a path into `jsonb`: its items, with the objects and nulls among them."""
    lone: Lone | None = None
    shares_scan: bool = False
    """Whether rows so seldom have several that metrics need no level of their own for them."""
    origin: Origin | None = None
    counted_as: Signature | None = None
    """Up to `FIRST_STORAGE`: the filter under which metrics counted the unreadable ones."""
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
    def is_usually_single(self) -> bool:
        """Whether only the rows can tell if there are several."""
        return self.json is not None or self.shares_scan

    @property
    def _has_first_storage(self) -> bool:
        return self.origin is not None and self.origin.edition <= FIRST_STORAGE

    @property
    def digits(self) -> float:
        """Of exact numbers: the most that one can have before the point."""
        declared = self.column.declared_type if self.column else ""
        is_bounded = self.type is Type.INTEGER or "(" in declared or declared == "money"
        # A negative scale adds as many digits again.
        return 2 * jsonb.USUAL_DIGITS if is_bounded else math.inf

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
        smallest = smallest.order_by(*size_terms(value, self.type)).limit(sql.raw("1"))
        return self._unless_lone(unchanged, smallest.scalar_subquery())

    def folded(self, aggregate: Function) -> Expr:
        """The only value, or an aggregate of several that would leave a single one as it is."""
        if not self.many:
            return self.one
        items, value = self.items()
        return self._unless_lone(
            unchanged, sa.select(aggregate(value)).select_from(items).scalar_subquery()
        )

    @property
    def count(self) -> Expr:
        """For `many`: how many are not missing."""
        items, value = self.items()
        counted = sa.select(sa.func.count(value)).select_from(items).scalar_subquery()
        return self._unless_lone(sa.func.num_nonnulls, sql.cast(counted, "int"))

    def _unless_lone(self, of_lone: Function, of_several: Expr) -> Expr:
        if self.lone is None:
            return of_several
        return sa.case((self.lone.holds, of_lone(self.read(self.lone.item))), else_=of_several)

    def items(self, tag: str = "") -> tuple[sa.FromClause, Expr]:
        """For `many`: a relation with a row for each item, and the value in it."""
        name = f"_{sql.digest(self.signature, tag)[:8]}"
        return sql.unnest(name, _item=self.source), self.read(sql.ref(name, "_item"))

    def array(self, *, distinct: bool = False) -> Expr:
        """For `many`: the values that are not missing."""
        items, value = self.items()
        present = sa.select(value).select_from(items).where(value.is_not(None))
        return self._unless_lone(
            lambda lone: sa.func.array_remove(sql.array_of(lone), sa.null()),
            sql.collect(present.distinct() if distinct else present),
        )

    def any(self, test: Function) -> Expr:
        """Whether some value passes."""
        if not self.many:
            return test(self.one)
        items, value = self.items()
        some = sa.exists().select_from(items).where(test(value))
        return self._unless_lone(lambda lone: sql.is_true(test(lone)), some)

    @property
    def exists(self) -> Expr:
        return self.any(lambda value: value.is_not(None))

    @property
    def is_present(self) -> Expr:
        """As `exists`, but a `jsonb` object with something in it counts too. Never NULL."""
        return self.exists if self.has_leaf is None else self.has_leaf

    def map(self, function: Function, to: Type, operation: str) -> "Values":
        """`function` must give NULL for NULL."""
        signature = self.signature.under(operation)
        mapped = self.reading(lambda item: function(self.read(item)), to, signature)
        return replace(mapped, base_type=None)

    def reading(self, read: Function, to: Type, signature: Signature) -> "Values":
        """The same items, read in another way."""
        return Values(
            self.source,
            to,
            signature,
            self.many,
            read,
            base_type=self.base_type,
            lone=self.lone,
            shares_scan=self.shares_scan,
            origin=self.origin,
            counted_as=self.counted_as,
        )

    def read_as(
        self, read: Function, to: Type, operation: str, check: Signature | None = None
    ) -> "Values":
        """Of `jsonb` values: `map`, with a note of the rows in which `read` gives NULL for one.

        `check` is that note's signature, where it has one from before such notes were general.
        """
        contents = self.contents or self
        values = replace(contents.map(read, to, operation), origin=self.origin)
        if self.origin:
            fails = contents.any(lambda item: sa.and_(read(item).is_(None), jsonb.is_filled(item)))
            if contents.lone:  # most rows need no more than this
                fails = sa.and_(read(contents.lone.item).is_(None), fails)
            message = not_of_type(self.origin.subject, to)
            self.origin.notes.append(
                Unreadable(message, fails, check or values.signature.under("fails"))
            )
        return values

    def single(self) -> "Values":
        """For where a row must have one value. In `jsonb`, a row with several has none."""
        if not self.shares_scan:
            return self
        one = self.folded(lambda v: sa.case((sa.func.count(v.distinct()) == 1, sa.func.min(v))))
        if self.origin:
            message = f"{self.origin.subject} has several values in rows that must have one"
            self.origin.notes.append(
                Unreadable(message, self.several, self.signature.under("many"))
            )
        return self.read_from(one, self.signature)

    @property
    def several(self) -> Expr:
        """For `many`: whether a row has more than one different value."""
        items, value = self.items()
        are_several = sa.select(sa.func.count(value.distinct()) > 1).select_from(items)
        return self._unless_lone(lambda _: sa.false(), are_several.scalar_subquery())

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
        lone = self.lone and Lone(
            self.lone.holds, sa.func.coalesce(self.read(self.lone.item), default)
        )
        return replace(self.reading(unchanged, self.type, signature), source=source, lone=lone)

    def numbers(self) -> "Values":
        """For arithmetic. Booleans are 0 and 1, but not in `jsonb`."""
        if self.type.is_number:
            return self
        if self.type is Type.BOOLEAN:
            return self.map(lambda value: sql.cast(value, "int"), Type.INTEGER, "number")
        if self.type is Type.JSON:
            check = self.signature.under("not a number")
            numbers = self.read_as(jsonb.number, Type.NUMERIC, "number", check)
            if self.json is None:
                return numbers
            numbers = replace(numbers, shares_scan=True)
            if self._has_first_storage:
                return replace(numbers.single(), counted_as=check)
            return numbers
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
        """As `timestamptz`."""
        if epoch == "uuid_v7" and self.type is Type.UUID:
            timed = self.only(epochs.is_v7, "v7")
            return timed.map(lambda uuid: epochs.to_instant(uuid, epoch), Type.TIME, epoch)
        if epoch and epoch != "uuid_v7" and self.type.is_number:
            return self.map(lambda number: epochs.from_number(number, epoch), Type.TIME, epoch)
        if self.type is Type.TIME:
            return self
        if self.type is Type.DATE:
            utc = sql.literal("UTC")
            midnights = self.map(
                lambda day: sa.func.timezone(utc, sql.cast(day, "timestamp")), Type.TIME, "instant"
            )
            return replace(midnights, time=self.time, base_type=self.base_type)
        if self.type is Type.JSON:
            if epoch and epoch != "epoch_millis" and not self._has_first_storage:
                return self.read_as(lambda value: jsonb.time(value, epoch), Type.TIME, epoch)
            return self.read_as(jsonb.time, Type.TIME, "instant")
        raise Invalid(
            f"this needs times, but the values are {self.type.value}; use a timestamp or date "
            f"field, or for an integer add {epochs.CHOICES}"
        )

    def addresses(self) -> "Values":
        if self.type is Type.JSON:
            return self.read_as(jsonb.address, Type.IP, "ip")
        if self.type is Type.IP:
            return self
        raise Invalid(
            f"this needs IP addresses, but the values are {self.type.value}; use an inet or jsonb "
            'field, or convert it with "sql"'
        )


def among_rows(note: Unreadable, conditions: Sequence[Condition]) -> Unreadable:
    """Narrowed to the rows that meet some conditions."""
    if not conditions:
        return note
    signature = Signature.of("among", note.signature, *sorted(c.signature for c in conditions))
    return Unreadable(note.message, sa.and_(*(c.sql for c in conditions), note.sql), signature)


def to_float(value: Expr, of_type: Type) -> Expr:
    """A `numeric` that is too large for a double is missing, and one too small is 0."""
    if of_type is Type.NUMERIC:
        return sql.template(NUMERIC_TO_FLOAT, value)
    return sql.cast(value, "float8")


def as_utf8(value: Expr, of_type: Type) -> Expr:
    """In SQL_ASCII: text that is not UTF-8 can't be sent to us, so it is escaped as `bytea` is."""
    if of_type not in (Type.TEXT, Type.JSON):
        return value
    text = jsonb.text(value) if of_type is Type.JSON else value
    raw = sa.func.convert_to(text, sql.literal("SQL_ASCII"))
    escaped: Expr = sa.func.encode(raw, sql.literal("escape"))
    escaped = sa.func.to_jsonb(escaped) if of_type is Type.JSON else escaped
    return sa.case((sql.op(text, "!~", sql.literal(_UTF8)), escaped), else_=value)


def size_terms(value: Expr, of_type: Type) -> list[Expr]:
    """What tells the least and the greatest of some values. In `jsonb`, "9" is less than 10."""
    terms = sort_terms(value, of_type)
    return [jsonb.number(value), *terms] if of_type is Type.JSON else terms


def sort_terms(value: Expr, of_type: Type, collation: str = "C") -> list[Expr]:
    """What to order by. Text sorts by its bytes, whatever the database's locale."""
    collated = "({}) COLLATE " + sql.escaped(sql.quote(collation))
    if of_type is Type.TEXT:
        return [sql.template(collated, value)]
    if of_type is Type.JSON:
        return [jsonb.if_number(value), sql.template(collated, jsonb.text(value))]
    return [value]
