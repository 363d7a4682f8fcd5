"""The one place that asks which way of finding changes a config has.

Some are imported only when they are needed, as loading them all would slow every command.
"""

from typing import Any

from transformd.changes.feed import ChangeFeed
from transformd.changes.table import BatchFeed
from transformd.changes.triggers import attaching, ddl
from transformd.changes.triggers.feed import TriggerFeed
from transformd.changes.triggers.names import Names
from transformd.config.models import TransformConfig
from transformd.store.connections import Session
from transformd.store.definitions import Definition


def feed_for(config: TransformConfig) -> type[ChangeFeed[Any]]:
    if config.source.transform is not None:
        from transformd.changes.parent.feed import ParentFeed

        return ParentFeed
    if config.polls:
        from transformd.changes.polling.feed import PollingFeed

        return PollingFeed
    if config.uses_triggers and (config.source.lookups or config.tables[1:]):
        from transformd.changes.triggers.lookups import LookupsFeed

        return LookupsFeed
    return TriggerFeed if config.uses_triggers else BatchFeed


def may_have_installed(definition: Definition) -> bool:
    """Whether its feed, or an earlier config's, may have left anything in the source."""
    return bool(definition.layout.source.capture) or definition.config.uses_triggers


def uninstall(dest: Session, source: Session, definition: Definition) -> list[str]:
    """Remove all that, and give warnings about what stays.

    It needs no compiled plan, and so no working source table.
    """
    return attaching.detach(dest, source, definition)


def uninstalling_sql(definition: Definition) -> str:
    return ddl.drop_by_hand(
        attaching.known_capture(definition.layout) or Names(definition.layout.token)
    )
