"""The state of one op's checks: what they work with, and what they have found."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import lru_cache
from typing import TypeAlias

import numpy as np

from phi_sim.samples import Provided, Tolerance
from phi_sim.values.kernel_key import CPU

from .case import Case
from .errors import FAULTS, Crashed, Mismatch, RemoteError, TimedOut, error_text
from .orders import Orders
from .report import INVALID_INPUT, Failure
from .shrinking import shrunk
from .standalone.serving import is_worker, notify, restart_time_limit
from .subject import Subject

# Gradients above the first order take too long on inputs of this size.
LARGEST_SIZE = 70_000

# In the finding that is sent before a case runs, this marks the cause of a crash.
CAUSE = "<cause>"

_MAX_INVALID = 3  # guessed inputs of one op; each may cost a new process
_NO_KERNEL = re.compile(r"\(Unimplemented\)|\(NotFound\) The kernel")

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
        # NumPy and Paddle draw different random numbers.
        self.numpy_kernel = None if provided.random else subject.numpy_kernel
        self.reference = provided.reference or self.numpy_kernel
        self.findings = list(earlier)
        self.notes: dict[object, str] = {}  # the first on each topic
        # By order and name, the number of elements that are confirmed.
        self.confirmed: Counter[tuple[int, str]] = Counter()
        self.is_stopped = False  # by a failure that makes further checks pointless
        # One warning about possibly invalid inputs is enough, and a crash is slow.
        self._skips_doubtful = bool(self.findings)
        self._invalid: set[object] = set()  # the samples, dtypes and checks that crash
        self._announced: Case | None = None
        self.orders = lru_cache(maxsize=128)(self._orders)

    def _orders(self, case: Case) -> Orders:
        top = self.subject.order(case.dtype, case.device)
        is_largest = case.is_enlarged and case.size >= LARGEST_SIZE
        if case.in_doubt or case.is_rescaled or is_largest:
            top = min(top, 1)
        orders = Orders(self.subject, case, self.seed, top)
        return self._supported(orders) if self.provided.guessed else orders

    def _supported(self, orders: Orders) -> Orders:
        """Without the orders that Paddle declines to compute for these arguments.

        A grad op may call a kernel that lacks the dtype. Above the first order, many
        also support only some attribute values.
        """
        try:
            _ = orders.values
        except RemoteError as error:
            lacks_kernel = _NO_KERNEL.search(str(error))
            if lacks_kernel or orders.top > 1:
                case, top = orders.case, orders.top
                orders = self._supported(Orders(self.subject, case, self.seed, top - 1))
                if orders.top == top - 1:
                    why = f"{self.subject.op.op_of_order(top)} raises {error}"
                    self.warn("grad-dtypes" if lacks_kernel else "runs", why, case)
        return orders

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
        if all(finding.check != check for finding in self.findings):
            finding = self._finding(check, case, Mismatch(difference))
            self.findings.append(replace(finding, severity="warning"))

    def skips(self, case: Case) -> bool:
        return (
            self.is_stopped
            or (self._skips_doubtful and case.may_be_invalid)
            or not self._invalid.isdisjoint([case.source, case.dtype.name])
            or len(self._invalid) >= _MAX_INVALID
        )

    def attempt(self, name: str, check: Check, case: Case) -> bool:
        """Run a check, and keep its first failure.

        The result is False if the check was skipped, failed, or itself returned False.
        """
        if self.skips(case) or name in self._invalid:
            return False
        outcome = self._run(check, case)
        if isinstance(outcome, bool):
            return outcome
        finding = self._finding(name, case, outcome)
        if case.may_be_invalid:
            self._skips_doubtful |= finding.severity == "warning"
        elif finding.check == INVALID_INPUT:
            cause = case.dtype.name if case.is_converted else case.source
            self._invalid.add(cause if name in ("runs", "repeatable") else name)
        kind = finding.check, finding.severity
        if all((found.check, found.severity) != kind for found in self.findings):
            self.findings.append(self._verified(name, check, case, outcome))
        if kind == ("runs", "error"):
            self.is_stopped = not self.provided.guessed
        return False

    def _run(self, check: Check, case: Case) -> bool | BaseException:
        restart_time_limit()
        if is_worker() and case is not self._announced:
            self._announced = case
            notify(self._finding("runs", case, Crashed(CAUSE)))
        try:
            return check(self, case) is not False
        except (*FAULTS, Crashed) as fault:
            return fault

    def _verified(
        self, name: str, check: Check, case: Case, fault: BaseException
    ) -> Failure:
        """The finding, with its input shrunk. A failure is repeated in a new process."""
        latest = self._reproducible(name, case, fault)

        def fails(other: Case) -> bool:
            nonlocal latest
            again = self._run(check, other)
            if isinstance(again, bool) or _wording(again) != _wording(fault):
                return False
            latest = self._reproducible(name, other, again)
            return True

        is_error, is_crash = latest.severity == "error", isinstance(fault, Crashed)
        if isinstance(fault, TimedOut) or latest.check == INVALID_INPUT:
            return latest
        smallest = case
        if case.derivation or self.provided.guessed:  # an author knows their own
            smallest = shrunk(case, fails, tries=3 if is_crash else 60)
        for candidate in dict.fromkeys([smallest, case]):
            if not (is_error and self.subject.restart()) or fails(replace(candidate)):
                return latest
        return replace(
            latest,
            difference=f"{latest.difference}\n(It did not recur in a new process.)",
            severity="warning" if self.provided.guessed else "error",
        )

    def _reproducible(self, check: str, case: Case, fault: BaseException) -> Failure:
        evidence = fault.evidence if isinstance(fault, Mismatch) else None
        script = self.subject.reproducer(evidence)
        return replace(self._finding(check, case, fault), reproducer=script)

    def _finding(self, check: str, case: Case, fault: BaseException) -> Failure:
        op, is_guessed = self.subject.op.name, self.provided.guessed
        is_invalid = is_guessed and check == "repeatable" and case.device == CPU
        if isinstance(fault, Mismatch):
            op, check = fault.op or op, fault.check or check
        elif isinstance(fault, Crashed):
            # The CPU has run a device's case already, though it may ignore a bad index.
            is_unproven = is_guessed and (case.device == CPU or case.has_integers)
            check, is_invalid = "runs", is_unproven or case.may_be_invalid
        text = f"on {case.device}: " * (case.device != CPU) + error_text(fault)
        is_warning = is_invalid or case.in_doubt
        if is_warning:
            text += (
                "\n(If the op takes such arguments, this is a fault. If not, reject"
                " them with an error.)"
            )
        elif case.derivation and not is_guessed:
            option = "max_size=N" if case.is_enlarged else "derive=False"
            text += (
                "\n(If the op does not take such inputs, reject them with an error, or"
                f' write @register_samples("{self.subject.op.name}", {option}).)'
            )
        return Failure(
            op,
            INVALID_INPUT if is_invalid else check,
            str(case),
            text,
            case.origin,
            self.seed,
            "warning" if is_warning else "error",
        )


def _wording(fault: BaseException) -> list[str]:
    """The words of a fault's message. They tell its kind, unlike its numbers."""
    return re.findall(r"order \d|[a-z_]{2,}", error_text(fault).partition(" at [")[0])
