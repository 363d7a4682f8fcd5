"""Aggregations that give a value for each group. One file for each, or for a close family."""
