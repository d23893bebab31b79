import json

import pytest

from generator.commands import main
from generator.evidence.wheel import Wheel
from generator.project import load
from tests.support.cpp import registered
from tests.support.projects import run
from tests.support.specs import marked, op, write

X, OUT = "const DenseTensor& x", "DenseTensor* out"
RIGHT, STALE = f"{X}, int axis, {OUT}", f"{X}, {OUT}"
F = op(args="Tensor x, int axis")


def npu(name, parameters):
    return registered(name, parameters, "npu").replace("_KERNEL", "_PLUGIN_KERNEL")


@pytest.fixture
def check(tmp_path, monkeypatch):
    def report(plugin, paddle=None, only=(), **files):
        specs = {f"{name}.yaml": text for name, text in {"ops": F, **files}.items()}
        write(tmp_path, specs | {"npu/a.cc": plugin, "paddle/a.cc": paddle or ""})
        return load().check(plugin="npu", sources=paddle and "paddle", only=only)

    monkeypatch.chdir(tmp_path)
    return report


def codes(report):
    return [(finding.code, finding.severity) for finding in report.findings]


@pytest.mark.parametrize("paddle", [None, registered("f", RIGHT)])
def test_a_mismatch_is_an_error_in_the_plug_in_s_file(check, paddle):
    report = check(npu("f", STALE), paddle, static_ops=op("g", more="optional : z"))
    (only,) = report.findings
    assert (only.code, only.severity) == ("kernel-signature", "error")
    assert (only.location.path, marked(only.location)) == ("npu/a.cc", "FnpuKernel")
    assert (only.other.path, marked(only.other)) == ("ops.yaml", "axis")
    assert report.summary == [
        "1 plug-in kernel: 1 compared, 1 mismatched, 0 not compared",
        "not shown: 1 error, 0 warnings in the spec itself",
    ]


def test_each_back_end_is_compared(check):
    report = check(npu("f", RIGHT) + npu("f", STALE).replace("npu", "mlu"))
    assert codes(report) == [("kernel-signature", "error")]
    assert "kernel of mlu" in report.findings[0].message


def test_a_default_argument_does_not_replace_an_attribute(check):
    report = check(npu("f", f"{X}, int axis, {OUT}, bool fast = true"))
    assert codes(report) == [("kernel-signature", "error")]


def test_one_of_several_kernels_must_take_every_attribute(check):
    kernels = "func : f {dense -> dense}, f_sr {selected_rows -> dense}"
    report = check(npu("f", STALE), ops=op(args="Tensor x, int axis", kernel=kernels))
    assert codes(report) == [("kernel-signature", "error")]


@pytest.mark.parametrize(("ours", "errors"), [(STALE, 0), (RIGHT, 0), (OUT, 1)])
def test_an_entry_that_paddle_s_own_kernel_does_not_fit(check, ours, errors):
    report = check(npu("f", ours), registered("f", STALE))
    assert [finding.other.path for finding in report.findings] == [
        "paddle/a.cc"
    ] * errors
    assert report.summary[-1].endswith("does not fit its entry: f") == (ours != RIGHT)


@pytest.mark.parametrize(("ours", "errors"), [(STALE, 0), (RIGHT, 1)])
def test_of_entries_that_disagree_the_kernel_s_own_decides(check, ours, errors):
    other = op("f_dense", "Tensor x, int axis", kernel="func : f")
    assert len(check(npu("f", ours), ops=other, static_ops=op()).findings) == errors


def test_the_eager_entry_decides_before_the_static_one(check):
    files = {"ops": op("g"), "legacy_ops": F, "static_ops": op()}
    assert codes(check(npu("f", STALE), **files)) == [("kernel-signature", "error")]


def test_swapped_parameters_are_an_error_unless_paddle_has_them_too(check):
    swapped, entry = f"int b, int a, {OUT}", op(args="int a, int b")
    assert codes(check(npu("f", swapped), ops=entry)) == [("parameter-order", "error")]
    assert check(npu("f", swapped), registered("f", swapped), ops=entry).findings == []


