"""The current device, and the back ends that installed packages provide."""

from __future__ import annotations

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from phi_sim.values.kernel_key import CPU, KernelKey

from .library import Library, all_entries, announce_change
from .projects import backend_libraries, library_of

ENTRY_POINT_GROUP = "phi_sim.backends"


class Device(NamedTuple):
    name: str
    backend: str
    strict: bool


_default = Device(CPU, CPU, strict=False)
guarded_device: ContextVar[Device | None] = ContextVar("device", default=None)

_tried: set[tuple[str, str]] = set()
_failures: dict[str, BaseException] = {}
_loading = threading.RLock()


def current_device() -> Device:
    return guarded_device.get() or _default


def get_device() -> str:
    """The name of the device that ops run on."""
    return current_device().name


def set_device(device: str, *, strict: bool = False) -> None:
    """Choose the device of all threads, by its back end: "cpu", "npu", "npu:0".

    An op with no kernel there runs its CPU kernel, or fails if `strict`.
    """
    global _default
    _default = find_device(device, strict)


@contextmanager
def device_guard(device: str, *, strict: bool | None = None) -> Iterator[None]:
    """Choose the device inside a `with` block, for this thread alone."""
    if strict is None:
        strict = current_device().strict
    token = guarded_device.set(find_device(device, strict))
    try:
        yield
    finally:
        guarded_device.reset(token)


def find_device(name: str, strict: bool) -> Device:
    if not isinstance(name, str):
        raise TypeError(f'device must be a name such as "cpu"; got {name!r}')
    backend, colon, index = name.lower().partition(":")
    if colon and not index.isdecimal():
        raise ValueError(f'device must be "BACKEND" or "BACKEND:INDEX"; got {name!r}')
    if backend != CPU and (not _tried or backend not in _backends()):
        _load_backends()
    if backend in _failures:
        raise RuntimeError(
            f"back end {backend!r} failed to load: {_failures[backend]!r}"
        ) from _failures[backend]
    if backend not in _backends():
        raise ValueError(
            f"device {name!r} has no kernels; the back ends are"
            f" {', '.join(sorted(_backends()))}. A package adds one through the"
            f" entry-point group {ENTRY_POINT_GROUP!r}"
        )
    return Device(name.lower(), backend, strict)


def kernel_keys() -> dict[str, list[KernelKey]]:
    """The keys of each kernel name, in any package or installed back end."""
    _load_backends()
    return {
        name: list(dict.fromkeys(key for entry in entries for key in entry.keys))
        for name, entries in all_entries("kernel").items()
        if not name.startswith("_")
    }


def kernel_keys_in(library: Library) -> dict[str, list[KernelKey]]:
    """Like `kernel_keys`, but only the kernels that are visible in `library`."""
    found = {name: list(library.kernels(name)) for name in kernel_keys()}
    return {name: keys for name, keys in found.items() if keys}


def backend_failures() -> dict[str, BaseException]:
    """What each installed back end that failed to load has raised."""
    _load_backends()
    return dict(_failures)


def backends_without_kernels() -> list[str]:
    """The installed back ends that loaded, and registered nothing under their name."""
    _load_backends()
    return sorted({name.lower() for name, _ in _tried} - _backends() - set(_failures))


def _backends() -> set[str]:
    kernels = all_entries("kernel").values()
    return {CPU, *(entry.backend for entries in kernels for entry in entries)}


def _load_backends() -> None:
    """Load each entry point once: a library, its module, or a function to call."""
    from importlib.metadata import entry_points  # slow to import, and seldom needed

    with _loading:
        for entry in entry_points(group=ENTRY_POINT_GROUP):
            if (entry.name, entry.value) in _tried:
                continue
            _tried.add((entry.name, entry.value))
            try:
                loaded = entry.load()
                if library := library_of(loaded() if callable(loaded) else loaded):
                    backend_libraries.append(library)
                    announce_change()
            except (Exception, SystemExit) as error:  # the others must still load
                _failures[entry.name.lower()] = error
                warnings.warn(
                    f"back end {entry.name!r} ({entry.value}) failed to load:"
                    f" {error!r}",
                    RuntimeWarning,
                    stacklevel=2,
                )
