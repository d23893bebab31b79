import numpy as np
import pytest

from phi_sim import register_kernel
from phi_sim.testing import check_op, register_reference
from tests.support.projects import load

OPS = """
- op : unary
  args : (Tensor x, Scalar a = 1.0, bool flag = false)
  output : Tensor(out)
  infer_meta : {func : UnchangedInferMeta, param : [x]}
  kernel : {func : unary}
  backward : unary_grad
- backward_op : unary_grad
  forward : unary (Tensor x, Scalar a = 1.0, bool flag = false) -> Tensor(out)
  args : (Tensor x, Tensor out_grad, Scalar a = 1.0, bool flag = false)
  output : Tensor(x_grad)
  infer_meta : {func : UnchangedInferMeta, param : [x]}
  kernel : {func : unary_grad}
"""


@pytest.fixture(scope="session")
def unary_op(tmp_path_factory):
    return load(tmp_path_factory.mktemp("unary"), OPS)["unary"]


@pytest.fixture
def check_unary(unary_op, scratch_tables):
    """Checks an op of one input, whose functions name the arguments that they need."""

    def given(function, **arguments):
        names = function.__code__.co_varnames[: function.__code__.co_argcount]
        return function(*(arguments[name] for name in names))

    def check(forward, grad, samples, reference=None, dtypes=("f4", "f8"), seed=0):
        @register_kernel("unary", dtypes)
        def kernel(x, a, flag):
            return np.array(given(forward, x=x, a=a, flag=flag), x.dtype)

        @register_kernel("unary_grad", dtypes)
        def grad_kernel(x, g, a, flag):
            return np.array(given(grad, x=x, g=g, a=a, flag=flag), x.dtype)

        if reference:
            register_reference("unary")(lambda **named: given(reference, **named))
        listed = [s if isinstance(s, dict) else {"x": np.array(s)} for s in samples]
        return check_op(unary_op, listed, seed=seed)

    return check
