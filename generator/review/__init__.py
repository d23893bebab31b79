"""Showing a model to a reviewer: `opgen explain` and `opgen diff`."""
