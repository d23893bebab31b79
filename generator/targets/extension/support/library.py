"""Finding the compiled library, and building it if there is none for these sources."""

from __future__ import annotations

import ctypes
import fcntl
import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import paddle
from paddle.base.framework import OpProtoHolder
from paddle.utils import cpp_extension

PACKAGE = Path(__file__).resolve().parents[1]
PADDLE = f"{paddle.__version__}-{paddle.version.commit[:8]}"

_COMPILE = Path(__file__).with_name("compile.py")
_HEADERS = (".h", ".hpp", ".cuh")
_INCLUDE = re.compile(rb'^\s*#\s*include\s*"([^"]+)"', re.MULTILINE)
# Paddle goes on to link after a compile error, so only the first kind found is shown.
_ERRORS = (
    r"^\S.*(?::\d+|\.h): (?:fatal )?error: .*",
    r"^.*(?:undefined symbol|multiple definition).*",
    r"^\w*[Ee]rror: .*",
)
_SHOWN_ERRORS = 5


class BuildError(ImportError):
    """The ops could not be built or loaded."""


class Library:
    """Paths are relative to the package. `#include` is also resolved from `root`."""

    def __init__(self, name: str, sources: Sequence[str], root: str) -> None:
        self.name = name
        self.sources = sources
        self.root = root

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
    def tracing(self, op_name: str, metas: Sequence[int]) -> Iterator[None]:
        """Around adding an op to a program. callbacks.h says why."""
        array = (ctypes.c_int64 * len(metas))(*metas)
        self._loaded.OpgenBeginTracing(array, ctypes.c_size_t(len(metas)))
        try:
            yield
        finally:
            error = self._loaded.OpgenEndTracing()
        if error:
            raise ValueError(f"{op_name}: {error.decode(errors='replace')}")

    def path(self) -> Path:
        """The file that a wheel holds, or else the build of the present sources."""
        if packed := list(PACKAGE.glob("paddle-*.so")):
            if packed[0].stem != f"paddle-{PADDLE}":
                raise BuildError(
                    f"this wheel of {self.name} is for {packed[0].stem}, but"
                    f" paddle-{PADDLE} is installed; build the wheel again"
                )
            return packed[0]
        sources = [PACKAGE / "ops.cc", *((PACKAGE / s).resolve() for s in self.sources)]
        if missing := [str(each) for each in sources if not each.is_file()]:
            raise BuildError(
                f"{', '.join(missing)}: no such file. Mend `extension-sources` in"
                " [tool.opgen], and run `opgen generate`"
            )
        folder = Path(cpp_extension.get_build_directory()).resolve() / self.name
        path = folder / f"{self._digest(sources)}.so"
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            with path.with_suffix(".lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not path.exists():  # the lock's last holder may have built it
                    self._build(sources, path)
        return path

    def _digest(self, sources: Sequence[Path]) -> str:
        """Of all that a build depends on: the sources, their headers, and Paddle."""
        flags = [os.environ.get(name) for name in ("CFLAGS", "CXXFLAGS", "LDFLAGS")]
        build = (PADDLE, paddle.version.cuda(), sysconfig.get_platform(), flags)
        digest = hashlib.sha256(repr(build).encode())
        files = [_COMPILE, *sources]
        for file in files:
            text = file.read_bytes()
            digest.update(hashlib.sha256(text).digest())
            for header in map(os.fsdecode, _INCLUDE.findall(text)):
                for folder in (file.parent, PACKAGE / self.root, PACKAGE):
                    found = (folder / header).resolve()
                    if found.is_file() and found not in files:
                        files.append(found)
        return digest.hexdigest()[:16]

    def _build(self, sources: Sequence[Path], path: Path) -> None:
        _require_compiler()
        print(
            f"Building {self.name} for Paddle {paddle.__version__} in {path.parent} ...",
            file=sys.stderr,
            flush=True,
        )
        log = path.with_suffix(".log")
        units = [each for each in dict.fromkeys(sources) if each.suffix not in _HEADERS]
        root = (PACKAGE / self.root).resolve()
        command = [sys.executable, *map(str, (_COMPILE, PACKAGE, root, *units))]
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            with log.open("w") as output:
                status = subprocess.call(
                    command, cwd=scratch, stdout=output, stderr=output
                )
            if status:
                shown = _errors(log.read_text(errors="replace"))
                raise BuildError(
                    f"{self.name} did not build:{shown}\nAll of it is in {log}"
                )
            Path(scratch, "library.so").replace(path)


def _errors(log: str) -> str:
    kinds = (re.findall(pattern, log, re.MULTILINE) for pattern in _ERRORS)
    lines = list(dict.fromkeys(next(filter(None, kinds), [])))
    return "".join(f"\n{line[:300]}" for line in lines[:_SHOWN_ERRORS])


def _require_compiler() -> None:
    for variable in ("CC", "CXX"):
        command = os.environ.get(variable) or sysconfig.get_config_var(variable)
        if not shutil.which(program := shlex.split(command)[0]):
            raise BuildError(
                f"there is no C++ compiler: `{program}` was not found. Install g++,"
                " or name a compiler in CC and CXX"
            )


def _is_loaded(path: Path) -> bool:
    try:
        ctypes.CDLL(str(path), os.RTLD_NOLOAD)
    except OSError:
        return False
    return True
