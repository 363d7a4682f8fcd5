"""State, health and lag."""
