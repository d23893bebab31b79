"""The pieces of `GetExpectedKernelType` and `GetKernelTypeForVar`."""

from __future__ import annotations

from generator.model.ops import Attr, Kernel, Literal, Op, Operand, Var, by_falling_name
from generator.targets.cpp_source import quoted

from .syntax import is_given, names

_DATA_TYPE = "framework::proto::VarType::Type"


def data_types(op: Op, kernel: Kernel) -> list[tuple[str, str]]:
    """Each candidate's condition and value. Empty where the base class does the same."""
    if kernel.promote:
        return [("", f"IndicateOrPromoteVarDataTypes(ctx, {names(kernel.promote)})")]
    if _is_inherited(op, kernel):
        return []
    return list(map(_data_type, kernel.data_type))


def _is_inherited(op: Op, kernel: Kernel) -> bool:
    """The base class takes the last of all inputs by name, those for attributes too."""
    has_carriers = any(attr.carriers for attr in op.attrs)
    if has_carriers or kernel.backend or kernel.force_backend:
        return False
    by_name = by_falling_name(op.inputs)[: len(kernel.data_type)]
    return kernel.is_data_type_implied and kernel.data_type == by_name


def _data_type(each: Operand) -> tuple[str, str]:
    if isinstance(each, Literal):
        return "", f"{_DATA_TYPE}({each.value} /* {each.text} */)"
    name = quoted(each.name)
    if isinstance(each, Attr):
        return f"ctx.Attr<int>({name}) >= 0", f"{_DATA_TYPE}(ctx.Attr<int>({name}))"
    condition = is_given(each) if each.dispensable else ""
    return condition, f"IndicateVarDataType(ctx, {name})"


def backend_of(each: Operand) -> str:
    """An expression for the back end, which is UNDEFINED where `each` has none."""
    if isinstance(each, Var):
        return f"BackendOfInput(ctx, {quoted(each.name)})"
    if isinstance(each, Attr):
        return f"BackendOfPlace(ctx.Attr<int>({quoted(each.name)}))"
    return f"BackendOfPlace({each.value} /* {each.text} */)"


def untransformed(op: Op, kernel: Kernel) -> list[Var]:
    """Inputs that carry attributes are read on the host, wherever the kernel runs."""
    return [*kernel.skip_transform, *(var for a in op.attrs for var in a.carriers)]


HELPERS = {each.__name__: each for each in (backend_of, data_types, untransformed)}
