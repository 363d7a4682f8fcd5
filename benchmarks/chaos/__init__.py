"""Concurrent writers and two daemons on servers that crash, with every checkpoint checked."""
