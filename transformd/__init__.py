"""Exact, incremental rollups for ordinary PostgreSQL."""

__version__ = "0.2.0"
