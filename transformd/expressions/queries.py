"""Elasticsearch queries, as conditions on a row."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, ClassVar, Self

import sqlalchemy as sa
from pydantic import BeforeValidator, Field, model_validator

from transformd import sql
from transformd.errors import Invalid, Location, at
from transformd.expressions.clauses import (
    Clause,
    ExistsClause,
    FieldClause,
    PrefixClause,
    RangeClause,
    TermClause,
    TermsClause,
    WildcardClause,
)
from transformd.expressions.fields import Fields
from transformd.expressions.scripts import Script
from transformd.expressions.signatures import Signature
from transformd.expressions.values import Condition, among_rows
from transformd.options import Options, checked_by, refusal

MAX_DEPTH = 32
MAX_CLAUSES = 1024

_OCCURRENCES = ("must", "filter", "should", "must_not")
_SHARE = re.compile(r"(?:(\d{1,9})<)?(-?)(\d{1,9})(%?)", re.ASCII)


def required_matches(rule: int | str, clauses: int) -> int:
    """What `minimum_should_match` asks for: `2`, `-1`, `75%`, `-25%` or `2<-25% 9<-3`."""
    required = clauses
    for part in str(rule).split() or [""]:
        share = _SHARE.fullmatch(part)
        if share is None:
            raise Invalid(f'"{str(rule)[:60]}" is not a count; write one such as 2, -1 or 75%')
        above, negative, number, percent = share.groups()
        if above is None or clauses > int(above):
            count = clauses * int(number) // 100 if percent else int(number)
            required = clauses - count if negative and count else count
    return max(required, 0)


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, dict) else value


Queries = Annotated[list["Query"], BeforeValidator(_as_list)]


class ScriptClause(Clause):
    script: Script


class Bool(Clause):
    must: Queries = Field(default=[])
    filter: Queries = Field(default=[])
    should: Queries = Field(default=[])
    must_not: Queries = Field(default=[])
    minimum_should_match: (
        Annotated[int | str, checked_by(lambda rule: required_matches(rule, 0))] | None
    ) = None
    adjust_pure_negative: bool = True

    def children(self) -> Iterator[tuple[Location, "Query"]]:
        for occurrence in _OCCURRENCES:
            for index, query in enumerate(getattr(self, occurrence)):
                yield (occurrence, index), query

    @property
    def required(self) -> int:
        """How many of `should` must match."""
        least = 1 if self.should and not (self.must or self.filter) else 0
        if self.minimum_should_match is None or not any(self.children()):
            return least
        return max(least, required_matches(self.minimum_should_match, len(self.should)))

    def condition(self, fields: Fields) -> Condition:
        found: dict[str | int, list[Condition]] = {occurrence: [] for occurrence in _OCCURRENCES}
        unreadable, certain = [], []
        for location, query in self.children():
            with at(*location):
                condition = query.condition(own := fields.noting())
            found[location[0]].append(condition)
            unreadable += own.unreadable
            if location[0] != "should" and not own.unreadable:
                certain.append(_negated(condition) if location[0] == "must_not" else condition)
        # A value does not matter in a row that the other clauses rule out.
        fields.unreadable.extend(among_rows(note, certain) for note in unreadable)
        parts = [*found["must"], *found["filter"], *map(_negated, found["must_not"])]
        if self.required:
            parts.append(_at_least(self.required, found["should"]))
        if len(parts) == 1:
            return parts[0]
        return Condition(sql.all_of(part.sql for part in parts), signature_of("all", parts))


def signature_of(operation: str, conditions: list[Condition]) -> Signature:
    """Their order is of no account."""
    return Signature.of(operation, *sorted(condition.signature for condition in conditions))


def _negated(condition: Condition) -> Condition:
    return Condition(sa.not_(sql.is_true(condition.sql)), condition.signature.under("not"))


def _at_least(count: int, conditions: list[Condition]) -> Condition:
    signature = signature_of(f"at least {count}", conditions)
    if count == 1 or not conditions:
        return Condition(sql.any_of(condition.sql for condition in conditions), signature)
    matches = sql.array_of(*(condition.sql for condition in conditions))
    matched = sa.func.cardinality(sa.func.array_positions(matches, sql.literal(True)))
    return Condition(matched >= sql.literal(count), signature)


class Query(Options):
    retired: ClassVar[Mapping[str, str]] = {
        **dict.fromkeys(
            ("match", "match_phrase", "multi_match", "query_string", "simple_query_string"),
            "text is compared whole, so write term, prefix or wildcard",
        ),
        "regexp": "write wildcard",
        "ids": "write terms, on the key column",
        "constant_score": "write its filter alone",
        "missing": "write exists, inside bool.must_not",
    }

    term: dict[str, TermClause] | None = None
    terms: dict[str, TermsClause] | None = None
    range: dict[str, RangeClause] | None = None
    prefix: dict[str, PrefixClause] | None = None
    wildcard: dict[str, WildcardClause] | None = None
    exists: ExistsClause | None = None
    match_all: Clause | None = None
    match_none: Clause | None = None
    script: ScriptClause | None = None
    bool: Bool | None = None

    @model_validator(mode="before")
    @classmethod
    def _check_size(cls, data: Any) -> Any:
        level, count = [data], 0
        for _ in range(MAX_DEPTH + 1):
            inner = []
            for query in level:
                inner.extend(children := _written_children(query))
                if (count := count + len(children)) > MAX_CLAUSES:
                    raise refusal(
                        f"a query may have {MAX_CLAUSES:,} clauses at most; use terms for a list"
                    )
            if not (level := inner):
                return _without_scoring(data)
        raise refusal(f"queries may nest {MAX_DEPTH} deep at most; flatten this one")

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        kinds = [kind for kind, body in self if body is not None]
        if not kinds:
            raise refusal("the query is empty; write one such as term, range or match_all: {}")
        if kinds[1:]:
            raise refusal(
                f"a query is of one kind; list {kinds[0]} and {kinds[1]} under bool.filter",
                kinds[1],
            )
        body = getattr(self, kinds[0])
        if isinstance(body, dict) and len(body) != 1:
            raise refusal("name exactly one field; for several, use bool.filter", kinds[0])
        return self

    def condition(self, fields: Fields) -> Condition:
        if self.match_all:
            return Condition(sa.true(), Signature.of("all"))
        if self.match_none:
            return Condition(sa.false(), Signature("none"))
        if self.bool:
            with at("bool"):
                return self.bool.condition(fields)
        if self.script:
            with at("script", "script"):
                return self.script.script.condition(fields)
        if self.exists:
            with at("exists", "field"):
                return self.exists.condition(fields)
        kind = next(kind for kind, body in self if body is not None)
        clauses: dict[str, FieldClause] = getattr(self, kind)
        ((name, clause),) = clauses.items()
        with at(kind, name):
            return clause.condition(fields, name)

    def conjuncts(self) -> list["Query"]:
        """Queries that all hold exactly when this one does. `match_all` has none."""
        if self.bool is None:
            return [] if self.match_all else [self]
        found = [c for query in (*self.bool.must, *self.bool.filter) for c in query.conjuncts()]
        found += [Query(bool=Bool(must_not=[query])) for query in self.bool.must_not]
        if required := self.bool.required:
            should = self.bool.should or [Query(match_none=Clause())]
            if required == 1 and len(should) == 1:
                return [*found, *should[0].conjuncts()]
            found.append(Query(bool=Bool(should=should, minimum_should_match=required)))
        return found


def _written_children(query: Any) -> list[Any]:
    body = query.get("bool") if isinstance(query, dict) else None
    lists = [_as_list(body.get(key)) for key in _OCCURRENCES] if isinstance(body, dict) else []
    return [child for children in lists if isinstance(children, list) for child in children]


def _without_scoring(query: Any) -> Any:
    """`terms` has its `boost` and `_name` beside the field."""
    if not (isinstance(query, dict) and isinstance(terms := query.get("terms"), dict)):
        return query
    kept = {k: v for k, v in terms.items() if k not in ("boost", "_name") or isinstance(v, list)}
    return {**query, "terms": kept}
