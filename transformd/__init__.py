"""Exact, incremental rollups for ordinary PostgreSQL."""

from typing import TYPE_CHECKING

from transformd.errors import Invalid, TransformdError

if TYPE_CHECKING:
    from transformd.client import Client

__all__ = ["Invalid", "TransformdError", "connect"]
__version__ = "0.3.0"


def connect(url: str | None = None) -> "Client":
    """With no URL, it goes by `TRANSFORMD_DATABASE_URL`, or else by libpq's `PG*` variables."""
    from transformd.client import Client  # here, so that importing the package stays quick

    return Client(url)
