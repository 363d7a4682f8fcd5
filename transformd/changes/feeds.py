"""The one place that asks which way of finding changes a config has."""

from typing import Any

from transformd.changes.feed import ChangeFeed
from transformd.changes.parent.feed import ParentFeed
from transformd.changes.polling.feed import PollingFeed
from transformd.changes.table import BatchFeed
from transformd.changes.triggers import capture
from transformd.changes.triggers.feed import TriggerFeed
from transformd.config.models import TransformConfig
from transformd.store.connections import Session
from transformd.store.definitions import Definition


def feed_for(config: TransformConfig) -> type[ChangeFeed[Any]]:
    if config.source.transform is not None:
        return ParentFeed
    return TriggerFeed if config.uses_triggers else PollingFeed if config.polls else BatchFeed


def may_have_installed(definition: Definition) -> bool:
    """Whether its feed, or an earlier config's, may have left anything in the source."""
    return bool(definition.layout.source.capture) or definition.config.uses_triggers


def uninstall(source: Session, definition: Definition, *, for_good: bool = True) -> None:
    """Remove all that. It needs no compiled plan, and so no working source table."""
    capture.remove(source, definition.layout.token, for_good=for_good)


def uninstalling_sql(definition: Definition) -> str:
    return f"DROP TABLE transformd.{capture.log_name(definition.layout.token)} CASCADE"
