"""The patch files with which Paddle converts the ops of an older PIR model."""

from __future__ import annotations

import re
from pathlib import Path

from .values import SavedModel

_FROM_SPEC = "../../../fluid/pir/serialize_deserialize/patch"  # in Paddle's tree
_OP_NAME = re.compile(r"^[ -]*op_name *: *([\w.]+)", re.MULTILINE)


def patched_ops(saved: SavedModel, spec: Path) -> set[str] | None:
    """None if the spec is not in Paddle's tree, so that the files are unknown.

    `N.yaml` converts the models from before version N. `0.yaml` is unreleased.
    """
    if not (spec / _FROM_SPEC).is_dir():
        return None
    return {
        name
        for path in (spec / _FROM_SPEC).glob("*.yaml")
        if path.stem.isdecimal() and not 0 < int(path.stem) <= saved.version
        for name in _OP_NAME.findall(path.read_text("utf-8", "replace"))
    }
