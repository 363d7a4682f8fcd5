"""Transform files: YAML with line numbers, and strict models."""
