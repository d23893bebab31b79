import pytest

from tests.support.specs import assert_one_finding, edited, findings


def history(*actions):
    """One checkpoint for each action."""
    checkpoints = (
        f"  - {{checkpoint : a, action : [{{{action}, comment : b}}]}}\n"
        for action in actions
    )
    return edited(
        "op_version", "", "- op : blend\n  version :\n" + "".join(checkpoints)
    )


@pytest.mark.parametrize(
    ("action", "word", "message"),
    [
        ("add_attr : axis", "axis", "which `blend_v2` lacks"),
        ("add_input : dim", "dim", "lacks"),
        ("delete_output : Out", "Out", "still has"),
    ],
)
def test_an_action_must_agree_with_the_op(action, word, message):
    assert_one_finding(history(action), "checkpoint-mismatch", word, message, "warning")


def test_only_the_last_action_on_a_name_counts():
    assert (
        findings(history("add_attr : gone", "delete_attr : gone", "add_attr : dim"))
        == []
    )


def test_a_default_must_be_cpp():
    files = history("add_attr : dim, default : False")
    assert_one_finding(files, "bad-default", "False", "did you mean `false`?")


def with_default(default):
    action = f"{{add_attr : dim, comment : Why., default : '{default}'}}"
    entry = (
        f"- op : blend\n  version :\n    - {{checkpoint : A., action : [{action}]}}\n"
    )
    return edited("op_version", "", entry)


@pytest.mark.parametrize("default", ["hello world", "hello-world", "1 2", "f(hello)"])
def test_a_default_that_is_no_cpp_value_is_refused(default):
    assert_one_finding(with_default(default), "bad-default", default, "not a C++ value")


@pytest.mark.parametrize(
    "default",
    [
        "-1",
        "1e-5f",
        'std::string("a b")',
        "std::vector<unsigned int>({1, 2})",
        "paddle::none",
    ],
)
def test_a_cpp_value_is_a_default(default):
    assert findings(with_default(default)) == []
