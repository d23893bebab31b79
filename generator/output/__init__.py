"""The one place that compares, writes and removes generated files."""

from .files import Change, apply, compare

__all__ = ["Change", "apply", "compare"]
