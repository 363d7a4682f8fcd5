"""One checkpoint: poll, plan, apply, finish."""
