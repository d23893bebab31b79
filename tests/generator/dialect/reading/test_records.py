import pytest

from tests.support.specs import assert_one_finding, edited, findings

VERSION = "- op : blend\n  version :\n  - checkpoint : Why.\n    action :\n"


@pytest.mark.parametrize(
    ("file", "old", "new", "code", "word", "message"),
    [
        ("ops", "optional", "optinal", "unknown-key", "optinal", "mean `optional`?"),
        ("ops", "backward :", "backwards :", "unknown-key", "backwards", "`backward`"),
        ("ops", "- op :", "- opp :", "unknown-key", "opp", "did you mean `op`?"),
        ("ops", "    data_type", "    dtyp", "unknown-key", "dtyp", "`dtyp`"),
        (
            "ops",
            "    data_type",
            "  data_type",
            "misplaced-key",
            "data_type",
            "`kernel`",
        ),
        (
            "ops",
            "  optional",
            "    optional",
            "misplaced-key",
            "optional",
            "at the top",
        ),
        ("ops", "", "  inputs : {x : X}\n", "misplaced-key", "inputs", "op_compat"),
        ("ops", "", "  optional : x\n", "duplicate-key", "optional", "twice"),
        ("ops", "  output : Tensor(out)\n", "", "missing-key", "blend", "`output`"),
        ("ops", "    func : blend\n", "", "missing-key", "kernel", "`func`"),
        ("ops", "optional : mask", "optional : {a : b}", "wrong-shape", "{", "names"),
        ("ops", "func : blend\n", "func :\n", "wrong-shape", "func", "nothing"),
        ("ops", "backward : blend_grad", "backward : [a]", "wrong-shape", "[", "list"),
        ("op_compat", "outputs", "output", "unknown-key", "output", "`outputs`"),
        ("op_compat", "tensor_name", "tensor_nam", "unknown-key", "tensor_nam", "mean"),
        ("op_compat", ": int\n", ": int64\n", "unknown-type", "int64", "`int64_t`"),
        ("op_compat", "{x : X, mask : Mask}", "[X]", "wrong-shape", "[", "a mapping"),
        ("op_compat", "out : Out", "out : O t", "invalid-name", "O t", "valid name"),
        ("op_compat", "bool use_fast = false", "bool a", "malformed-value", "a", "`=`"),
        (
            "op_compat",
            "tensor_name : Dims",
            "support_tensor : maybe",
            "wrong-shape",
            "maybe",
            "true or false",
        ),
        (
            "op_version",
            "",
            VERSION + "    - {add_atr : dim, comment : b}\n",
            "unknown-key",
            "add_atr",
            "`add_attr`",
        ),
        (
            "op_version",
            "",
            VERSION + "    - {add_attr : dim, comment : b, default : '1); evil('}\n",
            "malformed-value",
            ")",
            "C++ expression",
        ),
    ],
)
def test_a_wrong_key_or_shape_is_reported_once(file, old, new, code, word, message):
    assert_one_finding(edited(file, old, new), code, word, message)


def test_what_paddle_ignores_is_a_warning():
    files = edited("op_compat", "data_type", "datatype")
    assert_one_finding(files, "ignored-value", "datatype", "`data_type`", "warning")
    files = edited("op_compat", "extra :\n    attrs :", "extra :")
    assert_one_finding(files, "ignored-value", "extra", "a list", "warning")


def test_the_keys_of_other_generators_are_accepted():
    keys = "  traits : a::B\n  interfaces : [c]\n  support_dygraph_mode : true\n"
    assert findings(edited("ops", "", keys)) == []


def test_their_values_are_checked_where_the_spec_alone_decides():
    files = edited("ops", "", "  support_dygraph_mode : ture\n")
    assert_one_finding(files, "wrong-shape", "ture", "true or false")
    files = edited("ops", "    param", "    local_shape : outt\n    param")
    assert_one_finding(files, "unknown-argument", "outt", "mean `out`", "warning")


def test_every_mistake_comes_in_one_sorted_run():
    files = edited(
        *("op_compat", "  outputs", "   outputs"),
        *("ops", "int axis", "int32 axis"),
        *("ops", "optional : mask", "optinal : musk"),
    )
    assert [(finding.location[:2], finding.code) for finding in findings(files)] == [
        (("op_compat.yaml", 4), "yaml-syntax"),
        (("ops.yaml", 2), "unknown-type"),
        (("ops.yaml", 10), "unknown-key"),
        (("ops.yaml", 10), "unknown-argument"),
    ]
