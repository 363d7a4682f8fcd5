"""A request in terms of a rollup's states. It does no I/O, and is kept for when it is asked again."""

import json
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import sqlalchemy as sa

from transformd.aggregations.core.answers import View
from transformd.aggregations.core.levels import Level
from transformd.compiler.derivation import Derivation
from transformd.compiler.derive import derive
from transformd.compiler.rollup import Rollup
from transformd.compiler.sql_options import sql_expressions
from transformd.compiler.statement import Statement
from transformd.errors import Invalid
from transformd.expressions.fields import Fields
from transformd.search.answering import CompiledSearch, compile_search, levels_of
from transformd.search.freshness import RollupSnapshot, Unread
from transformd.search.request import Request
from transformd.search.scans import Scans
from transformd.search.stored import Stored
from transformd.time.datemath import Now
from transformd.time.ranges import Ranges

_LONGEST_KEPT_BODY = 8192

Unfilled = list[tuple[Ranges, Statement]]
"""For states that older buckets lack: the first that has them, and whether an older one is in use."""


@dataclass(frozen=True)
class DerivedSearch:
    request: Request
    now: Now
    trusted: bool
    folds: bool
    root: View
    derivations: dict[Level, Derivation]
    _compiled: dict[Hashable, tuple[CompiledSearch, Unfilled]] = field(default_factory=dict)

    def compiled(
        self, snapshot: RollupSnapshot, unread: Unread | None, *, is_local: bool
    ) -> tuple[CompiledSearch, Unfilled]:
        key = (unread and unread.shape, is_local, snapshot.is_live)
        if key not in self._compiled:
            stored = self._stored(snapshot, unread, is_local)
            unfilled = [
                (gaps, Statement.of(sa.select(cells.exists()))) for gaps, cells in stored.lacking()
            ]
            self._compiled[key] = compile_search(self.request, self.root, stored), unfilled
        return self._compiled[key]

    def _stored(self, snapshot: RollupSnapshot, unread: Unread | None, is_local: bool) -> Stored:
        if unread is None:
            return Stored(self.derivations, is_live=snapshot.is_live)
        fields = replace(snapshot.rollup.raw_fields, now=self.now, trusted=self.trusted)
        raw = Scans(fields, where=list(snapshot.unread_rows(unread)))
        levels = levels_of(self.request.lower(fields, folds=self.folds))
        return Stored(self.derivations, raw, levels, bool(unread.replaced), is_local)


def derived_search(
    rollup: Rollup, request: Request, body: object, now: int, *, trusted: bool
) -> DerivedSearch:
    """A dashboard sends the same body again and again, and compiling costs more than running it."""
    # A trusted body may name files, which can change.
    if trusted or len(text := json.dumps(body)) > _LONGEST_KEPT_BODY:
        return _derived(rollup, request, body, Now(now), trusted)
    kept = _kept(rollup, text)
    search = kept[0] if kept else None
    if search is None or not search.now.gives_same_dates_as(now):
        search = _derived(rollup, request, body, Now(now), trusted)
        kept[:] = [search]
    return search


@lru_cache(maxsize=64)
def _kept(rollup: Rollup, body: str) -> list[DerivedSearch]:
    """A place for one."""
    return []


def _derived(
    rollup: Rollup, request: Request, body: object, now: Now, trusted: bool
) -> DerivedSearch:
    fields = rollup.fields(now=now, trusted=trusted)
    for text, location in sql_expressions(body):
        if text not in fields.table.sql_results:
            raise Invalid(
                f'"{rollup.id}" has no such SQL; write it exactly as that transform does', *location
            )
    folds, root, derivations = _lowered(request, fields, rollup)
    if root.grain.main not in derivations:
        request = request.model_copy(update={"track_total_hits": False})
    return DerivedSearch(request, now, trusted, folds, root, derivations)


def _lowered(
    request: Request, fields: Fields, rollup: Rollup
) -> tuple[bool, View, dict[Level, Derivation]]:
    """Ranges and `filters` may be stored inside each row, or as a key. Try both."""
    failures = []
    for folds in (True, False):
        try:
            root = request.lower(fields, folds=folds)
            if len(levels := levels_of(root)) > len(root.grain.all_levels()):
                raise Invalid(
                    'terms with "min_doc_count: 0" come from the whole table, not from a rollup; '
                    "use 1 or more, or search the table"
                )
            return folds, root, _derivations(request, levels, rollup)
        except Invalid as error:
            failures.append(error)
    raise failures[0]


def _derivations(
    request: Request, levels: Sequence[Level], rollup: Rollup
) -> dict[Level, Derivation]:
    whole, *others = levels
    found = {level: derive(level, rollup) for level in others}
    # With a multi-valued key the total is unknown, but the buckets of that key are exact.
    states = [slot for slot in whole.slots.values() if not slot.is_check]
    is_needed = not others or len(states) > 1 or request.reads_count
    try:
        if is_needed or request.counts_rows:
            found[whole] = derive(whole, rollup)
    except Invalid:
        if is_needed:
            raise
    return found
