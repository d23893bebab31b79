"""The registries of kernels and infer-meta functions."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from .dtypes import ALL_DTYPES, DType, as_dtype
from .errors import MissingImplementationError, UnsupportedDTypeError
from .tables import F, Function, Table, derived

CPU = "cpu"
ANY = "any"


class KernelKey(NamedTuple):
    backend: str
    layout: str
    dtype: DType

    def __str__(self) -> str:
        return f"({self.backend}, {self.layout}, {self.dtype})"


kernels: Table[tuple[str, KernelKey]] = Table()
_infer_metas: Table[str] = Table()


def register_kernel(
    name: str,
    dtypes: Iterable[Any] = ALL_DTYPES,
    *,
    backend: str = CPU,
    layout: str = ANY,
) -> Callable[[F], F]:
    """Register the decorated function as the kernel `name` for each of `dtypes`."""
    _require_name("register_kernel", name)
    listed = dtypes if isinstance(dtypes, Iterable) else [dtypes]
    keys = [
        _key(backend, layout, dtype)
        for dtype in ([dtypes] if isinstance(dtypes, str) else listed)
    ]
    if not keys:
        raise ValueError(f"register_kernel: kernel {name!r} is given no dtypes")
    return kernels.register({(name, key): f"kernel {name!r} {key}" for key in keys})


def get_kernel(
    name: str, dtype: Any, *, backend: str = CPU, layout: str = ANY
) -> Function:
    """The kernel function itself: by default the generic one, to delegate to."""
    return find_kernel(name, _key(backend, layout, dtype), fall_back=False)[1]


def find_kernel(
    name: str, wanted: KernelKey, *, fall_back: bool
) -> tuple[KernelKey, Function]:
    """The nearest kernel to `wanted`, with the key that it is registered under."""
    entries = kernels.entries
    for backend in (wanted.backend, ANY, CPU) if fall_back else (wanted.backend, ANY):
        for layout in (wanted.layout, ANY):
            key = KernelKey(backend, layout, wanted.dtype)
            if (name, key) in entries:
                return key, entries[name, key]
    require_kernel(name)
    raise _missing_kernel(name, wanted)


def has_kernel(name: str) -> bool:
    """Whether the kernel is registered under any key."""
    names = derived.get("kernel names")
    if names is None:
        names = derived["kernel names"] = {each for each, _ in kernels.entries}
    return name in names


def require_kernel(name: str) -> None:
    if not has_kernel(name):
        raise MissingImplementationError(
            f"kernel {name!r} is missing: no key is registered. Write it under"
            f' @register_kernel("{name}") in a module that [tool.opgen] modules lists'
            " (built-in ops: in phi_sim/kernels/)"
        )


def _missing_kernel(name: str, wanted: KernelKey) -> MissingImplementationError:
    keys = [key for each, key in kernels.entries if each == name]
    message = f"kernel {name!r} is missing for {wanted}"
    listed = f"; registered: {', '.join(map(str, keys))}"
    if all(key.dtype != wanted.dtype for key in keys):
        return UnsupportedDTypeError(message + listed)
    if wanted.backend != CPU and wanted._replace(backend=CPU, layout=ANY) in keys:
        message += ", and a strict lookup does not fall back to the CPU"
    return MissingImplementationError(message + listed)


def register_infer_meta(name: str) -> Callable[[F], F]:
    """Register the decorated function under the name that `infer_meta.func` gives."""
    _require_name("register_infer_meta", name)
    return _infer_metas.register({name: f"infer-meta function {name!r}"})


def get_infer_meta(name: str) -> Function:
    if name not in _infer_metas.entries:
        raise MissingImplementationError(
            f"infer-meta function {name!r} is missing. Write it under"
            f' @register_infer_meta("{name}") in a module that [tool.opgen] modules'
            " lists (built-in ops: in phi_sim/infermeta/)"
        )
    return _infer_metas.entries[name]


def _key(backend: str, layout: str, dtype: Any) -> KernelKey:
    layout = ANY if layout.lower() == ANY else layout.upper()
    return KernelKey(backend.lower(), layout, as_dtype(dtype))


def _require_name(decorator: str, name: object) -> None:
    if not isinstance(name, str):
        raise TypeError(f'write @{decorator}("NAME"), with a name; got {name!r}')
