"""The eager front end: ops run at once, and tensors remember how they were made."""

from .autograd import grad
from .grad_mode import enable_grad, is_grad_enabled, no_grad
from .ops import EAGER, run_step

__all__ = ["EAGER", "enable_grad", "grad", "is_grad_enabled", "no_grad", "run_step"]
