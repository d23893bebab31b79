"""A generated package's ops, and the hand-written functions that they find."""
