import sys

import pytest

from generator.findings import rule
from generator.rules.catalog import RULES
from tests.support.projects import run
from tests.support.specs import ROOT

COUNT = """
import generator.rules.catalog as catalog
known = len(catalog.RULES)
import generator.api
print(known, len(catalog.RULES))
"""


def test_the_catalog_alone_finds_every_rule():
    printed = run(sys.executable, "-c", COUNT, cwd=ROOT).stdout
    assert printed.split() == [str(len(RULES))] * 2


def test_a_code_cannot_be_declared_twice():
    with pytest.raises(ValueError, match="declared twice"):
        rule("unknown-key", summary="", reason="", fix="")
