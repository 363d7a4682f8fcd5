"""`date_histogram`: a bucket for each stretch of time."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, model_validator

from transformd.aggregations.buckets.histogram_base import Series
from transformd.aggregations.core.base import Children, Node
from transformd.aggregations.core.scope import Grouping, Scope
from transformd.aggregations.response.keys import ShownKey, key_shower
from transformd.errors import Invalid, at
from transformd.expressions.epochs import epoch_of
from transformd.expressions.local_dates import LocalDate, unit_of, zones_in
from transformd.expressions.types import Type
from transformd.options import Options, in_lower_case, refusal
from transformd.sql import Expr
from transformd.time.datemath import parse_date
from transformd.time.durations import SpanText, parse_span
from transformd.time.formats import DateFormatText
from transformd.time.instants import DAY, EARLIEST, LATEST, MILLISECOND, to_sql
from transformd.time.rounding import WEEKDAYS, Rounding
from transformd.time.zones import ZoneName, zone

_INTERVAL_KEYS = ("calendar_interval", "fixed_interval", "interval")
Weekday = Annotated[
    Literal["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"],
    BeforeValidator(in_lower_case),
]


class ZoneField(Options):
    field: str


class DateHistogram(Series):
    type_name = "date_histogram"
    retired: ClassVar[Mapping[str, str]] = {
        "pre_offset": 'write "offset"',
        "post_offset": 'write "offset"',
        "pre_zone": 'write "time_zone"',
        "post_zone": 'write "time_zone"',
        **Series.retired,
    }

    calendar_interval: SpanText | None = None
    fixed_interval: SpanText | None = None
    interval: SpanText | None = None
    time_zone: ZoneName | ZoneField = "UTC"
    offset: SpanText = "0"
    week_start: Weekday | None = None
    format: DateFormatText | None = None

    @model_validator(mode="after")
    def _check_interval(self) -> Self:
        try:
            rounding = self.rounding(self.zone_name)
            if isinstance(self.time_zone, ZoneField):
                unit_of(rounding)
                if self.extended_bounds or self.hard_bounds or self.min_doc_count == 0:
                    raise Invalid(
                        "with a zone for each row, buckets lie on no one grid to fill or bound; "
                        'remove the bounds and "min_doc_count: 0"',
                        "time_zone",
                    )
        except Invalid as error:
            raise refusal(error.reason, *error.location) from None
        return self

    def rounding(self, zone_name: str) -> Rounding:
        given = [key for key in _INTERVAL_KEYS if getattr(self, key) is not None]
        if len(given) != 1:
            raise Invalid(
                "give one of calendar_interval and fixed_interval, such as 1h", *given[1:2]
            )
        (key,) = given
        span, offset = parse_span(getattr(self, key)), parse_span(self.offset)
        if span.months < 0 or (span.length < MILLISECOND and not span.months):
            raise Invalid("the interval must be 1ms or more", key)
        if span.months and span.length:
            raise Invalid("an interval can't mix months with shorter units; use one of them", key)
        if span.months and key == "fixed_interval":
            raise Invalid("months and years have no fixed length; write calendar_interval", key)
        if offset.months and not span.months:
            raise Invalid("an offset in months needs buckets of months; use days", "offset")
        one_unit = span.length == parse_span(span.unit).length
        calendar = key == "calendar_interval" or (
            key == "interval" and (one_unit or span.unit == "w")
        )
        if calendar and span.unit == "d" and span.length != DAY and span.length % (7 * DAY) == 0:
            calendar = False  # `7d` counts from 1970-01-01, and only `1w` from a Monday
        local, weekday = zone(zone_name), WEEKDAYS.index(self.week_start or "monday")
        rounding = Rounding(
            span.length, span.months, calendar, local, offset.length, offset.months, weekday
        )
        if self.week_start and not rounding.is_weekly:
            raise Invalid(
                'this needs weeks; write "calendar_interval: 1w", or remove it', "week_start"
            )
        return rounding

    def lower(self, scope: Scope, children: Children) -> Node:
        if scope.in_pivot and self.format and not epoch_of(self.format):
            raise Invalid("inside a pivot's row, keys are ISO 8601 in UTC; remove this", "format")
        return super().lower(scope, children)

    def keys(self, scope: Scope, *, keeps_missing: bool) -> Grouping:
        times = self.values(scope.fields, "times", scope.inherited, epoch_of(self.format))
        rounding = self.rounding("UTC" if times.are_days else self.zone_name)
        if times.time and times.are_days and scope.in_pivot and not rounding.is_whole_days:
            raise Invalid(
                f'"{self.field}" holds dates, so the interval and offset must be whole days',
                "field",
            )
        if isinstance(self.time_zone, ZoneField):
            with at("time_zone", "field"):
                zones = zones_in(scope.fields.values(self.time_zone.field))
            if not times.are_days:
                local = scope.fields.local_date(LocalDate(times, zones, rounding))
                return Grouping(local.starts, times, keeps_missing, local=local)
        keys = times.map(rounding.sql, Type.TIME, f"round {rounding.signature}")
        return Grouping(keys, times, keeps_missing, rounding)

    def grid(self, scope: Scope, grouping: Grouping) -> "_Calendar":
        rounding = grouping.rounding or self.rounding(self.zone_name)
        return _Calendar(rounding, self.format, scope.fields.now, grouping.local is None)


@dataclass(frozen=True)
class _Calendar:
    rounding: Rounding
    pattern: str | None
    now: int | None
    is_regular: bool

    def key_at(self, bound: Any) -> int:
        """As in Elasticsearch, a bound is rounded before the offset is added."""
        pattern = self.pattern if isinstance(bound, str) else epoch_of(self.pattern)
        instant = parse_date(bound, self.rounding.zone, self.now, format=pattern)
        instant += self.rounding.offset
        return self.rounding.floor(min(max(instant, EARLIEST), LATEST - 1))

    def limit(self, key: Expr, side: str, bound: Any) -> Expr:
        start = to_sql(self.key_at(bound))
        return key >= start if side == "min" else key < start

    def least_count(self, first: int, last: int) -> int:
        # Clock changes make some buckets longer.
        return (last - first) // (2 * self.rounding.longest)

    def keys(self, first: int, last: int) -> Iterator[int]:
        return (start for start, _ in self.rounding.buckets(first, last + 1))

    def has(self, key: int) -> bool:
        return self.is_regular

    def shower(self) -> Callable[[Any], ShownKey]:
        return key_shower(Type.TIME, self.pattern, self.rounding.zone.name)
