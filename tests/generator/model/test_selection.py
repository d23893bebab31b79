import pytest

from generator.errors import UsageError
from generator.model.selection import find_chain, matching_chains, only
from tests.support.specs import grad, model, op, spec

LINE = "f (Tensor x) -> Tensor(out)"
FILES = spec(
    op(more="backward : f_grad")
    + grad(LINE, "Tensor out_grad", more="invoke : g(out_grad)", kernel=False)
    + op("g")
    + op("other"),
    "- op : g (g_v2)\n",
    sparse_ops=op("g"),
)


def test_only_keeps_what_the_grad_ops_invoke():
    assert [c.head.type for c in only(model(FILES), ["f"]).chains] == ["f", "g_v2"]


@pytest.mark.parametrize(
    ("name", "type"),
    [("g", "g_v2"), ("g_v2", "g_v2"), ("sparse_g", "sparse_g"), ("f_grad", "f")],
)
def test_an_op_is_found_by_any_of_its_names(name, type):
    assert find_chain(model(FILES), name).head.type == type


def test_a_near_miss_gets_a_suggestion():
    with pytest.raises(UsageError, match="did you mean `other`"):
        find_chain(model(FILES), "othre")


def test_a_pattern_finds_several():
    assert [c.head.type for c in matching_chains(model(FILES), "[fo]*")] == [
        "f",
        "other",
    ]
