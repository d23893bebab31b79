"""Every key of the dialect reaches the model, and has its values checked."""

import json
import re
from copy import deepcopy

import pytest
import yaml

from generator.dialect.reading import entries
from generator.pipeline import analyse
from tests.support.specs import MemoryFolder, config

# A new key needs a use here.
EVERY_KEY = {
    "ops.yaml": """\
- op : pick
  args : (Tensor x, Tensor y, Scalar k, IntArray n, bool on_cpu)
  output : Tensor(out), Tensor(rest)
  doc : Pick some.
  infer_meta :
    {func : PickInferMeta, param : x, spmd_rule : A, local_shape : x, global_shape : x}
  kernel :
    func : pick
    param : [x, k]
    data_type : x
    backend : x
    layout : x
    force_backend : on_cpu
  optional : y
  intermediate : rest
  inplace : (x -> out)
  view : (y -> rest)
  no_need_buffer : y
  data_transform : {skip_transform : x, support_trans_dtype : y}
  infer_var_type : {out : {like : x, selected_rows_if : on_cpu}}
  support_tensor : k
  traits : A
  interfaces : A
  support_dygraph_mode : true
  python_api : A
  backward : pick_grad
- op : old
  args : (Tensor x, Tensor y, Scalar k, IntArray n, bool on_cpu)
  output : Tensor
  invoke : pick(x, y, k, n, on_cpu)
- op : gone
  args : (Tensor x, Tensor y, Scalar k, IntArray n, bool on_cpu)
  output : Tensor
  invoke : pick(x, y, k, n, on_cpu)
  versions : [v1, v1]
- backward_op : pick_grad
  forward : pick (Tensor x, Tensor y, Scalar k, IntArray n, bool on_cpu) -> Tensor(out), Tensor(rest)
  args : (Tensor out_grad)
  output : Tensor(x_grad)
  infer_meta : {func : UnchangedInferMeta}
  kernel : {func : pick_grad}
  composite : pick_grad(out_grad, x_grad)
""",
    "op_compat.yaml": """\
- op : pick
  backward : pick_grad
  inputs : {x : X}
  outputs : {out : Out}
  attrs : {k : K}
  scalar : {k : {data_type : int, support_tensor : true, tensor_name : KT}}
  int_array :
    n : {data_type : int, support_tensor : true, tensor_name : N, tensors_name : Ns}
  extra : {attrs : [bool fast = false], inputs : y, outputs : rest}
  drop_empty_grad : x_grad
  complex_promote : [X, y]
  get_expected_kernel_type : {pick : PickKernelType}
  manual_signature : pick_grad
- op : old (older)
  versions : [v1, v1]
""",
    "op_version.yaml": """\
- op : pick
  version :
    - checkpoint : All that can change.
      action :
        - {add_attr : K, comment : Why., default : "1"}
        - {add_input : X, comment : Why.}
        - {add_output : Out, comment : Why.}
        - {modify_attr : n, comment : Why.}
        - {delete_attr : a, comment : Why.}
        - {delete_input : b, comment : Why.}
        - {delete_output : c, comment : Why.}
        - {fix_bug : What., comment : Why.}
""",
}
TABLES = {
    "ops.yaml": (entries.OP, entries.BACKWARD_OP),
    "op_compat.yaml": (entries.COMPAT,),
    "op_version.yaml": (entries.VERSION,),
}
# Their values are prose, names that the author chooses, or names in C++.
ANY_VALUE = {
    "ops.yaml": {"doc", "infer_meta.func", "kernel.func", "composite"}
    | {"traits", "interfaces", "python_api", "infer_meta.spmd_rule"},
    "op_compat.yaml": {"scalar.tensor_name", "int_array.tensor_name"}
    | {"int_array.tensors_name"},
    "op_version.yaml": {"version.checkpoint", "version.action.comment"}
    | {f"version.action.delete_{part}" for part in ("attr", "input", "output")}
    | {"version.action.fix_bug"},
}


def paths(reader):
    for key, below in reader.inner_keys().items():
        yield from [f"{key}.{path}" for path in paths(below)] or [key]


KEYS = sorted(
    {(name, path) for name in TABLES for table in TABLES[name] for path in paths(table)}
)
TREES = {name: yaml.load(text, yaml.BaseLoader) for name, text in EVERY_KEY.items()}


def holders(node, path):
    """The mappings that have the last key of the path, below the others."""
    key, _, rest = path.partition(".")
    if isinstance(node, dict) and key in node:
        yield from holders(node[key], rest) if rest else [node]
    elif isinstance(node, list):
        for item in node:
            yield from holders(item, path)
    elif isinstance(node, dict) and len(node) == 1:  # by an argument's name
        yield from holders(*node.values(), path)


def analysed(name="", path="", change=None):
    trees = deepcopy(TREES)
    if change:
        holder = next(holders(trees[name], path), None)
        assert holder, f"use `{path}` in EVERY_KEY"
        change(holder, path.rpartition(".")[2])
    files = {name: json.dumps(tree) for name, tree in trees.items()}
    return analyse(config(versions=("v1", "v2")), MemoryFolder(files))


def misspell(holder, key):
    text = json.dumps(holder[key])
    holder[key] = json.loads(re.sub(r"\w+", r"\g<0>q", text, count=1))


def test_the_spec_of_every_key_is_valid():
    assert analysed().findings == []


@pytest.mark.parametrize(("name", "path"), KEYS)
def test_every_key_reaches_the_model(name, path):
    assert analysed(name, path, dict.pop).model.chains != analysed().model.chains


@pytest.mark.parametrize(("name", "path"), KEYS)
def test_a_misspelled_value_is_reported_unless_any_value_is_allowed(name, path):
    findings = analysed(name, path, misspell).findings
    assert bool(findings) == (path not in ANY_VALUE[name])
