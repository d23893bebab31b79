"""The ops of a package that the extension target has generated."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from phi_sim.registry.library import BUILT_IN, Library
from phi_sim.registry.projects import project_library
from phi_sim.samples import Provided, provided_for
from phi_sim.values.convert import convert
from phi_sim.values.dtypes import DType, category
from phi_sim.values.kernel_key import CPU

from .case import by_width
from .errors import Crashed, RemoteError
from .in_paddle import PaddleProcess, PaddleSubject
from .programs import check_forms, check_front_ends
from .standalone.evaluation import Request, grouped
from .subject import Declaration, Parameter, Subject, split
from .suite import Suite, importing_project, unused_registrations
from .worker import DEFAULT_TIMEOUT


def is_extension(folder: Path) -> bool:
    return (folder / "_library.py").is_file()


class ExtensionSubject(PaddleSubject):
    """`facts` is what `standalone.extension` says of the op."""

    def __init__(
        self, process: PaddleProcess, facts: Mapping[str, Any], library: Library
    ) -> None:
        names, kernels, self._owned = zip(*facts["chain"], strict=True)
        op = Declaration(
            names[0],
            tuple(Parameter(*parameter) for parameter in facts["parameters"]),
            tuple(name for name, hidden in facts["outputs"].items() if not hidden),
            names[1:],
            tuple(facts["grad_inputs"]) if names[1:] else (),
            tuple(facts["grad_outputs"]),
            facts["writes"] if facts["in_place_function"] else {},
            tuple(facts["views"]),
        )
        function, in_place = (
            f"ops.{facts[k]}" for k in ("function", "in_place_function")
        )
        super().__init__(process, op, function, kernels, facts["dtype_from"], in_place)
        self.is_own, self._facts = self._owned[0], facts
        built_in = BUILT_IN.kernels(facts["kernel"]).values()
        self._numpy_kernels: dict[DType, Callable[..., Any]] = {
            key.dtype: function
            for key, function in library.kernels(facts["kernel"]).items()
            if key.backend == CPU and function not in built_in
        }
        if self._numpy_kernels:
            self.numpy_kernel = self._run_numpy_kernel

    def _is_own(self, order: int) -> bool:
        return bool(self._owned[order])

    def own_checks(self) -> Mapping[str, Callable[[Request], None]]:
        return {
            "front-ends": partial(check_front_ends, self),
            "forms": partial(check_forms, self),
        }

    def _run_numpy_kernel(self, **arguments: Any) -> tuple[Any, ...]:
        """In the widest dtype that it has of the same kind."""
        given = self.dtype(arguments)
        peers = [d for d in self._numpy_kernels if category(d) == category(given)]
        dtype = given if given in peers else next(iter(by_width(peers)), given)
        tensors: dict[str, Any] = split(arguments)[0]
        typed = {k: convert(d, dtype) for k, d in tensors.items() if d.dtype == given}
        arguments |= grouped(tensors | typed)
        params = self._facts["kernel_params"]  # a constant is in a tuple
        values = [arguments[p] if isinstance(p, str) else p[0] for p in params]
        results = self._numpy_kernels[dtype](*values)
        hidden = self._facts["outputs"].values()
        pairs = zip(results if len(hidden) > 1 else [results], hidden, strict=True)
        return tuple(result for result, is_hidden in pairs if not is_hidden)


class ExtensionSuite(Suite):
    """`modules` are those with the project's samples, and with any NumPy kernels."""

    def __init__(
        self,
        folder: Path,
        modules: Sequence[str],
        timeout: float = DEFAULT_TIMEOUT,
        python: str = sys.executable,
    ) -> None:
        folder = folder.resolve()
        with importing_project():
            self._library = project_library(modules, folder.parents)
            self._library.import_modules()
        prelude = (
            f"import importlib, sys\nsys.path.insert(0, {str(folder.parent)!r})\n"
            f"ops = importlib.import_module({folder.name!r})"
        )
        # Each process would log that it runs a program. GLOG_v asks for the log.
        quiet = {} if "GLOG_v" in os.environ else {"GLOG_minloglevel": "1"}
        self._process = PaddleProcess(python, timeout, prelude, env=quiet | os.environ)
        try:
            self._facts = self._process.call("extension:describe", folder.name)
        except RemoteError as error:
            raise ImportError(_why_unusable(error)) from None
        except OSError as error:
            raise ImportError(f"cannot run `{python}`: {error.strerror}") from None
        except Crashed as crash:
            raise ImportError(f"while the ops were loaded, {crash}") from None
        self._is_used = False

    def names(self) -> list[str]:
        return list(self._facts)

    def require_device(self, device: str) -> None:
        self._process.require_device(device)

    def warnings(self) -> list[str]:
        return list(unused_registrations(self._library, self._facts))

    def prepare(self, name: str) -> tuple[Subject, Provided]:
        if self._is_used:  # one op's kernel may have corrupted the process
            self._process.close()
        self._is_used = True
        subject = ExtensionSubject(self._process, self._facts[name], self._library)
        provided = provided_for(name, self._library)
        # A built-in op of the same name may compute another function.
        if subject.is_own and provided.samples.__module__.startswith("phi_sim."):
            provided = Provided()
        return subject, provided

    def close(self) -> None:
        self._process.close()


def _why_unusable(error: RemoteError) -> str:
    if str(error) == "No module named 'paddle'":
        return "an extension runs in Paddle: install paddlepaddle"
    if error.kind == "AttributeError":
        return f"{error}. If an older opgen generated the package, run `opgen generate`"
    return str(error)


class ExtensionOp(NamedTuple):
    """What `check_op` takes for an op of an extension package."""

    suite: ExtensionSuite
    name: str


class ExtensionOps(Mapping[str, ExtensionOp]):
    """The forward ops of an extension package, by name."""

    def __init__(self, suite: ExtensionSuite) -> None:
        self.suite = suite
        suite.close()  # until an op is checked

    def __getitem__(self, name: str) -> ExtensionOp:
        try:
            return ExtensionOp(self.suite, *self.suite.select([name]))
        except LookupError as error:
            raise KeyError(str(error)) from None

    def __iter__(self) -> Iterator[str]:
        return iter(self.suite.names())

    def __len__(self) -> int:
        return len(self.suite.names())
