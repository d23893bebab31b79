"""What the checks find."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from textwrap import indent
from typing import Literal

# The check of a warning about a crash, a hang or garbage on a possibly invalid input.
INVALID_INPUT = "invalid-input"


@dataclass(frozen=True)
class Failure:
    op: str  # which may be a grad op of the one checked
    check: str
    input: str
    difference: str
    sample: str = ""  # which one gave `input`, and how
    seed: int | None = None  # None where no sample was run
    severity: Literal["error", "warning"] = "error"
    reproducer: str | None = None  # a script, for an op that runs in Paddle

    def __str__(self) -> str:
        if self.severity == "warning":
            return f"warn   {self.op}: {self.check}\n{self.details}"
        script = self.reproducer and f"\n  reproducer:\n\n{self.reproducer}"
        return f"FAILED {self.op}: {self.check}\n{self.details}{script or ''}"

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
    warnings: tuple[Failure, ...] = ()
    reason: str = ""  # why the op is untested, unless it only lacks samples
    is_skipped: bool = False  # it must never be called
    suggestion: str = ""  # a samples function to paste

    @property
    def passed(self) -> bool:
        return self.samples > 0 and not self.failures

    @property
    def status(self) -> Literal["ok", "failed", "untested"]:
        return "failed" if self.failures else "ok" if self.samples else "untested"

    @property
    def why_untested(self) -> str:
        return self.reason or (
            f'no samples. Write them under @register_samples("{self.op}") in a module'
            " that [tool.opgen] samples lists"
        )

    def __str__(self) -> str:
        lines = list(map(str, self.failures))
        if self.passed:
            lines.append(f"ok     {self.op}: {', '.join(self._summary())}")
            lines += [f"note   {self.op}: {note}" for note in self.notes]
        elif not self.samples:
            word = "skip  " if self.is_skipped else "UNTESTED"
            lines.append(f"{word} {self.op}: {self.why_untested}")
            lines += [f"\n{self.suggestion}"] if self.suggestion else []
        return "\n".join([*lines, *map(str, self.warnings)])

    def _summary(self) -> list[str]:
        return [
            f"{self.samples} sample{'s' * (self.samples > 1)}",
            f"gradients to order {self.order}" if self.order else "no gradients",
            *([] if self.has_reference else ["no reference to check the values"]),
            *(f"also on {b} ({', '.join(self.kernels[b])})" for b in self.backends),
        ]
