"""`opgen diff`: what changed between two specs, and what each view makes of it."""

from .change import Change, Comparison
from .comparing import compare

__all__ = ["Change", "Comparison", "compare"]
