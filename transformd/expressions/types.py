"""The types of values, and what the compiler knows of a source."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum

from transformd import sql
from transformd.expressions.formulas import Formula, ResultType, SelectQuery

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
    r"_(sign|xid|logged_at|logged_in|entry|kept|origin"  # of the log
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

    @property
    def qualified(self) -> str:
        return sql.quote(self.schema, self.name)

    @property
    def alias(self) -> str:
        """Its name in our statements, whose own aliases all start with an underscore."""
        return "_source" if self.name.startswith("_") else self.name
