"""Read, resolve, check: the path from a folder to its model and findings."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from . import rules
from .config import Config
from .dialect.reading.entries import OpEntry
from .dialect.reading.spec import Spec, read_spec
from .dialect.resolving.resolve import Resolver
from .dialect.resolving.versions import NEWEST, Edition, position
from .dialect.views import SETS_OF, entries_of, resolve_view, usual_views
from .errors import UsageError
from .findings import Finding, did_you_mean, for_report
from .folders import DiskFolder, Folder
from .model.names import PROGRAM, VIEWS, base_name
from .model.ops import Model, Op
from .model.selection import only


@dataclass(frozen=True)
class Analysis:
    spec: Spec
    models: Mapping[str, Model]  # by view. They share the ops that they have in common
    findings: list[Finding]

    @property
    def model(self) -> Model:
        """That of the program view, which the targets print."""
        return self.models[PROGRAM]

    @property
    def errors(self) -> list[Finding]:
        return [each for each in self.findings if each.severity == "error"]


def analyse(
    config: Config, folder: Folder | None = None, views: Sequence[str] = ()
) -> Analysis:
    """The models of the chosen framework version, else of the newest.

    With no version chosen, the findings are those of every version. With no views
    named, they are all that the folder has.
    """
    *earlier, newest = _versions_to_check(config)
    sets = {each for name in views or VIEWS for each in SETS_OF[name]}
    spec = read_spec(folder or DiskFolder(config.spec), config.ignore, sets)
    found = list(spec.findings)
    for version in [*(earlier if spec.ranged else ()), newest]:
        edition = Edition(spec, version, config.versions)
        resolver = Resolver(edition)
        resolved = {
            name: resolve_view(name, resolver)
            for name in views or usual_views(spec.is_3x)
        }
        found += rules.check(edition, resolved)
    seen = {entry for each in resolved.values() for entry in each.scope.declared}
    placed = _with_ops(found, spec, set(spec.ops) - seen if views else ())
    models = {name: each.model for name, each in resolved.items()}
    return Analysis(spec, models, for_report(placed, config.ignore, config.levels))


def analyse_for_output(config: Config, names: Sequence[str] = ()) -> Analysis:
    """The program view, or these ops of it. Errors in other entries are warnings."""
    analysis = analyse(config, views=[PROGRAM])
    if analysis.errors and not analysis.model.unread.isdisjoint(map(base_name, names)):
        return analysis  # its errors say more than "no such op" would
    model = only(analysis.model, names) if names else analysis.model
    needed = {base_name(name) for op in model.ops for name in _names_in(op)}
    left_out = {op.identity for chain in model.left_out for op in chain.ops}

    def reaches_output(each: Finding) -> bool:
        if names and each.op:
            return each.op in needed
        item = analysis.spec.item_at(each.location)
        return not (item and item.identity in left_out)

    findings = [e if reaches_output(e) else _as_warning(e) for e in analysis.findings]
    return replace(analysis, models={PROGRAM: model}, findings=findings)


def _names_in(op: Op) -> list[str]:
    """Its own, and those that it refers to, even if their entries could not be read."""
    invoked = op.invoke and op.invoke.name
    return [op.name, op.api_name, op.backward or "", invoked or ""]


def _with_ops(
    findings: Iterable[Finding], spec: Spec, unwanted: Collection[OpEntry]
) -> Iterator[Finding]:
    """Each finding with its op, less those in the `unwanted` entries."""
    generated = {each.prefix + each.key for each in entries_of(PROGRAM, spec)}
    for each in findings:
        item = spec.item_at(each.location)
        if item is None or not item.name:
            yield each
        elif not (item.set or item.name in generated):
            # Compat and version entries also serve the ops that are written by hand.
            yield _as_warning(each)._replace(op=item.name)
        elif item.entry not in unwanted:
            yield each._replace(op=item.name)


def _as_warning(each: Finding) -> Finding:
    return each._replace(severity="warning") if each.severity == "error" else each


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
