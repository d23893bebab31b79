import pytest

from tests.support.specs import assert_one_finding, findings, grad, op, spec

PAIR = "f (Tensor x, Tensor y) -> Tensor(out)"


def with_grad(
    grad_args,
    param=None,
    *,
    args="Tensor x, Tensor y",
    output="Tensor(out)",
    grad_output="Tensor(y_grad)",
    meta="FInferMeta",
    more="",
    compat="[]",
):
    ops = op("f", args, output, f"backward : f_grad\n{more}").replace(
        "FInferMeta", meta
    )
    backward = grad(f"f ({args}) -> {output}", grad_args, grad_output)
    if param:
        backward = backward.replace("FInferMeta", f"GInferMeta, param : {param}")
    return spec(ops + backward, compat)


@pytest.mark.parametrize(
    ("args", "param", "word", "message"),
    [
        (
            "Tensor x, Tensor y, Tensor out_grad",
            "[y]",
            "y",
            "reads `x` in place of `y`",
        ),
        ("Tensor out_grad", "[out_grad, out_grad]", "out_grad", "reads nothing"),
        ("Tensor out_grad, int a = 0, int b = 0", "[out_grad, b]", "b", "reads `a`"),
    ],
)
def test_infer_meta_reads_the_kernel_s_arguments(args, param, word, message):
    assert_one_finding(
        with_grad(args, param), "infer-meta-order", word, message, "note"
    )


@pytest.mark.parametrize(
    "files",
    [
        with_grad("Tensor y, Tensor x, Tensor out_grad", "[y]"),
        with_grad("Tensor out, Tensor out_grad", "[out_grad]"),
        with_grad("Tensor y, Tensor out_grad", "[out_grad]"),
        with_grad("Tensor x, Tensor out_grad", "[out_grad]", meta="UnchangedInferMeta"),
        with_grad(
            "Tensor x, Tensor y, Tensor out_grad",
            "[y]",
            compat="- op : f\n  backward : f_grad\n  manual_signature : [f_grad]",
        ),
    ],
)
def test_reading_a_tensor_that_is_alike_is_harmless(files):
    assert findings(files) == []


def test_a_kernel_param_in_another_order_than_args():
    files = spec(
        op(args="Tensor x, int a, int b", kernel="func : f\nparam : [x, b, a]")
    )
    assert_one_finding(files, "kernel-param-order", "param", "(a, b)", "note")


def test_a_required_output_over_an_optional_input():
    def files(optional):
        more = f"optional : {optional}\ninplace : (y -> y_out)"
        return spec(op("f", "Tensor x, Tensor y", "Tensor(out), Tensor(y_out)", more))

    assert_one_finding(files("y"), "inplace-optional", "y_out", "optional `y`", "note")
    assert findings(files("y, y_out")) == []


def test_a_higher_grad_op_that_requires_two_gradients():
    def files(more):
        ops = op("f", "Tensor x, Tensor y", more="backward : f_grad")
        outputs = "Tensor(x_grad), Tensor(y_grad)"
        ops += grad(PAIR, "Tensor out_grad", outputs, "backward : f_twice")
        line = "f_grad (Tensor dout) -> Tensor(dx), Tensor(dy)"
        args = "Tensor dx_grad, Tensor dy_grad"
        return spec(ops + grad(line, args, "Tensor(dout_grad)", more, "f_twice"))

    assert_one_finding(files(""), "required-gradients", "dx_grad", "`dy_grad`", "note")
    assert findings(files("optional : dx_grad, dy_grad")) == []


def test_a_list_gradient_needs_its_empty_places():
    def files(compat):
        return with_grad(
            "Tensor out_grad",
            args="Tensor[] y",
            grad_output="Tensor[](y_grad){1}",
            compat=compat,
        )

    assert_one_finding(files("[]"), "list-gradient-shifts", "y_grad", "shift", "note")
    kept = "- op : f\n  backward : f_grad\n  drop_empty_grad : [y_grad]"
    assert findings(files(kept)) == []


@pytest.mark.parametrize(
    ("outputs", "reads", "more", "is_reported"),
    [
        ("Tensor(side)", "", "", True),
        ("Tensor(side)", ", Tensor side", "", True),
        ("Tensor(side)", ", Tensor side_grad", "", False),
        ("Tensor(side)", "", "intermediate : side", False),
        ("Tensor(side)", "", "optional : side", False),
        ("Tensor(indices)", "", "", False),
        ("Tensor(side), Tensor(mask)", "", "", True),
        ("Tensor(side), Tensor(mask)", ", Tensor side", "", False),
    ],
)
def test_an_output_whose_gradient_is_not_taken(outputs, reads, more, is_reported):
    output = f"Tensor(out), {outputs}"
    files = with_grad(f"Tensor out_grad{reads}", output=output, more=more)
    found = [
        (finding.code, "`side_grad`" in finding.message) for finding in findings(files)
    ]
    assert found == [("ignored-gradient", True)] * is_reported


def test_a_dtype_that_is_an_int():
    files = spec(op(args="Tensor x, int dtype, int size_of_dtype"))
    assert_one_finding(files, "integer-dtype", "dtype", "`DataType`", "note")


def test_an_in_place_op_s_compat_entry_needs_its_legacy_name():
    def files(name):
        return spec(op("f_", kernel="func : f"), f"- op : {name}\n  inputs : {{x : X}}")

    assert_one_finding(files("f_"), "inplace-compat-name", "f_", "`f_ (f)`", "note")
    assert findings(files("f_ (f)")) == []
