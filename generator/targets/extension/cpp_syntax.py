"""Types, declarations and arguments in the C++ of an extension."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from generator.model.ops import Attr, Literal, Op, Operand, Var
from generator.reading.types import ENUMERATORS, TYPES, Type, Value
from generator.targets.cpp_source import constant
from generator.targets.naming import class_name

from .custom_ops import CustomOp

_CLASSES = {
    "SCALAR": "Scalar",
    "INT_ARRAY": "IntArray",
    "DATA_TYPE": "DataType",
    "DATA_LAYOUT": "DataLayout",
    "PLACE": "Place",
}
_ELEMENTS = {"str": "std::string"}
# What a custom op carries as it is. The rest is as support/attributes.py encodes it.
_CARRIED_AS = {"bool": "bool", "int": "int", "int64_t": "int64_t", "float": "float"}
_TAKEN = frozenset(
    [
        "alignas",
        "alignof",
        "and",
        "and_eq",
        "asm",
        "auto",
        "bitand",
        "bitor",
        "bool",
        "break",
        "case",
        "catch",
        "char",
        "class",
        "compl",
        "const",
        "const_cast",
        "constexpr",
        "continue",
        "decltype",
        "default",
        "delete",
        "do",
        "double",
        "dynamic_cast",
        "else",
        "enum",
        "explicit",
        "export",
        "extern",
        "false",
        "float",
        "for",
        "friend",
        "goto",
        "if",
        "inline",
        "int",
        "long",
        "mutable",
        "namespace",
        "new",
        "noexcept",
        "not",
        "not_eq",
        "nullptr",
        "operator",
        "or",
        "or_eq",
        "private",
        "protected",
        "public",
        "register",
        "reinterpret_cast",
        "return",
        "short",
        "signed",
        "sizeof",
        "static",
        "static_assert",
        "static_cast",
        "struct",
        "switch",
        "template",
        "this",
        "thread_local",
        "throw",
        "true",
        "try",
        "typedef",
        "typeid",
        "typename",
        "union",
        "unsigned",
        "using",
        "virtual",
        "void",
        "volatile",
        "wchar_t",
        "while",
        "xor",
        "xor_eq",
        "errno",
        "linux",
        "unix",
        "stdin",
        "stdout",
        "stderr",
        "int64_t",
        "NULL",
        "I",
        "T",
        "Context",
        "Input",
        "Output",
        "call",
        "dev_ctx",
        "infer_meta",
        "kernel",
        "key_dtype",
    ]
).union(_CLASSES.values())


def name(each: Var | Attr) -> str:
    declared: str = each.declared.name
    return declared + "_arg" * (declared in _TAKEN)


def namespace(op: Op) -> str:
    return f"{op.api_name}_op"


def kernel_function(kernel: str) -> str:
    return f"{class_name(kernel)}Kernel"


def _value_type(type: Type) -> str:
    if type.kind in _CLASSES:
        return _CLASSES[type.kind]
    element = _ELEMENTS.get(type.element, type.element)
    return f"std::vector<{element}>" if type.is_list else element


def _attr_type(type: Type) -> str:
    is_large = type.is_list or type.kind == "SCALAR" or type.element == "str"
    return f"const {_value_type(type)}&" if is_large else _value_type(type)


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


def _parameters(
    operands: Iterable[Operand], outputs: Iterable[Var], tensor: str
) -> list[tuple[str, str]]:
    """The type and the name of each, as phi has them."""
    pairs: list[tuple[str, str]] = []
    for each in operands:
        if isinstance(each, Literal):
            pairs.append((_attr_type(_type_of(each)), f"constant_{len(pairs)}"))
        elif isinstance(each, Attr):
            pairs.append((_attr_type(each.declared.type), name(each)))
        else:
            pairs.append((_input_type(each, tensor), name(each)))
    for var in outputs:
        type = f"std::vector<{tensor}*>" if var.duplicable else f"{tensor}*"
        pairs.append((type, name(var)))
    return pairs


def _infer_meta_operands(op: Op) -> Sequence[Operand]:
    return op.infer_meta.params if op.infer_meta else ()


def infer_meta_types(op: Op) -> str:
    pairs = _parameters(_infer_meta_operands(op), op.outputs, "MetaTensor")
    return ", ".join(type for type, _ in pairs)


def infer_meta_parameters(op: Op) -> str:
    pairs = _parameters(_infer_meta_operands(op), op.outputs, "MetaTensor")
    return ", ".join(
        f"{type} /* {name} */" if (type, name) in pairs[:index] else f"{type} {name}"
        for index, (type, name) in enumerate(pairs)
    )


def kernel_parameters(custom: CustomOp) -> str:
    operands: list[Operand] = [*custom.kernel.inputs, *custom.kernel.attrs]
    pairs = _parameters(operands, custom.op.outputs, "DenseTensor")
    return ", ".join(["const Context& dev_ctx", *map(" ".join, pairs)])


def compute_parameters(op: Op) -> str:
    return ", ".join(
        [
            "opgen::Call& call",
            *(f"const Input& {name(var)}" for var in op.inputs),
            *(f"{_attr_type(attr.declared.type)} {name(attr)}" for attr in op.attrs),
            *(f"const Output& {name(var)}" for var in op.outputs),
        ]
    )


def _typed(value: Value, type: Type) -> str:
    """A constant of exactly the type, since a kernel's attributes are boxed."""
    if type.kind in ENUMERATORS:
        spelt = next(n for n, code in ENUMERATORS[type.kind].items() if code == value)
        return f"phi::{spelt}()" if type.kind == "PLACE" else spelt
    text = constant(value, "double" if type.element == "Scalar" else type.element)
    if type.kind == "INT_ARRAY":
        return f"IntArray(std::vector<int64_t>{text})"
    if type.name in ("bool", "int", "float", "double"):
        return text
    return _value_type(type) + (text if type.is_list else f"({text})")


