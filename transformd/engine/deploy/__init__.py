"""Comparing a config with what is stored, and installing or removing its tables."""
