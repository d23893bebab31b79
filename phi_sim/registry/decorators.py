"""The global `register_` and `get_` functions, for code that names no library."""

from __future__ import annotations

from contextvars import ContextVar
from pathlib import Path
from typing import Any

from phi_sim.schema.signature import SignatureFunction
from phi_sim.values.kernel_key import ANY, CPU

from .importing import importing_file
from .library import Function, Library, all_entries
from .projects import BUILT_IN_OPS, GLOBAL, owners

_running: ContextVar[Library | None] = ContextVar("running_library", default=None)

# They register for the project whose module is being imported.
register_kernel = GLOBAL.register_kernel
register_infer_meta = GLOBAL.register_infer_meta
register_signature = GLOBAL.register_signature


def get_kernel(
    name: str, dtype: Any, *, backend: str = CPU, layout: str = ANY
) -> Function:
    """Like `Library.get_kernel`, in the library of the op that is running."""
    library = _current("kernel", name)
    return library.get_kernel(name, dtype, backend=backend, layout=layout)


def get_infer_meta(name: str) -> Function:
    return _current("infer_meta", name).get_infer_meta(name)


def get_signature(op_type: str) -> SignatureFunction:
    return _current("signature", op_type).require("signature", op_type)


def running_in(library: Library, function: Function) -> Function:
    """`function`, inside which the `get_` functions use `library`."""

    def run(*arguments: Any, **keywords: Any) -> Any:
        token = _running.set(library)
        try:
            return function(*arguments, **keywords)
        finally:
            _running.reset(token)

    return run


def _current(kind: str, name: str) -> Library:
    if running := _running.get():
        return running
    file = importing_file()
    importing = owners(Path(file).resolve()) if file else ()
    library = min(importing, key=repr, default=BUILT_IN_OPS)
    if any(library.levels(kind, name)):
        return library
    # A script may mean the function of any project, if only one has that name.
    holders = {
        min(owners(entry.file), key=repr, default=entry.library)
        for entry in all_entries(kind).get(name, ())
    }
    return holders.pop() if len(holders) == 1 else library
