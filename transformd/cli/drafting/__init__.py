"""Writing the configs that `init` prints."""
