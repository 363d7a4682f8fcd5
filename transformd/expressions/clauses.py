"""The queries that test one field."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self

from pydantic import Field, model_serializer, model_validator

from transformd.errors import Invalid, at
from transformd.expressions import constants, matching
from transformd.expressions.constants import Constant
from transformd.expressions.epochs import EpochFormat, epoch_of
from transformd.expressions.fields import Fields
from transformd.expressions.types import Type
from transformd.expressions.values import Condition, Values
from transformd.options import Options, refusal
from transformd.time.datemath import parse_date
from transformd.time.formats import DateFormatText
from transformd.time.instants import EARLIEST, LATEST
from transformd.time.ranges import Ranges
from transformd.time.zones import ZoneName, zone

MAX_TERMS = 65_536
MAX_RANGES = 1024

_LOOKS_LIKE_UUID = re.compile(r"[0-9a-f]{8}(-?[0-9a-f]{4}){6}", re.IGNORECASE)
_LOOKS_LIKE_DATE = re.compile(r"now($|[-+/])|\d{4}-\d\d-\d\d($|[T ]\d|\|\|)")


class Clause(Options):
    """Nothing is scored, so `boost` and `_name` are taken and have no effect."""

    boost: float | None = None
    name: str | None = Field(default=None, alias="_name")


class ExistsClause(Clause):
    field: str

    def condition(self, fields: Fields) -> Condition:
        is_count = fields.epoch(self.field) not in (None, "uuid_v7")
        values = fields.time(self.field) if is_count else fields.values(self.field)
        test = values.time.is_usable if values.time else values.is_present
        return Condition(test, values.signature.under("exists"))


class FieldClause(Clause):
    def condition(self, fields: Fields, name: str) -> Condition:
        if found := self.times(fields, name):
            return matching.during(*found)
        return self.test(fields.values(name))

    def times(self, fields: Fields, name: str) -> tuple[Values, Ranges] | None:
        """If this compares times: the field's times, and those that match."""
        return None

    @abstractmethod
    def test(self, values: Values) -> Condition: ...


class _OneValue(FieldClause):
    value: Constant
    case_insensitive: bool = False

    @model_validator(mode="before")
    @classmethod
    def _short_form(cls, data: Any) -> Any:
        if data is None or isinstance(data, list):
            raise refusal("expected one value here; use terms for a list, and exists for NULL")
        return data if isinstance(data, dict | cls) else {"value": data}


class TermClause(_OneValue):
    def times(self, fields: Fields, name: str) -> tuple[Values, Ranges] | None:
        return _covered(fields, name, [self.value])

    def test(self, values: Values) -> Condition:
        is_text = values.type in (Type.TEXT, Type.JSON) and isinstance(self.value, str)
        if self.case_insensitive and is_text:
            return matching.like(values, matching.escape_like(str(self.value)), any_case=True)
        return matching.equal_to_any(values, [self.value])


class PrefixClause(_OneValue):
    def test(self, values: Values) -> Condition:
        pattern = matching.escape_like(constants.as_text(self.value)) + "%"
        return matching.like(values, pattern, any_case=self.case_insensitive)


class WildcardClause(_OneValue):
    synonyms: ClassVar[Mapping[str, str]] = {"wildcard": "value"}

    def test(self, values: Values) -> Condition:
        pattern = matching.wildcard_as_like(constants.as_text(self.value))
        return matching.like(values, pattern, any_case=self.case_insensitive)


class TermsClause(FieldClause):
    """Written as a bare list."""

    values: list[Constant]

    @model_validator(mode="before")
    @classmethod
    def _from_list(cls, data: Any) -> Any:
        if not isinstance(data, list):
            raise refusal("expected a list of values here; use term for one")
        if len(data) > MAX_TERMS:
            raise refusal(f"terms takes {MAX_TERMS:,} values at most; use a range or a prefix")
        return {"values": data}

    @model_serializer
    def _as_list(self) -> list[Constant]:
        return self.values

    def times(self, fields: Fields, name: str) -> tuple[Values, Ranges] | None:
        return _covered(fields, name, self.values)

    def test(self, values: Values) -> Condition:
        return matching.equal_to_any(values, self.values)


