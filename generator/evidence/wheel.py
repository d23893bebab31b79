"""The ops and kernels of an installed Paddle, asked in a process of its own."""

from __future__ import annotations

import json
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from generator.errors import UsageError

_PROBE = Path(__file__).with_name("wheel_probe.py")
_TIMEOUT = 300  # seconds; a GPU wheel can take a minute to import from a cold disk


class Slot(NamedTuple):
    name: str
    flags: list[str]


class Attribute(NamedTuple):
    name: str
    type: str  # as the proto has it, such as INTS
    support_tensor: bool
    is_extra: bool
    has_default: bool
    default: object  # None if JSON cannot hold it


class InstalledOp(NamedTuple):
    inputs: Mapping[str, Slot]
    outputs: Mapping[str, Slot]
    attrs: Mapping[str, Attribute]
    extra_attrs: Mapping[str, object]
    has_grad: bool


@dataclass(frozen=True, slots=True)
class Wheel:
    version: str
    ops: Mapping[str, InstalledOp]  # those with a proto, which grad ops lack
    types: Mapping[str, str]  # of every op, with the usual name of its kernel
    kernels: frozenset[str]  # of the devices that it was built for
    lacks: frozenset[str] = frozenset()  # of the PIR ops that it was asked about


def installed_for(python: str, pir_ops: Iterable[str] = ()) -> Wheel:
    """Of the interpreter at this path, or of this name on PATH."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "answer.json")
        complaint = _run_probe(python, path, sorted(pir_ops))
        if complaint or not path.exists():
            cause = complaint or "it is not a Python interpreter"
            raise UsageError(f"cannot ask `{python}` for Paddle's ops: {cause}")
        answer = json.loads(path.read_text(encoding="utf-8"))
    return Wheel(
        answer["version"],
        {type: _op(**op) for type, op in answer["ops"].items()},
        answer["types"],
        frozenset(answer["kernels"]),
        frozenset(answer["lacks"]),
    )


def _run_probe(python: str, answer: Path, pir_ops: list[str]) -> str | None:
    """What went wrong, in a line."""
    try:
        run = subprocess.run(
            [python, _PROBE, answer, *pir_ops],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_TIMEOUT,
        )
    except OSError as error:
        return f"{error.strerror}; give the path of a Python interpreter"
    except subprocess.TimeoutExpired:
        return f"it gave no answer in {_TIMEOUT} s"
    if not run.returncode:
        return None
    last = run.stderr.strip().rpartition("\n")[2]
    if last.endswith("No module named 'paddle'"):
        return "Paddle is not installed for it"
    if "No module named 'paddle.base'" in last:
        return "what it imports as `paddle` is not Paddle 2.6 or later"
    return last or f"it exited with code {run.returncode}"


def _op(
    inputs: list[Any], outputs: list[Any], attrs: list[Any], **others: Any
) -> InstalledOp:
    return InstalledOp(
        {slot["name"]: Slot(**slot) for slot in inputs},
        {slot["name"]: Slot(**slot) for slot in outputs},
        {attr["name"]: Attribute(**attr) for attr in attrs},
        **others,
    )
