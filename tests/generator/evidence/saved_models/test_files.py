import json
import pickle
import sys
from collections import Counter

import pytest

from generator.errors import UsageError
from generator.evidence.saved_models import MAX_MODEL_BYTES, read_models
from tests.support.saved_models import BLOCK, INT, pir, pir_op, program, program_op
from tests.support.specs import SHARED, needs_shared, write

LOOP = program_op("while", sub_block=BLOCK)
PROGRAM = program([LOOP], [program_op("f", {"X": 2, "Y": 0}, {"Out": 1}, k=INT)])
PIR = pir(
    pir_op("1.if", nested=[pir_op("1.f", (3, 0), k="0.a_i32"), pir_op("2.yield")])
)


def read(folder, name, content):
    (model,) = read_models([write(folder, {name: content}) / name]).models
    return model


def test_a_program_with_a_nested_block(tmp_path):
    model = read(tmp_path, "m.pdmodel", PROGRAM)
    assert model.view == "program"
    assert [op[:4] for op in model.ops] == [
        ("while", {}, {}, {"sub_block": "BLOCK"}),
        ("f", {"X": 2, "Y": 0}, {"Out": 1}, {"k": "INT"}),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_pir_with_a_nested_region(tmp_path, encoding):
    text = json.dumps(json.loads(PIR), indent=2).replace("\n", "\r\n")
    model = read(tmp_path, "m.json", text.encode(encoding))
    assert model.view == "pir"
    assert [op.name for op in model.ops] == ["pd_op.if", "pd_op.f", "cf.yield"]
    assert model.ops[1][1:4] == ({0: 1, 1: 0}, {0: 1}, {"k": "pir::Int32Attribute"})


@pytest.mark.parametrize(
    ("name", "content", "what"),
    [
        ("m.pdmodel", b"", "is empty"),
        ("m.pdmodel", PROGRAM[:-3], "is cut short"),
        ("m.pdmodel", program([LOOP]), "is cut short: an op runs block 1"),
        ("m.pdmodel", b"\nsome text", "is not a `ProgramDesc`"),
        ("m.pdmodel", b"version https://git-lfs.github.com/spec/v1", "Git LFS"),
        ("m.onnx", b"\x08\x07", "is not a model"),
        ("m.pdiparams", bytes(40), "holds weights"),
        ("m.pdparams", pickle.dumps({}), "is a pickle, such as the weights"),
        ("m.json", PIR[:-9], "is cut short"),
        ("m.json", b"[" * 100_000, "is not JSON"),
        ("m.json", b'{"name": "x"}', "is JSON, but not a PIR model"),
        ("m.json", b"[1]", "is JSON, but not a PIR model"),
        ("m.json", pir({"#": "1.f"}), "damaged PIR model: a key 'I' is missing"),
        ("m.json", pir({"#": 1}), "damaged PIR model"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_file_is_told_for_what_it_is(tmp_path, name, content, what):
    with pytest.raises(UsageError, match=f"{name} .*{what}"):
        read(tmp_path, name, content)


def test_the_size_limit(tmp_path):
    with (tmp_path / "m.pdmodel").open("wb") as file:
        file.write(PROGRAM)
        file.truncate(MAX_MODEL_BYTES + 1)
    with pytest.raises(UsageError, match="larger than 256 MiB"):
        read_models([tmp_path / "m.pdmodel"])


def test_a_folder_means_its_models_each_once(tmp_path):
    beside = {"a.pdiparams": bytes(9), "config.json": "{}", "._a.json": "\0\5"}
    write(tmp_path, {"a.json": PIR, "old/b.pdmodel": PROGRAM, **beside})
    models = read_models([tmp_path, tmp_path / "old/../a.json"]).models
    assert [model.view for model in models] == ["pir", "program"]
    write(tmp_path, {"c.json": PIR[:50]})
    with pytest.raises(UsageError, match=r"c\.json is cut short"):
        read_models([tmp_path])


def test_nothing_to_read_is_wrong_usage(tmp_path):
    with pytest.raises(UsageError, match=r"holds no `\.pdmodel`"):
        read_models([tmp_path])
    with pytest.raises(UsageError, match="absent does not exist"):
        read_models([tmp_path / "absent"])


def test_only_a_program_needs_protobuf(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "google.protobuf.message", None)
    assert read(tmp_path, "m.json", PIR).ops
    with pytest.raises(UsageError, match="its extra `models`"):
        read(tmp_path, "m.pdmodel", PROGRAM)


@needs_shared
def test_the_models_that_paddle_saved():
    models = read_models([SHARED / "models"]).models
    uses = [Counter(op.name for op in model.ops) for model in models]
    assert [use["conv2d"] + use["pd_op.conv2d"] for use in uses] == [2, 1, 41] * 2
    convolutions = [
        next(op for op in models[index].ops if op.name.endswith("conv2d"))
        for index in (0, 3)
    ]
    assert [op.attrs["strides"] for op in convolutions] == [
        "INTS",
        "pir::ArrayAttribute<pir::Int32Attribute>",
    ]
    for op in convolutions:
        assert {*op.input_dtypes.values(), op.output_dtype} == {"float32"}


def test_links_to_folders_are_followed_once(tmp_path):
    write(tmp_path, {"store/a.json": pir(), "shipped/b.json": pir()})
    (tmp_path / "shipped/v1").symlink_to(tmp_path / "store")
    (tmp_path / "store/back").symlink_to(tmp_path / "shipped")
    assert [model.path for model in read_models([tmp_path / "shipped"]).models] == [
        str(tmp_path / "shipped" / name) for name in ("b.json", "v1/a.json")
    ]


@pytest.mark.parametrize(
    ("files", "is_noted"),
    [
        ({"log.json": '{"step": 1}\n{"step": 2}\n'}, False),
        ({"a.json": ""}, False),
        ({"a.json": "// settings\n{}"}, False),
        ({"a.json": b"\x80\xff"}, False),
        ({"a.json": "", "a.pdiparams": bytes(8)}, True),
        ({"a.json": "version https://git-lfs.github.com/spec/v1"}, True),
        ({"a.pdmodel": "version https://git-lfs.github.com/spec/v1"}, True),
        ({"a.pdmodel": ""}, True),
    ],
)
def test_a_folder_s_other_files_are_skipped(tmp_path, files, is_noted):
    models, notes = read_models([write(tmp_path, {"m.json": PIR, **files})])
    assert len(models) == 1
    assert ["may be a model" in note for note in notes] == [True] * is_noted


def test_a_folder_with_only_a_pointer_names_it(tmp_path):
    write(tmp_path, {"m.json": "version https://git-lfs.github.com/spec/v1"})
    with pytest.raises(UsageError, match=r"holds no .*git lfs pull"):
        read_models([tmp_path])
