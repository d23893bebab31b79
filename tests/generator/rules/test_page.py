import pytest

from generator.rules.catalog import RULES
from tests.generator.rules.page import PATH, page
from tests.generator.rules.page.examples import SECTIONS, findings, write_example

EXAMPLES = {code: title for title, codes in SECTIONS.items() for code in codes}


def test_every_rule_has_an_example():
    assert EXAMPLES.keys() == RULES.keys(), "add it to page/examples.yaml"


@pytest.mark.parametrize("section", SECTIONS)
def test_the_spec_of_the_examples_has_no_mistake(tmp_path, section):
    write_example(tmp_path, "")
    assert findings(tmp_path, section) == []


@pytest.mark.parametrize(("code", "section"), EXAMPLES.items())
def test_an_example_breaks_its_rule(tmp_path, code, section):
    write_example(tmp_path, SECTIONS[section][code])
    assert code in [found.code for found in findings(tmp_path, section)]


def test_the_page_is_current():
    assert PATH.read_text("utf-8") == page(), "run python -m tests.generator.rules.page"
