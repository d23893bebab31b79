"""`python compile.py PACKAGE ROOT SOURCE...` writes library.so in the working folder.

It is a process of its own because Paddle's build changes setuptools' state, and loads
the result, which cannot be undone if that proves not to match the YAML.
"""

import ctypes
import os
import sys
from pathlib import Path

from paddle.utils import cpp_extension


def main(package: str, root: str, *sources: str) -> None:
    flags = ["-include", str(Path(package, "ops.h"))]
    # An error in PD_REGISTER_KERNEL is then at the author's line, and not in a header.
    is_gcc = "clang" not in os.environ.get("CXX", "")
    gcc_flags = ["-ftrack-macro-expansion=0"] * is_gcc
    has_cuda = any(source.endswith(".cu") for source in sources)
    extension = (
        cpp_extension.CUDAExtension if has_cuda else cpp_extension.CppExtension
    )(
        sources=list(sources),
        include_dirs=[root, package],
        extra_compile_args={"cxx": [*flags, "-g0", *gcc_flags], "nvcc": flags},
        # The project's functions are not to be taken for Paddle's of the same name.
        extra_link_args=["-Wl,-Bsymbolic-functions"],
    )
    command = cpp_extension.BuildExtension.with_options(output_dir=str(Path.cwd()))
    cpp_extension.setup(
        name="library",
        ext_modules=[extension],
        cmdclass={"build_ext": command},
        script_args=["build_ext"],
    )
    mismatches = ctypes.CDLL(str(Path("library.so").resolve())).OpgenMismatches
    mismatches.restype = ctypes.c_char_p
    if lines := mismatches().decode().splitlines():
        sys.exit("\n".join(f"{package}/ops.h: error: {line}" for line in lines))


if __name__ == "__main__":
    main(*sys.argv[1:])
