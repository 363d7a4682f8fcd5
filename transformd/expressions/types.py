"""The types of values, and what the compiler knows of a source."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum

from transformd import sql
from transformd.expressions.formulas import Formula, ResultType, SelectQuery
from transformd.sql import Expr

EDITION = 3
"""Of what values mean. A fix that changes what stored cells should hold starts the next one.

1. Up to 0.2.0.
2. In `jsonb`, text counts as the number, time, boolean or address that it spells.
3. In `jsonb`, arrays give all their numbers, and a `format` such as `epoch_second` applies. The sync
   field's unit comes before a bucket's `format`. Values that can't be read are counted.
"""
FIRST_STORAGE = 2
"""The last edition that has the very tables and columns of the first."""

# Columns of ours that can be in scope with a source's rows.
_OUR_COLUMNS = re.compile(
    r"_(sign|xid|logged_at|logged_in|entry|kept|origin|was"  # of the log
    r"|item|position|once|found|k\d+"  # of joins
    r"|value|all|side|bits|e|m|\d+)"  # inside expressions
)


class Type(Enum):
    """The types that values take in states and destinations. The value is the SQL name.

    Columns widen to these, so retyping `integer` to `bigint` changes nothing that is stored.
    """

    INTEGER = "bigint"
    FLOAT = "double precision"
    NUMERIC = "numeric"
    BOOLEAN = "boolean"
    TEXT = "text"
    TIME = "timestamptz"
    DATE = "date"
    IP = "inet"
    UUID = "uuid"
    POINT = "point"
    JSON = "jsonb"

    @property
    def is_number(self) -> bool:
        return self in (Type.INTEGER, Type.FLOAT, Type.NUMERIC)

    @property
    def is_time(self) -> bool:
        return self in (Type.TIME, Type.DATE)


INTEGERS = ("int2", "int4", "int8")
TIMES = ("timestamptz", "timestamp", "date")
PLAIN_TYPES = {
    **dict.fromkeys(INTEGERS, Type.INTEGER),
    "float8": Type.FLOAT,
    "numeric": Type.NUMERIC,
    "bool": Type.BOOLEAN,
    "timestamptz": Type.TIME,
    "date": Type.DATE,
    "uuid": Type.UUID,
}
"""The column types that need no conversion, that sort, and that come back from `jsonb` unchanged."""


@dataclass(frozen=True)
class Column:
    name: str
    base_type: str
    """`pg_type.typname` of the value, or of an array's items, with domains resolved."""
    declared_type: str
    """SQL that names the column's whole type, with domains resolved."""
    is_array: bool = False
    not_null: bool = False
    collation: str | None = None
    """Its quoted name, when it is not the default."""
    exact_equality: bool = True
    """False under a nondeterministic collation."""
    number: int = 0
    is_virtual: bool = False
    labels: tuple[tuple[int, str], ...] = ()
    """Of an enum, or an array of one: each value's oid and text."""

    @property
    def enum(self) -> str:
        """The type that has its `labels`."""
        return self.declared_type.removesuffix("[]")

    def parse(self, text: Expr) -> Expr:
        """A value of it, from its text."""
        return self.collated(sql.cast(text, self.declared_type))

    def collated(self, value: Expr) -> Expr:
        if self.collation is None:
            return value
        return sql.template("({} COLLATE {})", value, sql.raw(self.collation))

    @property
    def alias(self) -> str:
        """Its name in our statements."""
        return f"_{sql.digest(self.name)}" if _OUR_COLUMNS.fullmatch(self.name) else self.name

    @property
    def result(self) -> ResultType:
        declared = self.declared_type.replace("timestamp with time zone", Type.TIME.value)
        return ResultType(self.base_type + "[]" * self.is_array, declared)


