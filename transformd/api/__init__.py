"""The HTTP API: routes, their guards, Prometheus metrics and the status page."""
