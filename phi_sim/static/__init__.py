"""The static front end: ops are appended to a program, which an executor runs."""

from .backward import append_backward, gradients
from .building import (
    data,
    default_main_program,
    default_startup_program,
    program_guard,
)
from .executor import Executor
from .operator import Operator
from .program import Block, Program
from .variable import Variable

__all__ = [
    "Block",
    "Executor",
    "Operator",
    "Program",
    "Variable",
    "append_backward",
    "data",
    "default_main_program",
    "default_startup_program",
    "gradients",
    "program_guard",
]
