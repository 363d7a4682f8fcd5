"""Connections, the source catalog, and what the transformd schema holds."""
