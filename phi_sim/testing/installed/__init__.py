"""The ops of an installed Paddle, called as `paddle._C_ops.NAME`."""

from .subject import Entry
from .suite import InstalledSuite

__all__ = ["Entry", "InstalledSuite"]
