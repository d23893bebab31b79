"""The hand-written Python parts of rms_norm."""

from phi_sim import Library

library = Library("rms_norm_ops")
