"""What the checks find."""

from __future__ import annotations

from dataclasses import dataclass
from textwrap import indent

# What hand-written code may raise. An exit is a fault too, and must not end the run.
FAULTS = (Exception, SystemExit)


@dataclass(frozen=True)
class Failure:
    op: str  # which may be a grad op of the one checked
    check: str
    input: str
    difference: str

    def __str__(self) -> str:
        difference = indent(self.difference, " " * 14).lstrip()
        return (
            f"FAILED {self.op}: {self.check}\n"
            f"  input:      {self.input}\n"
            f"  difference: {difference}"
        )


@dataclass(frozen=True)
class Report:
    """The result for one forward op and its grad ops."""

    op: str
    samples: int
    order: int = 0  # to which the gradients were checked
    failures: tuple[Failure, ...] = ()
    backends: tuple[str, ...] = ()  # those besides the CPU whose kernels ran

    @property
    def passed(self) -> bool:
        return self.samples > 0 and not self.failures

    def __str__(self) -> str:
        if self.passed:
            samples = f"{self.samples} sample{'s' * (self.samples > 1)}"
            order = f"gradients to order {self.order}" if self.order else "no gradients"
            also = f", also on {', '.join(self.backends)}" if self.backends else ""
            return f"ok     {self.op}: {samples}, {order}{also}"
        lines = list(map(str, self.failures))
        if not self.samples:
            lines.append(
                f"UNTESTED {self.op}: no samples. Write them under"
                f' @register_samples("{self.op}") in a module that [tool.opgen] samples'
                " lists"
            )
        return "\n".join(lines)


class Mismatch(Exception):
    """Raised by a check. `op` and `input` default to those of the sample."""

    def __init__(self, difference: str, op: str = "", input: str = "") -> None:
        super().__init__(difference)
        self.op = op
        self.input = input


def error_text(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"
