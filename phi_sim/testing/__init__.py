"""The op checker behind `opgen test`, for use in pytest too.

`driver` runs the list in `checks` on a `Subject`. The subjects are in `simulated` for
phi_sim, and in `in_paddle` for Paddle. `runner` does this in worker processes.
"""

from phi_sim.samples import register_reference, register_samples, register_tolerance

from .api import assert_op, check_op, check_ops, load_project
from .checks import CHECKS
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
