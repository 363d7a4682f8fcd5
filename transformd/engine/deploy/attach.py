"""Keeping up with the source's catalog: the feed installed, and unseen changes marked pending."""

from typing import Any

from transformd.changes import feeds
from transformd.changes.catalog import Survey
from transformd.changes.feed import ChangeFeed
from transformd.engine.checkpoint import issues
from transformd.progress.history import History
from transformd.store import definitions
from transformd.store.definitions import SourceRecord
from transformd.store.transactions import Transaction
from transformd.time.ranges import EVERYTHING, NOTHING


def attach(feed: ChangeFeed[Any], survey: Survey) -> bool:
    """`survey` is from the snapshot in which the source was inspected.

    Gives whether the log, if there is one, is laid out as the feed was compiled for.
    """
    definition, databases, config = feed.definition, feed.databases, feed.definition.config
    known = definition.layout.source
    if survey.record == known and not feed.keeps_log:
        return True
    with databases.dest.transaction(
        definition.lock(), timeout=config.timeout, pinned=False, pauses=True
    ) as dest:
        # The source commits first. If we stop before the destination does, this is done again.
        tx = Transaction.load(dest, dest, definition)
        wanted, changed = feed.attach(tx, survey)
        if not config.is_continuous and not tx.progress.pending:
            changed = NOTHING  # a batch is built again only when asked
        if known.capture and not wanted.capture:
            with databases.source.transaction(timeout=config.timeout, pinned=False) as source:
                feeds.uninstall(dest, source, definition)
            tx.progress.log.restart()
            changed = EVERYTHING
        if wanted != known or changed:
            history = History(feed.source.plan, tx.progress, feed.source.inspected_at)
            if history.may_hide_unread_rows(changed) and _may_have_missed_a_purge(known, wanted):
                tx.set_issues({"missed_check": issues.aged_unchecked(history)})
            tx.mark_pending(history, history.cover(changed))
            definition.layout.source = wanted
            definitions.save(dest, definition)
            tx.save()
    return feed.is_compiled_for(wanted)


def _may_have_missed_a_purge(before: SourceRecord, now: SourceRecord) -> bool:
    """Not if buckets are read again only because the config uses other columns."""
    is_emptied = any(now.members.get(oid) != member for oid, member in before.members.items())
    return is_emptied or before.shape == now.shape
