"""One run of the checks, from the settings to the findings and what they rest on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from generator import targets
from generator.config import Config
from generator.errors import UsageError
from generator.evidence.cpp import Index, files_under, index_of
from generator.evidence.cpp.history import files_at
from generator.evidence.wheel import Wheel, installed_for
from generator.findings import Finding, Location, fails, finding, for_report
from generator.findings.formats import count
from generator.pipeline import Analysis, analyse
from generator.review.diff.old_and_new import find_sides
from generator.rules.cpp import against_sources
from generator.rules.installed import against_wheel
from generator.rules.outcome import Outcome

from .baseline import not_among
from .coverage import coverage
from .selection import Selection

_NOTHING_COMPARED = "nothing-compared"


@dataclass(frozen=True)
class Report:
    findings: list[Finding]
    summary: list[str]  # how much was compared and what was left out, a line for each


def check(
    config: Config, paddle: str | None, since: str | None, only: Sequence[str]
) -> Report:
    analysis = analyse(config)
    selection = Selection(analysis, only)
    files = _source_files(config)
    evidence = _Evidence(
        index_of(files.items()) if files else None,
        None if paddle is None else installed_for(paddle),
    )
    report = _report(config, analysis, evidence, selection)
    if since is None:
        return report
    findings = not_among(_earlier(config, since, files, evidence), report.findings)
    known = count(len(report.findings) - len(findings), "finding")
    return Report(findings, [*report.summary, f"not shown: {known} that {since} has"])


@dataclass(frozen=True)
class _Evidence:
    index: Index | None
    wheel: Wheel | None


def _source_files(config: Config) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for folder in config.sources:
        if not (found := dict(files_under(folder))):
            raise UsageError(f"{folder} has no C++ file")
        files |= found
    return files


def _report(
    config: Config, analysis: Analysis, evidence: _Evidence, selection: Selection
) -> Report:
    found = [*analysis.findings]
    if not analysis.errors and config.target != "python":  # which has the whole dialect
        found += targets.load(config.target).unexpressible(analysis.model)
    found = [each for each in found if selection.has_finding(each)]
    compared: dict[str, list[Outcome]] = {}
    if index := evidence.index:
        outcomes = against_sources(analysis.models, index)
        compared[count(index.file_count, "C++ file")] = [*outcomes]
    if wheel := evidence.wheel:
        compared[f"Paddle {wheel.version}"] = [*against_wheel(analysis.model, wheel)]
    summary: list[str] = []
    for what, every in compared.items():
        chosen = [each for each in every if selection.has_op(each.op)]
        found += (f._replace(op=each.op.name) for each in chosen for f in each.findings)
        if not any(map(_says_something, chosen)):
            at, message = Location(str(config.spec)), f"no entry was resolved in {what}"
            found.append(finding(_NOTHING_COMPARED, at, message))
        summary += coverage(chosen, what)
    return Report(for_report(found, config.ignore, config.levels), summary)


def _says_something(outcome: Outcome) -> bool:
    return outcome.gap is None or fails(outcome.findings, strict=True)


def _earlier(
    config: Config, revision: str, files: dict[str, bytes], evidence: _Evidence
) -> list[Finding]:
    """The revision's findings by today's settings, with its own C++ where git has it."""
    old, _ = find_sides(revision, str(config.spec))
    if old.is_absent:
        return []
    versions = old.config.versions
    chosen = config.framework_version if config.framework_version in versions else None
    config = replace(config, versions=versions, framework_version=chosen)
    if old.commit and (earlier := files_at(old.commit, config.sources, files)) != files:
        evidence = replace(evidence, index=index_of(earlier.items()))
    analysis = analyse(config, old.folder)
    report = _report(config, analysis, evidence, Selection(analysis, ()))
    return [each for each in report.findings if each.code != _NOTHING_COMPARED]
