"""`dest.live_view`: the destination as a checkpoint would leave it at the reader's own snapshot."""
