"""`date_histogram`: a bucket for each stretch of time."""

from collections.abc import Mapping
from typing import ClassVar, Self, cast, get_args

from pydantic import model_validator

from transformd.aggregations.base import Aggregation
from transformd.aggregations.scope import Grouping, Scope
from transformd.errors import Invalid
from transformd.expressions.sources import ValueSource
from transformd.expressions.times import EpochFormat
from transformd.expressions.types import Type
from transformd.options import refusal
from transformd.time.durations import SpanText, parse_span
from transformd.time.instants import DAY, MILLISECOND
from transformd.time.rounding import Rounding
from transformd.time.zones import ZoneName, zone

_INTERVAL_KEYS = ("calendar_interval", "fixed_interval", "interval")


class DateHistogram(Aggregation, ValueSource):
    type_name = "date_histogram"
    has_buckets = True
    retired: ClassVar[Mapping[str, str]] = {
        "pre_offset": 'write "offset"',
        "post_offset": 'write "offset"',
        "pre_zone": 'write "time_zone"',
        "post_zone": 'write "time_zone"',
        "compute_empty_buckets": 'write "min_doc_count: 0"',
    }

    calendar_interval: SpanText | None = None
    fixed_interval: SpanText | None = None
    interval: SpanText | None = None
    time_zone: ZoneName = "UTC"
    offset: SpanText = "0"
    format: str | None = None
    missing_bucket: bool = True

    @model_validator(mode="after")
    def _check_interval(self) -> Self:
        try:
            self.rounding(self.time_zone)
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
        return Rounding(
            span.length, span.months, calendar, zone(zone_name), offset.length, offset.months
        )

    def grouping(self, scope: Scope) -> Grouping:
        epoch = cast(EpochFormat, self.format) if self.format in get_args(EpochFormat) else None
        times = self.values(scope.fields, "times", scope.inherited, epoch)
        # A date is the same day in every zone.
        is_date = times.time is not None and times.time.is_date
        rounding = self.rounding("UTC" if is_date else self.time_zone)
        whole_days = rounding.length % DAY == 0 and rounding.offset % DAY == 0
        if is_date and scope.in_pivot and not whole_days:
            raise Invalid(
                f'"{self.field}" holds dates, so the interval and offset must be whole days',
                "field",
            )
        keys = times.map(rounding.sql, Type.TIME, f"round {rounding.signature}")
        return Grouping(keys, times, self.missing_bucket, rounding)
