"""An op whose infer-meta broadcasts is tried on inputs that need it."""

import numpy as np
import pytest

from phi_sim import TensorMeta, register_infer_meta, register_kernel
from phi_sim.testing import check_op
from tests.support.projects import load

pytestmark = pytest.mark.usefixtures("scratch_tables")

OPS = """
- op : plus
  args : (Tensor x, Tensor y)
  output : Tensor(out)
  infer_meta : {func : PlusInferMeta}
  kernel : {func : plus}
  backward : plus_grad
- backward_op : plus_grad
  forward : plus (Tensor x, Tensor y) -> Tensor(out)
  args : (Tensor x, Tensor y, Tensor out_grad)
  output : Tensor(x_grad), Tensor(y_grad)
  infer_meta : {func : GeneralBinaryGradInferMeta, param : [x, y]}
  kernel : {func : plus_grad}
"""
SAMPLE = {"x": np.arange(6.0).reshape(2, 3), "y": np.ones((2, 3))}


@pytest.mark.parametrize(
    ("shape_of", "reduce", "passes"),
    [
        (np.broadcast_shapes, np.sum, True),
        (np.broadcast_shapes, np.mean, False),
        (lambda x, y: x, np.mean, True),
    ],
)
def test_a_gradient_must_be_summed_where_infer_meta_broadcasts(
    tmp_path, shape_of, reduce, passes
):
    @register_infer_meta("PlusInferMeta")
    def infer_meta(x, y):
        return TensorMeta(
            shape_of(x.shape, y.shape) if -1 not in x.shape + y.shape else (-1, -1),
            x.dtype,
        )

    @register_kernel("plus", ["float64"])
    def plus(x, y):
        return x + y

    @register_kernel("plus_grad", ["float64"])
    def plus_grad(x, y, out_grad):
        cut = [tuple(np.flatnonzero(np.equal(each.shape, 1))) for each in (x, y)]
        return tuple(reduce(out_grad, axes, keepdims=True) for axes in cut)

    report = check_op(load(tmp_path, OPS)["plus"], [SAMPLE])
    assert (report.passed, report.warnings) == (passes, ()), report
    assert passes or "with x cut to [1, 3]" in str(report)
