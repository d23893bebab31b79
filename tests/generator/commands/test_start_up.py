"""Each command imports only what it needs."""

import pytest

import generator
from tests.support.projects import python
from tests.support.specs import BLEND, write

SCRIPT = """
import sys
from generator.commands import main
try:
    sys.exit(main(sys.argv[1:]))
finally:
    print(*sys.modules)
"""
RUNTIMES = {"phi_sim", "numpy", "paddle", "black", "pygls"}
PRINTING = {"jinja2", "generator.targets.cpp", "generator.targets.extension"}
EVIDENCE = {"generator.checking", "generator.evidence", "generator.revisions"}


@pytest.mark.parametrize(
    ("command", "needed", "unneeded"),
    [
        ("--version", "argparse", {"yaml", "generator.model", "generator.config"}),
        ("--help", "argparse", {"yaml", "generator.model", "generator.config"}),
        ("schema", "generator.dialect", {"generator.rules", "generator.targets"}),
        ("check", "generator.rules", {"generator.review", *PRINTING}),
        ("diff . .", "generator.review", {"generator.checking", *PRINTING}),
        ("explain blend", "generator.review", {"generator.checking", *PRINTING}),
        (
            "generate",
            "jinja2",
            {"generator.review", "generator.targets.cpp", *EVIDENCE},
        ),
        ("generate --target cpp", "jinja2", {"generator.targets.python", *EVIDENCE}),
    ],
)
def test_imported_modules(command, needed, unneeded, tmp_path):
    done = python("-c", SCRIPT, *command.split(), cwd=write(tmp_path, BLEND))
    imported = set(done.stdout.splitlines()[-1].split())
    assert needed in imported
    assert not imported & (unneeded | RUNTIMES)
    commands = {name for name in imported if name.startswith("generator.commands.")}
    assert len(commands - {"generator.commands.shared"}) <= 1


@pytest.mark.parametrize(
    ("rule", "imports_all"), [("near-miss-op", False), ("unknown-kernel", True)]
)
def test_the_rules_on_evidence_are_imported_if_named(rule, imports_all, tmp_path):
    write(tmp_path, BLEND | {"pyproject.toml": f'[tool.opgen]\nignore = ["{rule}"]'})
    imported = python("-c", SCRIPT, "generate", cwd=tmp_path).stdout.split()
    assert ("generator.evidence" in imported) == imports_all


def test_version(tmp_path):
    printed = python("-m", "generator", "--version", cwd=tmp_path).stdout
    assert printed == f"opgen {generator.__version__}\n"
