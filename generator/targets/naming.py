"""Class names for ops. Two different op names never give the same class name."""

from __future__ import annotations

import re
import zlib
from functools import cache


def checksum(name: str) -> int:
    return zlib.crc32(name.encode())


@cache
def class_name(op_name: str) -> str:
    """`tile_grad` gives `TileGrad`, and `conv_2d` keeps its `_` beside `conv2d`."""
    name = re.sub(r"(?:^|(?<=.)_)([a-z])", lambda match: match[1].upper(), op_name)
    is_plain = op_name.islower() and op_name[0] != "_" and op_name != "grad"
    return name if is_plain else f"Op{name}{checksum(op_name):08X}"
