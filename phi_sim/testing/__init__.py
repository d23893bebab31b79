"""The op checker behind `opgen test`, for use in pytest too."""

from phi_sim.samples import register_reference, register_samples

from .checker import CHECKS, assert_op, check_op, check_ops
from .project import load_project
from .report import Failure, Report
from .support import support_table

__all__ = [
    "CHECKS",
    "Failure",
    "Report",
    "assert_op",
    "check_op",
    "check_ops",
    "load_project",
    "register_reference",
    "register_samples",
    "support_table",
]
