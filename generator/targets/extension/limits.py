"""What the dialect can say and Paddle's custom ops cannot carry."""

from __future__ import annotations

from collections.abc import Iterator

from generator.findings import Finding, finding
from generator.findings.common import NOT_EXPRESSIBLE
from generator.findings.finding import Located
from generator.lowerings.custom_op import CustomOp, custom_ops
from generator.model.ops import Chain, Literal, Model, Op
from generator.model.testable import op_with_kernel

_Refusal = tuple[Located, str]


def unexpressible(model: Model) -> list[Finding]:
    return [
        finding(NOT_EXPRESSIBLE, at, f"an extension {message}")
        for chain in model.chains
        if not chain.head.is_grad
        for at, message in _refusals(chain, model)
    ]


def _refusals(chain: Chain, model: Model) -> Iterator[_Refusal]:
    own = list(custom_ops(chain, ""))
    yield from _forward_refusals(chain.head)
    if own and len(chain.ops) > 1 and not own[0].grad:
        yield _unrunnable(chain.ops[1])
    for custom in own:
        yield from _kernel_refusals(custom)
        if custom.grad and custom.grad.wiring and not custom.grad.kernel:
            invoked = custom.grad.wiring.type
            if any(op.type == invoked and not op.kernel for op in model.ops):
                yield _unrunnable(custom.grad)
    for op in chain.ops[: len(own) + 1]:
        yield from _constant_refusals(op)


def _unrunnable(op: Op) -> _Refusal:
    advice = "give it a `kernel`, or an `invoke` of an op that has one"
    return op.declared_name, f"has no way to run `{op.name}`; {advice}"


def _forward_refusals(op: Op) -> Iterator[_Refusal]:
    written = [output for _, output in op.inplace]
    for var in op.outputs:
        if var.duplicable and var not in written:
            yield var.declared.name, (
                f"cannot return the list `{var.declared.name}`, as a custom op has a"
                " fixed number of outputs; declare each as a Tensor, or write the list"
                " `inplace`"
            )
    if not op_with_kernel(op):
        yield _unrunnable(op)
    elif op.inplace and not op.kernel:
        yield op.declared_name, f"needs a `kernel` to run `{op.name}` in place"


def _kernel_refusals(custom: CustomOp) -> Iterator[_Refusal]:
    op, kernel = custom.op, custom.kernel
    first = kernel.variants[0]
    if op.prefix or kernel.usual_variant.special_kinds:
        at = next(iter(first.special_kinds), first.func)
        yield at, f"has only dense tensors, and `{op.name}` has no kernel for those"
    if not op.infer_meta:
        yield op.declared_name, f"needs an `infer_meta` for `{op.name}`"
    if not (kernel.data_type or kernel.promote):
        yield first.func, f"needs a `data_type` for `{op.name}`, which has no input"


def _constant_refusals(op: Op) -> Iterator[_Refusal]:
    used = (*op.attrs, *(op.kernel.attrs if op.kernel else ()))
    for attr in {attr.name: attr for attr in used}.values():
        if attr.default and attr.default.value is None:
            yield attr.declared.name, (
                f"cannot compute `{attr.default.text}`, the default of"
                f" `{attr.declared.name}`; write its value"
            )
    invoked = op.wiring.attrs if op.wiring and not op.kernel else ()
    passed = (
        *(op.infer_meta.params if op.infer_meta else ()),
        *(op.kernel.params if op.kernel else ()),
        *(value for _, value in invoked),
        *(value for _, value in (op.delegation.arguments if op.delegation else ())),
    )
    for value in passed:
        if isinstance(value, Literal) and value.value is None:
            yield op.declared_name, f"cannot compute `{value.text}`; write its value"
