"""Writing a transform's cells and its destination."""
