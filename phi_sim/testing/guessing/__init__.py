"""Samples for an op that has none, from its declaration and its own errors."""

from .choices import call_of, has_trait
from .search import Guessed, guess_samples
from .suggestion import samples_source
from .unsafe import reason_to_skip

__all__ = [
    "Guessed",
    "call_of",
    "guess_samples",
    "has_trait",
    "reason_to_skip",
    "samples_source",
]
