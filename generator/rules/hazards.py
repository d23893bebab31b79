"""Entries that are valid, but have the shape of a fault that Paddle had to fix."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, zip_longest

from generator.dialect.reading.entries import OpEntry
from generator.findings import Finding, finding, rule
from generator.model.ops import Attr, Chain, Kernel, Op, Operand, Var

from .same_meta import SameMeta, copies_meta

INFER_META_ORDER = rule(
    "infer-meta-order",
    summary="`infer_meta.param` differs from the kernel's first arguments.",
    reason="A static graph ignores `param` and passes the kernel's arguments, so an"
    " output gets the wrong shape or dtype. It is not reported if the YAML shows that"
    " both tensors have the same shape and dtype.",
    fix="Use a function that takes the kernel's arguments in order, and list those.",
    severity="note",
)
SWAPPED_GRADIENTS = rule(
    "swapped-gradients",
    summary="A gradient gets the shape and dtype of another input.",
    reason="The infer-meta function copies each parameter to the output in its place,"
    " and `param` has the inputs in another order than `output` has their gradients.",
    fix="List `param` in the order of `output`.",
    severity="note",
)
KERNEL_PARAM_ORDER = rule(
    "kernel-param-order",
    summary="`kernel.param` and `args` have different orders.",
    reason="Eager code follows `param`, and a static graph follows `args`, so one of"
    " them is wrong.",
    fix="Use the same order in `args`, `param` and the kernel.",
    severity="note",
)
INPLACE_OPTIONAL = rule(
    "inplace-optional",
    summary="A required output overwrites an optional input.",
    reason="If the input is absent, the output has no tensor to write to.",
    fix="List the output under `optional` too.",
    severity="note",
)
REQUIRED_GRADIENTS = rule(
    "required-gradients",
    summary="A higher-order grad op requires several incoming gradients.",
    reason="Each is absent when that output of the grad op is unused, for example when"
    " only one input needs a gradient.",
    fix="List them under `optional`, and let the kernel treat an absent one as zero.",
    severity="note",
)
LIST_GRADIENT_SHIFTS = rule(
    "list-gradient-shifts",
    summary="A list gradient is not under `drop_empty_grad`.",
    reason="A member that needs no gradient is left out, so the later gradients go to"
    " the wrong inputs.",
    fix="List it under `drop_empty_grad`, which keeps the empty positions.",
    severity="note",
)
IGNORED_GRADIENT = rule(
    "ignored-gradient",
    summary="A grad op does not take an output's gradient.",
    reason="That gradient is silently treated as zero. The rule skips outputs that are"
    " intermediate, optional, or named like an index or a statistic. With three or"
    " more outputs, it also skips those that are in place or that the grad op reads.",
    fix="Take `OUTPUT_grad`, or list the output under `intermediate`.",
    severity="note",
)
INTEGER_DTYPE = rule(
    "integer-dtype",
    summary="A dtype attribute is an `int`.",
    reason="Programs and kernels number the dtypes differently, and Paddle converts"
    " only a `DataType`.",
    fix="Declare it as `DataType`, which a program stores as the same number.",
    severity="note",
)
INPLACE_COMPAT_NAME = rule(
    "inplace-compat-name",
    summary="The compat entry of an in-place op has no legacy name.",
    reason="Paddle 3 does not find the entry `adam_` for the `adam` of an older model,"
    " and fails to translate it.",
    fix="Write `adam_ (adam)`.",
    severity="note",
)

# Words in the names of outputs that are integers, statistics or scratch space.
_NOT_DIFFERENTIABLE = re.compile(
    r"(^|_)(ind(ex|ices)|idx|ids?|mask|seed|infos?|pivots?|counts?|num|len(gth)?s?"
    r"|x?shape|offsets?|pos|rank|state|scale|total|mean|medians?|var(iance)?"
    r"|tmp|mid|saved|reserve|cache)\d*($|_)",
    re.IGNORECASE,
)


def infer_meta_params(chain: Chain) -> Iterator[Finding]:
    """A program op's infer-meta gets the kernel's arguments, whatever `param` says."""
    for op in chain.ops:
        meta, kernel = op.infer_meta, op.kernel
        if meta is None or kernel is None or kernel.manual_signature:
            continue
        terms = meta.terms or ()
        taken = len(kernel.inputs) + len(kernel.attrs)
        if len(meta.params) < len(terms) or taken < len(kernel.terms or ()):
            continue  # a name is unknown, so the places of the others are too
        for named, given in islice(_misread(chain, op, meta.params, kernel), 1):
            name = named.declared.name
            at = next((term.text for term in terms if term.name == name), meta.func)
            other = given and given.declared.name
            message = (
                f"in a static graph `{meta.func}` gets the kernel's arguments, so it"
                f" reads {f'`{other}`' if other else 'nothing'} in place of `{name}`"
            )
            yield finding(INFER_META_ORDER, at, message, other, "read instead")


def _misread(
    chain: Chain, op: Op, params: Sequence[Operand], kernel: Kernel
) -> Iterator[tuple[Var | Attr, Var | Attr | None]]:
    """Each parameter, with what it gets instead, where that can make a difference."""
    tensors = [param for param in params if isinstance(param, Var)]
    for named, given, output in zip_longest(tensors, kernel.inputs, op.outputs):
        if named and named is not given:
            same = SameMeta(chain)
            # The tensor whose gradient the output is cannot give it a wrong shape.
            is_safe = given and output and same.is_gradient(output, of=given)
            if not (is_safe or (given and same.holds(named, given))):
                yield named, given
    if (
        op.infer_meta and op.infer_meta.terms
    ):  # else the function may omit the last ones
        attrs = [param for param in params if isinstance(param, Attr)]
        yield from (
            (a, b) for a, b in zip_longest(attrs, kernel.attrs) if a and a is not b
        )


def swapped_gradients(op: Op) -> Iterator[Finding]:
    meta = op.infer_meta
    if not (op.is_grad and meta and meta.terms and copies_meta(meta.func)):
        return
    copied = [f"{term.text}_grad" for term in meta.terms]
    outputs = [output.declared.name for output in op.outputs]
    if copied != outputs and sorted(copied) == sorted(outputs):
        given = ", ".join(term.text for term in meta.terms)
        message = f"`{meta.func}` copies ({given}) to ({', '.join(outputs)})"
        yield finding(SWAPPED_GRADIENTS, meta.terms[0].text, message)


def kernel_param_order(op: Op, entry: OpEntry) -> Iterator[Finding]:
    """Eager code follows `param`, and a program op's signature follows `args`."""
    kernel = op.kernel
    if kernel is None or kernel.manual_signature:
        return
    inputs = [p.declared.name for p in kernel.params if isinstance(p, Var)]
    attrs = [p.declared.name for p in kernel.params if isinstance(p, Attr)]
    for named, in_args in ((inputs, kernel.inputs), (attrs, kernel.attrs)):
        wanted = [slot.declared.name for slot in in_args]
        if named != wanted and sorted(named) == sorted(wanted):
            message = (
                f"a static graph passes the kernel ({', '.join(wanted)}), in the order"
                " of `args`, whatever `param` says"
            )
            yield finding(KERNEL_PARAM_ORDER, entry.kernel.keys_at["param"], message)


