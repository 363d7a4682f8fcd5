"""From the text of a query to what the compiler lowers."""

import re
from dataclasses import dataclass, field, replace

from transformd.errors import Invalid
from transformd.expressions.epochs import EpochFormat
from transformd.expressions.formulas import Call, DateKey, Formula, ResultType, SelectQuery, Term
from transformd.expressions.types import INTEGERS, Table
from transformd.select import joins, session_zone, syntax
from transformd.select.date_keys import DateKeys
from transformd.select.expression import Expression, Unfit, all_of
from transformd.select.flattening import Flat, Flattener
from transformd.select.joins import Joined
from transformd.select.reading import ExpressionReader, Namespace
from transformd.select.server import Catalog, Server, Use
from transformd.time.instants import DAY

_NUMBERS = (*INTEGERS, "numeric", "float4", "float8")
_FRACTIONAL = re.compile("^$|^s|sec|^ms|epoch|julian", re.IGNORECASE)
_MOST_KEYS = 31
_LOOSELY_EQUAL = {"citext": "lower({}::text)", "interval": "extract(epoch FROM {})"}
"""Types whose equal values may be spelled differently, and what to group by instead."""
_STORED_BY_VALUE = ("numeric", "float4", "float8", "jsonb", "bpchar")
"""So may these be, but cells tell them apart as `=` does. Their arrays and ranges are kept as text."""


@dataclass(frozen=True)
class Setting:
    """What the rest of the config, and the database, say that bears on a query."""

    zone: str
    """The session's."""
    doubted_zone: str | None = None
    """The database's, if that is another and the config has not said which one is meant."""
    sync_field: str = ""
    sync_format: EpochFormat | None = None


def translate(text: str, catalog: Catalog, setting: Setting) -> tuple[SelectQuery, Joined]:
    with syntax.locating(text):
        server, statement = Server(catalog, setting.zone), syntax.query(text)
        flat = Flattener(server).query(statement, {})
        if not flat.keys:
            cure = (
                'add GROUP BY with a key that is selected, be it a constant such as "true AS total"'
            )
            raise Unfit(f"a transform keeps groups; {cure}", syntax.offset_of(statement))
        joined = joins.as_lookups(flat, server)
        return _Translator(server, setting).select(flat), joined


def translate_aggregate(text: str, catalog: Catalog, tables: list[Table]) -> Formula:
    """An expression over the aggregates of some tables: the source, and then its lookups."""
    lead, server = "SELECT ", Server(catalog, "UTC")
    flattener = Flattener(server)
    with syntax.locating(text):
        try:
            found = syntax.statements(lead + text)
            select = found[0].stmt.select_stmt
            if len(found) != 1 or len(select.target_list) != 1 or len(select.ListFields()) > 3:
                raise Unfit("this must be one SQL expression", 0)
            node, names = select.target_list[0].res_target.val, Namespace()
            syntax.check(node)
            for table in tables:
                columns = flattener.table(Use(table, 0, prefix=table.field_of("")))
                names.by_table[table.known_as or table.name] = columns
                names.bare += columns
            expression = ExpressionReader(server, names).read(node)
            if not expression.aggregates():
                raise Unfit(
                    "this has no aggregate; write such as mode() WITHIN GROUP (ORDER BY x)", 0
                )
            return _Translator(server, Setting("UTC")).formula(expression)
        except Unfit as error:
            error.offset -= len(lead)
            raise


