"""Which entries of the YAML an installed Paddle can run, and on what samples."""

from __future__ import annotations

import subprocess
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from phi_sim.registry.projects import project_library
from phi_sim.samples import Provided, provided_for
from phi_sim.values.kernel_key import CPU

from ..case import describe
from ..errors import Crashed, RemoteError, TimedOut, Untestable
from ..guessing import guess_samples, has_trait, reason_to_skip
from ..in_paddle import PaddleProcess
from ..report import INVALID_INPUT, Failure
from ..subject import Subject
from ..suite import Suite, importing_project, require_kernel, unused_registrations
from ..worker import Worker
from .signatures import difference, read_signatures
from .subject import Entry, InstalledSubject

_MAX_SIZE = 4_500  # elements of an input that is enlarged for a device


class _GuardedProcess(PaddleProcess):
    """Ops share it, since Paddle takes longer to import than most ops take to test."""

    is_inherited = False  # an earlier op ran in it, and may have corrupted it

    def call(self, target: str, *arguments: Any) -> Any:
        try:
            return super().call(target, *arguments)
        except Crashed as crash:
            if isinstance(crash, TimedOut) or not self.is_inherited:
                raise
        return super().call(target, *arguments)

    def _start(self) -> Worker:
        self.is_inherited = False
        worker = super()._start()
        worker.call(".installed:guard_memory", timeout=None)
        return worker


class InstalledSuite(Suite):
    """`modules` have the project's own samples, and are found from the folder `spec`."""

    def __init__(
        self,
        entries: Sequence[Entry],
        python: str,
        timeout: float,
        seed: int,
        spec: Path,
        modules: Sequence[str],
    ) -> None:
        self._entries, self._seed = {entry.op.name: entry for entry in entries}, seed
        with importing_project():
            self._library = project_library(modules, [spec, *spec.resolve().parents])
            self._library.import_modules()
        self._process = _GuardedProcess(python, timeout, stderr=subprocess.DEVNULL)
        try:
            described = self._process.call("installed:describe")
        except (OSError, Crashed, RemoteError) as error:
            raise LookupError(
                f"cannot load Paddle in `{python}`: {error}. --paddle takes a Python"
                " interpreter that has Paddle 2.6 or later"
            ) from None
        version, self._in_eager, self._in_programs, headers = described
        self._wheel, self._signatures = f"Paddle {version}", read_signatures(headers)

    def names(self) -> list[str]:
        return sorted(self._entries)

    def warnings(self) -> list[str]:
        return list(unused_registrations(self._library, self._entries))

    def require_device(self, device: str) -> None:
        self._process.require_device(device)

    def prepare(self, name: str) -> tuple[Subject, Provided]:
        entry, self._process.is_inherited = self._entries[name], True
        if reason := reason_to_skip(entry.op, entry.kernels):
            raise Untestable(reason, skipped=True)
        subject = InstalledSubject(self._process, entry, name in self._in_programs)
        self._require_callable(entry, subject)
        provided = provided_for(name, self._library)
        # phi_sim's op of the same name has its own samples, and may differ from Paddle's.
        if provided.samples.__module__.startswith(("phi_sim.", "builtins")):
            provided = self._guessed(subject)
        return subject, provided

    def _require_callable(self, entry: Entry, subject: Subject) -> None:
        name = entry.op.name
        if entry.prefix or has_trait(name, "needs_other_tensors"):
            raise Untestable("it needs sparse tensors or sequence offsets")
        if name not in self._in_eager or name not in self._signatures:
            raise Untestable(f"{self._wheel} has no eager function of this name")
        if found := difference(entry.op, self._signatures[name]):
            raise Untestable(f"its signature differs: in {self._wheel} it {found}")
        if self.device:
            require_kernel(subject, self.device)
        if not subject.dtypes(CPU):
            raise Untestable(f"{self._wheel} has no CPU kernel for it")

    def _guessed(self, subject: InstalledSubject) -> Provided:
        name, found = subject.op.name, guess_samples(subject, self._seed)
        if not found.samples:
            raise Untestable(
                f"it accepts none of the guessed arguments: {found.refusal}"
            )
        for sample, what, script in found.mishaps[:1]:
            given = describe(subject.arguments(sample))
            warning = Failure(name, INVALID_INPUT, given, what, severity="warning")
            subject.warnings.append(replace(warning, reproducer=script))
        return Provided(
            partial(list, found.samples),
            guessed=True,
            random=found.is_random,
            compare_dtypes=not (found.is_random or has_trait(name, "bit_cast")),
            max_size=_MAX_SIZE,
        )

    def close(self) -> None:
        self._process.close()
