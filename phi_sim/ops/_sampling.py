"""Arrays for the samples of the built-in ops."""

from __future__ import annotations

import numpy as np

from phi_sim.core import Array
from phi_sim.samples import Samples


def uniform(*shape: int, seed: int = 0) -> Array:
    """Numbers from 0.5 to 9.5, which every dtype holds. The same on each call."""
    return np.asarray(np.random.default_rng([seed, *shape]).uniform(0.5, 9.5, shape))


def broadcast_pairs() -> Samples:
    yield {"x": uniform(2, 3), "y": uniform(2, 3, seed=1)}
    yield {"x": uniform(2, 1), "y": uniform(3)}
    yield {"x": uniform(), "y": uniform(0, 2)}
