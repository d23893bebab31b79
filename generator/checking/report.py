"""One run of the checks, from the settings to the findings and a summary."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from generator.config import Config
from generator.errors import UsageError
from generator.evidence.saved_models import read_models
from generator.findings import Finding, for_report
from generator.findings.formats import count
from generator.model.names import PIR, VIEWS
from generator.pipeline import analyse
from generator.revisions import Commit, GitError, Repository, repository_of, split_range
from generator.rules.installed import condensed
from generator.rules.outcome import NOTHING_COMPARED
from generator.sides import find_sides

from .baseline import not_among
from .evidence import gather
from .run import Run
from .selection import Baseline, Selection


@dataclass(frozen=True)
class Report:
    findings: list[Finding]
    summary: list[str]  # how much was compared and what was left out, a line for each


def check(
    config: Config,
    paddle: str | None,
    since: str | None,
    only: Sequence[str],
    models: Sequence[Path] = (),
) -> Report:
    saved = read_models(models)
    # A PIR model needs that view, even of a spec that lacks Paddle 3's layout.
    views = VIEWS if any(model.view == PIR for model in saved.models) else ()
    analysis = analyse(config, views=views)
    selection = Selection(analysis, only)
    if saved.models and not config.plugin:
        config = replace(config, sources=())  # no rule compares a model with them
    evidence = gather(config, paddle, saved)
    now = Run(config, analysis, evidence, selection)
    summary = [*now.summary, *evidence.notes]
    if since is None:
        return Report(presented(now.findings, config), summary)
    new = now.findings
    if earlier := _earlier(since, now, views):
        excuses = [f for f in earlier.findings if f.code != NOTHING_COMPARED.code]
        new = not_among(excuses, now.findings)
        summary += earlier.evidence.notes
        if lost := now.unresolved & earlier.resolved - earlier.unresolved:
            names = ", ".join(sorted(name for _, name in lost))
            summary.append(f"resolved at {since}, but no longer: {names}")
    known = presented({*now.findings} - {*new}, config)
    new = [f._replace(severity="error") if f.is_error_if_new else f for f in new]
    if known:
        summary.append(f"not shown: {count(len(known), 'finding')} that {since} has")
    return Report(presented(new, config), summary)


def presented(findings: Iterable[Finding], config: Config) -> list[Finding]:
    """Findings are merged only here, so that a known one cannot hide a new one."""
    return for_report(condensed(findings), config.ignore, config.levels)


def _earlier(revision: str, now: Run, views: Sequence[str]) -> Run | None:
    """The revision, with today's settings, and with its own C++ where git has it."""
    _, dots, second = split_range(revision)
    if (second or dots == "..") and not os.path.isdir(revision):
        raise UsageError(f"--since takes one revision, or `REV...`, not `{revision}`")
    config = now.config
    names = {f.op for f in now.findings} | {name for _, name in now.unresolved}
    if commit := _commit_of_plugin(revision, config):
        evidence = now.evidence.at(commit, config)
        note = f"assumed unchanged: the spec, which is not in {revision}"
        evidence = replace(evidence, notes=[*evidence.notes, note])
        return Run(config, now.analysis, evidence, Baseline(now.analysis, names))
    old, _ = find_sides(revision, str(config.spec))
    if old.is_absent:
        return None
    versions = old.config.versions
    chosen = config.framework_version if config.framework_version in versions else None
    config = replace(config, versions=versions, framework_version=chosen)
    analysis = analyse(config, old.folder, views, previous=now.analysis)
    evidence = now.evidence.at(old.commit, config)
    return Run(config, analysis, evidence, Baseline(analysis, names))


def _commit_of_plugin(revision: str, config: Config) -> Commit | None:
    """If the revision is one of the plug-in's repository, and that lacks the spec."""
    if not config.plugin or os.path.isdir(revision):
        return None
    with suppress(GitError):  # the working directory need not be in a repository
        if Repository(Path()).tracks(config.spec):
            return None
    name, dots, _ = split_range(revision)
    try:
        plugin = config.plugin[0]
        repository = repository_of(plugin if plugin.is_dir() else plugin.parent)
        commit = repository.commit(name or "HEAD")
    except UsageError:
        return None
    if repository.tracks(config.spec):
        return None
    return repository.merge_base(commit, repository.commit("HEAD")) if dots else commit
