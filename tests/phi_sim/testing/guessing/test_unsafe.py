import pytest

from phi_sim.testing.guessing import reason_to_skip
from phi_sim.testing.subject import Declaration, Parameter


@pytest.mark.parametrize(
    ("name", "attribute", "kernel", "reason"),
    [
        ("c_concat", "axis", "", "other processes"),
        ("send_v2", "axis", "", "other processes"),
        ("average", "ring_id", "", "other processes"),
        ("average", "axis", "all_reduce", "other processes"),
        ("lookup", "endpoints", "", "other processes"),
        ("save_combine", "axis", "", "files"),
        ("snapshot", "output_dir", "", "files"),
        ("enable_checks", "axis", "", "global settings"),
    ],
)
def test_an_op_with_side_effects_is_skipped(name, attribute, kernel, reason):
    op = Declaration(name, (Parameter(attribute, "str"),), ("out",))
    assert reason in reason_to_skip(op, [kernel])


@pytest.mark.parametrize("name", ["send_u_recv", "matrix_rank", "gather", "spread"])
def test_a_similar_name_or_a_tensor_is_no_reason(name):
    op = Declaration(name, (Parameter("path", "Tensor"),), ("out",))
    assert reason_to_skip(op) is None
