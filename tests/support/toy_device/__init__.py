"""A plug-in device for Paddle, in host memory, with the places `toy:0` and `toy:1`.

Paddle loads plug-ins when it is imported, and makes the device the default. A test
therefore uses it in a new process:

    python("-c", code, cwd=folder, **toy_device.environment())
"""

import ctypes
import fcntl
import hashlib
import importlib.util
import os
import subprocess
import tempfile
from pathlib import Path

FOLDER = Path(__file__).parent


def environment(*kernel_files, paddle=None):
    """The variables that load the device, with kernels.cc and these further files.

    `paddle` is the folder of the Paddle package to build for; by default, this one.
    """
    paddle = Path(paddle or Path(importlib.util.find_spec("paddle").origin).parent)
    sources = [FOLDER / "runtime.cc", FOLDER / "kernels.cc", *map(Path, kernel_files)]
    inputs = [Path(__file__), FOLDER / "toy.h", paddle / "version/__init__.py"]
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in inputs + sources))
    builds = os.environ.get("PADDLE_EXTENSION_DIR") or tempfile.gettempdir()
    root = Path(builds, f"toy_device_{digest.hexdigest()[:16]}")
    root.mkdir(parents=True, exist_ok=True)
    with (root / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (root / "toy.so").exists():
            _compile(sources, paddle, root / "partial")
            (root / "partial").replace(root / "toy.so")
    return {"CUSTOM_DEVICE_ROOT": str(root)}


def current_device():
    """In the process that uses the device: the index that Paddle last made current."""
    return _loaded().ToyCurrentDevice()


def kernel_calls():
    """In the process that uses the device: how many of its kernels have run."""
    return _loaded().ToyKernelCalls()


def _loaded():
    return ctypes.CDLL(os.path.join(os.environ["CUSTOM_DEVICE_ROOT"], "toy.so"))


def _compile(sources, paddle, output):
    # No rpath: the importing Paddle has loaded these libraries already.
    flags = ["-std=c++17", "-shared", "-fPIC", "-w"]
    flags += ["-l:libpaddle.so", "-lphi_core", "-lcommon"]
    flags += ["-DPADDLE_WITH_CUSTOM_DEVICE", "-DPADDLE_WITH_CUSTOM_KERNEL"]
    flags += [f"-I{FOLDER}", f"-I{paddle}/include", f"-I{paddle}/include/third_party"]
    flags += [f"-L{paddle}/base", f"-L{paddle}/libs"]
    subprocess.run(["g++", *sources, *flags, "-o", output], check=True)
