"""Dates as Elasticsearch takes them."""

from datetime import UTC, datetime

from transformd.time.instants import MILLISECOND, from_datetime
from transformd.time.zones import Zone


def parse_date(text: str | int, zone: Zone, now: int | None) -> int:
    """`zone` is for a date that names none. With no `now`, a date relative to it is refused."""
    if isinstance(text, int):
        return text * MILLISECOND
    moment = datetime.fromisoformat(text)
    if moment.tzinfo:
        return from_datetime(moment)
    return zone.from_local(from_datetime(moment.replace(tzinfo=UTC)))
