"""One file for each aggregation or close family: its options, states and outputs."""
