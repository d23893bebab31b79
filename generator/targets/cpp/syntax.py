"""Template helpers: the small expressions of an operator in Paddle's C++."""

from __future__ import annotations

from collections.abc import Iterable

from generator.model.ops import Action, Attr, Literal, Op, Source, Var, Variant, Wire
from generator.targets.cpp_source import quoted, value
from generator.targets.naming import class_name

KIND_TESTS = {
    "dense": "IsDenseTensorInput",
    "selected_rows": "IsSelectedRowsInput",
    "sparse_coo": "IsSparseCooTensorInput",
    "sparse_csr": "IsSparseCsrTensorInput",
}
_GETTERS = {
    Source.INPUT: ("Input", "ForwardInput"),
    Source.OUTPUT: ("Output", "ForwardOutput"),
    Source.OUTPUT_GRAD: ("OutputGrad", "OutputGrad"),
    Source.INPUT_GRAD: ("InputGrad", "InputGrad"),
}
_UPDATES = {
    "add_attr": "NewAttr",
    "add_input": "NewInput",
    "add_output": "NewOutput",
    "delete_attr": "DeleteAttr",
    "delete_input": "DeleteInput",
    "delete_output": "DeleteOutput",
    "modify_attr": "ModifyAttr",
    "fix_bug": "BugfixWithBehaviorChanged",
}


def names(items: Iterable[Var | Attr]) -> str:
    return ", ".join([f'"{item.name}"' for item in items])


def prefix(op: Op) -> str:
    return class_name(op.type)


def options(slot: Var | Attr) -> str:
    """The calls that follow a declaration in a proto maker, one to a line."""
    if isinstance(slot, Var):
        calls = [f"As{name.title()}()" for name in slot.flags]
    else:
        calls = [f"SetDefault({value(slot.default, slot)})"] if slot.default else []
        calls += ["SupportTensor()"] * slot.support_tensor
    return "".join([f"\n        .{call}" for call in calls])


def described(slot: Var | Attr) -> str:
    """Its name and its comment."""
    if isinstance(slot, Var) and slot.carries:
        form = "a list of tensors" if slot.duplicable else "a tensor"
        return f'"{slot.name}", "The attribute {slot.carries}, as {form}."'
    return f'"{slot.name}", "{slot.declared.type.name} {slot.declared.name}"'


def wired(wire: Wire) -> str:
    keeps_places = ", false" if wire.keep_empty else ""
    return f"this->{_GETTERS[wire.source][0]}({quoted(wire.of.name)}{keeps_places})"


def guard(wire: Wire) -> str:
    """The test of whether the forward op has the slot. Empty if it always does."""
    side = "Input" if wire.source in (Source.INPUT, Source.INPUT_GRAD) else "Output"
    # A grad op lacks the gradient of an absent input, even without `optional`.
    is_gradient = side == "Output" and wire.of.name.endswith("@GRAD")
    if not (wire.of.dispensable or is_gradient):
        return ""
    return f"this->Has{side}({quoted(wire.of.name)})"


def composite_getter(wire: Wire) -> str:
    is_optional = wire.slot.dispensable and wire.source is not Source.INPUT_GRAD
    count = "Multi" if wire.slot.duplicable else "Single"
    method = f"Get{'Optional' * is_optional}{count}{_GETTERS[wire.source][1]}"
    return f"this->{method}({quoted(wire.of.name)})"


def composite_argument(argument: Wire | Attr | Literal) -> str:
    """The prefixes keep a name from being a C++ keyword."""
    if isinstance(argument, Literal):
        return " ".join(argument.text.split())
    if isinstance(argument, Attr):
        return f"attr_{argument.declared.name}"
    is_output = argument.source is Source.INPUT_GRAD
    return f"{'out' if is_output else 'in'}_{argument.slot.declared.name}"


def composite_parts(op: Op) -> tuple[list[Wire], list[Attr], list[Wire]]:
    """The inputs, attributes and outputs that a composite rule takes, each once."""
    arguments = op.composite.arguments if op.composite else ()
    unique = list({id(argument): argument for argument in arguments}.values())
    wires = [wire for wire in unique if isinstance(wire, Wire)]
    return (
        [wire for wire in wires if wire.source is not Source.INPUT_GRAD],
        [attr for attr in unique if isinstance(attr, Attr)],
        [wire for wire in wires if wire.source is Source.INPUT_GRAD],
    )


def has_inplace_inferer(op: Op) -> bool:
    """Paddle's Python bindings do not compile for an inferer with several pairs."""
    return len(op.inplace) == 1


def is_given(var: Var, negated: bool = False) -> str:
    if var.duplicable:  # `HasInput` throws for a list of several tensors
        return f"ctx.InputSize({quoted(var.name)}) {'==' if negated else '>'} 0"
    return f"{'!' * negated}ctx.HasInput({quoted(var.name)})"


def kind_tests(variant: Variant) -> list[str]:
    tests = []
    for var, kind in variant.kinds:
        plural = "s" * (var.duplicable and not kind.startswith("sparse"))
        test = f"ctx.{KIND_TESTS[kind]}{plural}({quoted(var.name)})"
        absent = is_given(var, negated=True)
        tests.append(f"({absent} || {test})" if var.dispensable else test)
    return tests


def update(action: Action) -> str:
    arguments = [quoted(action.subject)] * (action.kind != "fix_bug")
    arguments.append(quoted(action.comment))
    if action.kind in ("add_attr", "modify_attr"):
        arguments.append(action.default or "paddle::none")
    return f"{_UPDATES[action.kind]}({', '.join(arguments)})"
