import pytest

import phi_sim
from generator.commands import main
from tests.support.projects import python
from tests.support.specs import assert_one_finding, edited, grad, op, spec, write

VERSIONS = ("v2.0", "v2.1", "v2.10")
RANGED = spec(
    op("always")
    + op("f", more="versions : [v2.1, newest]\nbackward : f_grad")
    + grad("f (Tensor x) -> Tensor(out)", "Tensor out_grad")
    + op("g", more="versions : [oldest, v2.1]")
    + op("g", "Tensor[] x, int[] k = {}", more="versions : v2.10"),
    "- op : always (always_v2)\n  versions : [v2.10, newest]\n",
) | {"pyproject.toml": f"[tool.opgen]\nversions = {list(VERSIONS)}\n"}


@pytest.mark.parametrize(
    ("flags", "types", "attrs"),
    [
        (["--framework-version", "v2.0"], ["always", "g"], []),
        (["--framework-version", "v2.1"], ["always", "f", "f_grad", "g"], []),
        (["--framework-version", "v2.10"], ["always_v2", "f", "f_grad", "g"], ["k"]),
        ([], ["always_v2", "f", "f_grad", "g"], ["k"]),
    ],
)
def test_each_selection_imports_and_uses_all_that_it_imports(
    tmp_path, flags, types, attrs
):
    assert main(["generate", str(write(tmp_path, RANGED)), "--strict", *flags]) == 0
    registry = phi_sim.load_ops(tmp_path / "generated")
    assert sorted(registry) == types
    assert list(registry["g"].proto.attrs) == attrs
    python("-m", "ruff", "check", "--select", "F", "generated", cwd=tmp_path)


def test_a_dropped_op_is_not_called_unknown(tmp_path, capsys):
    words = [
        "explain",
        "f",
        str(write(tmp_path, RANGED)),
        "--framework-version",
        "v2.0",
    ]
    assert main(words) == 2
    assert "this framework version drops it" in capsys.readouterr().err


def test_an_unknown_selection_is_wrong_usage(tmp_path, capsys):
    assert (
        main(["check", str(write(tmp_path, RANGED)), "--framework-version", "v3"]) == 2
    )
    assert "v2.0, v2.1, v2.10" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("bounds", "word", "message"),
    [
        ("[v2.2, newest]", "v2.2", "not among"),
        ("[v2.1, v2.0]", "v2.1", "reversed"),
        ("[v2.0, v2.1, newest]", "newest", "third"),
    ],
)
def test_bad_bounds(bounds, word, message):
    files = spec(op(more=f"versions : {bounds}"))
    assert_one_finding(files, "bad-version-range", word, message, versions=VERSIONS)


def test_a_kept_op_that_needs_a_dropped_one():
    files = edited("backward", "  no_need", "  versions : [v2.1, newest]\n  no_need")
    message = "which version v2.0 drops"
    assert_one_finding(
        files, "dropped-dependency", "blend_grad", message, versions=VERSIONS
    )


def test_definitions_whose_ranges_overlap():
    files = spec(
        op(more="versions : [v2.0, v2.1]") + op(more="versions : [v2.1, newest]")
    )
    assert_one_finding(files, "duplicate-op", "f", "twice", versions=VERSIONS)
