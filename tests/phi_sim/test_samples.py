import inspect

import numpy as np
import pytest

import phi_sim
from generated._registry import registry
from phi_sim.samples import reference_of, samples_of
from phi_sim.testing import register_reference, register_tolerance

OPS = [name for name in registry.package.__all__ if not name.endswith("_")]


def info_of(name):
    return next(info for info in registry.values() if info.name == name)


def parameters(function):
    return list(inspect.signature(function).parameters)


@pytest.mark.parametrize("name", OPS)
def test_each_built_in_op_agrees_with_its_reference_on_its_samples(name):
    function, info = getattr(registry.package, name), info_of(name)
    reference, samples = reference_of(info), samples_of(info)
    assert parameters(reference) == parameters(function)
    assert samples
    for sample in samples:
        expected = reference(**sample)
        if isinstance(sample.get("x"), phi_sim.NestedArray):
            sample = {**sample, "x": phi_sim.nested_tensor(sample["x"].members)}
        actual = function(**sample)
        if not isinstance(actual, list):
            actual, expected = [actual], [expected]
        for ours, theirs in zip(actual, expected, strict=True):
            np.testing.assert_allclose(ours.numpy(), theirs, rtol=1e-6, strict=True)


def test_the_decorator_needs_a_name():
    with pytest.raises(TypeError, match=r'write @register_reference\("NAME"\)'):
        register_reference(np.sin)


def test_a_second_reference_is_refused(scratch_tables):
    register_reference("wave")(lambda x: x)
    with pytest.raises(ValueError, match="the reference of 'wave' is already"):
        register_reference("wave")(lambda x: -x)


@pytest.mark.parametrize("given", [{}, {"rtol": -1}, {"atol": "1e-3"}])
def test_a_tolerance_needs_a_number(given):
    with pytest.raises(ValueError, match="as a number that is not negative"):
        register_tolerance("wave", **given)