@pytest.mark.parametrize(
    ("ours", "message"),
    [
        (STALE, "has 0 attributes, but Paddle's has 1: (axis)"),
        (
            RIGHT.replace("int", "int64_t"),
            "`int64_t axis` where Paddle's has `int axis`",
        ),
    ],
)
def test_a_kernel_without_an_entry_is_compared_with_paddle_s(check, ours, message):
    plugin = npu("f", RIGHT) + npu("f_raw", ours)
    assert check(plugin).summary[1].endswith("with --sources): f_raw")
    (only,) = check(plugin, registered("f_raw", RIGHT)).findings
    assert message in only.message and only.other.path == "paddle/a.cc"


def test_swapped_parameters_of_a_kernel_without_an_entry(check):
    paddle = registered("g", f"int a, int b, {OUT}")
    (only,) = check(npu("g", f"int b, int a, {OUT}"), paddle).findings
    assert "has `int b` where Paddle's has `int a`" in only.message
    assert check(npu("g", f"int c, int a, {OUT}"), paddle).findings == []


def test_a_plug_in_may_register_paddle_s_own_function(check, tmp_path):
    write(tmp_path, {"paddle/f.h": f"void FKernel(const Context& c, {STALE});"})
    plugin = "PD_CUSTOM_KERNEL_REGISTER(f, npu, ALL_LAYOUT, FKernel, float) {}"
    (only,) = check(plugin, registered("f", RIGHT)).findings
    assert (only.location.path, marked(only.location)) == ("npu/a.cc", "f")


def test_paddle_s_function_may_be_in_a_source_file_that_the_plug_in_includes(check):
    plugin = "PD_CUSTOM_KERNEL_REGISTER(f, npu, ALL_LAYOUT, FCPUKernel, float) {}"
    report = check(plugin, registered("f", RIGHT))
    assert report.findings == [] and "1 compared" in report.summary[0]


@pytest.mark.parametrize(
    "call",
    [
        "PD_REGISTER_PLUGIN_KERNEL(f, npu, ALL_LAYOUT, F, float)",
        "PD_REGISTER_BUILTIN_KERNEL(f, CPU, ALL_LAYOUT, F, float)",
        "PD_REGISTER_KERNEL_FOR_ALL_DTYPE(f, Custom, ALL_LAYOUT, F<CustomContext>)",
        "PD_CUSTOM_KERNEL_REGISTER(f, npu, ALL_LAYOUT, F, float)",
        "PD_CUSTOM_KERNEL_REGISTER_FOR_ALL_DTYPE(f, npu, ALL_LAYOUT, F)",
        "PD_BUILD_PHI_KERNEL(f, npu, ALL_LAYOUT, F, float)",
        "PD_BUILD_NEW_PHI_KERNEL(f, npu, ALL_LAYOUT, F, InferShape, float)",
    ],
)
def test_each_macro_that_a_plug_in_can_use(check, call):
    report = check(f"void F(const Context& c, {STALE}) {{}}\n{call} {{}}")
    assert codes(report) == [("kernel-signature", "error")]


def test_a_plug_in_may_define_an_op_of_its_own(check):
    own = "PD_BUILD_NEW_PHI_KERNEL(mine, npu, ALL_LAYOUT, Mine, InferShape, float) {}"
    report = check(npu("f", RIGHT) + own, registered("f", RIGHT))
    assert report.findings == [] and report.summary[1].endswith("own): mine")


def test_an_installed_paddle_tells_which_names_exist(check, monkeypatch):
    wheel = Wheel("3.3.1", {}, {}, frozenset(["f_raw"]))
    monkeypatch.setattr("generator.checking.evidence.installed_for", lambda *_: wheel)
    check(npu("f", RIGHT) + npu("f_raw", RIGHT) + npu("gone", RIGHT))
    (only,) = load().check(plugin="npu", paddle="python").findings
    assert only.message == "Paddle has no kernel `gone`"


