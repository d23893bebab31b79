"""Preparing a Paddle process for guessed arguments, and describing its wheel."""

from __future__ import annotations

import ctypes
import re
import sys
from contextlib import suppress
from pathlib import Path

import paddle

_GIB = 2**30
_M_PERTURB = -6


def describe() -> tuple[str, list[str], list[str], str]:
    """The version, the eager functions, those for programs, and the C++ headers."""
    folder = Path(paddle.sysconfig.get_include(), "paddle/phi/api/include")
    headers = [(folder / name).read_text("utf-8") for name in ("api.h", "fused_api.h")]
    core, flag = paddle.base.core, "FLAGS_enable_pir_api"
    in_programs = dir(core.pir.ops) if paddle.get_flags(flag)[flag] else []
    return paddle.__version__, dir(core.eager.ops), in_programs, "\n".join(headers)


def guard_memory() -> None:
    """Make a huge allocation fail, and make unwritten memory the same in every run."""
    if sys.platform != "linux":
        return
    import resource

    paddle.ones([1])  # a device reserves its own memory on first use
    status = Path("/proc/self/status").read_text("utf-8")
    used = int(re.findall(r"VmData:\s*(\d+)", status)[0]) * 1024
    # A device's driver loads more libraries as kernels need them.
    limit = used + (_GIB if paddle.get_device() == "cpu" else 4 * _GIB)
    with suppress(ValueError):  # the user's own limit is lower
        resource.setrlimit(resource.RLIMIT_DATA, (limit, limit))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    ctypes.CDLL(None).mallopt(_M_PERTURB, 0x100)  # all bits set, which is a NaN