class RangeClause(FieldClause):
    gt: Constant | None = None
    gte: Constant | None = None
    lt: Constant | None = None
    lte: Constant | None = None
    format: DateFormatText | None = None
    time_zone: ZoneName | None = None

    @model_validator(mode="before")
    @classmethod
    def _older_spelling(cls, data: Any) -> Any:
        """Elasticsearch's Java client still writes `from`, `to` and `include_*`."""
        if not isinstance(data, dict):
            return data
        data = dict(data)
        for end, flag, key in (("from", "include_lower", "gt"), ("to", "include_upper", "lt")):
            if end in data and not {key, f"{key}e"} & set(data):
                included = data.pop(flag, True) is not False
                data[f"{key}e" if included else key] = data.pop(end)
        return data

    @model_validator(mode="after")
    def _one_bound_each_side(self) -> Self:
        for key in ("gt", "lt"):
            if key in self.bounds and f"{key}e" in self.bounds:
                raise refusal(f'"{key}" and "{key}e" are both given; keep one', key)
        return self

    @property
    def bounds(self) -> dict[str, Constant]:
        given = {"gt": self.gt, "gte": self.gte, "lt": self.lt, "lte": self.lte}
        return {key: bound for key, bound in given.items() if bound is not None}

    def times(self, fields: Fields, name: str) -> tuple[Values, Ranges] | None:
        dated = any(_LOOKS_LIKE_DATE.match(str(bound)) for bound in self.bounds.values())
        in_json = dated or bool(self.format or self.time_zone)
        times = _times(fields, name, self.bounds.values(), in_json, epoch_of(self.format))
        if times is None:
            return None
        cuts = {}
        for key, bound in self.bounds.items():
            with at(key):
                after = key in ("gt", "lte")
                cuts[key[:2]] = _cut(fields, times, bound, after, self.format, self.time_zone)
        return times, Ranges.between(cuts.get("gt", EARLIEST), cuts.get("lt", LATEST))

    def test(self, values: Values) -> Condition:
        if not self.bounds:
            return Condition(values.exists, values.signature.under("has"))
        return matching.within_bounds(values, self.bounds)


def _times(
    fields: Fields,
    name: str,
    given: Iterable[Constant],
    in_json: bool = False,
    epoch: EpochFormat | None = None,
) -> Values | None:
    """A field's times, if it is those that the `given` constants are compared with."""
    kind = fields.values(name).type
    if kind is Type.UUID:
        is_timed = "uuid_v7" in (epoch, fields.epoch(name))
        are_ids = any(_LOOKS_LIKE_UUID.fullmatch(str(constant)) for constant in given)
        return fields.time(name, "uuid_v7") if is_timed and not are_ids else None
    if in_json and kind is Type.JSON:
        return fields.time(name, epoch)
    return fields.time(name) if kind.is_time or fields.epoch(name) else None


def _covered(fields: Fields, name: str, dates: list[Constant]) -> tuple[Values, Ranges] | None:
    """A date with no time of day covers the whole day."""
    times = _times(fields, name, dates)
    if times is None:
        return None
    if len(dates) > MAX_RANGES:
        raise Invalid(f"terms takes {MAX_RANGES:,} dates at most; use a range")
    return times, Ranges.of(
        (_cut(fields, times, d, False), _cut(fields, times, d, True)) for d in dates
    )


def _cut(
    fields: Fields,
    times: Values,
    date: Constant,
    after: bool,
    format: str | None = None,
    zone_name: str | None = None,
) -> int:
    """The first instant of a date, or the first one after it."""
    if isinstance(date, bool):
        raise Invalid(f"the values are times, but {constants.shown(date)} is not; write a date")
    column, local = times.time, zone(zone_name or "UTC")
    if format is None and column and column.epoch:
        format = f"{column.epoch}||strict_date_optional_time"
    instant = parse_date(date, local, fields.now, format=format, round_up=after)
    if times.are_days:
        instant += local.offset(instant)
    return min(max(instant + after, EARLIEST), LATEST)
