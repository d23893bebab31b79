"""Rules that compare the ops of a saved model with the spec and an installed Paddle."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from generator.evidence.saved_models import SavedModel, SavedOp
from generator.evidence.wheel import Wheel
from generator.findings import Finding, Location, Rule, finding, rule
from generator.findings.formats import count
from generator.lowerings import extension, pir
from generator.model.names import EXTENSION, PIR
from generator.model.ops import Model, Op, Var
from generator.source import Text

from .outcome import Checked

MODEL_MISMATCH = rule(
    "model-mismatch",
    summary="An op in a saved model contradicts its entry.",
    reason="A Paddle or an extension that is built from this spec cannot run the"
    " model. An op that a PIR patch file converts is not reported, if the spec is in"
    " Paddle's source tree.",
    fix="Save the model with a Paddle that has this spec, or run it with a newer one.",
)
MODEL_ARGUMENT_IGNORED = rule(
    "model-argument-ignored",
    summary="An op in a saved model has an argument that its entry lacks.",
    reason="Paddle ignores the argument, unless it has special code for older models."
    " The result is wrong if the argument changes what the op computes.",
    fix="Check that the saved value has no effect, or save the model again.",
    severity="warning",
)
MODEL_OP_MISSING = rule(
    "model-op-missing",
    summary="An op of a saved model is not in Paddle, or not in the extension.",
    reason="The model cannot run, unless a custom op of that name is loaded first."
    " Without `--paddle`, a PIR op that Paddle's spec lacks is a warning, because it"
    " may be hand-written.",
    fix="Save the model again, or use a version that has the op.",
)

_PATCHED = "one of Paddle's patch files converts it"
_BAD_ENTRY = "its entry has a mistake"
# The PIR ops that Paddle 3.3.1 writes by hand.
_HAND_WRITTEN = re.compile(
    r"fetch|if|while|assert|has_elements|select_(in|out)put|pylayer|cuda_graph|add_n_"
    r"|\w*array\w*|fused_gemm_epilogue(_grad)?|memcpy_d2h_multi_io|shape_broadcast"
    r"|share_var|tensorrt_engine"
)
# Paddle adds these to any op.
_COMMON_ATTRIBUTES = {
    *("op_role", "op_role_var", "op_namescope", "op_callstack", "op_device", "name"),
    *("with_quant_attr", "struct_name", "stop_gradient", "persistable", "chunk_id"),
}
# Paddle moves these into `values` when it loads a program. Its checkpoints omit them.
_CONVERTED_ATTRIBUTES = {"fp16_values", "fp64_values"}
# The other types from which a program op's attribute is converted.
_CONVERTED_FROM = {
    **dict.fromkeys(("BOOLEAN", "LONG"), ("INT", "FLOAT")),
    "FLOAT": ("INT", "LONG"),
    "FLOAT64": ("INT", "LONG", "FLOAT"),
    **dict.fromkeys(("LONGS", "FLOAT64S"), ("INTS", "FLOATS")),
    "SCALAR": ("BOOLEAN", "INT", "LONG", "FLOAT", "FLOAT64", "STRING"),
    "SCALARS": ("BOOLEANS", "INTS", "LONGS", "FLOATS", "FLOAT64S"),
}


class _Problem(NamedTuple):
    broken: Rule
    clause: str  # whose subject is the op
    at: Text


Form = pir.PirOp | Op
Declared = Mapping[str, Form]  # by the name that a saved model has for each


def declared_in(model: Model, view: str, extension_name: str = "") -> Declared:
    if view == EXTENSION:
        return extension.ops(model, extension_name)
    if view == PIR:
        return pir.ops(model)
    return {op.type: op for op in model.ops if op.kernel}


def misfits(saved: SavedModel, model: Model, extension_name: str = "") -> list[Finding]:
    """How the saved model contradicts `model`, or the extension that is built from it."""
    view = EXTENSION if extension_name else saved.view
    declared = declared_in(model, view, extension_name)
    results = against_spec(saved, declared, model.unread)
    return [found for result in results for found in result.findings]


def against_spec(
    saved: SavedModel,
    declared: Declared,
    unread: Collection[str],
    patched: Collection[str] = (),
) -> Iterator[Checked]:
    """Of each declared op, over all of its uses."""
    for name, uses in saved.uses().items():
        if (form := declared.get(name)) is None:
            continue
        if isinstance(form, Op):
            op, problems = form, [[*_in_program(form, use)] for use in uses]
        else:
            op, problems = form.op, [[*_in_pir(form, use)] for use in uses]
        if op.name in unread:
            yield Checked(name, [], _BAD_ENTRY)
        elif name in patched and any(problems):
            yield Checked(name, [], _PATCHED)
        else:
            yield Checked(name, [*_findings(saved, name, problems)])


def missing(saved: SavedModel, name: str, owner: str) -> Finding:
    subject = about(name, sum(use.name == name for use in saved.ops))
    at = Location(saved.path)
    return finding(MODEL_OP_MISSING, at, f"{subject} is not in {owner}")


def needs_entry(name: str) -> bool:
    bare = name.removeprefix(pir.PREFIX)
    return bare != name and not _HAND_WRITTEN.fullmatch(bare)


def against_wheel(saved: SavedModel, wheel: Wheel) -> Iterator[Checked]:
    """A PIR model marks its custom ops, which no wheel has."""
    for name in saved.uses():
        if name in wheel.lacks if saved.view == PIR else name not in wheel.types:
            yield Checked(name, [missing(saved, name, f"Paddle {wheel.version}")])
        elif not name.startswith(extension.PREFIX):
            yield Checked(name, [])


def about(name: str, uses: int) -> str:
    return f"`{name}` ({count(uses, 'use')})"


def _findings(
    saved: SavedModel, name: str, by_use: Sequence[Sequence[_Problem]]
) -> Iterator[Finding]:
    for broken in (MODEL_MISMATCH, MODEL_ARGUMENT_IGNORED):
        affected = [[p for p in use if p.broken is broken] for use in by_use]
        places = {p.clause: p.at for use in affected for p in use}
        if places:
            message = f"{about(name, sum(map(bool, affected)))} {'; it '.join(places)}"
            entry = next(iter(places.values()))
            found = finding(broken, Location(saved.path), message, entry, "the entry")
            yield found._replace(op=name)


def _in_pir(declared: pir.PirOp, use: SavedOp) -> Iterator[_Problem]:
    """Inputs and outputs are saved by position, and every attribute by name."""
    op = declared.op
    for role, key, values, given in (
        ("input", "args", declared.inputs, use.inputs),
        ("output", "output", declared.outputs, use.outputs),
    ):
        if len(given) != len(values):
            names = ", ".join(value.name for value in values)
            clause = f"has {count(len(given), role)}, but the entry has ({names})"
            yield _Problem(MODEL_MISMATCH, clause, op.where(key))
        elif role == "input":
            for position, value in enumerate(values):
                if not (given[position] or value.is_optional):
                    clause = f"lacks the required input `{value.name}`"
                    yield _Problem(MODEL_MISMATCH, clause, value.of.declared.name)
    for attr in declared.attrs:
        at, stored = attr.of.declared.name, use.attrs.get(attr.name)
        if stored is None:
            yield _Problem(MODEL_MISMATCH, f"lacks the attribute `{attr.name}`", at)
        elif not _is_pir_type(stored, attr.type):
            found, needed = _as_in_yaml(stored), _as_in_yaml(attr.type)
            clause = f"has `{attr.name}` as {found}, but the entry needs {needed}"
            yield _Problem(MODEL_MISMATCH, clause, at)
    known = {a.name for a in declared.attrs} | {a.name for a in op.compat.extra_attrs}
    yield from _ignored(op, "attribute", use.attrs.keys() - known)


def _as_in_yaml(type: str) -> str:
    element = type.removeprefix("pir::ArrayAttribute<").removesuffix(">")
    names = {stored: name for name, stored in pir.ATTRIBUTE_TYPES.items()}
    return f"`{names.get(element, element)}{'[]' * (element != type)}`"


def _is_pir_type(stored: str, declared: str) -> bool:
    """A Scalar is saved as a plain value, and an empty array has no type of element."""
    if "ScalarAttribute" in declared:
        return ("ArrayAttribute" in stored) == ("ArrayAttribute" in declared)
    return stored in (declared, declared.partition("<")[0])


def _in_program(op: Op, use: SavedOp) -> Iterator[_Problem]:
    """Everything is saved by name, and an attribute with a default may be absent."""
    yield from _slots(op, "input", op.proto_inputs, use.inputs)
    yield from _slots(op, "output", op.outputs, use.outputs)
    for attr in op.attrs:
        stored, at = use.attrs.get(attr.name), attr.declared.name
        is_carried = any(use.inputs.get(var.name) for var in attr.carriers)
        allowed = [attr.stored, *_CONVERTED_FROM.get(attr.stored, ())]
        allowed += ["VAR", "VARS"] * attr.support_tensor
        if stored is None and attr.default is None and not is_carried:
            yield _Problem(MODEL_MISMATCH, f"lacks the attribute `{attr.name}`", at)
        elif stored is not None and stored not in allowed:
            clause = f"has `{attr.name}` as {stored}, but the entry needs {attr.stored}"
            yield _Problem(MODEL_MISMATCH, clause, at)
    if not op.is_grad:  # which is given every attribute of its forward op
        known = {attr.name for attr in (*op.attrs, *op.extra_attrs)}
        yield from _ignored(op, "attribute", use.attrs.keys() - known)


def _slots(
    op: Op, role: str, slots: Sequence[Var], given: Mapping[str | int, int]
) -> Iterator[_Problem]:
    is_gradient = op.is_grad and role == "output"  # which is absent unless it is needed
    for slot in slots:
        variables, at = given.get(slot.name, 0), slot.declared.name
        is_optional = is_gradient or slot.dispensable or slot.extra or slot.intermediate
        if not (variables or is_optional):
            clause = f"lacks the required {role} `{slot.name}`"
            yield _Problem(MODEL_MISMATCH, clause, at)
        elif variables > 1 and not slot.duplicable:
            clause = f"has a list as the {role} `{slot.name}`, which is one tensor"
            yield _Problem(MODEL_MISMATCH, clause, at)
    filled = {str(name) for name, variables in given.items() if variables}
    yield from _ignored(op, role, filled - {slot.name for slot in slots})


def _ignored(op: Op, role: str, names: Iterable[str]) -> Iterator[_Problem]:
    """An argument that a checkpoint deletes is expected in older models."""
    actions = (action for step in op.checkpoints for action in step.actions)
    deleted = {action.subject for action in actions if action.kind.startswith("delete")}
    if unknown := sorted(
        {*names} - deleted - _COMMON_ATTRIBUTES - _CONVERTED_ATTRIBUTES
    ):
        listed = f"{role}{'s' * (len(unknown) > 1)} `{'`, `'.join(unknown)}`"
        clause = f"has the {listed}, which the entry lacks"
        yield _Problem(MODEL_ARGUMENT_IGNORED, clause, op.declared_name)
