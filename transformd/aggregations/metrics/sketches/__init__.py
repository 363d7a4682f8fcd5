"""The stored forms of sketches, and all work on them. Import these late: numpy loads slowly."""
