"""Inputs that are not free numbers stay valid when a sample is enlarged or converted."""

import numpy as np
import pytest

from phi_sim import register_kernel
from phi_sim.testing import check_op, register_reference
from tests.support.projects import load

pytestmark = pytest.mark.usefixtures("scratch_tables")

OPS = """
- op : loss
  args : (Tensor x, Tensor label)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta, param : [x]}
  kernel : {func : loss, data_type : x}
  backward : loss_grad
- backward_op : loss_grad
  forward : loss (Tensor x, Tensor label) -> Tensor(out)
  args : (Tensor x, Tensor label, Tensor out_grad)
  output : Tensor(x_grad)
  infer_meta : {func : UnchangedInferMeta, param : [x]}
  kernel : {func : loss_grad, data_type : x}
"""
X = np.array([0.5, -1.0, 2.0])


def scatter(x, label, g):
    return np.bincount(label, g, x.size)


RIGHT = {
    "probabilities": (
        lambda x, label: x * label.sum(),
        lambda x, label, g: g,
        {"x": X, "label": np.array([0.25, 0.25, 0.5])},
    ),
    "labels of 0 and 1": (
        lambda x, label: x * (label == 1),
        lambda x, label, g: g * label,
        {"x": X, "label": np.array([1.0, 0.0, 1.0])},
    ),
    "indices into integers": (
        lambda x, label: x[label],
        scatter,
        {"x": np.array([5, 7, 9]), "label": np.array([2, 0, 0])},
    ),
}


@pytest.fixture(scope="module")
def loss(tmp_path_factory):
    return load(tmp_path_factory.mktemp("spec"), OPS)["loss"]


@pytest.mark.parametrize("name", RIGHT)
def test_a_right_op_passes(loss, name):
    forward, grad, sample = RIGHT[name]
    dtypes = ["float64", "int64"] if sample["x"].dtype == int else ["float64"]
    register_kernel("loss", dtypes)(forward)
    register_kernel("loss_grad", dtypes)(
        lambda x, label, out_grad: np.array(grad(x, label, out_grad), x.dtype)
    )
    register_reference("loss")(forward)
    report = check_op(loss, [sample])
    assert report.passed and report.order == 1, report
