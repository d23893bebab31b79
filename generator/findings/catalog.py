"""Every rule by name. docs/rules.md gives each one's reason and fix."""

from __future__ import annotations

from typing import NamedTuple


class Rule(NamedTuple):
    summary: str
    is_warning: bool = False
    is_essential: bool = False  # past it no output is right, so it cannot be ignored


def _essential(summary: str) -> Rule:
    return Rule(summary, is_essential=True)


def _warning(summary: str) -> Rule:
    return Rule(summary, is_warning=True)


RULES = {
    # Files
    "unreadable-file": _essential("A spec file cannot be read."),
    "ambiguous-file": _essential("Two files have one role."),
    "misspelt-file": _warning("A file's name is nearly that of a spec file."),
    "empty-spec": _warning("A spec declares no op."),
    "file-encoding": _essential("A file is not UTF-8, UTF-16 or UTF-32 text."),
    "limit-exceeded": _essential("A file is too large, deep or repetitive."),
    "yaml-syntax": _essential("A file is not valid YAML."),
    "tab-indentation": _essential("A line is indented with a tab."),
    "full-width-punctuation": _essential("A character only looks like ASCII."),
    # Keys and values
    "unknown-key": Rule("A key is not in the dialect."),
    "ignored-value": _warning("A value has no effect, here or in Paddle."),
    "misplaced-key": Rule("A key stands at the wrong depth or in the wrong file."),
    "duplicate-key": Rule("A key is given twice."),
    "missing-key": _essential("A required key is absent."),
    "conflicting-keys": Rule("Two keys exclude each other."),
    "wrong-shape": _essential("A value is not the text, list or mapping it must be."),
    "malformed-value": _essential("A signature or another value does not parse."),
    "invalid-name": _essential("A name has characters that no name may have."),
    "unknown-type": _essential("A type or a tensor kind is not in the dialect."),
    "bad-default": _essential("A default does not fit its type."),
    "loose-default": _warning("A default fits its type only by a C++ conversion."),
    # Names
    "duplicate-op": _essential("An op is defined or registered twice."),
    "duplicate-argument": _essential("Two arguments of an op have one name."),
    "repeated-name": _warning("A list has a name twice."),
    "unknown-argument": Rule("A name is no argument of the op."),
    "wrong-argument-kind": Rule("An argument is of a kind that the key cannot take."),
    "unknown-op": Rule("A name is no op."),
    "kernel-kinds": Rule("A kernel's tensor kinds do not fit the op."),
    "invoke-mismatch": _essential("An invoke does not fit the op that it calls."),
    "cycle": _essential("Grad ops or invokes lead back to themselves."),
    # Compat and version entries
    "near-miss-op": _warning("An entry names no op, but nearly does."),
    "unused-compat": _warning("A compat entry names what its op does not have."),
    "repeated-entry": _warning("An op has two entries that agree."),
    "conflicting-entries": Rule("An op has two entries that disagree."),
    "checkpoint-mismatch": _warning("A checkpoint disagrees with its op."),
    "name-collision": _essential("Two arguments have one registered name."),
    # Grad ops
    "forward-mismatch": Rule("A grad op disagrees with its forward op."),
    "unknown-grad-input": _essential("A grad op reads what does not exist."),
    "unknown-grad-output": _essential("A grad op writes what does not exist."),
    "optional-mismatch": _warning("A grad op requires a tensor that may be absent."),
    "unclaimed-grad": _warning("No op names a grad op as its backward."),
    # Version ranges
    "bad-version-range": _essential("A range has unknown or reversed bounds."),
    "dropped-dependency": _essential("A kept op needs one that the version drops."),
    # Targets
    "not-expressible": _essential("The target cannot express an op."),
}
