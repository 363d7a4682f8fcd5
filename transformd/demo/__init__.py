"""A private PostgreSQL and a stream of reviews."""
