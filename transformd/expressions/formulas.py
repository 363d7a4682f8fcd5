"""SQL that has been taken apart and typed, as plain data. A layout stores it with its table.

A template is SQL in which `{0}`, `{1}`... stand for its inputs. So nothing here depends on how the
query was laid out, or on what it called its tables.
"""

from dataclasses import dataclass, field

from transformd.expressions.epochs import EpochFormat


@dataclass(frozen=True)
class ResultType:
    """The type that PostgreSQL gives an expression."""

    base: str
    """`pg_type.typname`, with `[]` after it for an array."""
    declared: str


@dataclass(frozen=True)
class Term:
    """An expression over the fields of one row."""

    template: str
    fields: tuple[str, ...]
    type: ResultType
    zone: str | None = None
    """The session's, if the value depends on it."""
    names_collation: bool = False

    @property
    def is_column(self) -> bool:
        return self.template == "({0})"


@dataclass(frozen=True)
class Call:
    """Of one aggregate function."""

    function: str
    """Empty if only `whole` says what it computes, as with `DISTINCT` or an `ORDER BY`."""
    whole: Term
    """Without its filter."""
    arguments: tuple[Term, ...]
    filter: Term | None = None


@dataclass(frozen=True)
class Formula:
    """An expression over a group: its aggregates, and its keys by their columns' names."""

    template: str
    inputs: tuple[Call | str, ...]
    type: ResultType
    zone: str | None = None

    @property
    def is_bare(self) -> bool:
        """Whether it is one aggregate or key as it is, and so can't fail."""
        return self.template == "({0})"


@dataclass(frozen=True)
class Grid:
    """The fields of a `Rounding`."""

    length: int = 0
    months: int = 0
    zone: str = "UTC"
    offset: int = 0
    origin: int = 0
    """On the wall clock. With `months`, the number of a month."""
    once: bool = False


@dataclass(frozen=True)
class DateKey:
    """A key whose every group lies in one date bucket."""

    name: str
    field: str
    epoch: EpochFormat | None
    grid: Grid
    is_finer: bool
    """Whether a bucket may hold several of its values. If not, the bucket stands in for it."""
    is_start: bool
    """Whether its value is the bucket's start, as a `timestamptz`."""
    zone: str
    """On whose wall clock its values are."""
    exact_from: int
    """Before this time, some rows may have a value that is not their bucket's."""


@dataclass(frozen=True)
class SelectQuery:
    """A whole query."""

    names: tuple[str, ...]
    """Of its columns, in order. Each is in `keys` or in `columns`."""
    keys: dict[str, Term]
    columns: dict[str, Formula]
    date: DateKey | None = None
    where: Term | None = None
    having: Formula | None = None
    outside_reads: list[str] = field(default_factory=list)
    """What it may read besides its rows."""

    @property
    def over_rows(self) -> list[Term]:
        """All that it computes for each row."""
        formulas = filter(None, (*self.columns.values(), self.having))
        calls = [part for formula in formulas for part in formula.inputs if isinstance(part, Call)]
        inside = (term for call in calls for term in (call.filter, *call.arguments))
        return [term for term in (self.where, *self.keys.values(), *inside) if term]

    @property
    def depends_on_zone(self) -> bool:
        parts = (*self.keys.values(), *self.columns.values(), self.where, self.having)
        return any(part and part.zone for part in parts)
