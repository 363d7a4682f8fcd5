"""Ways to learn what changed in a source. Each only feeds the plan."""
