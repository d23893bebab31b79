"""Testing the ops of a suite in worker processes, which a crash or a hang may end."""

from __future__ import annotations

import atexit
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

from .errors import Crashed, RemoteError
from .examination import CAUSE
from .report import Failure, Report
from .suite import Suite
from .worker import DEFAULT_TIMEOUT, Worker, same_interpreter


class Survey(NamedTuple):
    names: list[str]
    warnings: list[str]
    errors: list[str]


class Runner:
    """Each worker calls `load`, so that must be picklable. Close the runner after use."""

    def __init__(
        self,
        load: Callable[[], Suite],
        device: str | None,
        seed: int,
        timeout: float,
        jobs: int,
    ) -> None:
        self._load, self._device = load, device
        self._seed, self._timeout = seed, timeout
        self._threads = ThreadPoolExecutor(jobs)
        self._workers: list[Worker] = []
        self._idle: list[Worker] = []
        self._is_closed = False

    def survey(self, asked: Sequence[str]) -> Survey:
        """Raises ImportError if the suite does not load, and LookupError for a name."""
        try:
            worker = self._take_worker()
            survey = worker.call(f"{__name__}:_survey", asked, timeout=None)
        except Crashed as crash:
            raise ImportError(f"while the project was loaded, {crash}") from None
        except RemoteError as error:
            kind = LookupError if error.kind == "LookupError" else ImportError
            raise kind(str(error)) from None
        self._idle.append(worker)
        return Survey(*survey)

    def reports(self, names: Sequence[str]) -> Iterator[Report]:
        """In the order of `names`."""
        return self._threads.map(self._report, names)

    def _take_worker(self) -> Worker:
        try:
            return self._idle.pop()
        except IndexError:
            self._workers.append(worker := Worker(same_interpreter()))
        if self._is_closed:  # by another thread, which may have missed this worker
            worker.kill()
        timeout = max(self._timeout, DEFAULT_TIMEOUT)  # imports may be slow
        worker.call(f"{__name__}:_load", self._load, self._device, timeout=timeout)
        return worker

    def _report(self, name: str, earlier: tuple[Failure, ...] = ()) -> Report:
        if self._is_closed:
            raise CancelledError
        worker = None
        try:
            worker = self._take_worker()
            arguments = name, self._seed, earlier
            target = f"{__name__}:_check"
            report: Report = worker.call(target, *arguments, timeout=self._timeout)
        except (Crashed, RemoteError) as error:
            if worker:
                worker.close()
            last = worker and worker.notice
            last = last or Failure(name, "runs", "any", CAUSE)
            found = replace(last, difference=last.difference.replace(CAUSE, str(error)))
            if found.severity == "warning" and not earlier:
                return self._report(name, (found,))
            failure = replace(found, severity="error")
            return Report(name, 1, failures=(failure,), warnings=earlier)
        self._idle.append(worker)
        return report

    def close(self) -> None:
        self._is_closed = True
        for worker in self._workers:
            if worker in self._idle:
                worker.finish()
            worker.kill()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            worker.close()


# The rest runs in a worker.
_suite: Suite


def _load(load: Callable[[], Suite], device: str | None) -> None:
    global _suite
    _suite = load()
    _suite.device = device
    atexit.register(_suite.close)


def _survey(asked: Sequence[str]) -> Survey:
    if _suite.device:
        _suite.require_device(_suite.device)
    return Survey(_suite.select(asked), _suite.warnings(), _suite.errors())


def _check(name: str, seed: int, earlier: Sequence[Failure]) -> Report:
    return _suite.check(name, seed, earlier=earlier)
