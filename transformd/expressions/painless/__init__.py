"""One Painless expression, parsed and compiled to typed SQL."""
