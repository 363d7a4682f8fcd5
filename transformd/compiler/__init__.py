"""Config and column types in, SQLAlchemy Core out. No I/O."""
