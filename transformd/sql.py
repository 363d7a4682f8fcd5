"""Small builders over SQLAlchemy Core. Users' text enters SQL only through `quote` and `literal`.

Statements are rendered once, with their constants inline and `$n` for what varies, and then run
many times. Columns are referred to by name, so that one expression serves raw rows, logged rows
and stored cells alike. A leaf may carry its meaning, such as a column or an instant, so that nothing
has to search rendered SQL.
"""

import hashlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import partial
from itertools import chain, count, filterfalse
from typing import Any, TypeVar

import sqlalchemy as sa
from psycopg.types.string import StrDumper
from sqlalchemy.dialects.postgresql.base import PGDialect
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql import visitors
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.elements import ClauseElement, Grouping
from sqlalchemy.types import TypeEngine, UserDefinedType

from transformd.errors import Invalid

Expr = sa.ColumnElement[Any]
Select = sa.Select[Any]
Scalar = str | int | float | bool | Decimal | None

_Kind = TypeVar("_Kind")

MAX_NAME_BYTES = 63

# The "named" style leaves percent signs alone.
_DIALECT = PGDialect(paramstyle="named")  # type: ignore[no-untyped-call]
_TEXT = StrDumper(str)


class SqlType(UserDefinedType[Any]):
    """A PostgreSQL type, by its name."""

    cache_ok = True

    def __init__(self, name: str) -> None:
        self.name = name

    def get_col_spec(self, **_: Any) -> str:
        return self.name

    def coerce_compared_value(self, op: Any, value: Any) -> TypeEngine[Any]:
        return TypeEngine.coerce_compared_value(self, op, value)


def render(statement: ClauseElement) -> str:
    return str(statement.compile(dialect=_DIALECT, compile_kwargs={"literal_binds": True}))


def render_from(relation: sa.FromClause) -> str:
    options = {"literal_binds": True, "asfrom": True}
    return str(relation.compile(dialect=_DIALECT, compile_kwargs=options))


def raw_from(text: str, *columns: str) -> sa.TableClause:
    """`raw`, in the place of a table."""
    return sa.table(sa.quoted_name(text, quote=False), *(sa.column(exactly(c)) for c in columns))


def raw(text: str, meaning: Hashable = None) -> Expr:
    """SQL of our own, or that a trusted config gives."""
    return _leaf(sa.literal_column(text), meaning)


def quote(*names: str) -> str:
    return ".".join('"' + name.replace('"', '""') + '"' for name in names)


def ref(*names: str, meaning: Hashable = None) -> Expr:
    """A column, as `ref(column)` or `ref(relation, column)`."""
    if names[1:]:
        return raw(quote(*names), meaning)
    return _leaf(sa.column(exactly(names[0])), meaning)


def _leaf(column: Expr, meaning: Hashable) -> Expr:
    vars(column)["meaning"] = meaning  # Python would turn comparisons with a subclass around
    return column


def meaning_of(element: object) -> Hashable:
    """None for all but a leaf that was given one."""
    return vars(element).get("meaning") if isinstance(element, sa.ColumnClause) else None


def find(kind: type[_Kind], *trees: ClauseElement) -> set[_Kind]:
    """The meanings of one kind that some leaves have, in subqueries too."""
    return {meaning for meaning in _meanings(*trees) if isinstance(meaning, kind)}


def reads(tree: ClauseElement, *leaves: Expr) -> bool:
    wanted = set(map(meaning_of, leaves))
    return any(meaning in wanted for meaning in _meanings(tree))


def _meanings(*trees: ClauseElement) -> Iterator[Hashable]:
    """A tree may have the same part in many places, and each is visited once."""
    waiting: list[Any] = list(trees)
    seen = {id(tree): tree for tree in trees}  # which also keeps an id from being used again
    while waiting:
        yield meaning_of(element := waiting.pop())
        children = {id(child): child for child in element.get_children() if id(child) not in seen}
        seen |= children
        waiting += children.values()


def substitute(tree: Any, leaf: Expr, replacement: Expr) -> Any:
    """A copy of an expression or relation, with a replacement wherever it reads a leaf."""

    def replaced(element: Any, **_: Any) -> Any:
        return replacement if meaning_of(element) == meaning_of(leaf) else None

    return visitors.replacement_traverse(tree, {}, replaced)


def shortened(name: str, most_bytes: int = 50) -> str:
    """By default with room for a suffix."""
    return name.encode()[:most_bytes].decode(errors="ignore")


def free_name(stem: str, is_taken: Callable[[str], object]) -> str:
    """The stem, or else with the first of `_2`, `_3`... that is free."""
    return next(filterfalse(is_taken, chain([stem], (f"{stem}_{number}" for number in count(2)))))


def exactly(name: str) -> sa.quoted_name:
    return sa.quoted_name(name, quote=True)


def label(value: Expr, name: str) -> Expr:
    return value.label(exactly(name))


def labelled(values: Mapping[str, Expr]) -> list[Expr]:
    return [label(value, name) for name, value in values.items()]


