"""A new YAML key, or a new field of the model, cannot be forgotten."""

import dataclasses

import pytest

from generator.dialect.reading import entries
from generator.explaining import find_subjects
from generator.model import compat, ops, python_api, signatures
from generator.model.names import VIEWS
from generator.review import explain
from generator.review.facts import field_names
from generator.review.fields import FIELDS
from tests.support.comparing import compared
from tests.support.specs import BLEND, MemoryFolder, config, edited, findings

# The records that one function prints or compares whole. To add a field to one of them,
# first make that function handle it.
PRINTED_WHOLE = {
    ops.Action: "kind subject comment default",
    ops.Chain: "ops",
    ops.Checkpoint: "note actions",
    ops.Composite: "func arguments terms",
    ops.Delegation: "target arguments",
    ops.DTypeOf: "source of",
    ops.Literal: "text value kind",
    ops.Model: "chains left_out compat hand_written dropped unread is_whole is_3x"
    " python_api",
    ops.OtherKey: "key value",
    ops.Variant: "func kinds output_kinds",
    ops.VarType: "output like selected_rows_if",
    ops.Wire: "slot source of keep_empty",
    ops.Wiring: "type inputs outputs copies_attrs attrs",
    python_api.PythonApi: "function names aliases uses_usual_aliases hooks",
    signatures.Call: "name terms",
    signatures.Prototype: "name args outputs",
    signatures.Symbol: "name is_call",
    signatures.Term: "text name is_dtype value",
}
RECORDS = [
    record
    for module in (ops, compat, python_api, signatures)
    for record in vars(module).values()
    if isinstance(record, type) and record.__module__ == module.__name__
    if hasattr(record, "_fields") or dataclasses.is_dataclass(record)
]


@pytest.mark.parametrize("record", RECORDS, ids=lambda record: record.__name__)
def test_every_field_has_a_rule(record):
    """To fix: give the field a rule in generator/review/fields.py."""
    known = FIELDS.get(record) or PRINTED_WHOLE.get(record, "").split()
    assert set(field_names(record)) == set(known)


def explained(files):
    subjects = find_subjects(config(), "*", VIEWS, MemoryFolder(files))
    return explain.as_markdown(subjects)


def test_a_field_without_a_rule_is_still_shown_and_compared(monkeypatch):
    monkeypatch.delitem(FIELDS[ops.Op], "no_need_buffer")
    new = edited("ops", "", "  no_need_buffer : mask\n", "ops", "-1", "0")
    assert [c.message for c in compared(BLEND, new, "eager").changes] == [
        "the default of `axis` was `-1`, and is `0`",
        "`no_need_buffer` was none, and is `mask`",
    ]
    assert "`no_need_buffer` | `Mask`" in explained(new)


def top(line, file="ops"):
    return file, "  infer_meta :\n", f"  {line}\n  infer_meta :\n"


def under(parent, line):
    return "ops", f"  {parent} :\n", f"  {parent} :\n    {line}\n"


def in_compat(line):
    return "op_compat", "", f"  {line}\n"


