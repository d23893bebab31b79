"""An op's kernel, its parameters, and the arguments that give its kernel key."""

from __future__ import annotations

from generator.dialect.reading.entries import OpEntry
from generator.model.compat import Compat
from generator.model.ops import Attr, Kernel, Operand, Var, Variant, by_falling_name
from generator.model.types import NESTED

from .arguments import Arguments
from .paddle_exceptions import DTYPE_BY_NAME


def kernel_of(
    entry: OpEntry, type: str, compat: Compat, args: Arguments
) -> Kernel | None:
    keys = entry.kernel
    if not (funcs := keys.func):
        return None
    params: tuple[Operand, ...] = (*args.inputs, *args.attrs)
    inputs, attrs = args.inputs, args.attrs
    if keys.has("param"):
        params = args.operands(keys.param)
        inputs, attrs = _in_signature_order(params, args)
    variants = tuple(
        Variant(name, tuple(zip(inputs, kinds or (), strict=False)), output_kinds)
        for name, kinds, output_kinds in funcs
    )
    # Paddle runs a dense op's only kernel on whatever it is given. It has no nested
    # tensors, which no other kernel can take.
    is_special = bool(entry.prefix) or NESTED in (funcs[0].input_kinds or ())
    forced = keys.force_backend and args.parameter(keys.force_backend)
    functions = compat.key_functions
    return Kernel(
        variants=variants,
        tests_kinds=bool(variants[0].kinds) and (len(variants) > 1 or is_special),
        inputs=inputs,
        attrs=attrs,
        params=params,
        terms=keys.param if "param" in keys.keys_at else None,
        data_type=_first_given(
            args.operands(keys.data_type.terms) or _last_input_first(entry, args)
        ),
        backend=args.operands(keys.backend.terms),
        layout=args.operands(keys.layout.terms),
        is_data_type_implied=not keys.data_type.terms,
        to_complex=keys.data_type.to_complex,
        promote=() if entry.is_grad else args.tensors(compat.complex_promote),
        casts_to_complex=bool(compat.complex_promote),
        force_backend=forced if isinstance(forced, Attr) else None,
        key_function=functions.get(entry.key, functions.get(type)),
        skip_transform=args.tensors(entry.data_transform.skip_transform),
        support_trans_dtype=args.tensors(entry.data_transform.support_trans_dtype),
        manual_signature=entry.key in compat.manual_signature,
    )


def _in_signature_order(
    params: tuple[Operand, ...], args: Arguments
) -> tuple[tuple[Var, ...], tuple[Attr, ...]]:
    """Arguments keep the order of `args`; an extra attribute keeps that of `param`."""
    named = {id(param): param for param in params}
    attrs = [attr for attr in args.attrs if id(attr) in named]
    if args.extra_attrs:
        extras = set(map(id, args.extra_attrs))
        for index, attr in enumerate(a for a in named.values() if isinstance(a, Attr)):
            if id(attr) in extras:
                attrs.insert(index, attr)
    return tuple([var for var in args.inputs if id(var) in named]), tuple(attrs)


def _last_input_first(entry: OpEntry, args: Arguments) -> tuple[Var, ...]:
    """With no `data_type`, Paddle takes the dtype of the last input that is given.

    A function has its inputs in the order of `args`. A program sorts them by name, and
    the static set's ops and the grad ops from grad op makers exist only in programs.
    """
    if entry.is_grad or entry.set == "static" or entry.key in DTYPE_BY_NAME:
        return by_falling_name(args.inputs)
    return args.inputs[::-1]


def _first_given(candidates: tuple[Operand, ...]) -> tuple[Operand, ...]:
    """The candidates up to the first that is always given. Later ones are never used."""
    for count, candidate in enumerate(candidates, 1):
        is_optional = isinstance(candidate, Var) and candidate.dispensable
        if not (is_optional or isinstance(candidate, Attr)):
            return candidates[:count]
    return candidates
