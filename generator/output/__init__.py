"""The one place that compares, writes and removes generated files."""

from .files import Change, Output, apply, compare, header

__all__ = ["Change", "Output", "apply", "compare", "header"]
