"""Aggregations that divide rows into groups."""
