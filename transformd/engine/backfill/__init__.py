"""Reading many buckets again in short transactions: builds and the sweep."""
