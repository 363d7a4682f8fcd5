"""Finding changes in another transform, which records them for its children."""
