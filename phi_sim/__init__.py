"""A small kernel runtime that executes what opgen generates."""

from .core import *  # noqa: F403
from .framework import OpDesc, load_ops, register_signature  # noqa: F401