BASE = edited(
    "ops", "-1)", "-1, bool on_cpu = false)", "backward", "axis)", "axis, bool on_cpu)"
)
BASE = edited("backward", "weight, 0)", "weight, 0, false)", files=BASE)
# For each key, an edit of BASE. A word between « and » names an argument or an op.
EDITS = {
    "op": (
        "ops",
        "",
        "- {op : twin, args : (Tensor x), output : Tensor, invoke : blend(x)}",
    ),
    "backward_op": (
        "backward",
        "blend_double_grad",
        "again",
        "backward",
        "blend_double_grad",
        "again",
    ),
    "forward": (
        "backward",
        "x, Tensor mask, Tensor grad_out",
        "grad_out, Tensor mask, Tensor x",
    ),
    "args": ("ops", "0.5", "0.25"),
    "output": (
        "ops",
        "Tensor(out)",
        "Tensor(out), Tensor(more)",
        "backward",
        "Tensor(out)",
        "Tensor(out), Tensor(more)",
    ),
    "doc": top("doc : Mixes."),
    "infer_meta.func": ("ops", "BlendInferMeta", "MixInferMeta"),
    "infer_meta.param": ("ops", "[x, dims]", "[x, «axis»]"),
    "infer_meta.spmd_rule": under("infer_meta", "spmd_rule : Rule"),
    "infer_meta.local_shape": under("infer_meta", "local_shape : «out»"),
    "infer_meta.global_shape": under("infer_meta", "global_shape : «out»"),
    "kernel.func": ("ops", "func : blend", "func : mix"),
    "kernel.param": under("kernel", "param : [«x»]"),
    "kernel.data_type": ("ops", "data_type : x", "data_type : «mask» > x"),
    "kernel.backend": under("kernel", "backend : «x»"),
    "kernel.layout": under("kernel", "layout : «x»"),
    "kernel.force_backend": under("kernel", "force_backend : «on_cpu»"),
    "invoke": (
        "backward",
        "invoke : blend(grad_x_grad, mask,",
        "invoke : blend(grad_x_grad, «grad_x_grad»,",
    ),
    "composite": top("composite : blend_grad(«x», x_grad)", "backward"),
    "optional": ("ops", "optional : mask", "optional : mask, «out»"),
    "intermediate": top("intermediate : «out»"),
    "inplace": ("ops", "(x -> out)", "(«mask» -> out)"),
    "view": top("view : («mask» -> out)"),
    "no_need_buffer": top("no_need_buffer : «mask»"),
    "data_transform.skip_transform": top("data_transform : {skip_transform : «x»}"),
    "data_transform.support_trans_dtype": top(
        "data_transform : {support_trans_dtype : «mask»}"
    ),
    "infer_var_type.like": top("infer_var_type : {out : {like : «x»}}"),
    "infer_var_type.selected_rows_if": top(
        "infer_var_type : {out : {like : x, selected_rows_if : «on_cpu»}}"
    ),
    "support_tensor": top("support_tensor : [«weight»]"),
    "backward": ("backward", "  backward : blend_double_grad\n", ""),
    "traits": top("traits : Trait"),
    "interfaces": top("interfaces : Interface"),
    "support_dygraph_mode": top("support_dygraph_mode : true"),
    "python_api": top("python_api : {name : paddle.blend}"),
    "compat.op": ("op_compat", "(blend_v2)", "(mix)"),
    "compat.backward": ("op_compat", "(blend_v2_grad)", "(mix_grad)"),
    "compat.inputs": ("op_compat", "mask : Mask", "«mask» : Other"),
    "compat.outputs": ("op_compat", "out : Out", "«out» : Other"),
    "compat.attrs": ("op_compat", "axis : dim", "«axis» : other"),
    "compat.scalar.data_type": in_compat("scalar : {«weight» : {data_type : double}}"),
    "compat.scalar.support_tensor": in_compat(
        "scalar : {weight : {support_tensor : true}}"
    ),
    "compat.scalar.tensor_name": in_compat("scalar : {weight : {tensor_name : W}}"),
    "compat.int_array.data_type": (
        "op_compat",
        "data_type : int",
        "data_type : int64_t",
    ),
    "compat.int_array.support_tensor": (
        "op_compat",
        "Dims\n",
        "Dims\n      support_tensor : true\n",
    ),
    "compat.int_array.tensor_name": ("op_compat", ": Dims", ": Other"),
    "compat.int_array.tensors_name": (
        "op_compat",
        "Dims\n",
        "Dims\n      tensors_name : List\n",
    ),
    "compat.extra.attrs": ("op_compat", "use_fast = false", "use_fast = true"),
    "compat.extra.inputs": ("op_compat", "", "    inputs : [«mask»]\n"),
    "compat.extra.outputs": ("op_compat", "", "    outputs : [«out»]\n"),
    "compat.drop_empty_grad": in_compat("drop_empty_grad : [«x_grad»]"),
    "compat.complex_promote": in_compat("complex_promote : [X, «Mask»]"),
    "compat.get_expected_kernel_type": in_compat(
        "get_expected_kernel_type : {«blend» : Key}"
    ),
    "compat.manual_signature": in_compat("manual_signature : [«blend»]"),
}
# It decides which entries a framework version has, before there is a model.
NOT_IN_THE_MODEL = {"versions", "compat.versions"}


def key_paths(reader, prefix=""):
    for key, inner in reader.inner_keys().items():
        yield from list(key_paths(inner, f"{prefix}{key}.")) or [prefix + key]


def test_every_key_has_an_edit_here():
    keys = {*key_paths(entries.OP), *key_paths(entries.BACKWARD_OP)}
    keys |= {*key_paths(entries.COMPAT, "compat.")}
    assert keys == EDITS.keys() | NOT_IN_THE_MODEL


def after(edit, suffix=""):
    words = (word.replace("«", "").replace("»", suffix) for word in edit)
    return edited(*words, files=BASE)


@pytest.mark.parametrize("key", EDITS)
def test_an_edit_of_any_key_shows_in_explain_and_in_diff(key):
    new = after(EDITS[key])
    assert explained(new) != explained(BASE)

    def messages(files):
        renamed = edited("backward", "UnchangedInferMeta", "SecondEdit", files=files)
        return {change.message for change in compared(BASE, renamed, *VIEWS).changes}

    assert messages(new) - messages(BASE)


@pytest.mark.parametrize("key", [key for key in EDITS if "«" in "".join(EDITS[key])])
def test_check_reports_a_misspelled_name_in_any_key(key):
    def messages(suffix):
        return [finding.message for finding in findings(after(EDITS[key], suffix))]

    assert any("zz`" in message for message in messages("zz"))
    assert not any("zz`" in message for message in messages(""))
