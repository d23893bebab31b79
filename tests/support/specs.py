"""A small valid spec, and ways to read it after an edit."""

from pathlib import Path
from textwrap import dedent

import pytest

from generator.config import Config
from generator.pipeline import analyse
from generator.targets import render

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(
    not (SHARED / "paddle").is_dir(), reason="Paddle's YAML is not in ../shared"
)

BLEND = {
    "ops.yaml": """\
- op : blend
  args : (Tensor x, Tensor mask, IntArray dims = {}, Scalar weight = 0.5, int axis = -1)
  output : Tensor(out)
  infer_meta :
    func : BlendInferMeta
    param : [x, dims]
  kernel :
    func : blend
    data_type : x
  optional : mask
  inplace : (x -> out)
  backward : blend_grad
""",
    "backward.yaml": """\
- backward_op : blend_grad
  forward : blend (Tensor x, Tensor mask, IntArray dims, Scalar weight, int axis) -> Tensor(out)
  args : (Tensor x, Tensor mask, Tensor out_grad, Scalar weight)
  output : Tensor(x_grad)
  infer_meta :
    func : UnchangedInferMeta
    param : [x]
  kernel :
    func : blend_grad
  optional : mask
  no_need_buffer : x
  backward : blend_double_grad

- backward_op : blend_double_grad
  forward : blend_grad (Tensor x, Tensor mask, Tensor grad_out, Scalar weight) -> Tensor(grad_x)
  args : (Tensor mask, Tensor grad_x_grad, Scalar weight)
  output : Tensor(grad_out_grad)
  optional : mask
  invoke : blend(grad_x_grad, mask, {}, weight, 0)
""",
    "op_compat.yaml": """\
- op : blend (blend_v2)
  backward : blend_grad (blend_v2_grad)
  inputs : {x : X, mask : Mask}
  outputs :
    out : Out
  attrs :
    axis : dim
  int_array :
    dims :
      data_type : int
      tensor_name : Dims
  extra :
    attrs : [bool use_fast = false]
""",
}


class MemoryFolder:
    def __init__(self, files):
        self.files = files

    def names(self):
        return list(self.files)

    def read(self, name):
        content = self.files[name]
        return content if isinstance(content, bytes) else content.encode()

    def label(self, name=""):
        return name


def edited(*edits, files=BLEND):
    """Each edit is a file's stem, the text to replace (none to append), and the new."""
    files = dict(files)
    for stem, old, new in zip(edits[::3], edits[1::3], edits[2::3], strict=True):
        text = files.get(f"{stem}.yaml", "")
        assert old in text
        files[f"{stem}.yaml"] = text.replace(old, new, 1) if old else text + new
    return files


def op(name="f", args="Tensor x", output="Tensor(out)", more="", kernel=None):
    """The entry of a forward op. `kernel` and `more` are further lines."""
    kernel = "\n    ".join((kernel or f"func : {name}").splitlines())
    more = "".join(f"  {line}\n" for line in dedent(more).splitlines())
    return (
        f"- op : {name}\n  args : ({args})\n  output : {output}\n"
        f"  infer_meta : {{func : FInferMeta}}\n  kernel :\n    {kernel}\n{more}"
    )


def grad(forward, args, output="Tensor(x_grad)", more="", name="f_grad", kernel=None):
    """The entry of a grad op. It has no kernel if `kernel` is false."""
    entry = op(name, args, output, more, kernel).replace("- op", "- backward_op")
    if kernel is False:
        entry = entry.replace(f"  kernel :\n    func : {name}\n", "")
    return f"{entry}  forward : {forward}\n"


def spec(ops, compat=None, **more):
    files = {"ops": ops, **more} | ({} if compat is None else {"op_compat": compat})
    return {f"{stem}.yaml": dedent(text) for stem, text in files.items()}


def config(**settings):
    # Outside any project, so that no [tool.black] applies.
    return Config(Path("/"), Path("/"), **settings)


def findings(files, **settings):
    return analyse(config(**settings), MemoryFolder(files)).findings


def model(files, **settings):
    found = analyse(config(**settings), MemoryFolder(files))
    assert [finding for finding in found.findings if finding.severity == "error"] == []
    return found.model


def generated(files, **settings):
    return dict(render(model(files, **settings), config(**settings)).files)


def write(folder, files=BLEND):
    for name in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(MemoryFolder(files).read(name))
    return folder


def marked(location):
    """The text that the caret stands under."""
    return location.source[location.column - 1 :][: location.width]


def assert_one_finding(files, code, word, message, severity="error", **settings):
    """One cause gives one finding, whose caret is under `word`."""
    found = findings(files, **settings)
    assert [(finding.code, finding.severity) for finding in found] == [
        (code, severity)
    ], found
    assert message in found[0].message
    assert marked(found[0].location) == word
    return found[0]
