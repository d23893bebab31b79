import json
import subprocess
import sys
from importlib.util import find_spec

import pytest

from generator.commands import main
from generator.errors import UsageError
from generator.project import load
from tests.support.cpp import BLEND_CPP
from tests.support.specs import BLEND, SHARED, edited, needs_shared, op, write

SLIPS = edited(
    *("ops", "", op("mix", more="optional : z")),
    *("backward", "no_need_buffer : x", "no_need_buffer : z"),
    *("op_compat", "x : X", "z : X"),
)


def commit(folder):
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for command in (["init"], ["add", "."], [*who, "commit", "-m", "Start"]):
        subprocess.run(["git", *command], cwd=folder, check=True, capture_output=True)
    return folder


def ops_with_findings(folder, **options):
    return sorted(finding.op for finding in load(folder).check(**options).findings)


@pytest.mark.parametrize(
    ("only", "ops"),
    [
        (["mix"], ["mix"]),
        (["blend"], ["blend", "blend_grad"]),
        (["blend_v2"], ["blend", "blend_grad"]),
        (["*_grad", "m?x"], ["blend_grad", "mix"]),
    ],
)
def test_only_keeps_an_op_s_grad_ops_and_compat_entry(tmp_path, only, ops):
    assert ops_with_findings(write(tmp_path, SLIPS), only=only) == ops


def test_only_refuses_a_pattern_that_matches_nothing(tmp_path):
    with pytest.raises(UsageError, match="did you mean `blend`"):
        load(write(tmp_path)).check(only=["blnd"])


def test_only_keeps_an_error_that_may_hide_the_op(tmp_path):
    write(tmp_path, BLEND | {"op_compat.yaml": b"\xff"})
    assert ops_with_findings(tmp_path, only=["blend"]) == [""]


def test_since_follows_entries_that_moved(tmp_path):
    commit(write(tmp_path, SLIPS))
    moved = {
        "ops.yaml": "\n\n" + op("fresh", more="optional : z") + BLEND["ops.yaml"],
        "fused_ops.yaml": op("mix", more="optional : z"),
    }
    report = load(write(tmp_path, moved)).check(since="HEAD")
    assert [finding.op for finding in report.findings] == ["fresh"]
    assert report.summary == ["not shown: 3 findings that HEAD has"]


def test_since_reads_the_sources_at_the_revision_too(tmp_path):
    known = BLEND_CPP.replace("int axis", "int64_t axis")
    commit(write(tmp_path, BLEND | {"cpp/a.h": known}))
    options = {"since": "HEAD", "sources": [tmp_path / "cpp"]}
    assert ops_with_findings(tmp_path, **options) == []
    (tmp_path / "cpp/a.h").unlink()
    write(tmp_path, {"cpp/b.h": known.replace("DenseTensor* dx", "SelectedRows* dx")})
    assert ops_with_findings(tmp_path, **options) == ["blend_grad"]


def test_since_a_revision_without_the_spec_hides_nothing(tmp_path):
    commit(write(tmp_path, {"README": ""}))
    assert len(ops_with_findings(write(tmp_path, SLIPS), since="HEAD")) == 3


def test_the_summary_stays_out_of_a_machine_s_output(tmp_path, capsys):
    settings = '[tool.opgen]\nsources = ["cpp"]'
    write(tmp_path, BLEND | {"cpp/a.h": BLEND_CPP, "pyproject.toml": settings})
    assert main(["check", str(tmp_path), "--format", "json"]) == 0
    printed = capsys.readouterr()
    assert json.loads(printed.out) == []
    assert printed.err == "2 of 2 entries resolved in 1 C++ file\n"


def test_sources_that_hold_none_of_the_ops_do_not_pass_in_silence(tmp_path):
    commit(write(tmp_path, BLEND | {"a.h": ""}))
    report = load(tmp_path).check(sources=[tmp_path], since="HEAD")
    assert [finding.code for finding in report.findings] == ["nothing-compared"]
    assert report.summary[1].endswith("is not in the sources): blend, blend_grad")


@pytest.mark.parametrize("flag", ["--sources", "--paddle", "--since"])
def test_evidence_that_is_not_there_is_wrong_usage(tmp_path, capsys, flag):
    write(tmp_path)
    assert main(["check", str(tmp_path), flag, str(tmp_path / "nowhere")]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1


def test_a_folder_without_cpp_is_wrong_usage(tmp_path):
    with pytest.raises(UsageError, match="has no C"):
        load(write(tmp_path)).check(sources=[tmp_path])


@needs_shared
@pytest.mark.skipif(not find_spec("paddle"), reason="Paddle is not installed")
def test_paddle_s_own_entry_equals_its_wheel_until_it_is_edited(tmp_path):
    files = {p.name: p.read_bytes() for p in (SHARED / "paddle/2.6.2").iterdir()}
    files["ops.yaml"] = files["ops.yaml"].replace(b"int k = 1", b"int k = 2")
    report = load(write(tmp_path, files)).check(
        paddle=sys.executable, only=["kthvalue", "mode"]
    )
    (only,) = [finding for finding in report.findings if finding.severity == "error"]
    assert "defaults `k` to 1, not 2" in only.message
    assert report.summary[0].startswith("4 of 4 entries resolved in Paddle")


def test_only_keeps_a_file_that_may_hold_the_op(tmp_path):
    write(tmp_path, BLEND | {"static_op.yaml": op()})
    findings = load(tmp_path).check(only=["pd_op.blend"]).findings
    assert [finding.code for finding in findings] == ["misspelt-file"]


def test_since_names_an_entry_that_is_no_longer_resolved(tmp_path):
    commit(write(tmp_path, BLEND | {"a.h": BLEND_CPP}))
    write(tmp_path, {"a.h": BLEND_CPP.replace("int axis", "Axis axis")})
    report = load(tmp_path).check(sources=[tmp_path], since="HEAD")
    assert "resolved at HEAD, but no longer: blend" in report.summary


def test_since_takes_no_range(tmp_path):
    with pytest.raises(UsageError, match="--since takes one revision"):
        load(commit(write(tmp_path))).check(since="HEAD..HEAD")


@needs_shared
@pytest.mark.parametrize(
    "case", ["comment-in-macro", "nested-if-0", "short-context-name"]
)
def test_the_scanner_cases(case):
    folder = SHARED / "cases/scanner" / case
    report = load(folder).check(sources=folder)
    assert (report.findings, report.summary) == (
        [],
        ["1 of 1 entries resolved in 1 C++ file"],
    )


@needs_shared
def test_paddle_s_excluded_and_pir_only_ops_still_claim_their_grad_ops():
    findings = load(SHARED / "paddle/3.0-dev").findings()
    unclaimed = [finding.op for finding in findings if finding.code == "unclaimed-grad"]
    assert unclaimed == ["lod_reset_grad", "push_box_sparse", "row_conv_grad"]
