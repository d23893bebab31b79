import numpy as np

from phi_sim.testing import register_samples

X = np.array([1.0, 2.0, 3.0, 4.0])

for op in "reverse", "twice_unknown", "twice_in_int", "overrun":
    register_samples(op)(lambda: [{"x": X}])
for op in "tanh", "cos", "exp", "sin":
    register_samples(op)(lambda: [{"x": X / 4}])
register_samples("head_ignores_tensor")(lambda: [{"x": X, "count": 3}])
register_samples("jitter", random=True)(lambda: [{"x": X}])
register_samples("endless")(lambda: [{"x": X}, {"x": X[:1]}])


@register_samples("segment_max")
def segment_max():
    yield {"x": X, "ids": np.array([0, 0, 1, 2]), "segments": 3}


# With another `dim`, Paddle's kernel reads a size out of bounds.
@register_samples("write_at", derive=False)
def write_at():
    yield {"x": X[None], "at": np.array([[2]]), "what": np.array([[7.0]]), "dim": 1}
