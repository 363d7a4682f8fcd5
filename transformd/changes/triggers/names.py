"""What a capture's objects are called."""

from dataclasses import dataclass

from transformd import sql
from transformd.changes.triggers.design import Time

EVENTS = ("insert", "update", "delete")
FILTERED = ("insert", "delete")
"""The events whose triggers have a `WHEN`. An update's would pin every column that it compares."""


@dataclass(frozen=True)
class Names:
    capture: str

    def __call__(self, part: str) -> str:
        return f"transformd.{self.prefix}{part}"

    @property
    def prefix(self) -> str:
        return f"capture_{self.capture}_"

    @property
    def trigger_prefix(self) -> str:
        return f"transformd_{self.capture}_"

    def among(self, name: str) -> str:
        """Whether a name in the catalog is one of these, in a form that its index serves."""
        return f"{name} >= '{self.prefix}' AND {name} < '{self.prefix}~'"

    def last_value(self, part: str) -> str:
        return f"pg_sequence_last_value('{self(part)}')"


def watermark(time: Time) -> str:
    return f"watermark_{time.key}"


def row_type(times: tuple[Time, ...]) -> str:
    return f"times_{sql.digest(*(time.key for time in times))[:6]}"


def filter_type(times: tuple[Time, ...], event: str) -> str:
    return f"{row_type(times)}_{event}"
