"""Fields, queries and scripts, as SQL expressions."""
