"""Which entries each view has, and that `check` reports on each of them once."""

import pytest

from generator.lowerings import eager
from generator.pipeline import analyse
from tests.support.specs import (
    MemoryFolder,
    assert_one_finding,
    config,
    findings,
    grad,
    op,
    spec,
)

LINE = "f (Tensor x) -> Tensor(out)"
PADDLE_3 = {
    "ops.yaml": op("everywhere") + op("excluded") + op("updated"),
    "fused_ops.yaml": op("fused"),
    "sparse_ops.yaml": op("updated"),
    "legacy/ops_exclude.yaml": "- excluded",
    "legacy/static_ops.yaml": op("old"),
    "inconsistent/dygraph_ops.yaml": op("dygraph"),
    "inconsistent/static_ops.yaml": op("saved"),
    "inconsistent/update_ops.yaml": op("updated"),
}


def models(files):
    return analyse(config(), MemoryFolder(files)).models


def sets_by_op(model):
    return {resolved.api_name: resolved.set for resolved in model.ops}


def test_the_views_of_paddle_3():
    shared = {"everywhere": "main", "fused": "fused", "sparse_updated": "sparse"}
    assert {
        view: sets_by_op(view_model) for view, view_model in models(PADDLE_3).items()
    } == {
        "program": shared | {"updated": "main", "old": "static"},
        "eager": shared | {"updated": "main", "excluded": "main", "dygraph": "dygraph"},
        "pir": shared
        | {"updated": "update", "excluded": "main", "saved": "inconsistent"},
    }


def test_the_views_of_paddle_2():
    found = models(spec(op("a"), static_ops=op("b"), legacy_ops=op("b")))
    assert {view: sets_by_op(view_model) for view, view_model in found.items()} == {
        "program": {"a": "main", "b": "static"},
        "eager": {"a": "main", "b": "legacy"},
    }


def test_an_op_of_several_views_is_resolved_once():
    chains = [
        chain
        for model in models(PADDLE_3).values()
        for chain in model.chains
        if chain.head.name == "everywhere"
    ]
    assert len(chains) == 3
    assert chains[0] is chains[1] is chains[2]


@pytest.mark.parametrize("name", [name for name in PADDLE_3 if "exclude" not in name])
def test_a_mistake_in_any_op_file_is_reported_once(name):
    files = PADDLE_3 | {name: PADDLE_3[name] + "  optional : nothing\n"}
    found = assert_one_finding(files, "unknown-argument", "nothing", "not an input")
    assert found.location.path == name


def test_a_backward_may_name_a_grad_op_of_another_file_of_its_view():
    files = PADDLE_3 | {
        "ops.yaml": op(more="backward : f_grad"),
        "legacy/ops_exclude.yaml": "- f",
        "inconsistent/dygraph_backward.yaml": grad(LINE, "Tensor out_grad"),
        "inconsistent/static_backward.yaml": grad(LINE, "Tensor x, Tensor out_grad"),
    }
    assert findings(files) == []
    found = {
        view: sets_by_op(view_model).get("f_grad")
        for view, view_model in models(files).items()
    }
    assert found == {"program": None, "eager": "dygraph", "pir": "inconsistent"}


def test_two_files_of_one_view_cannot_define_one_op():
    files = PADDLE_3 | {"inconsistent/dygraph_ops.yaml": op("excluded")}
    assert_one_finding(files, "duplicate-op", "excluded", "defined twice")


def test_a_grad_op_whose_forward_op_is_written_by_hand_is_left_out():
    files = spec(op("g"), backward=grad(LINE, "Tensor out_grad"))
    assert sets_by_op(models(files)["program"]) == {"g": "main"}
    assert_one_finding(files, "unclaimed-grad", "f_grad", "not generated", "warning")


def test_an_in_place_entry_is_an_eager_op_of_its_own():
    twin = op("f", more="inplace : (x -> out)")
    files = spec(op("g", more="inplace : (x -> out)"), legacy_ops=twin + op("f_"))
    assert findings(files) == []
    functions = eager.functions(models(files)["eager"])
    assert {
        name: function.op.declared_name for name, function in functions.items()
    } == {
        **{"f": "f", "f_": "f_"},
        **{"g": "g", "g_": "g"},
    }
