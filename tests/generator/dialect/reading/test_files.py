import pytest

from generator.dialect.reading.spec import read_spec
from generator.errors import UsageError
from generator.folders import DiskFolder
from tests.support.specs import BLEND, findings, model, op, spec, write


def test_each_set_has_its_files_and_sparse_ops_their_prefix():
    files = spec(op("a"), static_ops=op("b"), fused_ops=op("c"), sparse_ops=op("a"))
    read = model(files | {"legacy_ops.yaml": op("d")})
    assert [(c.head.type, c.head.set) for c in read.chains] == [
        ("a", "main"),
        ("b", "static"),
        ("c", "fused"),
        ("sparse_a", "sparse"),
    ]
    assert not read.is_3x


def test_the_3x_layout_replaces_excluded_ops():
    files = {
        "ops.yaml": op("a") + op("b_"),
        "legacy/ops_exclude.yaml": "- b_\n",
        "legacy/static_ops.yaml": op("b"),
    }
    read = model(files)
    assert [chain.head.set for chain in read.chains] == ["main", "static"]
    assert read.is_3x


def test_two_files_for_one_role_are_an_error():
    (found,) = findings({"ops.yaml": op(), "ops.yml": op()})
    assert (found.code, found.other.path) == ("ambiguous-file", "ops.yaml")


@pytest.mark.parametrize(
    "name", ["op_compact.yaml", "compat.yml", "op_compat.yaml.txt"]
)
def test_a_misspelt_file_is_a_warning(name):
    (found,) = findings({"ops.yaml": op(), name: ""})
    assert (found.code, found.severity) == ("misspelt-file", "warning")
    assert "`op_compat.yaml`" in found.message


def test_a_spec_without_ops_is_a_warning():
    (found,) = findings({"ops.yaml": ""})
    assert (found.code, found.severity) == ("empty-spec", "warning")


def test_an_empty_ops_file_is_reported_beside_its_grad_ops():
    found = findings(BLEND | {"ops.yaml": ""})
    assert "empty-spec" in {finding.code for finding in found}


def test_a_folder_without_ops_is_wrong_usage():
    with pytest.raises(UsageError, match=r"did you mean `ops\.yaml`"):
        findings({"op.yaml": op()})


def test_a_file_that_cannot_be_read_is_a_finding(tmp_path):
    (write(tmp_path, {"ops.yaml": op()}) / "op_compat.yaml").mkdir()
    (found,) = read_spec(DiskFolder(tmp_path)).findings
    assert found.code == "unreadable-file"


@pytest.mark.parametrize("name", ["strings_ops.yaml", "inconsistent/onednn.yml"])
def test_a_yaml_file_of_no_view_is_named(name):
    (found,) = findings({"ops.yaml": op(), name: "", ".tool.yaml": "", "a.txt": ""})
    assert (found.code, found.severity) == ("unread-file", "note")
    assert found.location.path == name


@pytest.mark.parametrize("name", ["op_compat.yaml", "op_compat.YAML", "op_version.yml"])
@pytest.mark.parametrize(
    ("text", "severities"),
    [(" \n", ["warning"]), ("# none yet\n", ["note"]), ("[]", [])],
)
def test_an_empty_compat_or_version_file_is_named(name, text, severities):
    found = findings({"ops.yaml": op(), name: text})
    assert [(finding.code, finding.severity) for finding in found] == [
        ("empty-file", severity) for severity in severities
    ]


def test_a_suffix_in_capitals_is_read_and_a_name_in_capitals_is_named():
    assert (
        model(spec(op()) | {"op_compat.YAML": "- op : f (g)"}).chains[0].head.type
        == "g"
    )
    (found,) = findings(spec(op()) | {"OP_COMPAT.YAML": "- op : f (g)"})
    assert found.code == "misspelt-file"
