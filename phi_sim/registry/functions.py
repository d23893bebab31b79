"""Registering and finding kernels, infer-meta functions and signatures."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextvars import ContextVar
from typing import Any

from phi_sim.schema.signature import SignatureFunction
from phi_sim.values.dtypes import ALL_DTYPES, as_dtype
from phi_sim.values.errors import MissingImplementationError, UnsupportedDTypeError
from phi_sim.values.kernel_key import ANY, CPU, KernelKey

from .scopes import BUILT_IN, Scope, calling_file, owners
from .tables import Entry, F, Function, Table

kernels = Table("kernel")
infer_metas = Table("infer-meta function")
signatures = Table("the signature of")
composites = Table("the composite of")

# While a back end's kernel runs, the scope of its op, in which it delegates.
served_scope: ContextVar[Scope | None] = ContextVar("served_scope", default=None)


def register_kernel(
    name: str,
    dtypes: Iterable[Any] = ALL_DTYPES,
    *,
    backend: str = CPU,
    layout: str = ANY,
) -> Callable[[F], F]:
    """Register the decorated function as the kernel `name` for each of `dtypes`."""
    _require_name("register_kernel", name)
    is_one = isinstance(dtypes, str) or not isinstance(dtypes, Iterable)
    keys = [_key(backend, layout, dtype) for dtype in ([dtypes] if is_one else dtypes)]
    if not keys:
        raise ValueError(f"register_kernel: kernel {name!r} is given no dtypes")
    return kernels.register(name, keys)


def register_infer_meta(name: str) -> Callable[[F], F]:
    """Register the decorated function under the name that `infer_meta.func` gives."""
    _require_name("register_infer_meta", name)
    return infer_metas.register(name)


def register_signature(op_type: str) -> Callable[[F], F]:
    """Register the signature function of an op under `manual_signature`."""
    _require_name("register_signature", op_type)
    return signatures.register(op_type)


def register_composite(grad_op: str) -> Callable[[F], F]:
    """Register what a grad op without `backward` computes, in terms of other ops.

    The function takes the op's generated package, then the kernel's parameters as
    operands. It serves only to differentiate the grad op, and only its own package.
    """
    return composites.register(grad_op)


def find_composite(grad_op: str, scope: Scope) -> Function | None:
    own, _, _ = composites.ranks(grad_op, scope)
    return composites.by_key(grad_op, own).get(None)


def get_kernel(
    name: str, dtype: Any, *, backend: str = CPU, layout: str = ANY
) -> Function:
    """The kernel function itself: by default the generic one, to delegate to."""
    wanted, scope = _key(backend, layout, dtype), _callers_scope(kernels, name)
    return find_kernel(name, wanted, scope, fall_back=False)[1]


def get_infer_meta(name: str) -> Function:
    return find_infer_meta(name, _callers_scope(infer_metas, name))


def get_signature(op_type: str) -> SignatureFunction:
    return find_signature(op_type, _callers_scope(signatures, op_type))


def _callers_scope(table: Table, name: str) -> Scope:
    """Where `get_kernel` and its like look. A script may mean any package's name."""
    if (served := served_scope.get()) is not None:
        return served
    scope = min(owners(calling_file()), key=sorted, default=BUILT_IN)
    entries = table.entries.get(name, ())
    holders = {min(each.owners, key=sorted) for each in entries if each.owners}
    is_unseen = not any(table.ranks(name, scope))
    return holders.pop() if is_unseen and len(holders) == 1 else scope


def kernels_in(name: str, scope: Scope) -> dict[KernelKey, Function]:
    """The kernels of this name that the ops of `scope` can run."""
    own, shared, built_in = kernels.ranks(name, scope)
    entries = kernels.entries.get(name, ())
    # A package that gives a name no generic kernel is a back end of others' ops.
    defining = {s for each in entries if _backend(each) == CPU for s in each.owners}
    shared += [
        each
        for each in entries
        if each.owners and each.owners.isdisjoint({scope, *defining})
    ]
    found: dict[KernelKey, Function] = {}
    for rank in own, shared, built_in:
        # A key that repeats a nearer one shows that the name has another meaning here,
        # so none of that back end's dtypes may be taken from this rank.
        taken = set(map(_generalized, found))
        repeated = {
            _backend(each)
            for each in rank
            if not taken.isdisjoint(map(_generalized, each.keys))
        }
        found |= kernels.by_key(name, [e for e in rank if _backend(e) not in repeated])
    return found


def _generalized(key: KernelKey) -> KernelKey:
    return key._replace(backend=CPU) if key.backend == ANY else key


def _backend(entry: Entry) -> str:
    return _generalized(entry.keys[0]).backend


def find_kernel(
    name: str, wanted: KernelKey, scope: Scope, *, fall_back: bool
) -> tuple[KernelKey, Function]:
    """The nearest kernel to `wanted`, with the key that it is registered under."""
    found = require_kernels(name, scope)
    for backend in (wanted.backend, ANY, CPU) if fall_back else (wanted.backend, ANY):
        for layout in (wanted.layout, ANY):
            if (key := KernelKey(backend, layout, wanted.dtype)) in found:
                return key, found[key]
    message = f"kernel {name!r} is missing for {wanted}"
    listed = f"; registered: {', '.join(map(str, found))}"
    if all(key.dtype != wanted.dtype for key in found):
        raise UnsupportedDTypeError(message + listed)
    if wanted.backend != CPU and wanted._replace(backend=CPU, layout=ANY) in found:
        message += ", and a strict lookup does not fall back to the CPU"
    raise MissingImplementationError(message + listed)


def require_kernels(name: str, scope: Scope) -> dict[KernelKey, Function]:
    if found := kernels_in(name, scope):
        return found
    advice = kernels.advice("register_kernel", name)
    raise MissingImplementationError(f"kernel {name!r} is missing. {advice}")


def find_infer_meta(name: str, scope: Scope) -> Function:
    if found := infer_metas.find(name, scope):
        return found
    advice = infer_metas.advice("register_infer_meta", name)
    raise MissingImplementationError(
        f"infer-meta function {name!r} is missing. {advice}"
    )


def find_signature(op_type: str, scope: Scope) -> SignatureFunction:
    if found := signatures.find(op_type, scope):
        return found
    raise MissingImplementationError(
        "the hand-written signature is missing, and the op is under manual_signature."
        f" {signatures.advice('register_signature', op_type)}"
    )


def _key(backend: str, layout: str, dtype: Any) -> KernelKey:
    layout = ANY if layout.lower() == ANY else layout.upper()
    return KernelKey(backend.lower(), layout, as_dtype(dtype))


def _require_name(decorator: str, name: object) -> None:
    if not isinstance(name, str):
        raise TypeError(f'write @{decorator}("NAME"), with a name; got {name!r}')