@dataclass
class _Translator:
    server: Server
    setting: Setting
    keys: dict[Expression, str] = field(default_factory=dict)
    """With the name of the column that shows each."""

    def select(self, flat: Flat) -> SelectQuery:
        assert flat.keys
        columns, where, having = flat.names.bare, all_of(flat.where), all_of(flat.having)
        names = tuple(name for name, _ in columns)
        for index, (name, column) in enumerate(columns):
            if name in names[:index]:
                raise column.refused(f'two columns are called "{name}"; name one with AS')
        for condition in filter(None, (where, having)):
            self.server.check(Expression("(NOT {0})", (condition,), offset=condition.offset))
        dates = DateKeys(self.server, self.setting.sync_field, self.setting.sync_format)
        grouped = [self._shown(key, [column for _, column in columns], dates) for key in flat.keys]
        for name, column in columns:
            if column in grouped or self._is_dependent(column, grouped):
                self.keys.setdefault(column, name)
        if len(self.keys) > _MOST_KEYS:
            raise Invalid(f"this has over {_MOST_KEYS} keys; group by fewer")
        keys = {name: self._key(key) for key, name in self.keys.items()}
        found = [date for key, name in self.keys.items() if (date := dates.find(name, key))]
        return SelectQuery(
            names,
            keys,
            {name: self.formula(column) for name, column in columns if name not in keys},
            self._chosen(found, keys),
            self._term(where) if where else None,
            self.formula(having) if having else None,
            list(dict.fromkeys(self.server.outside_reads)),
        )

    def formula(self, expression: Expression) -> Formula:
        self.server.check(expression)

        def is_input(part: Expression) -> bool:
            if part in self.keys and not part.is_literal:
                return True
            if part.kind == "column":
                cure = "add it to GROUP BY and select it, or " if self.keys else ""
                raise part.refused(
                    f'"{part.name}" differs among the rows of a group; {cure}put it in an aggregate'
                )
            return part.is_aggregate

        template, parts = self._dividing_safely(expression).template(is_input)
        inputs = tuple(self.keys.get(part) or self._call(part) for part in parts)
        return Formula(template, inputs, self.server.type(expression), self._zone(expression))

    def _shown(self, key: Expression, columns: list[Expression], dates: DateKeys) -> Expression:
        """The column that has the same groups: a day may be grouped as a time, and shown as a date."""
        self._term(key)
        if key in columns:
            return key
        date = dates.find("", key)
        for column in (column for column in columns if key in column.walk()):
            other = dates.find("", column) if date else None
            if date and other and (other.grid, other.is_finer) == (date.grid, False):
                return column
            if column.kind == "cast" and column.inputs == (key,) and self._loses_nothing(column):
                return column
        raise key.refused(
            "this key is not selected as it is, so rows of the destination could not be told "
            "apart; add it to the SELECT list, or group by the column that is selected"
        )

    def _loses_nothing(self, cast: Expression) -> bool:
        (key,) = cast.inputs
        was, becomes = self.server.type(key), self.server.type(cast).declared
        is_part = key.name in ("extract", "date_part") and key.kind == "function"
        if was.base in INTEGERS or (is_part and not _FRACTIONAL.search(key.inputs[0].name)):
            return becomes in ("smallint", "integer", "bigint", "numeric", "text")
        return becomes == "text" and (was.base == "bpchar" or _has_one_spelling(was))

    def _is_dependent(self, column: Expression, grouped: list[Expression]) -> bool:
        """Whether it is of tables whose primary keys are grouped by, and so a key in all but name."""
        loose = column.template(lambda part: part in grouped or part.kind == "column")[1]
        uses = [part.detail for part in loose if part not in grouped]
        named = {(key.detail, key.name) for key in grouped if key.kind == "column"}
        keys = [{(use, name) for name in use.table.primary_key} for use in uses]
        return bool(keys) and not column.aggregates() and all(key and key <= named for key in keys)

    def _key(self, key: Expression) -> Term:
        term = self._term(key)
        if term.type.base not in _STORED_BY_VALUE and not _has_one_spelling(term.type):
            cure = _LOOSELY_EQUAL.get(term.type.base, "{}::text")
            raise key.refused(
                f"equal values of {term.type.base} may be spelled differently, so a group would have "
                f"no one key; select and group by {cure.format(key.name if term.is_column else 'it')}"
            )
        is_text = term.type.base in ("text", "varchar", "bpchar") and key.kind != "collate"
        if is_text and not all(
            c.detail.table.columns[c.name].exact_equality for c in key.columns()
        ):
            raise key.refused(
                "under its collation, equal texts may be spelled differently, so a group would have "
                'no one key; select and group by lower(it) COLLATE "C"'
            )
        return term

    def _chosen(self, dates: list[DateKey], keys: dict[str, Term]) -> DateKey | None:
        """A bare date may be a birthday, and an integer a price. Of one column's, the shortest."""
        fields = [date.field for date in dates]

        def rank(date: DateKey) -> tuple[int, ...]:
            is_doubtful = keys[date.name].is_column or keys[date.name].type.base in INTEGERS
            length = date.grid.length + date.grid.months * 31 * DAY
            return (
                date.field != self.setting.sync_field,
                is_doubtful,
                fields.index(date.field),
                length,
            )

        return min(dates, key=rank, default=None)

    def _term(self, expression: Expression, *, is_call: bool = False) -> Term:
        if not is_call and (found := expression.aggregates()):
            raise found[0].refused("an aggregate can't stand here; select it, or test it in HAVING")
        self.server.check(expression)
        template, columns = expression.template(lambda part: part.kind == "column")
        fields = tuple(column.detail.prefix + column.name for column in columns)
        collates = any(part.kind == "collate" for part in expression.walk())
        kind, zone = self.server.type(expression), self._zone(expression)
        return Term(template, fields, kind, zone, collates)

    def _call(self, call: Expression) -> Call:
        call, only = call.inputs if call.kind == "filtered" else (call, None)
        arguments = tuple(map(self._term, call.inputs[: call.detail]))
        return Call(
            call.name, self._term(call, is_call=True), arguments, self._term(only) if only else None
        )

    def _dividing_safely(self, expression: Expression) -> Expression:
        """One group's zero would stop them all, and may be gone once its other rows are read."""

        def guarded(part: Expression) -> Expression | None:
            if part.is_aggregate or part in self.keys:
                return part
            if part.kind != "operator" or part.name not in ("/", "%"):
                return None
            dividend, divisor = part.inputs
            if divisor.is_literal or self.server.type(divisor).base not in _NUMBERS:
                return None
            nonzero = Expression("nullif({0}, '0')", (divisor.replacing(guarded),))
            return replace(part, inputs=(dividend.replacing(guarded), nonzero))

        return expression.replacing(guarded)

    def _zone(self, expression: Expression) -> str | None:
        dependent = session_zone.first_dependent(self.server, expression)
        if dependent and (theirs := self.setting.doubted_zone):
            raise dependent.refused(
                f"this depends on the session's time zone, and the database's is {theirs}; say "
                f'which one is meant, with "source: {{time_zone: {theirs}}}" or UTC'
            )
        return self.setting.zone if dependent else None


def _has_one_spelling(kind: ResultType) -> bool:
    """Whether equal values have the same text. 1.0 and 1.00 have not, unless a scale is declared."""
    base = kind.base.removesuffix("[]")
    if base in ("numeric", "bpchar"):
        return "(" in kind.declared
    return base not in (*_STORED_BY_VALUE, *_LOOSELY_EQUAL, "numrange", "nummultirange")
