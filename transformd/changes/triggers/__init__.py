"""Finding changes by triggers, which log those that no window would show."""
