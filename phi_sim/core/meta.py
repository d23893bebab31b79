"""Where the pickles of version 0.1.0 look for nested data and metas."""

from phi_sim.values.meta import NestedArray as NestedArray
from phi_sim.values.meta import TensorMeta as TensorMeta
