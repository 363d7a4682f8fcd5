"""Aggregations over the results of other aggregations."""
