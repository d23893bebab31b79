"""What C++ sources register and declare, read without compiling them."""

from .declarations import Function
from .files import read_sources
from .index import Index, index_of
from .mentions import Mention, Place, functions_of, mentions_of, places_of
from .parameters import Parameter
from .registrations import Registration

__all__ = [
    "Function",
    "Index",
    "Mention",
    "Parameter",
    "Place",
    "Registration",
    "functions_of",
    "index_of",
    "mentions_of",
    "places_of",
    "read_sources",
]
