"""Windows that were read while a writer was open, who may have passed the old watermark unlogged."""

from dataclasses import replace

from transformd.changes.source import Source
from transformd.changes.triggers import writers
from transformd.compiler.selection import MOST_LISTED, Selection
from transformd.progress.parts import InDoubt, LogCursor
from transformd.store.connections import Session
from transformd.time.ranges import EVERYTHING, Ranges

_MOST_WINDOWS = 16


def is_due(window: InDoubt, snapshot: str) -> bool:
    """Whether one of its writers has become visible, so that it must be read again."""
    return writers.unseen(snapshot, window.writers) != window.writers


def resolve(session: Session, source: Source, log: LogCursor, snapshot: str) -> list[Selection]:
    """Gives what to read again. A window stays in doubt until its last writer has ended."""
    rereads, windows = [], []
    for window in log.in_doubt:
        if is_due(window, snapshot):
            cells = {(bucket, bytes.fromhex(id_)): keys for bucket, id_, keys in window.cells}
            rereads.append(Selection(window.buckets, cells))
            window = replace(window, writers=writers.unseen(snapshot, window.writers))
            if window.buckets != EVERYTHING:
                rereads.append(touched := _touched(session, source, window))
                window = with_rows(source, window, touched)
        windows.append(window)
    log.doubt(window for window in windows if window.writers)
    return rereads


def add(session: Session, source: Source, log: LogCursor, window: InDoubt) -> None:
    if window.buckets != EVERYTHING:
        window = with_rows(source, window, _touched(session, source, window))
    earlier = list(log.in_doubt)
    if earlier and (earlier[-1].writers == window.writers or len(earlier) == _MOST_WINDOWS):
        last = earlier.pop()
        both = sorted({*last.writers, *window.writers})
        window = _joined(source, replace(last, end=window.end, writers=both), window)
    log.doubt([*earlier, window])


def with_rows(source: Source, window: InDoubt, touched: Selection) -> InDoubt:
    """Keep where the window's rows are now, as an open writer may be moving them unlogged."""
    if source.plan.follows_buckets:
        return window
    cells = [(bucket, id_.hex(), keys) for (bucket, id_), keys in touched.cells.items()]
    return _joined(source, window, replace(window, buckets=touched.buckets, cells=cells))


def _joined(source: Source, window: InDoubt, other: InDoubt) -> InDoubt:
    cells = list(dict.fromkeys([*window.cells, *other.cells]))
    window = replace(window, buckets=window.buckets | other.buckets, cells=cells)
    is_long = len(cells) > MOST_LISTED // 20
    return window.without_cells(source.reading.buckets_at) if is_long else window


def _touched(session: Session, source: Source, window: InDoubt) -> Selection:
    if source.plan.follows_buckets:
        return Selection(Ranges.between(window.start, window.end))
    return source.touched_between(session, window.start, window.end)