def optional_inplace(op: Op, entry: OpEntry) -> Iterator[Finding]:
    """A grad op's `inplace` only offers a buffer, and a lone input is never absent."""
    if op.is_grad or len(op.inputs) < 2:
        return
    for source, output in op.inplace:
        if source.dispensable and not (output.dispensable or output.intermediate):
            read, written = source.declared.name, output.declared.name
            at = next((b for _, b in entry.inplace if b == written), written)
            message = (
                f"the optional `{read}` is overwritten by the required `{written}`;"
                f" list `{written}` under `optional` too"
            )
            yield finding(INPLACE_OPTIONAL, at, message)


def required_gradients(op: Op) -> Iterator[Finding]:
    """An `invoke` cannot make optional what the invoked op requires."""
    forward = op.forward
    if op.invoke or not (forward and forward.name.endswith("_grad")):
        return
    gradients = {f"{arg.name}_grad" for arg in forward.outputs}
    required = [
        var.declared.name
        for var in op.inputs
        if var.declared.name in gradients and not var.dispensable
    ]
    if len(required) > 1:
        listed = ", ".join(f"`{name}`" for name in required)
        message = (
            f"`{op.name}` requires each of {listed}, but one is absent where"
            f" that output of `{forward.name}` is unused; list them under `optional`"
        )
        yield finding(REQUIRED_GRADIENTS, required[0], message)


def list_gradients(op: Op) -> Iterator[Finding]:
    for wire in op.wiring.outputs if op.wiring and op.kernel else ():
        if wire.slot.duplicable and not wire.keep_empty:
            name = wire.slot.declared.name
            message = (
                f"the members of `{name}` shift when one needs no gradient;"
                " list it under `drop_empty_grad` in op_compat.yaml"
            )
            yield finding(LIST_GRADIENT_SHIFTS, name, message)


def ignored_gradients(chain: Chain) -> Iterator[Finding]:
    for op, grad in pairwise(chain.ops):
        line = grad.forward
        if line is None or len(line.outputs) != len(op.outputs):
            continue
        taken = {var.declared.name for var in grad.inputs}
        gradients = [f"{arg.name}_grad" for arg in line.outputs]
        if taken.difference(gradients, (e.name for e in (*line.args, *line.outputs))):
            continue  # the name that is unknown may be one of the gradients
        for output, called, gradient in zip(
            op.outputs, line.outputs, gradients, strict=True
        ):
            if gradient not in taken and _is_result(op, output, called.name in taken):
                name = output.declared.name
                message = (
                    f"`{grad.name}` does not take `{gradient}`, so the gradient of"
                    f" `{name}` counts as zero"
                )
                yield finding(IGNORED_GRADIENT, called.name, message, name, "output")


def _is_result(op: Op, output: Var, is_read: bool) -> bool:
    """Whether a caller would differentiate through it. The YAML gives no dtypes."""
    if op.is_grad:
        return True
    if output.intermediate or _NOT_DIFFERENTIABLE.search(output.declared.name):
        return False
    if len(op.outputs) <= 2:
        return output is op.outputs[0] or not output.dispensable
    # Of many outputs, most are the op's own state, or are kept for the grad op.
    overwrites = any(output is target for _, target in (*op.inplace, *op.view))
    return not (is_read or overwrites or output.dispensable)


def integer_dtypes(op: Op) -> Iterator[Finding]:
    if op.kernel is None or op.kernel.manual_signature or op.is_grad:
        return
    for attr in op.kernel.attrs:
        name = attr.declared.name
        if attr.declared.type.name == "int" and name in ("dtype", "out_dtype"):
            message = f"`{name}` is an `int`; declare it as `DataType`"
            yield finding(INTEGER_DTYPE, name, message)


def inplace_compat_names(op: Op) -> Iterator[Finding]:
    """Paddle 3 finds the entry of an op in an older model by the name in brackets."""
    compat, name = op.compat, op.compat.declared_name
    if op.is_grad or not name.endswith("_"):
        return
    if compat.renames and op.name not in compat.types:
        message = (
            f"a saved `{op.name}` is not translated by this entry;"
            f" write `{name} ({op.name})`"
        )
        yield finding(INPLACE_COMPAT_NAME, name, message)
