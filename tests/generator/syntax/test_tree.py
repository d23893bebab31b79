"""Files as people save them, and files that no one should."""

import pytest
import yaml

from tests.support.specs import (
    BLEND,
    assert_one_finding,
    edited,
    findings,
    generated,
    model,
    op,
    spec,
)

SAVED = {
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-be without a mark": lambda text: text.encode("utf-16-be"),
    "utf-32": lambda text: text.encode("utf-32"),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "tight colons": lambda text: text.replace(" :", ":"),
    "comments": lambda text: text.replace("\n", " # \u5e73\u94fa\uff0c\U0001f600\n"),
    "odd comment": lambda text: "# a\x85b\u2028c\x0c\n" + text,
    "documents": lambda text: "---\n" + text.replace("\n\n", "\n---\n") + "...\n",
    "flow": lambda text: yaml.dump(yaml.safe_load(text), default_flow_style=True),
    "block": lambda text: yaml.dump(yaml.safe_load(text), width=30),
    "comma string": lambda text: text.replace("[x, dims]", "x, dims"),
    "list": lambda text: text.replace("optional : mask", "optional : [mask]"),
    "merge": lambda text: text.replace(
        "    func : blend\n", "    <<: &k {func : blend, data_type : mask}\n"
    ),
    "alias": lambda text: text.replace("l : mask", "l : *m").replace(
        "*m", "&m mask", 1
    ),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_every_way_of_saving_gives_the_same_bytes(save):
    files = {name: save(text) for name, text in BLEND.items()}
    assert files != BLEND
    assert findings(files) == []
    assert generated(files) == generated(BLEND)


def test_yml_is_yaml():
    files = {name.replace(".yaml", ".yml"): text for name, text in BLEND.items()}
    assert generated(files) == generated(BLEND)


@pytest.mark.parametrize("compat", ["", "# none\n", "---\n", "[]", "~", "null"])
def test_an_empty_compat_file_is_an_absent_one(compat):
    assert generated(spec(op(), compat)) == generated({"ops.yaml": op()})


def test_words_that_yaml_would_convert_stay_names():
    args = "Tensor on, Tensor no, Tensor y, Tensor null"
    ops = op("f", args, more="optional : [no, null]\nno_need_buffer : on")
    head = model(spec(ops, "- op : f\n  inputs : {on : Off, y : N}")).chains[0].head
    assert [(var.name, var.dispensable) for var in head.inputs] == [
        ("Off", False),
        ("no", True),
        ("N", False),
        ("null", True),
    ]


def test_without_libyaml_the_result_is_the_same(monkeypatch):
    broken = edited("ops", "optional : mask", "optional : musk # \u00e9")
    expected = generated(BLEND), findings(broken)
    monkeypatch.delattr(yaml, "CBaseLoader", raising=False)
    assert (generated(BLEND), findings(broken)) == expected


@pytest.mark.parametrize("has_libyaml", [True, False])
@pytest.mark.parametrize("value", [r'"\UFFFFFFFF"', "!%ed%a0%80 a"])
def test_an_escape_of_no_character_is_a_finding(monkeypatch, has_libyaml, value):
    if not has_libyaml:
        monkeypatch.delattr(yaml, "CBaseLoader", raising=False)
    (found,) = findings(edited("ops", "", f"  doc : {value}\n"))
    assert found.code == "yaml-syntax"


def test_a_legacy_encoding_is_named():
    files = BLEND | {"op_compat.yaml": "\n# \u5e73\u94fa\n".encode("gbk")}
    (found,) = findings(files)
    assert (found.code, found.location.line) == ("file-encoding", 2)
    assert "UTF-8" in found.message


@pytest.mark.parametrize(
    ("old", "new", "code", "word", "message"),
    [
        ("  optional", "\toptional", "tab-indentation", "\t", "tab"),
        ("optional : ", "optional\uff1a", "full-width-punctuation", "\uff1a", "`:`"),
        ("[x, dims]", "[x, dims", "yaml-syntax", "[", "flow sequence"),
        ("- op", "-op", "yaml-syntax", "-", "a dash and a space"),
        (
            "  optional",
            "<<<<<<< HEAD\n  optional",
            "yaml-syntax",
            "<",
            "merge conflict",
        ),
        ("  optional", "  doc : Note: a\n  optional", "yaml-syntax", ":", "in quotes"),
        ("mask\n", "*mask\n", "yaml-syntax", "*mask", "complete anchor"),
        ("mask\n", "&a [*a]\n", "yaml-syntax", "*a", "complete anchor"),
        ("mask\n", "!!python/name:os.system mask\n", "yaml-syntax", "!", "tag"),
        ("mask\n", "ma\0sk\n", "file-encoding", "\0", "U+0000"),
        ("- op : blend", "  op : blend", "wrong-shape", "o", "a list of entries"),
        ("mask\n", "[" * 100_000 + "\n", "limit-exceeded", "[", "nested"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_names_its_cause(old, new, code, word, message):
    assert_one_finding(edited("ops", old, new), code, word, message)


def test_a_slip_in_one_entry_hides_no_other():
    ops = op("a", more="optional : [x") + op("b", more="optional : z") + op("c") + " ]"
    codes = [finding.code for finding in findings(spec(ops))]
    assert codes == ["yaml-syntax", "unknown-argument", "yaml-syntax"]


def test_a_forgotten_dash_is_one_finding():
    files = spec(op("a") + op("b").replace("-", " ", 1), "- op : b\n")
    assert_one_finding(files, "duplicate-key", "op", "a new entry starts with `- `")


def test_aliases_that_multiply_are_refused():
    levels = [f"- &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(20)]
    (found,) = findings({"ops.yaml": "- &a0 []\n" + "".join(levels)})
    assert found.code == "limit-exceeded"


def test_a_huge_file_is_refused():
    (found,) = findings({"ops.yaml": b"#" * (8 * 2**20 + 1)})
    assert (found.code, found.message) == (
        "limit-exceeded",
        "the file is larger than 8 MiB",
    )


@pytest.mark.parametrize("line", ["\t", "  \t ", "\t# a comment"])
def test_a_tab_that_indents_nothing_is_harmless(line):
    files = {name: text.replace("\n", f"\n{line}\n") for name, text in BLEND.items()}
    assert findings(files) == []
    assert generated(files) == generated(BLEND)


@pytest.mark.parametrize("shift", [-2, -1, 1, 2])
@pytest.mark.parametrize("line", [2, 3, 5, 6, 8, 9, 10, 12])
def test_a_misindented_key_is_reported_on_its_own_line(line, shift):
    lines = BLEND["ops.yaml"].splitlines(keepends=True)
    indent = len(lines[line - 1]) - len(lines[line - 1].lstrip())
    lines[line - 1] = " " * (indent + shift) + lines[line - 1].lstrip()
    found = findings(BLEND | {"ops.yaml": "".join(lines)})
    assert {
        finding.location.line for finding in found if finding.severity == "error"
    } == {line}


@pytest.mark.parametrize(
    "repeat", ["  optional : mask\n", "  traits : A\n  traits : B\n"]
)
def test_a_repeated_key_that_loses_nothing_is_a_warning(repeat):
    files = edited("ops", "", repeat)
    assert_one_finding(files, "duplicate-key", repeat.split()[0], "twice", "warning")
    assert generated(files) == generated(BLEND)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("- a\n" * 1_750_000, "more than 50,000 items"),
        ("".join(f"k{n} : v\n" for n in range(60_000)), "more than 50,000 items"),
        (op(more="optional : " + "x, " * 100_000), "more than 65,536 characters"),
    ],
    ids=["list", "mapping", "text"],
)
def test_a_flat_flood_is_refused_with_one_finding(text, cause):
    (found,) = findings({"ops.yaml": text})
    assert found.code == "limit-exceeded"
    assert cause in found.message


def test_a_list_of_words_is_not_reported_to_its_end():
    found = findings({"ops.yaml": "- a\n" * 1000})
    assert len(found) == 20
    assert "the rest of the file is not read" in found[-1].message


def test_an_anchor_serves_later_entries():
    ops = op("a") + op("b", more="doc : &d Same.") + op("c", more="doc : *d")
    assert [op.doc for op in model(spec(ops)).ops] == ["", "Same.", "Same."]


def test_a_quoted_text_may_have_a_line_that_starts_with_a_dash():
    ops = op("a") + '  doc : "One of:\n- this"\n' + op("b")
    assert [op.doc for op in model({"ops.yaml": ops}).ops] == ["One of: - this", ""]
