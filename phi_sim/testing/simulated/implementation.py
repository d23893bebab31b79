"""The check that each hand-written function exists and takes what the YAML lists."""

from __future__ import annotations

import inspect
import itertools
from collections.abc import Iterator, Sequence

from phi_sim.framework import OpInfo
from phi_sim.registry.library import Function, describe, missing
from phi_sim.schema.proto import Constant
from phi_sim.values.errors import MissingImplementationError

from ..errors import FAULTS, error_text


def implementation_faults(info: OpInfo) -> Iterator[str]:
    try:
        info.require_implementation(kernel=True)
        assert info.kernel is not None and info.infer_meta is not None
        library = info.registry.library
        functions = {
            function: name
            for name in info.kernel.funcs
            for function in library.kernels(name).values()
        }
        for name in info.kernel.funcs:
            if not library.kernels(name):
                raise missing("kernel", name)
    except MissingImplementationError as error:
        yield str(error)
        return
    for function, name in functions.items():
        yield from _parameter_faults(
            f"kernel {name!r}", function, _args(info, info.kernel.params)
        )
    yield from _parameter_faults(
        f"infer-meta function {info.infer_meta.func!r}",
        library.get_infer_meta(info.infer_meta.func),
        _args(info, info.infer_meta.params),
        # One function serves many ops, so its names for tensors mean little.
        loose=[var.arg for var in info.proto.inputs.values()],
    )
    if info.signature is None:
        yield from itertools.islice(_signature_faults(info), 1)


def _args(info: OpInfo, params: Sequence[str | Constant]) -> list[str]:
    """The parameters as the YAML spells them."""
    proto = info.proto
    return [
        (
            repr(param.value)
            if isinstance(param, Constant)
            else (proto.inputs.get(param) or info.attrs[param]).arg
        )
        for param in params
    ]


def _parameter_faults(
    label: str, function: Function, args: list[str], loose: Sequence[str] = ()
) -> Iterator[str]:
    try:
        signature = inspect.signature(function)
    except ValueError:  # a function written in C
        return
    wanted = signature.parameters.get("wanted")
    is_given = wanted is not None and wanted.kind is wanted.KEYWORD_ONLY
    try:
        bound = signature.bind(*args, **({"wanted": ()} if is_given else {}))
    except TypeError as error:
        problem = str(error)
    else:
        swapped = [
            f"{name} would be given {arg}"
            for name, arg in bound.arguments.items()
            if name in args
            and isinstance(arg, str)
            and name != arg
            and not (name in loose and arg in loose)
        ]
        problem = ", and ".join(swapped)
    if problem:
        yield (
            f"{label} ({describe(function)}) takes ({', '.join(signature.parameters)}),"
            f" but the YAML lists ({', '.join(args)}): {problem}"
        )


def _signature_faults(info: OpInfo) -> Iterator[str]:
    """Try the hand-written signature with each set of inputs for the attributes."""
    assert info.kernel is not None
    proto, params = info.proto, info.kernel.params
    carriers = sorted(info.carriers)
    kinds = info.kernel.kinds or {}
    for count in range(len(carriers) + 1):
        for offered in itertools.combinations(carriers, count):
            absent = info.carriers - set(offered)
            given = {s: kinds.get(s, "dense") for s in proto.inputs if s not in absent}
            where = f"with inputs {', '.join(given)} the hand-written signature"
            try:
                signature = info.choose_signature(given, is_runtime=True)
                found = [*signature.inputs, *signature.attrs], list(signature.outputs)
            except FAULTS as error:
                yield f"{where} fails with {error_text(error)}"
                continue
            expected = [
                next((c.name for c in proto.carriers(p) if c.name in offered), p)
                for p in params
                if isinstance(p, str)
            ]
            if signature.kernel not in info.kernel.funcs:
                yield (
                    f"{where} names kernel {signature.kernel!r}, which the YAML"
                    " does not"
                )
            elif found != (expected, list(proto.outputs)):
                yield (
                    f"{where} gives {signature}, but the YAML lists"
                    f" ({', '.join(expected)}) -> [{', '.join(proto.outputs)}]"
                )