def _constant(literal: Literal) -> str:
    return _typed(literal.value, _type_of(literal))


def default(attr: Attr) -> str:
    given = attr.declared.default
    if given is None or given.value is None:
        return "{}"
    return _typed(given.value, attr.declared.type)


def arguments(op: Op, operands: Iterable[Operand]) -> str:
    """Inside `Compute`. An attribute that the op lacks is one of compat's extras."""
    return ", ".join(_argument(op, each) for each in operands)


def _argument(op: Op, each: Operand) -> str:
    if isinstance(each, Literal):
        return _constant(each)
    if isinstance(each, Attr) and each not in op.attrs:
        return default(each)
    return name(each)


def key_dtype(custom: CustomOp) -> str:
    op, kernel = custom.op, custom.kernel
    if kernel.promote:
        return f"opgen::Promoted({arguments(op, kernel.promote)})"
    dtype = f"opgen::DtypeOf({arguments(op, kernel.data_type)})"
    return f"phi::dtype::ToComplex({dtype})" if kernel.to_complex else dtype


def kernel_arguments(custom: CustomOp) -> str:
    op, kernel = custom.op, custom.kernel
    candidates = dict.fromkeys((*kernel.backend, *kernel.inputs))
    inputs = []
    for var in kernel.inputs:
        is_cast = var in (*kernel.support_trans_dtype, *kernel.promote)
        inputs.append(f"call.Cast({name(var)}, key_dtype)" if is_cast else name(var))
    rest = [_argument(op, attr) for attr in kernel.attrs] + list(map(name, op.outputs))
    place = f"opgen::PlaceOf({arguments(op, candidates)})"
    return ", ".join(["call", place, "key_dtype", *inputs, *rest])


def read_input(var: Var, index: int) -> str:
    return f"call.{'optional_' * var.dispensable}input({index})"


def read_attr(attr: Attr, *indices: int) -> str:
    return (
        f"call.attr<{_value_type(attr.declared.type)}>({', '.join(map(str, indices))})"
    )


def forward_arguments(custom: CustomOp, in_place: bool = False) -> str:
    """From a call of the custom op to the parameters of its `Compute`."""
    op = custom.op
    slots: list[Var | Attr] = [*op.inputs, *custom.carried, *custom.lists]
    sources = {output: source for source, output in custom.inplace if in_place}
    parts = ["call", *(read_input(var, index) for index, var in enumerate(op.inputs))]
    for index, attr in enumerate(op.attrs):
        carrier = [slots.index(attr)] if attr in custom.carried else []
        parts.append(read_attr(attr, index, *carrier))
    for index, var in enumerate(op.outputs):
        flag = ""
        if var in custom.flagged:
            flag = f", call.attr<bool>({len(op.attrs) + custom.flagged.index(var)})"
        if var in sources or var.duplicable:
            source = slots.index(sources.get(var, var))
            parts.append(f"call.output_in({index}, {source}{flag})")
        elif _may_be_left_unset(op, var):
            parts.append(f"call.optional_output({index})")
        else:
            parts.append(f"call.output({index}{flag})")
    return ", ".join(parts)


def _may_be_left_unset(op: Op, output: Var) -> bool:
    return not op.entry.is_grad and (output.dispensable or output.intermediate)


def slot(each: Var | Attr) -> str:
    """Every slot is optional to Paddle, which otherwise refuses a missing gradient."""
    text = f'"{each.declared.name}"'
    is_list = isinstance(each, Var) and each.duplicable
    return f"Optional(Vec({text}))" if is_list else f"Optional({text})"


def output_slot(var: Var) -> str:
    return f'Vec("{var.declared.name}")' if var.duplicable else slot(var)


def buffer_slot(var: Var) -> str:
    return f'Vec("{var.declared.name}@BUFFER")'


def input_slots(custom: CustomOp) -> str:
    given = [*map(slot, custom.op.inputs), *map(slot, custom.carried)]
    return ", ".join([*given, *map(buffer_slot, custom.lists)])


def attr_declaration(attr: Attr) -> str:
    """The prefix keeps it apart from the attributes that PIR gives every op."""
    type = attr.declared.type
    element = "std::string"
    if type.kind in ("PLAIN", "INT_ARRAY"):
        element = _CARRIED_AS.get(type.element, element)
    if type.is_list:
        element = f"std::vector<{element.replace('bool', 'int')}>"
    return f'"attr_{attr.declared.name}: {element}"'


def attr_declarations(custom: CustomOp) -> str:
    flags = (f'"wants_{var.declared.name}: bool"' for var in custom.flagged)
    own = map(attr_declaration, custom.op.attrs)
    return ", ".join([*own, *flags])


HELPERS = {
    each.__name__: each
    for each in (
        arguments,
        attr_declarations,
        buffer_slot,
        compute_parameters,
        forward_arguments,
        infer_meta_parameters,
        infer_meta_types,
        input_slots,
        kernel_arguments,
        kernel_function,
        kernel_parameters,
        key_dtype,
        namespace,
        output_slot,
        slot,
    )
}
