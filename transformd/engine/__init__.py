"""Checkpoints, builds and sweeps: merge, rebuild, publish."""
