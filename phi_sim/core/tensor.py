"""Where the pickles of version 0.1.0 look for tensors."""

from phi_sim.eager.tensor import to_tensor as to_tensor
