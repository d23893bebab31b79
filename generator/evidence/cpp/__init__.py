"""What C++ sources register and declare, read without compiling them."""

from .declarations import Function, Parameter
from .files import files_under
from .index import Index, index_of
from .registrations import EVERY_BACKEND, FLUID, Registration

__all__ = [
    "EVERY_BACKEND",
    "FLUID",
    "Function",
    "Index",
    "Parameter",
    "Registration",
    "files_under",
    "index_of",
]
