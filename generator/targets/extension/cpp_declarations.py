"""Names, types and constants as phi has them, and the parameters that ops.h declares."""

from __future__ import annotations

from collections.abc import Iterable

from generator.lowerings.custom_op import CustomOp
from generator.model.ops import Attr, Literal, Op, Operand, Var
from generator.model.types import ENUMERATORS, TYPES, Type, Value
from generator.targets.cpp_source import constant
from generator.targets.naming import class_name

_CLASSES = {
    "SCALAR": "Scalar",
    "INT_ARRAY": "IntArray",
    "DATA_TYPE": "DataType",
    "DATA_LAYOUT": "DataLayout",
    "PLACE": "Place",
}
_ELEMENTS = {"str": "std::string"}
_KEYWORDS = """
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char class
    compl const const_cast constexpr continue decltype default delete do double
    dynamic_cast else enum explicit export extern false float for friend goto if inline
    int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private
    protected public register reinterpret_cast return short signed sizeof static
    static_assert static_cast struct switch template this thread_local throw true try
    typedef typeid typename union unsigned using virtual void volatile wchar_t while xor
    xor_eq
"""
_MACROS = "errno linux math_errhandling stderr stdin stdout unix"
_IN_USE = "call dev_ctx infer_meta int64_t kernel launch"
_TAKEN = set(f"{_KEYWORDS} {_MACROS} {_IN_USE}".split())


def name(argument: Var | Attr) -> str:
    """Any name that does not start in lower case may be a macro or a type."""
    declared: str = argument.declared.name
    return declared + "_arg" * (declared in _TAKEN or not declared[0].islower())


def kernel_function(kernel: str) -> str:
    return f"{class_name(kernel)}Kernel"


def value_type(type: Type) -> str:
    if type.kind in _CLASSES:
        return _CLASSES[type.kind]
    element = _ELEMENTS.get(type.element, type.element)
    return f"std::vector<{element}>" if type.is_list else element


def attr_type(type: Type) -> str:
    is_large = type.is_list or type.kind == "SCALAR" or type.element == "str"
    return f"const {value_type(type)}&" if is_large else value_type(type)


def _input_type(var: Var, tensor: str) -> str:
    """A MetaTensor can itself be absent."""
    type = f"std::vector<const {tensor}*>" if var.duplicable else tensor
    is_wrapped = var.dispensable and type != "MetaTensor"
    return f"const paddle::optional<{type}>&" if is_wrapped else f"const {type}&"


def _type_of(literal: Literal) -> Type:
    if literal.kind in _CLASSES:
        return TYPES[_CLASSES[literal.kind]]
    items = literal.value if isinstance(literal.value, tuple) else (literal.value,)
    element = type(items[0]).__name__ if items else "int"
    return TYPES.get(element + "[]" * isinstance(literal.value, tuple), TYPES["int"])


def parameters(
    operands: Iterable[Operand], outputs: Iterable[Var], tensor: str
) -> list[tuple[str, str]]:
    """The type and the name of each, as phi has them."""
    pairs: list[tuple[str, str]] = []
    for operand in operands:
        if isinstance(operand, Literal):
            pairs.append((attr_type(_type_of(operand)), f"constant_{len(pairs)}"))
        elif isinstance(operand, Attr):
            pairs.append((attr_type(operand.declared.type), name(operand)))
        else:
            pairs.append((_input_type(operand, tensor), name(operand)))
    for var in outputs:
        type = f"std::vector<{tensor}*>" if var.duplicable else f"{tensor}*"
        pairs.append((type, name(var)))
    return pairs


def _infer_meta_pairs(op: Op) -> list[tuple[str, str]]:
    operands = op.infer_meta.params if op.infer_meta else ()
    return parameters(operands, op.outputs, "MetaTensor")


def infer_meta_types(op: Op) -> str:
    return ", ".join(type for type, _ in _infer_meta_pairs(op))


def infer_meta_parameters(op: Op) -> str:
    pairs = _infer_meta_pairs(op)
    return ", ".join(
        f"{type} /* {name} */" if (type, name) in pairs[:index] else f"{type} {name}"
        for index, (type, name) in enumerate(pairs)
    )


def kernel_parameters(custom: CustomOp) -> str:
    pairs = parameters(custom.operands, custom.op.outputs, "DenseTensor")
    return ", ".join(["const Context& dev_ctx", *map(" ".join, pairs)])


def _typed(value: Value, type: Type) -> str:
    """A constant of exactly the type, since a kernel's attributes are boxed."""
    if type.kind in ENUMERATORS:
        text = next(n for n, code in ENUMERATORS[type.kind].items() if code == value)
        return f"phi::{text}()" if type.kind == "PLACE" else text
    text = constant(value, "double" if type.element == "Scalar" else type.element)
    if type.kind == "INT_ARRAY":
        return f"IntArray(std::vector<int64_t>{text})"
    if type.name in ("bool", "int", "float", "double"):
        return text
    return value_type(type) + (text if type.is_list else f"({text})")


def typed_literal(literal: Literal) -> str:
    return _typed(literal.value, _type_of(literal))


def default(attr: Attr) -> str:
    given = attr.declared.default
    if given is None or given.value is None:
        return "{}"
    return _typed(given.value, attr.declared.type)
