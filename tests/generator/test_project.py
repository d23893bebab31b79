"""`generate` stops for a mistake only where it could reach the output."""

import pytest

from generator.errors import SpecError, UsageError
from generator.project import load
from tests.support.specs import grad, op, spec, write

BROKEN = op("broken", "Widget x")
LINE = "f (Tensor x) -> Tensor(out)"


def codes(findings):
    return [(finding.code, finding.severity) for finding in findings]


@pytest.mark.parametrize(
    "more",
    [
        {"legacy_ops.yaml": BROKEN},
        {"inconsistent/static_ops.yaml": "- [not, valid"},
        {"ops.yaml": op() + BROKEN, "legacy/ops_exclude.yaml": "- broken"},
    ],
)
def test_an_entry_of_another_view_fails_check_alone(tmp_path, more):
    project = load(write(tmp_path, spec(op()) | more), strict=True)
    assert [finding.severity for finding in project.findings()] == ["error"]
    assert list(project.generate().files) == ["f_op.py", "_registry.py", "__init__.py"]


@pytest.mark.parametrize(
    "slip",
    [
        "- op : fold\n  backward : (fold_grad) fold_v2_grad",
        "- op : fold (fold_v2",
        "- op : fold\n  inputs : [x]",
        "- op : fold\n  extra : {attrs : [bool a = 7]}",
    ],
)
@pytest.mark.parametrize("target", ["python", "cpp"])
def test_a_slip_in_the_compat_of_a_hand_written_op_is_a_warning(tmp_path, slip, target):
    project = load(write(tmp_path, spec(op("keep"), slip)), target=target)
    generated = project.generate()
    assert [(finding.severity, finding.op) for finding in generated.warnings] == [
        ("warning", "fold")
    ]
    assert project.findings() == generated.warnings
    assert "fold" not in "".join(generated.files.values())
    with pytest.raises(SpecError):
        load(write(tmp_path, spec(op("fold"), slip))).generate()


def test_such_a_slip_hides_no_error_of_a_generated_op(tmp_path):
    files = spec(op(more="backward : f_grad"), "- op : fold (fold_v2")
    with pytest.raises(SpecError, match="1 error, 1 warning"):
        load(write(tmp_path, files)).generate()


def test_a_mistake_in_a_grad_op_that_is_left_out_is_a_warning(tmp_path):
    files = spec(op("g") + grad(LINE, "Tensor out_grad", more="optional : nothing"))
    assert codes(load(write(tmp_path, files)).generate().warnings) == [
        ("unclaimed-grad", "warning"),
        ("unknown-argument", "warning"),
    ]


def test_only_the_chosen_ops_and_what_they_need_must_be_sound(tmp_path):
    invoke = grad(
        LINE, "Tensor out_grad", more="invoke : broken(out_grad)", kernel=False
    )
    files = spec(op(more="backward : f_grad") + invoke + op("g") + BROKEN)
    project = load(write(tmp_path, files))
    assert codes(project.generate(["g"]).warnings) == [("unknown-type", "warning")]
    for name in ("f", "broken"):
        with pytest.raises(SpecError, match="1 error"):
            project.generate([name])


def test_the_warnings_about_other_ops_are_left_out(tmp_path):
    ops = op("blend") + op("other", more="optional : x, x")
    project = load(write(tmp_path, spec(ops, "- op : blendd")))
    assert {found.op for found in project.generate().warnings} == {"blendd", "other"}
    assert [found.op for found in project.generate(["blend"]).warnings] == ["blendd"]


def test_an_unknown_target_in_the_settings_is_named(tmp_path):
    write(tmp_path, spec(op()) | {"pyproject.toml": '[tool.opgen]\ntarget = "rust"'})
    with pytest.raises(UsageError, match=r"opgen\] `target`: .*`rust`; known: python"):
        load(tmp_path)
