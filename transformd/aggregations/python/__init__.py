"""States that Python must finish: sketches, and users' own functions."""
