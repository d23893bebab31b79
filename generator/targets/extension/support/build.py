"""Building the library, unless the cache has a build of the current sources."""

from __future__ import annotations

import fcntl
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import paddle
from paddle.utils import cpp_extension

from .build_log import summarize
from .cache import Cache, dependencies

PACKAGE = Path(__file__).resolve().parents[1]
PADDLE = f"{paddle.__version__}-{paddle.version.commit[:8]}"

_COMPILE = Path(__file__).with_name("compile.py")
_ATTEMPTS = 3
_HEADERS = (".h", ".hpp", ".cuh")
_VARIABLES = (
    *("CC", "CXX", "CFLAGS", "CPPFLAGS", "CXXFLAGS", "LDFLAGS"),
    *("CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"),
    *("CUDA_HOME", "NVCC_APPEND_FLAGS", "NVCC_PREPEND_FLAGS", "PADDLE_CUDA_ARCH_LIST"),
)
# The name of a registered kernel, or of a function such as an infer-meta function.
_DEFINITION = re.compile(r"(?:REGISTER\w*\s*\(\s*|\bvoid\s+)(\w+)", re.ASCII)


class BuildError(ImportError):
    """The ops could not be built or loaded."""


@dataclass(frozen=True)
class Build:
    """The `extension-` settings, and the YAML files. Paths start at the package."""

    name: str
    specs: Sequence[str] = ()
    sources: Sequence[str] = ()
    cxx_flags: Sequence[str] = ()
    nvcc_flags: Sequence[str] = ()
    include_dirs: Sequence[str] = ()
    library_dirs: Sequence[str] = ()
    libraries: Sequence[str] = ()

    def library(self) -> Path:
        sources = _resolved(["ops.cc", *self.sources])
        if missing := [path for path in sources if not os.path.isfile(path)]:
            raise BuildError(
                f"{', '.join(missing)}: no such file. Correct `extension-sources` in"
                " [tool.opgen], and run `opgen generate`"
            )
        units = [path for path in sources if not path.endswith(_HEADERS)]
        options = self._options(units)
        cache = self._cache(options)
        if library := cache.find():
            return library
        cache.folder.mkdir(parents=True, exist_ok=True)
        with (cache.folder / f"{cache.key}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            variables = {"LANGUAGE": "en"}  # to recognize the compiler's errors
            for _ in range(_ATTEMPTS):
                # Another process may have built it while this one waited.
                if library := cache.find() or self._compile(options, cache, variables):
                    return library
                # ccache may have stored the result under the wrong contents too.
                variables["CCACHE_RECACHE"] = "1"
        raise BuildError(f"the sources of {self.name} changed during every build")

    def _options(self, units: Sequence[str]) -> dict[str, Any]:
        """The arguments of compile.py."""
        has_cuda = paddle.is_compiled_with_cuda()
        skipped = [path for path in units if path.endswith(".cu") and not has_cuda]
        texts = (Path(path).read_text("utf-8", "replace") for path in skipped)
        needs_cuda = " ".join(sorted(set(_DEFINITION.findall("\n".join(texts)))))
        return {
            "sources": [path for path in units if path not in skipped],
            "header": str(PACKAGE / "ops.h"),
            "cxx_flags": [*self.cxx_flags, f'-DOPGEN_NEEDS_CUDA=" {needs_cuda} "'],
            "nvcc_flags": list(self.nvcc_flags),
            "include_dirs": _resolved([*self.include_dirs, "."]),
            "library_dirs": _resolved(self.library_dirs),
            "libraries": list(self.libraries),
        }

    def _cache(self, options: dict[str, Any]) -> Cache:
        sources = [os.path.relpath(path, PACKAGE) for path in options["sources"]]
        key = [self, sources, options["cxx_flags"], _COMPILE.read_bytes()]
        key += [PADDLE, paddle.version.cuda(), sysconfig.get_platform()]
        key += map(os.environ.get, _VARIABLES)
        if self.library_dirs:  # the library looks for shared ones at these paths
            key += options["library_dirs"]
        folder = Path(cpp_extension.get_build_directory()).resolve() / self.name
        search_path = [*map(os.path.dirname, sources), *self.include_dirs]
        return Cache(folder, key, PACKAGE, search_path)

    def _compile(
        self, options: dict[str, Any], cache: Cache, variables: dict[str, str]
    ) -> Path | None:
        _require_compiler()
        print(
            f"Building {self.name} for Paddle {paddle.__version__} in {cache.folder} ...",
            file=sys.stderr,
            flush=True,
        )
        log = cache.folder / f"{cache.key}.log"
        with tempfile.TemporaryDirectory(dir=cache.folder) as name:
            scratch = Path(name)
            started = scratch.stat().st_ctime_ns
            with log.open("w") as output:
                status = subprocess.call(
                    [sys.executable, _COMPILE, json.dumps(options)],
                    cwd=scratch,
                    env=os.environ | variables,
                    stdout=output,
                    stderr=output,
                )
            if status:
                errors = summarize(log, _resolved(self.specs))
                raise BuildError(
                    f"{self.name} did not build:\n{errors}\nThe full log is {log}"
                )
            inputs = _inputs(scratch, options)
            return cache.add(scratch / "library.so", inputs, started)


def _inputs(scratch: Path, options: dict[str, Any]) -> list[Path]:
    """What the compiler read, and the project's static libraries."""
    rules = [path for path in scratch.rglob("*.d") if path.is_file()]
    if len(rules) < len(options["sources"]):
        raise BuildError("the compiler did not list the headers that it read (-MD)")
    names = [name for rule in rules for name in dependencies(rule)]
    # ccache can make the names relative to the working folder, which will be deleted.
    read = [Path(n) if os.path.isabs(n) else (scratch / n).resolve() for n in names]
    for folder, library in product(options["library_dirs"], options["libraries"]):
        read += Path(folder).glob(f"lib{library}.a")
    return read


def _resolved(paths: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(str((PACKAGE / path).resolve()) for path in paths))


def _require_compiler() -> None:
    for variable in ("CC", "CXX"):
        command = os.environ.get(variable) or sysconfig.get_config_var(variable)
        if not shutil.which(program := shlex.split(command)[0]):
            raise BuildError(
                f"there is no C++ compiler: `{program}` was not found. Install g++,"
                " or name a compiler in CC and CXX"
            )
