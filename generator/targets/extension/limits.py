"""What the dialect can say and Paddle's custom ops cannot carry."""

from __future__ import annotations

from collections.abc import Iterator

from generator.findings import Finding, finding
from generator.findings.finding import Located
from generator.model.ops import Chain, Literal, Model, Op

from . import custom_ops
from .custom_ops import DENSE, CustomOp

_Refusal = tuple[Located, str]


def unexpressible(model: Model) -> list[Finding]:
    return [
        finding("not-expressible", at, f"an extension {message}")
        for chain in model.chains
        for at, message in _refusals(chain)
    ]


def _refusals(chain: Chain) -> Iterator[_Refusal]:
    head = chain.head
    if head.entry.is_grad:
        return
    own = list(custom_ops.of(chain, ""))
    for var in head.outputs:
        if var.duplicable:
            yield var.declared.name, (
                f"cannot return the list `{var.declared.name}`, as a custom op has a"
                " fixed number of outputs; declare each as a Tensor"
            )
    if own and len(chain.ops) > 1 and not own[0].grad:
        yield chain.ops[1].entry.name, (
            f"cannot run `{chain.ops[1].name}`, which has only a composite rule; give"
            " it a `kernel` or an `invoke`"
        )
    for each in own:
        yield from _kernel_refusals(each)
    for op in chain.ops[: len(own) + 1]:
        yield from _constant_refusals(op)


def _kernel_refusals(custom: CustomOp) -> Iterator[_Refusal]:
    op, kernel = custom.op, custom.kernel
    first = kernel.variants[0]
    if op.entry.prefix or not custom_ops.dense_variant(kernel):
        kinds = (*(kind for _, kind in first.kinds), *first.output_kinds)
        at = next((kind for kind in kinds if kind != DENSE), first.func)
        yield at, f"has only dense tensors, and `{op.name}` has no kernel for those"
    if not op.infer_meta:
        yield op.entry.name, f"needs an `infer_meta` for `{op.name}`"
    if not (kernel.data_type or kernel.promote):
        yield first.func, f"needs a `data_type` for `{op.name}`, which has no input"


def _constant_refusals(op: Op) -> Iterator[_Refusal]:
    used = (*op.attrs, *(op.kernel.attrs if op.kernel else ()))
    for attr in {each.name: each for each in used}.values():
        if attr.default and attr.default.value is None:
            yield attr.declared.name, (
                f"cannot compute `{attr.default.text}`, the default of"
                f" `{attr.declared.name}`; write its value"
            )
    passed = (
        *(op.infer_meta.params if op.infer_meta else ()),
        *(
            value
            for _, value in (op.wiring.attrs if op.wiring and not op.kernel else ())
        ),
        *(value for _, value in (op.delegation.arguments if op.delegation else ())),
    )
    for value in passed:
        if isinstance(value, Literal) and value.value is None:
            yield op.entry.name, f"cannot compute `{value.text}`; write its value"
