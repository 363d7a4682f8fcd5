"""Finding changes with SELECT alone."""
