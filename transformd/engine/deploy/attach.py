"""Keeping up with the source's catalog: the feed installed, and unseen changes marked pending."""

from typing import Any

from transformd.changes import feeds
from transformd.changes.catalog import Survey
from transformd.changes.feed import ChangeFeed
from transformd.progress.history import History
from transformd.store import definitions
from transformd.store.definitions import SourceRecord
from transformd.store.transactions import Outdated, Transaction
from transformd.time.ranges import EVERYTHING, NOTHING


def attach(feed: ChangeFeed[Any], survey: Survey) -> None:
    """`survey` is from the snapshot in which the source was inspected."""
    definition, databases, config = feed.definition, feed.databases, feed.definition.config
    known = definition.layout.source
    if (wanted := _record_of(feed, survey)) == known:
        return
    with databases.dest.transaction(
        definition.lock(), timeout=config.timeout, pinned=False, pauses=True
    ) as dest:
        tx, changed = Transaction.load(dest, dest, definition), feed.unseen_changes(survey)
        if not config.is_continuous and not tx.progress.pending:
            changed = NOTHING  # a batch is built again only when asked
        if wanted.capture != known.capture:
            # The source commits first. If we stop before the destination does, this is done again.
            with databases.source.transaction(timeout=config.timeout, pinned=False) as source:
                for_good = not wanted.capture and databases.source is not databases.dest
                feeds.uninstall(source, definition, for_good=for_good)
                feed.install(source, tx.progress)
                wanted, changed = _record_of(feed, feed.survey(source)), EVERYTHING
                if wanted.shape != survey.shape:
                    raise Outdated
        history = History(feed.source.plan, tx.progress, feed.source.inspected_at)
        tx.mark_pending(history, history.cover(changed))
        definition.layout.source = wanted
        definitions.save(dest, definition)
        tx.save()


def _record_of(feed: ChangeFeed[Any], survey: Survey) -> SourceRecord:
    return SourceRecord(survey.fingerprint, survey.shape, feed.installation(survey), survey.members)
