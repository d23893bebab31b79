"""Rules on python_api_info.yaml."""

from __future__ import annotations

from collections.abc import Iterator

from generator.dialect.resolving.versions import Edition
from generator.dialect.views import entries_of
from generator.findings import Finding, did_you_mean, finding
from generator.findings.common import REPEATED_NAME, UNKNOWN_ARGUMENT, UNKNOWN_OP
from generator.model.names import EAGER

from .names import repeats


def entries_fit(edition: Edition) -> Iterator[Finding]:
    """Only a wrong name in a call stops Paddle's build. The others have no effect."""
    spec = edition.spec
    if not spec.python_api:
        return
    ops = [op for op in entries_of(EAGER, spec) if not op.is_grad]
    functions = {f"{op.prefix}{op.name}_": op for op in ops if op.inplace}
    functions |= {op.prefix + op.name: op for op in ops}
    for api in spec.python_api:
        op = functions.get(api.name)
        if op is None and not spec.lost_ops.may_hold(api.key):
            message = (
                f"no eager op is named `{api.name}`{did_you_mean(api.name, functions)}"
            )
            yield finding(UNKNOWN_OP, api.name, message, harmless=True)
        if op is None or not op.is_sound:
            continue
        known = [arg.name for arg in op.args]
        passed = [
            t.name for call in api.pre_process.calls for t in call.terms if t.name
        ]
        for key, names in (("args_alias", api.aliases), ("pre_process", passed)):
            for name in (name for name in names if name not in known):
                message = (
                    f"`{name}` in `{key}` is not a parameter of `{api.name}`"
                    + did_you_mean(name, known)
                )
                mild = key == "args_alias"
                yield finding(UNKNOWN_ARGUMENT, name, message, harmless=mild)
        keywords = [*known, *(word for same in api.aliases.values() for word in same)]
        for word, first in repeats(keywords):
            message = f"`{api.name}` already has the keyword `{word}`"
            yield finding(REPEATED_NAME, word, message, first, "the first")
    every = (name for api in spec.python_api for name in (api.name, *api.name_))
    for name, first in repeats(every):
        yield finding(
            REPEATED_NAME, name, f"`{name}` is listed twice", first, "the first"
        )
