"""The op checker behind `opgen test`, for use in pytest too.

`subject` is the interface through which an op and its gradients are run. `results` and
`gradients` judge the numbers through it alone, so they serve any runtime;
`kernel_checks`, `agreement` and `implementation` look inside phi_sim.
"""

from phi_sim.samples import register_reference, register_samples, register_tolerance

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
    "register_tolerance",
    "support_table",
]
