"""Instants, durations, zones, rounding and ranges."""