@pytest.mark.parametrize("format", ["text", "json", "github", "sarif"])
def test_a_warning_fails_under_strict_in_every_format(check, capsys, format):
    check(npu("f", RIGHT) + "MY_KERNEL_REGISTER(g, npu, GKernel)")
    words = ["check", "--plugin", "npu", "--format", format]
    assert (main(words), main([*words, "--strict"])) == (0, 1)
    assert "npu/a.cc" in capsys.readouterr().out


def test_a_name_that_paddle_has_nowhere(check):
    paddle = registered("hardswish", RIGHT)
    report = check(npu("f", RIGHT) + npu("hard_swish", RIGHT), paddle)
    assert codes(report) == [("unknown-plugin-kernel", "warning")]
    assert report.findings[0].message.endswith("the nearest is `hardswish`")


def test_part_of_paddle_does_not_show_that_a_name_is_unknown(check):
    ops = F + "".join(op(name) for name in ("abs", "cos", "erf", "tan"))
    report = check(
        npu("f", RIGHT) + npu("f_raw", RIGHT), registered("f", RIGHT), ops=ops
    )
    assert report.findings == []
    assert report.summary[1].endswith("only a part of Paddle): f_raw")


@pytest.mark.parametrize("paddle", [None, registered("f", RIGHT)])
def test_without_paddle_s_kernel_the_entry_may_be_at_fault(check, paddle):
    (only,) = check(npu("f", STALE), paddle).findings
    assert ("may itself be wrong" in only.other_label) == (paddle is None)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("int axis", "index_t axis", "the type of `index_t axis` is unknown"),
        (
            "GnpuKernel,",
            "GnpuKernal,",
            "not in the sources; did you mean `GnpuKernel`?",
        ),
        ("GnpuKernel,", "phi::GKernel,", None),
    ],
)
def test_a_kernel_that_cannot_be_compared(check, old, new, message):
    plugin = npu("f", RIGHT) + npu("g", RIGHT).replace(old, new)
    report = check(plugin, ops=F + op("g", "Tensor x, int axis"))
    assert report.summary[0].endswith("1 not compared")
    assert codes(report) == [("uncompared-kernel", "warning")] * bool(message)
    assert all(message in found.message for found in report.findings)


def test_a_device_that_is_rare_in_its_folder(check):
    stray = npu("h", RIGHT).replace(" npu,", " mlu,")
    (only,) = check(npu("f", RIGHT) + npu("g", RIGHT) + stray).findings
    assert only.message.endswith("unknown device; did you mean `npu`?")


def test_an_unknown_macro_is_reported(check):
    report = check(npu("f", RIGHT) + "MY_KERNEL_REGISTER(g, npu, GKernel)")
    assert codes(report) == [("unread-registration", "warning")]
    assert report.summary[0].endswith("1 compared, 0 mismatched, 1 not compared")


@pytest.mark.parametrize("plugin", ["int a;", npu("other", RIGHT)])
def test_comparing_no_kernel_is_an_error(check, plugin):
    assert codes(check(plugin)) == [("nothing-compared", "error")]


def test_only_chooses_kernels_by_their_ops(check):
    report = check(npu("f", STALE) + npu("g", RIGHT), ops=F + op("g"), only="g")
    assert [finding.op for finding in report.findings] == ["g"]


def test_the_setting_and_since(tmp_path, monkeypatch, capsys):
    def kernels(*flags):
        code = main(["check", "--format", "json", *flags])
        rows = json.loads(capsys.readouterr().out)
        return code, [row["message"].split("`")[3] for row in rows]

    files = {"ops.yaml": F + op("g"), "npu/a.cc": npu("f", STALE) + npu("g", STALE)}
    monkeypatch.chdir(write(tmp_path, files))
    write(tmp_path, {"pyproject.toml": '[tool.opgen]\nplugin = ["npu"]'})
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com"]
    for words in (["init"], ["add", "-A"], ["commit", "-m", "Start"]):
        run(*git, *words, cwd=tmp_path)
    assert kernels() == (1, ["f"])
    assert kernels("--since", "HEAD") == (0, [])
    write(tmp_path, {"npu/a.cc": npu("f", STALE) + npu("g", RIGHT)})
    assert kernels("--since", "HEAD") == (1, ["g"])
