import jsonschema
import pytest
import yaml

from generator.dialect.reading import entries
from generator.dialect.reading.schema import schema
from tests.support.specs import BLEND, ROOT, SHARED, edited, needs_shared


def is_valid(text, file=None):
    loaded = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return jsonschema.Draft7Validator(schema(file)).is_valid(loaded)


def test_it_is_a_schema_that_valid_specs_meet():
    jsonschema.Draft7Validator.check_schema(schema())
    assert all(map(is_valid, BLEND.values()))
    assert is_valid((ROOT / "ops.yaml").read_text("utf-8"), "ops")
    assert not is_valid(BLEND["op_compat.yaml"], "ops")


@pytest.mark.parametrize(
    ("old", "new"),
    [("optional", "optinal"), ("data_type", "dtype"), ("  output : Tensor(out)\n", "")],
)
def test_it_refuses_what_the_reader_refuses(old, new):
    assert not is_valid(edited("ops", old, new)["ops.yaml"])


@needs_shared
@pytest.mark.parametrize("name", ["ops", "backward", "op_compat", "op_version"])
@pytest.mark.parametrize("release", ["2.6.2", "3.0-dev"])
def test_paddles_files_meet_it(release, name):
    assert is_valid((SHARED / "paddle" / release / f"{name}.yaml").read_text("utf-8"))


def test_the_dialect_page_has_every_key():
    def names(record):
        for name, below in record.inner_keys().items():
            yield name
            yield from names(below)

    page = (ROOT / "docs/dialect.md").read_text("utf-8")
    tables = (entries.OP, entries.BACKWARD_OP, entries.COMPAT, entries.VERSION)
    keys = {key for table in (*tables, entries.PYTHON_API) for key in names(table)}
    assert {key for key in keys if f"`{key}`" not in page} == set()
