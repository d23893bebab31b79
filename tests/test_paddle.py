"""opgen on Paddle's own files, against what Paddle's releases register."""

import json

import pytest

import phi_sim
from generator.commands import main
from tests.support.projects import python
from tests.support.specs import SHARED, needs_shared

pytestmark = needs_shared
PADDLE = SHARED / "paddle"


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paddle")
    for release in ("2.6.2", "3.0-dev"):
        assert (
            main(["generate", str(PADDLE / release), "-o", str(folder / release)]) == 0
        )
    return folder


def test_every_op_agrees_with_paddle(packages):
    tool, facts = SHARED / "tools/conformance.py", PADDLE / "2.6.2-facts.jsonl"
    assert python(tool, "2.6.2", facts, cwd=packages).stdout.startswith("440 of 440 ")


def test_black_and_ruff_leave_the_output_alone(packages):
    assert (
        "unchanged"
        in python("-m", "black", "--check", "--fast", ".", cwd=packages).stderr
    )
    python("-m", "ruff", "check", "--select", "F", ".", cwd=packages)


def test_the_3x_package_loads_and_says_what_an_op_lacks(packages):
    registry = phi_sim.load_ops(packages / "3.0-dev")
    assert "data_layout" in registry["sparse_batch_norm"].proto.attrs
    with pytest.raises(NotImplementedError, match="kernel 'acos' is missing"):
        registry.package.acos([0.5])


def test_the_breaks_between_the_releases(capsys):
    folders = [str(PADDLE / release) for release in ("2.6.2", "3.0-dev")]
    assert main(["diff", *folders, "--format", "json"]) == 1
    changes = json.loads(capsys.readouterr().out)
    breaks = [row for row in changes if row["verdict"] == "breaking"]
    assert {row["op"] for row in breaks if row["view"] == "program"} == {
        *("assign_value", "fc", "flatten_contiguous_range", "fusion_gru", "histogram"),
        *(
            "fusion_seqexpand_concat_fc",
            "multi_encoder_xpu",
            "rms_norm",
            "tensor_unfold",
        ),
    }
