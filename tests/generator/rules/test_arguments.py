import pytest

from tests.support.specs import (
    assert_one_finding,
    edited,
    findings,
    generated,
    op,
    spec,
)

UNKNOWN, KIND = "unknown-argument", "wrong-argument-kind"


@pytest.mark.parametrize(
    ("old", "new", "code", "word", "message"),
    [
        ("optional : mask", "optional : musk", UNKNOWN, "musk", "mean `mask`?"),
        ("optional : mask", "optional : mask, axis", KIND, "axis", "an attribute"),
        ("[x, dims]", "[x, dimz]", UNKNOWN, "dimz", "mean `dims`?"),
        ("[x, dims]", "[x, out]", KIND, "out", "an output"),
        ("data_type : x", "data_type : z", UNKNOWN, "z", "`data_type`"),
        ("data_type : x", "data_type : dims > x", KIND, "dims", "a `DataType`"),
        ("data_type : x", "data_type : 5", UNKNOWN, "5", "not `5`"),
        ("data_type : x", "backend : place", UNKNOWN, "place", "`backend`"),
        ("data_type : x", "force_backend : axis", KIND, "axis", "a bool"),
        ("data_type : x", "param : [x, axes]", UNKNOWN, "axes", "mean `axis`?"),
        ("(x -> out)", "(x -> result)", UNKNOWN, "result", "not an output"),
        ("(x -> out)", "(axis -> out)", KIND, "axis", "an attribute"),
        ("", "  view : (z -> out)\n", UNKNOWN, "z", "`view`"),
        ("", "  intermediate : x\n", KIND, "x", "an input"),
        ("", "  no_need_buffer : out\n", KIND, "out", "an output"),
        ("", "  data_transform : {skip_transform : z}\n", UNKNOWN, "z", "not an input"),
        ("", "  infer_var_type : {out : {like : z}}\n", UNKNOWN, "z", "`like`"),
        ("blend\n    d", "b {dense -> dense}\n    d", "kernel-kinds", "b", "1 input"),
        (
            "blend\n    d",
            "b {dense, dens -> dense}\n    d",
            "unknown-type",
            "dens",
            "mean",
        ),
    ],
)
def test_a_key_must_name_an_argument_of_the_right_kind(old, new, code, word, message):
    assert_one_finding(edited("ops", old, new), code, word, message)


def test_a_name_given_twice_is_a_warning():
    files = edited("ops", "optional : mask", "optional : mask, mask")
    assert_one_finding(files, "repeated-name", "mask", "twice", "warning")


def test_under_a_hand_written_signature_an_unknown_param_is_a_warning():
    files = edited(
        *("ops", "data_type : x", "param : [x, values]"),
        *("op_compat", "", "  manual_signature : [blend]\n"),
    )
    assert_one_finding(files, UNKNOWN, "values", "`param`", "warning")


def test_an_unknown_name_in_a_size_is_a_warning():
    files = spec(op(args="Tensor[] xs", output="Tensor[](out){x.size()}"))
    assert_one_finding(files, UNKNOWN, "x", "did you mean `xs`?", "warning")


def test_params_are_compared_after_renaming():
    assert findings(edited("ops", "data_type : x", "param : [X, dims, dim]")) == []


def test_a_kernel_that_an_earlier_one_shadows_is_a_warning():
    files = spec(op(kernel="func : a {dense -> dense}, b {dense -> selected_rows}"))
    assert_one_finding(files, "kernel-kinds", "b", "never chosen", "warning")


def test_newer_keys_of_paddle_are_accepted():
    more = "python_api : {name : [lib.f]}\nsupport_tensor : [top]"
    assert findings(spec(op(args="Tensor x, Scalar top", more=more))) == []


def test_pairs_as_paddles_pir_files_write_them():
    def files(pairs):
        outputs = "Tensor(a), Tensor(b)"
        return spec(op("f", "Tensor x, Tensor y", outputs, f"inplace : {pairs}"))

    assert generated(files("(x -> a, y -> b)")) == generated(
        files("(x -> a), (y -> b)")
    )
    assert_one_finding(files("x -> a"), "malformed-value", "x", "`(x -> a)`", "warning")


def test_a_choice_that_ends_in_its_separator_is_a_warning():
    files = spec(op(kernel="func : f\nbackend : x >"))
    assert_one_finding(files, "ignored-value", ">", "no candidate", "warning")
