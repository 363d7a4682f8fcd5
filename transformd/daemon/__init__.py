"""The service around the engine: scheduling, reloads, logs and what is known of each transform."""
