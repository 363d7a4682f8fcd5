"""How far a transform has come, and what follows from that. No I/O."""
