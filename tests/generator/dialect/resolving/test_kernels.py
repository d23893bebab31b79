import pytest

from tests.support.specs import findings, grad, model, op, spec


def kernel(files, order=0):
    return model(files).chains[0].ops[order].kernel


def names(items):
    return [item.name for item in items]


@pytest.mark.parametrize(
    ("args", "more", "candidates"),
    [
        ("Tensor like, Tensor x, Scalar s", "", ["x"]),
        ("Tensor x, Tensor like", "", ["like"]),
        ("Tensor w, Tensor x, Tensor bias", "optional : bias", ["bias", "x"]),
        ("int n", "", []),
    ],
)
def test_with_no_data_type_the_last_input_gives_the_dtype(args, more, candidates):
    found = kernel(spec(op(args=args, more=more)))
    assert (names(found.data_type), found.is_data_type_implied) == (candidates, True)


def test_the_inputs_of_an_op_that_only_programs_hold_go_by_name():
    forward = op(args="Tensor x, Tensor a", more="backward : f_grad")
    line = "f (Tensor x, Tensor a) -> Tensor(out)"
    backward = grad(line, "Tensor x, Tensor out_grad")
    assert names(kernel(spec(forward + backward), 1).data_type) == ["x"]
    assert names(kernel(spec("", static_ops=forward + backward)).data_type) == ["x"]


@pytest.mark.parametrize(
    ("file", "func", "is_tested"),
    [
        ("ops", "f {selected_rows -> dense}", False),
        ("ops", "f {nested -> dense}", True),
        ("ops", "f {dense -> dense}, g {selected_rows -> dense}", True),
        ("sparse_ops", "f {sparse_coo -> dense}", True),
        ("sparse_ops", "f", False),
    ],
)
def test_kinds_are_tested_where_paddle_tests_them(file, func, is_tested):
    assert (
        kernel({f"{file}.yaml": op(kernel=f"func : {func}")}).tests_kinds is is_tested
    )


def test_a_kernel_and_infer_meta_may_take_extra_attributes():
    ops = op(
        args="Tensor x, float p, str mode",
        kernel="func : f\nparam : [x, p, seed, mode]",
    )
    ops = ops.replace("FInferMeta", "FInferMeta, param : [x, p, seed]")
    files = spec(
        ops, "- op : f\n  extra : {attrs : [int seed = 0, bool unused = true]}"
    )
    assert findings(files) == []
    head = model(files).chains[0].head
    assert names(head.kernel.attrs) == ["p", "seed", "mode"]
    assert names(head.infer_meta.params) == ["x", "p", "seed"]
    assert names(head.attrs) == ["p", "mode"]


def test_paddles_implied_variable_types_are_in_the_model():
    files = spec(
        op("assign"), "- op : assign\n  inputs : {x : X}\n  outputs : {out : Out}"
    )
    (rule,) = model(files).chains[0].head.var_types
    assert (rule.output.name, rule.like.name) == ("Out", "X")
