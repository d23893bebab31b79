"""Comparing an extension's op with Paddle's own op, in each way of running.

The expected values always come from an eager call of `paddle._C_ops`.
"""

import contextlib

import numpy as np
import paddle

from phi_sim.testing.guessing import call_of
from tests.support.extensions import converted, predictor, save, tensor


def flat(value):
    is_nested = isinstance(value, (list, tuple))
    return [leaf for item in value for leaf in flat(item)] if is_nested else [value]


def bind(arguments, tensors):
    """The arguments with each array replaced by the next tensor."""
    if isinstance(arguments, list):
        return [bind(argument, tensors) for argument in arguments]
    return next(tensors) if isinstance(arguments, np.ndarray) else arguments


def strided(array):
    """An equal tensor that is not contiguous."""
    return tensor(np.stack([array, array], -1))[..., 0]


def assert_same(found, expected, what):
    assert len(found) == len(expected), what
    for index, (one, other) in enumerate(zip(found, expected, strict=True)):
        np.testing.assert_allclose(
            one.numpy(),
            other.numpy(),
            1e-5,
            1e-12,
            True,
            f"{what} {index}",
            strict=True,
        )


def paddles_function(name):
    """`paddle._C_ops.NAME`, unless that takes other arguments than the YAML's."""
    source = call_of(name, "OP")
    return getattr(paddle._C_ops, name) if "OP" in source else eval(source)


def comparisons(package, name, arguments):
    """One for the op, and one for its in-place form if that is right in Paddle."""
    found = [Comparison(package, name, arguments)]
    if hasattr(package, f"{name}_") and hasattr(paddle._C_ops, f"{name}_"):
        # It may refuse a broadcast, or read what it has just overwritten.
        with contextlib.suppress(ValueError, RuntimeError, AssertionError):
            in_place = Comparison(package, f"{name}_", arguments)
            assert_same(in_place.outputs, found[0].outputs, "")
            found.append(in_place)
    return found


class Comparison:
    """One function of a package, on the arguments of `paddle._C_ops.NAME`.

    Each check raises AssertionError if the two differ.
    """

    def __init__(self, package, name, arguments):
        self.name, self.arguments = name, arguments
        self.arrays = [item for item in flat(arguments) if isinstance(item, np.ndarray)]
        self.ours, self.paddles = getattr(package, name), paddles_function(name)
        inputs = self._tensors()
        paddle.seed(1)
        results = self.paddles(*bind(arguments, iter(inputs)))
        results = results if isinstance(results, tuple) else (results,)
        self._present = [
            index
            for index, result in enumerate(results)
            if all(t is not None and t._is_initialized() for t in flat(result))
        ]
        self.outputs = flat([results[index] for index in self._present])
        # As `reshape_` does. A program cannot do that to the caller's tensor.
        self.changes_metas = any(
            (list(array.shape), tensor(array).dtype) != (list(x.shape), x.dtype)
            for array, x in zip(self.arrays, inputs, strict=True)
        )
        op = next((op for op in package._ops.OPS if op.name == name.rstrip("_")), None)
        returned = (
            [k for k, v in op.outputs.items() if not v.is_intermediate] if op else []
        )
        self._differentiated = [
            position
            for position, index in enumerate(self._present)
            if op and returned[index] in op.grad_outputs
        ]
        self.has_gradient = bool(self._differentiated)
        self.order = 1 + bool(self.has_gradient and op.grad_op.grad_op)  # at most 2

    def _tensors(self, learns=False):
        return [tensor(a, learns and a.dtype.kind in "fc") for a in self.arrays]

    def _function(self, op, learns=False, has_grad=True, returns_inputs=True):
        """It returns the outputs, and then the inputs as they are after the call."""
        arguments, present = self.arguments, self._present

        def function(*inputs):
            # A leaf that needs a gradient cannot change in place.
            inputs = [x.clone() for x in inputs] if learns else inputs
            with contextlib.nullcontext() if has_grad else paddle.no_grad():
                results = op(*bind(arguments, iter(inputs)))
            results = results if isinstance(results, tuple) else (results,)
            outputs = flat([results[index] for index in present])
            return outputs + [x.clone() for x in inputs if returns_inputs]

        return function

    def _compare(self, run, inputs, reference, has_inputs=True):
        paddle.seed(1)
        expected = self._function(self.paddles, returns_inputs=has_inputs)(*reference)
        paddle.seed(1)
        found = flat(run(*inputs))
        assert_same(found, expected, f"{self.name}: result")
        return found

    def check_values(self, mode):
        inputs, reference = self._tensors(), self._tensors()
        sees_inputs = not (mode == "ast" and self.changes_metas)
        function = self._function(self.ours, returns_inputs=sees_inputs)
        self._compare(converted(mode, function), inputs, reference, sees_inputs)
        expected = reference if sees_inputs else self._tensors()
        assert_same(inputs, expected, f"{self.name}: the caller's input")

    def check_strided(self):
        inputs = list(map(strided, self.arrays))
        # Some of Paddle's in-place ops fail on strided inputs, so they get plain ones.
        reference = map(tensor if self.name.endswith("_") else strided, self.arrays)
        self._compare(self._function(self.ours), inputs, list(reference))

    def check_no_grad(self, mode):
        sees_inputs = not self.changes_metas
        function = self._function(self.ours, has_grad=False, returns_inputs=sees_inputs)
        inputs, reference = self._tensors(learns=True), self._tensors()
        found = self._compare(converted(mode, function), inputs, reference, sees_inputs)
        if not self.name.endswith("_"):
            assert all(output.stop_gradient for output in found[: len(self.outputs)])

    def check_saved(self, folder):
        """Through jit.save and jit.load, and in the default predictor."""
        path = folder / self.name
        save(self._function(self.ours, returns_inputs=False), self.arrays, path)
        serve = predictor(path).run
        for run in paddle.jit.load(str(path)), lambda *inputs: serve(inputs):
            self._compare(run, self._tensors(), self._tensors(), has_inputs=False)

    def check_gradients(self, mode, order=1):
        expected = self.gradients(self.paddles, "eager", order)
        found = self.gradients(self.ours, mode, order)
        assert_same(found, expected, f"{self.name}: result or gradient")

    def gradients(self, op, mode, order):
        """The results, then each order's gradients of a sum of squares."""
        inputs = self._tensors(learns=True)
        learners = [x for x in inputs if not x.stop_gradient]
        paddle.seed(1)
        found = flat(converted(mode, self._function(op, learns=True))(*inputs))
        ends = [found[position] for position in self._differentiated]
        if self.name.endswith("_") and 0 in self._differentiated:  # so is the input
            ends.append(found[len(self.outputs)])
        for done in range(1, order + 1):
            # Paddle also gives integers a gradient, where it means nothing.
            ends = [end for end in ends if end.is_floating_point() or end.is_complex()]
            squares = [(end + 3).abs() ** 2 for end in ends if not end.stop_gradient]
            loss = sum(square.sum().astype("float64") for square in squares)
            if not (squares and learners):
                break
            if order == 1:
                loss.backward()
                grads = [x.grad for x in learners]
            else:
                grads = paddle.grad(
                    loss, learners, None, True, done < order, True, True
                )
            ends = [
                paddle.zeros_like(x) if grad is None else grad
                for x, grad in zip(learners, grads, strict=True)
            ]
            found += ends
        return found
