"""Read, resolve, check: the path from a folder to a model that every command takes."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple, TypeVar

from . import background
from .config import Config
from .errors import UsageError
from .findings import Finding, did_you_mean, for_report
from .model.ops import Model
from .model.resolve import resolve
from .model.scope import Scope
from .model.versions import NEWEST, position
from .reading.layout import DiskFolder, Folder
from .reading.spec import read_spec

T = TypeVar("T")

_WORTH_A_FORK = 200  # entries
# Freeing a large spec takes a twentieth of a run, which the process's end does at once.
_last_resolved: list[object] = []


class Analysis(NamedTuple):
    model: Model
    findings: list[Finding]


def analyse(config: Config, folder: Folder | None = None) -> Analysis:
    """The model of the chosen framework version, else of the newest.

    With no version chosen, the findings are those of every version.
    """
    scope, model = _resolved(config, folder)
    return Analysis(model, _findings(config, scope, model))


def analyse_for(
    work: Callable[[Model], T], config: Config
) -> tuple[list[Finding], T | None]:
    """The findings, and unless they have an error, what `work` makes of the model.

    On a large spec `work` does not wait for the rules, which run on a second core.
    """
    scope, model = _resolved(config, None)
    check = partial(_findings, config, scope, model)
    started = background.start(check) if len(scope.ops) >= _WORTH_A_FORK else None
    result = None
    if started:
        with suppress(Exception):  # of a broken model; else it comes again below
            result = work(model)
    findings = (started or check)()
    if any(each.severity == "error" for each in findings):
        return findings, None
    return findings, work(model) if result is None else result


def _resolved(config: Config, folder: Folder | None) -> tuple[Scope, Model]:
    spec = read_spec(folder or DiskFolder(config.spec), config.ignore)
    scope = Scope(spec, _versions_to_check(config)[-1], config.versions)
    model = resolve(scope)
    _last_resolved[:] = scope, model
    return scope, model


def _findings(config: Config, scope: Scope, model: Model) -> list[Finding]:
    from .rules import check  # here, so that a second core can import them

    spec = scope.spec
    has_ranges = any("versions" in each.fields for each in spec.entries)
    findings = list(spec.findings)
    for version in _versions_to_check(config)[:-1] if has_ranges else ():
        earlier = Scope(spec, version, config.versions)
        findings += check(earlier, resolve(earlier))
    return for_report(findings + check(scope, model), config.ignore)


def _versions_to_check(config: Config) -> list[str | None]:
    chosen, versions = config.framework_version, config.versions
    if chosen is None:
        return [*versions] or [None]
    index = position(chosen, versions)
    if index is None:
        known = ", ".join(versions) or "none"
        raise UsageError(
            f"framework version `{chosen}` is not among [tool.opgen] versions ({known})"
            + did_you_mean(chosen, [*versions, NEWEST])
        )
    return [versions[index]]
