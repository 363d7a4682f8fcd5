"""What ends a bucket's life, and the brake that guards against a purge."""
