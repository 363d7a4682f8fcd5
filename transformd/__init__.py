"""Exact, incremental rollups for ordinary PostgreSQL."""

__version__ = "0.1.0"
