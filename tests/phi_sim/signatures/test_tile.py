import pytest

from phi_sim.framework.signature import ArgumentContext, get_signature

TENSOR, LIST, ATTRIBUTE = "RepeatTimes", "repeat_times_tensor", "repeat_times"


@pytest.mark.parametrize(
    ("op", "given", "is_runtime", "expected"),
    [
        ("tile", [TENSOR, LIST], True, TENSOR),
        ("tile", [TENSOR, LIST], False, TENSOR),
        ("tile", [LIST], True, LIST),
        ("tile", [LIST], False, ATTRIBUTE),
        ("tile", [], True, ATTRIBUTE),
        ("tile_grad", [TENSOR, LIST], False, TENSOR),
        ("tile_grad", [LIST], False, LIST),
        ("tile_grad", [], True, ATTRIBUTE),
    ],
)
def test_which_form_of_repeat_times_is_read(op, given, is_runtime, expected):
    context = ArgumentContext(dict.fromkeys(given, "dense"), is_runtime=is_runtime)
    assert get_signature(op)(context).attrs == [expected]
