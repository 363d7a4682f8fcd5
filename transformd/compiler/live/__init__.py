"""What a checkpoint would do to the destination, as one query that writes nothing."""
