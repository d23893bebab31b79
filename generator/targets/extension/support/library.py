"""Finding the compiled library and loading it."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from paddle.base.framework import OpProtoHolder
from paddle.utils import cpp_extension

from .build import PACKAGE, PADDLE, Build, BuildError


class Library:
    def __init__(self, build: Build) -> None:
        self.name = build.name
        self._build = build

    def load(self, op_types: Iterable[str]) -> None:
        path = self.path()
        # To register a name twice would abort the process.
        taken = OpProtoHolder.instance().op_proto_map.keys() & set(op_types)
        if taken and not _is_loaded(path):
            raise BuildError(
                f"Paddle already has an op `{min(taken)}`, and cannot replace it."
                f" Restart Python if {self.name} has changed since it was imported;"
                " otherwise set another `extension-name` in [tool.opgen]"
            )
        cpp_extension.load_op_meta_info_and_register_op(str(path))
        self._loaded = ctypes.CDLL(str(path))
        self._loaded.OpgenEndTracing.restype = ctypes.c_char_p

    @contextmanager
    def tracing(self, metas: Sequence[int]) -> Iterator[None]:
        """Around adding an op to a program. callbacks.h says why."""
        array = (ctypes.c_int64 * len(metas))(*metas)
        self._loaded.OpgenBeginTracing(array, ctypes.c_size_t(len(metas)))
        try:
            yield
        finally:
            error = self._loaded.OpgenEndTracing()
        if error:
            raise ValueError(error.decode(errors="replace"))

    def path(self) -> Path:
        """The library that a wheel contains, or else a build of the current sources."""
        if packed := list(PACKAGE.glob("paddle-*.so")):
            if packed[0].stem != f"paddle-{PADDLE}":
                raise BuildError(
                    f"this wheel of {self.name} is for {packed[0].stem}, but"
                    f" paddle-{PADDLE} is installed; build the wheel again"
                )
            return packed[0]
        return self._build.library()


def _is_loaded(path: Path) -> bool:
    try:
        ctypes.CDLL(str(path), os.RTLD_NOLOAD)
    except OSError:
        return False
    return True
