"""A set of ops to test, each with its subject and its samples."""

from __future__ import annotations

import os
import traceback
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from pathlib import Path

from phi_sim.built_in import built_in_registry
from phi_sim.registry.library import Library
from phi_sim.samples import Provided, Sample, registered_names
from phi_sim.values.errors import hint
from phi_sim.values.kernel_key import CPU

from .driver import check_subject
from .errors import FAULTS, Untestable
from .guessing import samples_source
from .report import Failure, Report
from .subject import Subject


class Suite(ABC):
    device: str | None = None  # the one to compare with the CPU, if only that is asked

    @abstractmethod
    def names(self) -> list[str]:
        """The forward ops to test if none is asked for."""

    @abstractmethod
    def prepare(self, name: str) -> tuple[Subject, Provided]:
        """It may raise `Untestable`."""

    def select(self, asked: Sequence[str]) -> list[str]:
        """The ops to test for these names. Raises LookupError for an unknown one."""
        known = self.names()
        for name in (name for name in asked if name not in known):
            # Among hundreds of ops, one slip is often as near to two names.
            near = " or ".join(map(repr, get_close_matches(name, known, n=2)))
            advice = f"; did you mean {near}?" if near else ""
            raise LookupError(f"there is no op {name!r}{advice}")
        return list(dict.fromkeys(asked)) or known

    def require_device(self, device: str) -> None:  # noqa: B027
        """Raises LookupError if there is no such device."""

    def warnings(self) -> list[str]:
        """Those that are about no single op."""
        return []

    def errors(self) -> list[str]:
        return []

    def close(self) -> None:  # noqa: B027
        """End any process that the suite has started."""

    def check(
        self,
        name: str,
        seed: int = 0,
        samples: Iterable[Sample] | None = None,
        earlier: Iterable[Failure] = (),
    ) -> Report:
        """Check one op, on `samples` or on the registered ones."""
        try:
            subject, provided = self.prepare(name)
            if self.device:
                require_kernel(subject, self.device)
                subject.devices, subject.only_compares = (CPU, self.device), True
        except Untestable as reason:
            return Report(name, 0, reason=str(reason), is_skipped=reason.skipped)
        if samples is not None:
            provided = replace(provided, samples=partial(list, samples))
        report = check_subject(subject, provided, seed, earlier=earlier)
        if report.status == "untested" and not report.reason:
            return replace(report, suggestion=samples_source(subject, seed))
        return report


def require_kernel(subject: Subject, device: str) -> None:
    if not subject.dtypes(device):
        raise Untestable(f"it has no kernel on {device}: the CPU's would run")


@contextmanager
def importing_project() -> Iterator[None]:
    """Turn whatever a project's modules raise into an ImportError with its place."""
    try:
        yield
    except FAULTS as error:
        raise ImportError(f"{_place(error)}{type(error).__name__}: {error}") from error


def _place(error: BaseException) -> str:
    if isinstance(error, SyntaxError):
        return f"{error.filename}:{error.lineno}: "
    ours = str(Path(__file__).parents[1]) + os.sep
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.name == "<module>" and not frame.filename.startswith(ours):
            return f"{frame.filename}:{frame.lineno}: "
    return ""


def unused_registrations(library: Library, forward: Collection[str]) -> Iterator[str]:
    """A sentence for each sample set, reference or tolerance that names no forward op."""
    built_in = [op for op in built_in_registry().values() if not op.is_grad_op]
    known = {*forward, *(name for op in built_in for name in (op.name, op.type))}
    for function, name in registered_names(library):
        if name not in known:
            yield f"{function}({name!r}) names no forward op{hint(name, known)}"
