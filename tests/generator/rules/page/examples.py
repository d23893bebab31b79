"""The example of each rule, and the findings that it gives.

An example changes the project below. A comment such as `# backward.yaml` chooses the
file, which is ops.yaml at first, and may end with one of REMARKS. A YAML line replaces
the line with its key. New entries, and C++, are appended.
"""

import re
from dataclasses import replace
from pathlib import Path

import yaml

from generator.checking.evidence import gather
from generator.checking.report import presented
from generator.checking.run import Run
from generator.checking.selection import Selection
from generator.evidence.saved_models import read_models
from generator.evidence.wheel import Attribute, InstalledOp, Slot, Wheel
from generator.pipeline import analyse
from tests.support.saved_models import pir, pir_op
from tests.support.specs import config, write

SECTIONS = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text("utf-8"))
SPEC = {
    "ops.yaml": """\
- op : blend
  args : (Tensor x, Tensor y, int axis)
  output : Tensor(out)
  infer_meta : {func : BlendInferMeta}
  kernel : {func : blend}
  backward : blend_grad
""",
    "backward.yaml": """\
- backward_op : blend_grad
  forward : blend (Tensor x, Tensor y, int axis) -> Tensor(out)
  args : (Tensor x, Tensor out_grad)
  output : Tensor(x_grad)
  infer_meta : {func : BlendGradInferMeta}
  kernel : {func : blend_grad}
""",
}
METAS = """\
void BlendInferMeta(const MetaTensor& x, const MetaTensor& y, int axis, MetaTensor* out);
void BlendGradInferMeta(const MetaTensor& x, const MetaTensor& dout, MetaTensor* dx);
"""
KERNEL = """\
void BlendKernel(const Context& ctx, const DenseTensor& x, const DenseTensor& y,
                 int axis, DenseTensor* out) {}
PD_REGISTER_KERNEL(blend, CPU, ALL_LAYOUT, BlendKernel, float) {}
"""
MORE = """\
void GradKernel(const Context& ctx, const DenseTensor& x, const DenseTensor& dout,
                DenseTensor* dx) {}
PD_REGISTER_KERNEL(blend_grad, CPU, ALL_LAYOUT, GradKernel, float) {}
PD_REGISTER_KERNEL(is_blended, CPU, ALL_LAYOUT, IsBlendedKernel, float) {
  kernel->OutputAt(0).SetDataType(phi::DataType::BOOL);
}
void blend_grad(const Tensor& x, const Tensor& out_grad, Tensor* x_grad) {}
bool BlendOpInferSymbolicShape(Operation* op, InferSymbolicShapeContext* context) {
  return op->attribute<pir::Int32Attribute>("axis").data();
}
namespace pir { class SideEffectTrait : public OpTraitBase<SideEffectTrait> {}; }
"""
EVIDENCE = {
    "src/meta.h": METAS,
    "src/meta.cc": METAS.replace(";", " {}"),
    "src/blend.cc": KERNEL + MORE,
    "plugin/blend.cc": KERNEL.replace("CPU", "npu"),
    "model.json": pir(pir_op("1.blend", (1, 1), axis="0.a_i32")),
}
INSTALLED = InstalledOp(
    inputs={name: Slot(name, []) for name in "xy"},
    outputs={"out": Slot("out", [])},
    attrs={"axis": Attribute("axis", "INT", False, False, False, None)},
    extra_attrs={},
    has_grad=True,
)
KERNELS = {name: name for name in ("blend", "blend_grad")}
WHEEL = Wheel("3.0", {"blend": INSTALLED}, KERNELS, frozenset(KERNELS), {"pd_op.mix"})
REMARKS = {
    "a broken link": lambda path: path.symlink_to("absent"),
    "empty": lambda path: path.write_text(""),
    "saved as GBK": lambda path: path.write_text(path.read_text("utf-8"), "gbk"),
    "with the op pd_op.mix": lambda path: path.write_bytes(pir(pir_op("1.mix"))),
}


def write_example(folder, example):
    files, remarks = SPEC | EVIDENCE, {}
    first, *parts = re.split(r"(?m)^(?:#|//) ([\w./]+)(?:, (.*))?$\n?", example)
    for name, remark, text in [
        ("ops.yaml", None, first),
        *zip(*[iter(parts)] * 3, strict=True),
    ]:
        if text or not remark:
            files[name] = _changed(name, files.get(name, ""), text)
        if remark:
            remarks[name] = REMARKS[remark]
    write(folder, files)
    for name, change in remarks.items():
        change(folder / name)


def _changed(name, old, new):
    if name not in SPEC:
        return old + new
    keys, dash, entries = re.match(r"(?s)(.*?)(^- |\n- |\Z)(.*)", new).groups()
    for line in keys.splitlines():
        if key := re.match(r"\w+ :", line):
            old = re.sub(rf"(?m)^  {key[0]}.*\n", "", old)
        old += f"{line}\n" if line.startswith("\t") else f"  {line}\n"
    return old + dash + entries


def findings(folder, section):
    """What `opgen check` reports with the options that the section is about."""
    settings = replace(config(versions=("1", "2"), target="cpp"), spec=folder)
    if section in ("C++ sources", "Plug-ins"):
        settings = replace(settings, sources=(folder / "src",))
    if section in ("Plug-ins", "Saved models"):
        settings = replace(settings, plugin=(folder / "plugin",))
    models = [folder / "model.json"] * (section == "Saved models")
    if models:  # PIR needs Paddle 3's layout
        write(folder, {"legacy/static_ops.yaml": "[]"})
    evidence = gather(settings, None, read_models(models))
    if section in ("An installed Paddle", "Saved models"):
        evidence = replace(evidence, wheel=WHEEL)
    analysis = analyse(settings)
    run = Run(settings, analysis, evidence, Selection(analysis, ()))
    return presented(run.findings, settings)
