"""What C++ sources register and declare, read without compiling them."""

from .declarations import Function, Parameter
from .files import files_under
from .index import Index, index_of
from .registrations import Registration

__all__ = [
    "Function",
    "Index",
    "Parameter",
    "Registration",
    "files_under",
    "index_of",
]
