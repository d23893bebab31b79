"""Types, values and small expressions in Paddle's C++."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable

from generator.model.ops import Action, Attr, Literal, Op, Source, Var, Variant, Wire
from generator.reading.types import ENUMERATORS, Value
from generator.targets.naming import class_name

KIND_TESTS = {
    "dense": "IsDenseTensorInput",
    "selected_rows": "IsSelectedRowsInput",
    "sparse_coo": "IsSparseCooTensorInput",
    "sparse_csr": "IsSparseCsrTensorInput",
}
_ELEMENTS = {"str": "std::string", "Scalar": "paddle::experimental::Scalar"}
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
# `??` could start a trigraph.
_NEEDS_ESCAPE = re.compile(rb'["\\]|(?<=\?)\?|[^ -~]')


def quoted(text: str) -> str:
    if text.isidentifier() and text.isascii():
        return f'"{text}"'

    def escape(match: re.Match[bytes]) -> bytes:
        found = match[0]
        return b"\\" + (found if found in b'"\\?' else b"%03o" % found[0])

    return f'"{_NEEDS_ESCAPE.sub(escape, text.encode(errors="replace")).decode()}"'


def names(items: Iterable[Var | Attr]) -> str:
    return ", ".join([f'"{each.name}"' for each in items])


def prefix(op: Op) -> str:
    return class_name(op.type)


def attr_type(attr: Attr) -> str:
    element = _ELEMENTS.get(attr.element, attr.element)
    return f"std::vector<{element}>" if attr.is_list else element


def value(given: Literal, attr: Attr) -> str:
    """A constant where its type is already known."""
    if given.value is None:
        return " ".join(given.text.split())
    text = _constant(given.value, attr.element)
    return f"{text} /* {given.text} */" if attr.kind in ENUMERATORS else text


def typed_value(given: Literal, attr: Attr) -> str:
    """A constant of exactly the attribute's type."""
    text = value(given, attr)
    has_own_literal = attr.element in ("bool", "int", "float", "double")
    if has_own_literal and given.value is not None and not attr.is_list:
        return text
    return attr_type(attr) + (text if text.startswith("{") else f"({text})")


def _constant(constant: Value, element: str) -> str:
    if isinstance(constant, tuple):
        return f"{{{', '.join(_constant(each, element) for each in constant)}}}"
    if isinstance(constant, str):
        return quoted(constant)
    if isinstance(constant, bool):
        return str(constant).lower()
    if isinstance(constant, float):
        type = "float" if element == "float" else "double"
        if math.isfinite(constant):
            return repr(constant) + "f" * (type == "float")
        limit = "quiet_NaN" if math.isnan(constant) else "infinity"
        return f"{'-' * (constant < 0)}std::numeric_limits<{type}>::{limit}()"
    # The digits of the least value alone would overflow before they are negated.
    least = {-(2**31): "int", -(2**63): "int64_t"}.get(constant or 0)
    return f"std::numeric_limits<{least}>::min()" if least else str(constant)


def options(each: Var | Attr) -> str:
    """The calls that follow a declaration in a proto maker, one to a line."""
    if isinstance(each, Var):
        calls = [f"As{name.title()}()" for name in each.flags]
    else:
        calls = [f"SetDefault({value(each.default, each)})"] if each.default else []
        calls += ["SupportTensor()"] * each.support_tensor
    return "".join([f"\n        .{call}" for call in calls])


def described(each: Var | Attr) -> str:
    """Its name and its comment."""
    if isinstance(each, Var) and each.carries:
        form = "a list of tensors" if each.duplicable else "a tensor"
        return f'"{each.name}", "The attribute {each.carries}, as {form}."'
    return f'"{each.name}", "{each.declared.type.name} {each.declared.name}"'


def wired(wire: Wire) -> str:
    keeps_places = ", false" if wire.keep_empty else ""
    return f"this->{_GETTERS[wire.source][0]}({quoted(wire.of.name)}{keeps_places})"


def guard(wire: Wire) -> str:
    """The test of whether the forward op has the slot. Empty if it always does."""
    side = "Input" if wire.source in (Source.INPUT, Source.INPUT_GRAD) else "Output"
    # A grad op lacks the gradient of an absent input, whatever its `optional` says.
    is_gradient = side == "Output" and wire.of.name.endswith("@GRAD")
    if not (wire.of.dispensable or is_gradient):
        return ""
    return f"this->Has{side}({quoted(wire.of.name)})"


def composite_getter(wire: Wire) -> str:
    is_optional = wire.slot.dispensable and wire.source is not Source.INPUT_GRAD
    count = "Multi" if wire.slot.duplicable else "Single"
    method = f"Get{'Optional' * is_optional}{count}{_GETTERS[wire.source][1]}"
    return f"this->{method}({quoted(wire.of.name)})"


def composite_argument(each: Wire | Attr | Literal) -> str:
    """The prefixes keep a name from being a C++ keyword."""
    if isinstance(each, Literal):
        return " ".join(each.text.split())
    if isinstance(each, Attr):
        return f"attr_{each.declared.name}"
    is_output = each.source is Source.INPUT_GRAD
    return f"{'out' if is_output else 'in'}_{each.slot.declared.name}"


def composite_parts(op: Op) -> tuple[list[Wire], list[Attr], list[Wire]]:
    """The inputs, attributes and outputs that a composite rule takes, each once."""
    arguments = op.composite.arguments if op.composite else ()
    unique = list({id(each): each for each in arguments}.values())
    wires = [each for each in unique if isinstance(each, Wire)]
    return (
        [each for each in wires if each.source is not Source.INPUT_GRAD],
        [each for each in unique if isinstance(each, Attr)],
        [each for each in wires if each.source is Source.INPUT_GRAD],
    )


def is_given(var: Var) -> str:
    """In a signature function. `HasInput` refuses a list of several."""
    name = quoted(var.name)
    return f"ctx.InputSize({name}) > 0" if var.duplicable else f"ctx.HasInput({name})"


def kind_tests(variant: Variant) -> list[str]:
    tests = []
    for var, kind in variant.kinds:
        plural = "s" * (var.duplicable and not kind.startswith("sparse"))
        test = f"ctx.{KIND_TESTS[kind]}{plural}({quoted(var.name)})"
        absent = (
            is_given(var).replace(" > ", " == ")
            if var.duplicable
            else "!" + is_given(var)
        )
        tests.append(f"({absent} || {test})" if var.dispensable else test)
    return tests


def update(action: Action) -> str:
    arguments = [quoted(action.subject)] * (action.kind != "fix_bug")
    arguments.append(quoted(action.comment))
    if action.kind in ("add_attr", "modify_attr"):
        arguments.append(action.default or "paddle::none")
    return f"{_UPDATES[action.kind]}({', '.join(arguments)})"


HELPERS = {
    each.__name__: each
    for each in (
        attr_type,
        composite_argument,
        composite_getter,
        composite_parts,
        described,
        guard,
        is_given,
        kind_tests,
        names,
        prefix,
        quoted,
        options,
        typed_value,
        update,
        value,
        wired,
    )
}
