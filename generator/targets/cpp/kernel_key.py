"""Template helpers for `GetExpectedKernelType` and `GetKernelTypeForVar`."""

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
    """The base class uses the last input by name, even one that carries an attribute."""
    has_carriers = any(attr.carriers for attr in op.attrs)
    if has_carriers or kernel.backend or kernel.force_backend:
        return False
    by_name = by_falling_name(op.inputs)[: len(kernel.data_type)]
    return kernel.is_data_type_implied and kernel.data_type == by_name


def _data_type(source: Operand) -> tuple[str, str]:
    if isinstance(source, Literal):
        return "", f"{_DATA_TYPE}({source.value} /* {source.text} */)"
    name = quoted(source.name)
    if isinstance(source, Attr):
        return f"ctx.Attr<int>({name}) >= 0", f"{_DATA_TYPE}(ctx.Attr<int>({name}))"
    condition = is_given(source) if source.dispensable else ""
    return condition, f"IndicateVarDataType(ctx, {name})"


def backend_of(source: Operand) -> str:
    """An expression for the back end, which is UNDEFINED if `source` has none."""
    if isinstance(source, Var):
        return f"BackendOfInput(ctx, {quoted(source.name)})"
    if isinstance(source, Attr):
        return f"BackendOfPlace(ctx.Attr<int>({quoted(source.name)}))"
    return f"BackendOfPlace({source.value} /* {source.text} */)"


def untransformed(op: Op, kernel: Kernel) -> list[Var]:
    """Inputs that carry attributes are read on the host, wherever the kernel runs."""
    return [*kernel.skip_transform, *(var for a in op.attrs for var in a.carriers)]
