"""The eager front end: ops run at once, and tensors remember how they were made."""

from .autograd import grad
from .front_end import EAGER, run_step
from .grad_mode import enable_grad, is_grad_enabled, no_grad

__all__ = ["EAGER", "enable_grad", "grad", "is_grad_enabled", "no_grad", "run_step"]
