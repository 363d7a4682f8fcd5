"""`select`: a query in PostgreSQL's own grammar, taken apart into keys, aggregates and formulas.

Import it only where a query is met, as loading the parser takes a while.
"""
