"""For `plan`: which changes polling will find how fast, with the indexes that the table has."""

from collections.abc import Iterator

from transformd.changes.feed import Hint
from transformd.changes.polling.hints import Hints
from transformd.changes.polling.lookups import MOST_ROWS
from transformd.changes.source import Source
from transformd.time.instants import MINUTE

_SOON = "within two polls"


def of(source: Source, hints: Hints) -> Iterator[str]:
    if source.relation.lookups:
        yield (
            f"a change to a looked-up table is found {_SOON} if that has up to {MOST_ROWS:,} rows, "
            "and otherwise by the sweep"
        )
    if not source.plan.config.sweep_share:
        yield (
            'with "sweep: 0%", late rows, updates and deletes are found only by "run --once", '
            '"refresh", and just before a bucket is sealed'
        )
        return
    yield f"a late insert is found {_inserts(source, hints)}"
    yield f"an update is found {_updates(source, hints)}"
    yield f"a delete is found {_deletes(source, hints)}"
    if source.plan.bucketing and source.bucket_index:
        soon = "within a minute" if source.plan.config.period < MINUTE // 2 else _SOON
        yield f"any change to a row of the last day is found {soon}"
    if not _has_counts(hints):
        yield "the source has no counts of its writes to go by, so the sweep never rests"


def _has_counts(hints: Hints) -> bool:
    return hints.counters.tell_all and hints.counters.are_kept


def _inserts(source: Source, hints: Hints) -> str:
    keys = [key for key in hints.keys if key.hint is Hint.SERIAL_KEY] or hints.keys
    if keys:
        return f'{_SOON}, at the table\'s end or by the index on "{keys[0].column.name}"'
    if hints.heaps:
        return (
            f"{_SOON} if it lands at the table's end; in space that vacuum has freed, only "
            f"{_otherwise(source, hints)}, as no serial key is indexed"
        )
    return "by the sweep"


def _updates(source: Source, hints: Hints) -> str:
    plan = source.plan
    names = [key.column.name for key in hints.keys if key.follows_updates]
    ways = [f'moves "{name}"' for name in names] + ["lands at the table's end"] * bool(hints.heaps)
    found = [f"{_SOON} if it {' or '.join(ways)}"] if ways else []
    if plan.sync and not plan.follows_buckets:
        found.insert(0, f'like a new row if it moves "{plan.sync.column.name}"')
    if not found:
        return "by the sweep"
    cure = "; index a column such as updated_at to find more at once" if hints.wants_index else ""
    return f"{', '.join(found)}, and otherwise {_otherwise(source, hints)}{cure}"


def _otherwise(source: Source, hints: Hints) -> str:
    can_scan = hints.heaps and _has_counts(hints) and source.plan.bucketing
    return "by a scan of all pages" if can_scan and source.bucket_index else "by the sweep"


def _deletes(source: Source, hints: Hints) -> str:
    if not (_has_counts(hints) and source.plan.bucketing and source.bucket_index):
        return "by the sweep"
    field = source.plan.bucketing.column.column.name
    where = f' (only those of its partition, if that is by "{field}")'
    return f"by counting the rows{where * (len(hints.counters.leaves) > 1)}, which is quicker than the sweep"
