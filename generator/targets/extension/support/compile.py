"""`python compile.py OPTIONS` writes library.so in the working folder.

It runs in its own process because Paddle's build changes setuptools' state. It also
loads the result, which cannot be undone if the library does not match the YAML.
"""

import ctypes
import json
import os
import sys
from pathlib import Path

from paddle.utils import cpp_extension


def build(
    sources: list[str],
    header: str,
    cxx_flags: list[str],
    nvcc_flags: list[str],
    include_dirs: list[str],
    library_dirs: list[str],
    libraries: list[str],
) -> None:
    flags = ["-include", header, "-MD"]
    # An error in PD_REGISTER_KERNEL is then at the author's line, and not in a header.
    is_gcc = "clang" not in os.environ.get("CXX", "")
    gcc_flags = ["-ftrack-macro-expansion=0"] * is_gcc
    has_cuda = any(source.endswith(".cu") for source in sources)
    extension = (
        cpp_extension.CUDAExtension if has_cuda else cpp_extension.CppExtension
    )(
        sources=sources,
        include_dirs=include_dirs,
        library_dirs=[*library_dirs],
        runtime_library_dirs=[*library_dirs],
        libraries=libraries,
        extra_compile_args={
            "cxx": [*flags, "-g0", *gcc_flags, *cxx_flags],
            "nvcc": [*flags, *nvcc_flags],
        },
        # The project's functions take priority over Paddle's of the same name. Some
        # compiler flags, such as -fopenmp, are needed for linking too.
        extra_link_args=["-Wl,-Bsymbolic-functions", *cxx_flags],
    )
    command = cpp_extension.BuildExtension.with_options(output_dir=str(Path.cwd()))
    cpp_extension.setup(
        name="library",
        ext_modules=[extension],
        cmdclass={"build_ext": command},
        script_args=["build_ext"],
    )


def mismatches() -> str:
    function = ctypes.CDLL(str(Path("library.so").resolve())).OpgenMismatches
    function.restype = ctypes.c_char_p
    return str(function().decode())


if __name__ == "__main__":
    build(**json.loads(sys.argv[1]))
    sys.exit(mismatches() or None)
