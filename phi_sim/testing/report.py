"""What the checks find."""

from __future__ import annotations

import sys
import sysconfig
import traceback
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import indent

from .subject import Refused

# What hand-written code may raise. An exit is a fault too, and must not end the run.
FAULTS = (Exception, SystemExit)

_PHI_SIM = Path(__file__).resolve().parents[1]
_LIBRARIES = ("numpy", "paddle", "torch")


@dataclass(frozen=True)
class Failure:
    op: str  # which may be a grad op of the one checked
    check: str
    input: str
    difference: str
    sample: str = ""  # which one gave `input`, and how
    seed: int | None = None  # None where no sample was run

    def __str__(self) -> str:
        return f"FAILED {self.op}: {self.check}\n{self.details}"

    @property
    def details(self) -> str:
        difference, gap, stubs = self.difference.partition("\n\n")
        rows = {
            "input": self.input,
            "from": self.sample and f"{self.sample}; seed {self.seed}",
            "difference": difference,
        }
        table = "\n".join(
            f"  {title + ':':12}{indent(text, ' ' * 14).lstrip()}"
            for title, text in rows.items()
            if text
        )
        return table + gap + stubs + "\n" * bool(stubs)  # unindented, to be pasted


@dataclass(frozen=True)
class Report:
    """The result for one forward op and its grad ops."""

    op: str
    samples: int
    order: int = 0  # to which the gradients were checked
    failures: tuple[Failure, ...] = ()
    backends: tuple[str, ...] = ()  # those besides the CPU whose kernels ran
    # For each back end, the kernels that ran on it.
    kernels: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    has_reference: bool = False
    notes: tuple[str, ...] = ()  # what could not be compared or decided
    # Differences on derived arguments that the op may never be meant to take.
    warnings: tuple[Failure, ...] = ()

    @property
    def passed(self) -> bool:
        return self.samples > 0 and not self.failures

    def __str__(self) -> str:
        if self.passed:
            lines = [f"ok     {self.op}: {', '.join(self._summary())}"]
            lines += [f"note   {self.op}: {note}" for note in self.notes]
            lines += [f"warn   {w.op}: {w.check}\n{w.details}" for w in self.warnings]
            return "\n".join(lines)
        lines = list(map(str, self.failures))
        if not self.samples:
            lines.append(
                f"UNTESTED {self.op}: no samples. Write them under"
                f' @register_samples("{self.op}") in a module that [tool.opgen] samples'
                " lists"
            )
        return "\n".join(lines)

    def _summary(self) -> list[str]:
        return [
            f"{self.samples} sample{'s' * (self.samples > 1)}",
            f"gradients to order {self.order}" if self.order else "no gradients",
            *([] if self.has_reference else ["no reference to check the values"]),
            *(f"also on {b} ({', '.join(self.kernels[b])})" for b in self.backends),
        ]


class Mismatch(Exception):
    """Raised by a check. `op` and `input` default to those of the sample."""

    def __init__(self, difference: str, op: str = "", input: str = "") -> None:
        super().__init__(difference)
        self.op = op
        self.input = input


def error_text(error: BaseException) -> str:
    """The error, and on further lines where in the author's code it was raised."""
    if isinstance(error, Refused):
        error = error.__cause__ or error
    text = f"{type(error).__name__}: {error}"
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if _is_authors(Path(frame.filename)):
            place = f"at {frame.filename}:{frame.lineno}, in {frame.name}"
            return f"{text}\n{place}: {frame.line}".removesuffix(": ")
    return text


def _is_authors(file: Path) -> bool:
    """Whether the file is neither a library's, Python's, nor one that runs the ops."""
    if not file.is_file():  # such as NumPy's compiled sources
        return False
    folders = file.resolve().parents
    if _PHI_SIM in folders:
        return _PHI_SIM / "ops" in folders
    standard = Path(sysconfig.get_path("stdlib")).resolve()
    is_standard = standard in folders and "site-packages" not in file.parts
    loaded = [sys.modules[name] for name in _LIBRARIES if sys.modules.get(name)]
    libraries = {Path(each.__path__[0]).resolve() for each in loaded}
    return not is_standard and libraries.isdisjoint(folders)
