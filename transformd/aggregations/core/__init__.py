"""What every aggregation is made of: states, levels, scopes and nodes."""
