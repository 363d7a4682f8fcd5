"""A transform, as its file describes it."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from transformd.aggregations.tree import Entry
from transformd.errors import Invalid, at
from transformd.expressions.epochs import EpochFormat
from transformd.expressions.queries import Query
from transformd.options import OnDemand, Options, as_list, checked_by, refusal
from transformd.sql import MAX_NAME_BYTES
from transformd.time.durations import DurationText, Span, number_as_text, parse_duration, parse_span
from transformd.time.instants import MILLISECOND, SECOND
from transformd.time.zones import ZoneName


def parse_share(text: str) -> float:
    """`2%` as 0.02."""
    match = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*%\s*|0", text)
    if match is None or float(match[1] or 0) > 100:
        raise Invalid(f'"{text}" is not a share; write one from 0% to 100%, with the percent sign')
    return float(match[1] or 0) / 100


def parse_retention(text: str) -> int | None:
    return None if text.strip().lower() == "forever" else parse_duration(text)


def parse_limit(text: str) -> int | None:
    return None if text.strip().lower() == "off" else parse_duration(text)


def off_as_text(given: Any) -> Any:
    """Tools that follow YAML 1.1 write `off` as false."""
    return "off" if given is False else number_as_text(given)


def refuse_vague_date(given: str | int) -> None:
    """Elasticsearch reads 20260301 as milliseconds, which gives a time in 1970 that nobody means."""
    anchor = str(given).partition("||")[0].strip()
    is_year = isinstance(given, str) and len(anchor) == 4
    if re.fullmatch(r"[1-9]\d{0,10}(\.\d*)?", anchor) and not is_year:
        raise Invalid(
            f"{anchor} would count as milliseconds since 1970; write a date such as 2026-03-01"
        )


Share = Annotated[str, BeforeValidator(number_as_text), checked_by(parse_share)]
Retention = Annotated[str, BeforeValidator(number_as_text), checked_by(parse_retention)]
TimeLimit = Annotated[str, BeforeValidator(off_as_text), checked_by(parse_limit)]
Name = Annotated[str, Field(min_length=1)]
_ONE_ORIGIN = 'give either "table", or "transform" to roll up another transform'


class AsOf(Options):
    field: Name
    start: Name = Field(alias="from")


class LookupOptions(Options):
    table: Name | None = None
    on: dict[Name, Name] | None = None
    required: bool = False
    as_of: AsOf | None = None
    constants: dict[Name, str | bool | int] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _matches_by_something(self) -> Self:
        if self.on == {} and not (self.as_of or self.constants):
            raise refusal("give a field and the column that it equals, as {product_id: id}", "on")
        return self


class SourceOptions(Options):
    retired: ClassVar[Mapping[str, str]] = {"index": 'write "table"'}

    table: Name | None = None
    transform: Name | None = None
    url: Name | None = None
    lookups: Annotated[dict[Name, LookupOptions], Field(max_length=16)] = {}  # noqa: RUF012
    query: Annotated[Query | None, OnDemand()] = None
    where: Name | None = None
    start: str | int | None = None
    retention: Retention | None = None
    time_zone: ZoneName = "UTC"

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if self.table is not None and self.transform is not None:
            raise refusal(_ONE_ORIGIN)
        for name in self.lookups:
            if name.startswith("_") or "." in name or len(name.encode()) > MAX_NAME_BYTES:
                cure = 'use up to 63 bytes, with no dot and no "_" first, and give "table"'
                raise refusal(f'"{name[:80]}" can\'t name a lookup; {cure}', "lookups", name)
        return self


class Dest(Options):
    retired: ClassVar[Mapping[str, str]] = {"index": 'write "table"'}

    table: Name | None = None
    url: Name | None = None
    live_view: Name | None = None
    readers: Annotated[list[Name], Field(max_length=100), BeforeValidator(as_list)] = Field([])
    published: bool = False


class SyncTime(Options):
    field: str = ""
    format: EpochFormat | None = None
    delay: DurationText | None = None


class Sync(Options):
    capture: Literal["poll", "triggers"] = "poll"
    time: SyncTime | None = None
    sweep: Share | None = None
    verify_within: TimeLimit | None = None

    @model_validator(mode="after")
    def _can_poll(self) -> Self:
        if self.capture == "poll" and self.time is None:
            raise refusal('polling needs "time: {field: ...}"; add it, or use "capture: triggers"')
        return self


class Settings(Options):
    align_checkpoints: bool = False
    workers: Annotated[int, Field(ge=1, le=32)] = 2
    max_load: Share = "100%"
    statement_timeout: DurationText = "5m"
    brake: bool = True

    @field_validator("max_load")
    @classmethod
    def _some_load(cls, share: str) -> str:
        if parse_share(share) == 0:
            raise refusal('0% would never finish; use more, or "transformd stop"')
        return share


class Pivot(Options):
    synonyms: ClassVar[Mapping[str, str]] = {"aggs": "aggregations"}

    group_by: Annotated[dict[Name, Entry], Field(min_length=1, max_length=31)]
    aggregations: dict[Name, Entry] | Literal["inherit"] = {}  # noqa: RUF012

    @field_validator("aggregations", mode="before")
    @classmethod
    def _entries_or_inherit(cls, given: Any) -> Any:
        if not isinstance(given, dict) and given != "inherit":
            raise refusal('give each aggregation under its name, or in a chain write "inherit"')
        return given

    @property
    def entries(self) -> dict[str, Entry]:
        """The aggregations, once a chain has put its parent's in place of `inherit`."""
        assert self.aggregations != "inherit"
        return self.aggregations


