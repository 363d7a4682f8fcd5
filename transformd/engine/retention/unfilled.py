"""The buckets that lack an added state or key, because their rows may be gone.

They are those that had aged when it was added, and any that age before a build has filled them.
`backfill/refill.py` then fills those whose rows turn out to be all there.
"""

from collections.abc import Mapping
from dataclasses import replace

from transformd.engine.retention import removed
from transformd.progress.history import History
from transformd.progress.record import Record
from transformd.store.definitions import Layout
from transformd.store.transactions import Outdated
from transformd.time.ranges import NOTHING, Ranges


def begin(
    layout: Layout, lacking: Mapping[str, Ranges], history: History, *, refills: bool = True
) -> Ranges:
    """Note where some states and keys have no values. Gives the buckets for a build to fill."""
    kept = history.kept
    for name, buckets in lacking.items():
        layout.set_unfilled(name, buckets & kept)
        layout.refilling |= buckets & kept if refills else NOTHING
        if history.progress.backfill.is_built:
            layout.filling[name] = buckets - kept
    return history.live - kept if lacking else NOTHING


def update(layout: Layout, record: Record, history: History) -> Ranges:
    """Widen the gaps by buckets that aged unfilled. Gives those, which must be published again."""
    kept, waiting, widened = history.kept, record.unbuilt | record.progress.brake.held, NOTHING
    for name, buckets in layout.filling.items():
        layout.add_unfilled(name, buckets & kept)
        widened |= buckets & kept
    layout.refilling |= widened
    layout.filling = {
        name: left
        for name, buckets in layout.filling.items()
        if (left := (buckets - kept) & waiting)
    }
    return widened


def narrowed(layout: Layout, history: History) -> Layout:
    """Without the part of each gap that a forced rebuild is about to fill."""
    forced, layout = history.progress.backfill.forced, replace(layout, unfilled={**layout.unfilled})
    for name, gap in list(layout.unfilled.items()):
        layout.set_unfilled(name, gap - forced)
    removed.void(layout, forced)
    return layout


def check(layout: Layout, record: Record) -> None:
    """For each poll: have `update` run once more, before a checkpoint seals what was filled last."""
    held = record.progress.brake.held
    if any(buckets - held for buckets in layout.filling.values()) and not record.unbuilt:
        raise Outdated
