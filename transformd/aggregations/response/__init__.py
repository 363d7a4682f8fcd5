"""How values and keys are shown in a search response."""