def check_text(text: str) -> None:
    if "\0" in text or (not text.isascii() and any("\ud800" <= char <= "\udfff" for char in text)):
        raise Invalid("PostgreSQL can't hold a NUL or half a surrogate pair in text; remove it")


def quote_text(text: str) -> str:
    check_text(text)
    return bytes(_TEXT.quote(text)).decode().strip()


def literal(value: Scalar, type_name: str | None = None) -> Expr:
    """A constant. Text with no type takes the type that its context needs."""
    if value is None:
        constant = "NULL"
    elif isinstance(value, str):
        constant = quote_text(value)
    elif isinstance(value, bool):
        constant = str(value).upper()
    elif isinstance(value, int):
        constant = f"({value})" if value < 0 else str(value)
    else:
        constant = quote_text(str(value))
        type_name = type_name or ("float8" if isinstance(value, float) else "numeric")
    return raw(f"CAST({constant} AS {type_name})" if type_name else constant)


def array_text(items: Iterable[str | None]) -> str:
    """PostgreSQL's text form of an array, from the text forms of its items."""
    quoted = (
        "NULL" if item is None else '"' + item.replace("\\", "\\\\").replace('"', '\\"') + '"'
        for item in items
    )
    return "{" + ",".join(quoted) + "}"


def array_literal(items: Iterable[str | None], item_type: str) -> Expr:
    return literal(array_text(items), f"{item_type}[]")


def among(value: Expr, items: Sequence[str], item_type: str | None = None) -> Expr:
    """Whether a value equals one of the items, given in their text forms."""
    if len(items) == 1:
        return op(value, "=", literal(items[0], item_type))
    return template(
        "(({}) = ANY({}))", value, literal(array_text(items), item_type and f"{item_type}[]")
    )


def cast(value: Expr, type_name: str) -> Expr:
    return sa.cast(value, SqlType(type_name))


def op(left: Expr, operator: str, right: Expr) -> Expr:
    """`((left) operator (right))`, with PostgreSQL's meaning. SQLAlchemy's own `/` adds casts."""
    return Grouping(Grouping(left).op(operator)(Grouping(right)))


def divide(dividend: Expr, divisor: Expr) -> Expr:
    """Division by zero is NULL."""
    return op(dividend, "/", sa.func.nullif(divisor, 0))


def item(array: Expr, index: Expr) -> Expr:
    return _Template("({})[{}]", array, index)


def template(text: str, *parts: ClauseElement) -> Expr:
    """Syntax that SQLAlchemy lacks: `text` is ours, and each `{}` in it takes one of `parts`.

    A part that `{0}` repeats is rendered only once.
    """
    return _Template(text, *parts)


def escaped(text: str) -> str:
    """As a template with no holes."""
    return text.replace("{", "{{").replace("}", "}}")


def listed(*items: Expr, inside: str = "%s") -> Expr:
    """With commas between them."""
    return template(inside % ", ".join("{}" for _ in items), *items)


array_of = partial(listed, inside="ARRAY[%s]")
row_of = partial(listed, inside="ROW(%s)")


def total(counts: Expr) -> Expr:
    """Their sum, which is 0 if there are none."""
    return cast(sa.func.coalesce(sa.func.sum(counts), 0), "bigint")


def count_of(rows: sa.FromClause) -> Select:
    return sa.select(sa.func.count()).select_from(rows)


def collect(query: Select) -> Expr:
    """`ARRAY(query)`."""
    return template("ARRAY{}", query.scalar_subquery())


def unnest(name: str, **arrays: Expr) -> sa.FromClause:
    """`unnest(arrays) AS name(columns)`."""
    return sa.func.unnest(*arrays.values()).table_valued(*arrays).render_derived(name=name)


def table(schema: str, name: str, *columns: str) -> sa.TableClause:
    return sa.table(
        exactly(name), *(sa.column(exactly(c)) for c in columns), schema=exactly(schema)
    )


def all_of(conditions: Iterable[Expr]) -> Expr:
    return sa.and_(sa.true(), *conditions)


def any_of(conditions: Iterable[Expr]) -> Expr:
    return sa.or_(sa.false(), *conditions)


def is_true(condition: Expr) -> Expr:
    """NULL becomes false, so that the result can be negated or counted."""
    return template("(({}) IS TRUE)", condition)


def digest(*parts: object) -> str:
    """A short name that follows from the text of `parts` alone."""
    return hashlib.sha256("\0".join(map(str, parts)).encode()).hexdigest()[:16]


class _Template(sa.sql.expression.ColumnElement[Any]):
    __visit_name__ = "template"
    inherit_cache = False
    _traverse_internals = [  # noqa: RUF012
        ("parts", sa.sql.visitors.InternalTraversal.dp_clauseelement_tuple)
    ]

    def __init__(self, text: str, *parts: ClauseElement) -> None:
        self.text = text
        self.parts = parts


@compiles(_Template)
def _render_template(element: _Template, compiler: SQLCompiler, **options: Any) -> str:
    options["within_columns_clause"] = False
    return element.text.format(*(compiler.process(part, **options) for part in element.parts))
