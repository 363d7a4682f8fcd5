"""Exact, incremental rollups for ordinary PostgreSQL."""
