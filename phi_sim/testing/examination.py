"""The state of one op's checks: what they work with, and what they have found."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from phi_sim.samples import Provided, Tolerance

from .case import Case
from .errors import FAULTS, Crashed, Mismatch, error_text
from .orders import Orders
from .report import Failure
from .standalone.serving import is_worker, notify, restart_time_limit
from .subject import Subject

# Gradients above the first order take too long on inputs of this size.
LARGEST_SIZE = 70_000

# In the finding that is sent before a case runs, this marks the cause of a crash.
CAUSE = "<cause>"

Check: TypeAlias = Callable[["Examination", Case], object]


class Examination:
    """`earlier` has the warnings of a previous attempt, whose process crashed."""

    def __init__(
        self,
        subject: Subject,
        provided: Provided,
        seed: int,
        earlier: Iterable[Failure] = (),
    ) -> None:
        self.subject, self.provided, self.seed = subject, provided, seed
        self.reference = provided.reference or subject.numpy_kernel
        self.findings = list(earlier)
        self.notes: dict[object, str] = {}  # the first on each topic
        # By order and input, the number of gradient elements that are confirmed.
        self.confirmed: Counter[tuple[int, str]] = Counter()
        # One warning about possibly invalid inputs is enough, and a crash is slow.
        self._skips_invalid = bool(self.findings)
        self.is_stopped = False  # by a failure that makes further checks pointless
        self.largest_size = 0  # of the inputs that were checked
        self._announced: Case | None = None
        self.orders = lru_cache(maxsize=128)(self._orders)

    def _orders(self, case: Case) -> Orders:
        top = self.subject.order(case.dtype, case.device)
        if case.in_doubt or (case.is_enlarged and case.size >= LARGEST_SIZE):
            top = min(top, 1)
        return Orders(self.subject, case, self.seed, top)

    def rng(self) -> np.random.Generator:
        """A new one each time, so that no check depends on those before it."""
        return np.random.default_rng(self.seed)

    def tolerance(self, case: Case, order: int) -> Tolerance:
        tolerances = self.provided.tolerance(case.dtype)
        return tolerances.gradients if order else tolerances.values

    @property
    def failures(self) -> list[Failure]:
        return [finding for finding in self.findings if finding.severity == "error"]

    def fail(self, check: str, difference: str, input: str = "any") -> None:
        self.findings.append(Failure(self.subject.op.name, check, input, difference))

    def warn(self, check: str, difference: str, case: Case) -> None:
        """Keep the first such warning of each check."""
        if all(finding.check != check for finding in self.findings):
            finding = self._finding(check, case, difference)
            self.findings.append(replace(finding, severity="warning"))

    def attempt(self, name: str, check: Check, case: Case) -> bool:
        """Run a check, and keep its first failure.

        The result is False if the check was skipped, failed, or itself returned False.
        """
        has_failed = any(failure.check == name for failure in self.failures)
        if (
            has_failed
            or self.is_stopped
            or (self._skips_invalid and case.may_be_invalid)
        ):
            return False
        restart_time_limit()
        if is_worker() and case is not self._announced:
            self._announced = case
            notify(self._crash(case, CAUSE))
        try:
            return check(self, case) is not False
        except Crashed as crash:
            finding = self._crash(case, str(crash))
        except FAULTS as error:
            finding = self._finding(name, case, error_text(error))
            if isinstance(error, Mismatch):
                op, name = error.op or finding.op, error.check or name
                finding = replace(finding, op=op, check=name)
        self.is_stopped |= finding.severity == "error" and finding.check == "runs"
        self._skips_invalid |= finding.severity == "warning"
        self.findings.append(finding)
        return False

    def _crash(self, case: Case, cause: str) -> Failure:
        finding = self._finding("runs", case, cause)
        return replace(finding, severity="warning") if case.may_be_invalid else finding

    def _finding(self, check: str, case: Case, difference: str) -> Failure:
        name, is_elsewhere = self.subject.op.name, case.device != "cpu"
        lines = [f"on {case.device}: " * is_elsewhere + difference]
        if case.in_doubt:
            lines.append(
                "(If the op takes such arguments, this is a fault. If not, reject them"
                " with an error.)"
            )
        elif case.derivation:
            option = "max_size=N" if case.is_enlarged else "derive=False"
            lines.append(
                "(If the op does not take such inputs, reject them with an error, or"
                f' write @register_samples("{name}", {option}).)'
            )
        return Failure(
            name,
            check,
            str(case),
            "\n".join(lines),
            case.origin,
            self.seed,
            "warning" if case.in_doubt else "error",
        )
