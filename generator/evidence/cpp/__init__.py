"""What C++ sources register and declare, read without compiling them."""

from .declarations import Function
from .files import read_sources
from .index import Index, index_of
from .parameters import Parameter
from .registrations import Registration

__all__ = ["Function", "Index", "Parameter", "Registration", "index_of", "read_sources"]