@dataclass(frozen=True)
class Table:
    schema: str
    name: str
    columns: Mapping[str, Column]
    """Those of its lookups too, as `lookup.column`."""
    primary_key: tuple[str, ...] = ()
    sql_results: Mapping[str, Column] = field(default_factory=dict)
    """What each `sql` expression of the config or request returns, by its text."""
    formulas: Mapping[str, Formula] = field(default_factory=dict)
    """Each `aggregate` of the config, by its text."""
    select: SelectQuery | None = None
    """The config's query, if it has one."""
    former_names: Mapping[str, str] = field(default_factory=dict)
    """For renamed columns, the name under which their states were first stored."""
    holds_raw_bytes: bool = False
    """Whether its database is SQL_ASCII, whose text need not be valid in any encoding."""
    edition: int = 1
    """In which its values are read. Stored tables of the first do not say."""
    first_edition: int = 1
    """In which its transform was created. What that one accepted still runs."""
    single_keys: tuple[str, ...] = ()
    """The signatures of keys that take one number from a row, as they did in `FIRST_STORAGE`."""
    lookups: Mapping[str, "Lookup"] = field(default_factory=dict)
    """By name, each after those that it needs."""
    known_as: str = ""
    """If it is looked up, the lookup's name."""
    functions: tuple[str, ...] = ()
    """The names of the user's own that the config's SQL may call."""

    @property
    def qualified(self) -> str:
        return sql.quote(self.schema, self.name)

    @property
    def alias(self) -> str:
        """Its name in our statements, whose own aliases all start with an underscore."""
        return self.known_as or ("_source" if self.name.startswith("_") else self.name)

    @property
    def each(self) -> list["Table"]:
        """Itself without its lookups, and then their tables."""
        own = {name: c for name, c in self.columns.items() if self.owner(name)[0] is self}
        return [replace(self, columns=own, lookups={}), *(x.table for x in self.lookups.values())]

    def owner(self, name: str) -> tuple["Table", str]:
        """The table in which a field lies, and its name there."""
        head, dot, rest = name.partition(".")
        return (self.lookups[head].table, rest) if dot and head in self.lookups else (self, name)

    def field_of(self, column: str) -> str:
        """What a config calls one of its columns."""
        return f"{self.known_as}.{column}" if self.known_as else column

    def among(self, fields: Collection[str]) -> list[str]:
        """Its columns that some fields name, sorted."""
        return sorted(name for name in self.columns if self.field_of(name) in fields)

    def first_name(self, name: str) -> str:
        """A field's name in signatures, which renaming a column, lookup or table does not change."""
        head, dot, rest = name.partition(".")
        if not (dot and (lookup := self.lookups.get(head))):
            return self.former_names.get(head, head) + dot + rest
        ours, theirs = self.first_name, lookup.table.first_name
        tests = sorted(f"{ours(field)} = {theirs(column)}" for field, column in lookup.on.items())
        tests += sorted(f"{theirs(c)} = {json.dumps(text)}" for c, text in lookup.constants.items())
        tests += [f"{ours(lookup.as_of[0])} >= {theirs(lookup.as_of[1])}"] if lookup.as_of else []
        return f"{lookup.first_name}({', '.join(tests)}).{theirs(rest)}"

    def following(self, known: "Table | None", *, is_same_table: bool) -> "Table":
        """A column keeps the name that it first had, unless another column now has that name."""
        if known is None:
            return self
        # In another table, as after a swap or a restore, numbers mean nothing.
        by_number = {c.number: name for name, c in known.each[0].columns.items() if is_same_table}
        last = {name: by_number.get(column.number, name) for name, column in self.columns.items()}
        first = {name: known.former_names.get(then, then) for name, then in last.items()}
        return replace(self, former_names={n: f for n, f in first.items() if f not in self.columns})


@dataclass(frozen=True)
class Lookup:
    table: Table
    on: Mapping[str, str]
    """Our fields, and the columns of `table` that they must equal."""
    required: bool
    as_of: tuple[str, str] | None
    """Our field, and the column from which a row is in force."""
    oid: int
    first_name: str
    """Of `table`, when it was first looked up."""
    is_indexed: bool
    """Whether indexes lead from its rows back to the source's."""
    constants: Mapping[str, str] = field(default_factory=dict)
    """More columns of `table`, and the texts of the values that they must have."""

    @property
    def name(self) -> str:
        return self.table.known_as

    @property
    def unique_columns(self) -> list[str]:
        return list(dict.fromkeys([*self.on.values(), *self.constants, *(self.as_of or ())[1:]]))

    @property
    def fields(self) -> list[str]:
        """All that it compares, on both sides."""
        return [*self.on, *(self.as_of or ())[:1], *map(self.table.field_of, self.unique_columns)]