class Latest(Options):
    unique_key: Annotated[list[Name], Field(min_length=1, max_length=31), BeforeValidator(as_list)]
    sort: Annotated[list[Name], Field(min_length=1, max_length=31), BeforeValidator(as_list)]


class RetentionTime(Options):
    field: Name
    max_age: DurationText


class RetentionPolicy(Options):
    time: RetentionTime


class TransformConfig(Options):
    id: Annotated[str, BeforeValidator(number_as_text)]
    description: str | None = None
    source: SourceOptions = Field(default_factory=SourceOptions)
    dest: Dest = Field(default_factory=Dest)
    frequency: DurationText = "10s"
    sync: Sync | None = None
    settings: Settings = Field(default_factory=Settings)
    pivot: Pivot | None = None
    latest: Latest | None = None
    select: Annotated[str, Field(min_length=1, max_length=100_000)] | None = None
    retention_policy: RetentionPolicy | None = None

    @field_validator("id")
    @classmethod
    def _plain_id(cls, text: str) -> str:
        if not re.fullmatch(r"[^\W_][\w.-]{0,62}", text):
            raise refusal(
                f'"{text[:80]}" can\'t be an id; use up to 63 letters, digits, "_", "-" and ".", '
                "starting with a letter or digit"
            )
        return text

    @field_validator("frequency")
    @classmethod
    def _not_too_often(cls, text: str) -> str:
        if parse_duration(text) < 100 * MILLISECOND:
            raise refusal(f'"{text}" is too often; use 100ms or more')
        return text

    @model_validator(mode="before")
    @classmethod
    def _no_empty_sync(cls, data: Any) -> Any:
        if isinstance(data, dict) and data.get("sync", ...) is None:
            raise refusal(
                "this is empty; indent its keys below it, or remove it for a batch", "sync"
            )
        return data

    @model_validator(mode="before")
    @classmethod
    def _polls_by_its_bucket(cls, data: Any) -> Any:
        match data:
            case {"select": _, "sync": dict(sync)} if sync.get("capture", "poll") == "poll":
                return data | {"sync": {"time": {}} | sync}
        return data

    @model_validator(mode="after")
    def _has_a_source(self) -> Self:
        if self.select is not None:
            for key in self.source.written():
                if key in ("table", "transform", "lookups", "query", "where"):
                    raise refusal('with "select", the query says this; remove it', "source", key)
        elif "source" not in self.model_fields_set:
            raise refusal('the key "source" is missing; add it')
        elif self.source.table is None and self.source.transform is None:
            raise refusal(_ONE_ORIGIN, "source")
        elif self.sync and self.sync.time and not self.sync.time.field:
            raise refusal('the key "field" is missing; add it', "sync", "time")
        return self

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.select is not None and (self.pivot or self.latest):
            raise refusal('"select" stands in place of "pivot" and "latest"; keep one', "select")
        if self.pivot is None and self.latest is None and self.select is None:
            raise refusal(
                'the key "pivot" is missing; add it, "select" for a query in SQL, or "latest" for '
                "the newest rows"
            )
        if self.pivot and self.latest:
            raise refusal('"latest" stands in place of "pivot"; keep one', "latest")
        return self

    @model_validator(mode="after")
    def _follows_its_parent(self) -> Self:
        if self.source.transform is None:
            if self.pivot and self.pivot.aggregations == "inherit":
                raise refusal(
                    'only a transform with "source.transform" can inherit; list the aggregations',
                    "pivot",
                    "aggregations",
                )
            return self
        if self.latest:
            raise refusal('a rollup has no rows to choose from; use "source.table"', "latest")
        cure = 'with "source.transform", this follows from the parent; remove it'
        if self.sync is not None:
            raise refusal(cure, "sync")
        for key in self.source.written():
            if key not in ("transform", "query"):
                raise refusal(cure, "source", key)
        return self

    @model_validator(mode="after")
    def _can_be_live(self) -> Self:
        if self.dest.live_view and (what := self.obstacle_to_live_view):
            raise refusal(f"there is no live view for {what}; remove this", "dest", "live_view")
        return self

    @property
    def obstacle_to_live_view(self) -> str | None:
        """A child has that of its chain's first transform."""
        if self.source.transform:
            return None
        if self.sync is None:
            return 'a batch, which has no "sync"'
        is_local = self.source.url == self.dest.url
        return None if is_local else "a source and a destination in two databases"

    def written(self) -> dict[str, Any]:
        written = super().written()
        source = written.setdefault("source", {})
        if self.select and "time_zone" in self.source.model_fields_set:
            # UTC too, which a query may have to be told.
            source["time_zone"] = self.source.time_zone
        return written

    def with_source(self, **changes: Any) -> Self:
        return self.replacing(source=self.source.replacing(**changes))

    @property
    def tables(self) -> list[str]:
        """Those that it names as its source."""
        if self.select is None:
            return [self.source.table] if self.source.table else []
        from transformd.select import syntax

        with at("select"):
            return list(syntax.table_names(self.select))

    @property
    def is_continuous(self) -> bool:
        return self.sync is not None or self.source.transform is not None

    @property
    def uses_triggers(self) -> bool:
        return self.sync is not None and self.sync.capture == "triggers"

    @property
    def polls(self) -> bool:
        return self.sync is not None and self.sync.capture == "poll"

    @property
    def period(self) -> int:
        """`frequency`, in microseconds like the other durations here."""
        return parse_duration(self.frequency)

    @property
    def delay(self) -> int:
        if self.sync and self.sync.time and self.sync.time.delay is not None:
            return parse_duration(self.sync.time.delay)
        return 60 * SECOND if self.polls else 0

    @property
    def sweep_share(self) -> float:
        if self.sync and self.sync.sweep is not None:
            return parse_share(self.sync.sweep)
        return 0.02 if self.polls else 0.0

    @property
    def verify_within(self) -> int | None:
        return parse_limit((self.sync and self.sync.verify_within) or "1h")

    @property
    def retention(self) -> int | None:
        """At its longest."""
        return parse_retention(self.source.retention or "forever")

    @property
    def retention_span(self) -> Span | None:
        return None if self.retention is None else parse_span(self.source.retention or "")

    @property
    def max_age(self) -> int | None:
        return parse_duration(self.retention_policy.time.max_age) if self.retention_policy else None

    @property
    def timeout(self) -> float:
        """Of one statement, in seconds. Zero is no limit."""
        return parse_duration(self.settings.statement_timeout) / SECOND
