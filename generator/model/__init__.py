"""Frozen, hashable values that describe ops. They know no YAML and no target."""
