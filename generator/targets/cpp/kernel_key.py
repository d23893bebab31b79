"""The pieces of `GetExpectedKernelType` and `GetKernelTypeForVar`."""

from __future__ import annotations

from generator.model.ops import Attr, Kernel, Literal, Op, Operand, Var

from .syntax import names, quoted

_DATA_TYPE = "framework::proto::VarType::Type"


def data_types(op: Op, kernel: Kernel) -> list[tuple[str, str]]:
    """Each candidate's condition and value. Empty where Paddle's default will do."""
    if kernel.promote:
        return [("", f"IndicateOrPromoteVarDataTypes(ctx, {names(kernel.promote)})")]
    candidates = kernel.data_type
    has_own_key = kernel.backend or kernel.force_backend
    # By default all inputs must have one dtype, which those that carry attributes lack.
    if not candidates and (has_own_key or any(attr.carriers for attr in op.attrs)):
        candidates = kernel.inputs
    choices = []
    for each in candidates:
        choices.append(_data_type(each))
        if not choices[-1][0]:
            break
    return choices


def _data_type(each: Operand) -> tuple[str, str]:
    if isinstance(each, Literal):
        return "", f"{_DATA_TYPE}({each.value} /* {each.text} */)"
    name = quoted(each.name)
    if isinstance(each, Attr):
        return f"ctx.Attr<int>({name}) >= 0", f"{_DATA_TYPE}(ctx.Attr<int>({name}))"
    condition = f"ctx.InputSize({name}) > 0" if each.dispensable else ""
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
