"""`opgen diff`: reading two specs, and comparing their models in each view."""

from .specs import compare, compare_sides

__all__ = ["compare", "compare_sides"]
