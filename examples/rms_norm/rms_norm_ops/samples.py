"""The inputs that `opgen test` starts from."""

from collections.abc import Iterator

import numpy as np

from phi_sim.testing import register_samples


@register_samples("rms_norm")
def rms_norm() -> Iterator[dict[str, object]]:
    normal = np.random.default_rng(0).standard_normal
    yield {"x": normal((2, 3, 4)), "weight": normal(4), "epsilon": 0.1}
    yield {"x": normal(5)}
    yield {"x": normal((0, 3)), "weight": normal(3)}
