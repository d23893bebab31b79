"""`opgen diff`: what changed between two models, and what it means in each view."""

from .change import Change, Comparison

__all__ = ["Change", "Comparison"]
