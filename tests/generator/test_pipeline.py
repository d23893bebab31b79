"""No input gives a traceback, and whatever passes the rules gives working code."""

import json
import re

import black
from hypothesis import given, settings
from hypothesis import strategies as st

from generator.explaining import find_subjects
from generator.findings import formats
from generator.model.names import VIEWS
from generator.pipeline import analyse
from generator.review import explain
from generator.review.diff import formats as diff_formats
from generator.rules.catalog import RULES
from generator.targets import load, render
from tests.support.comparing import compared
from tests.support.specs import BLEND, MemoryFolder, config

SEED = BLEND | {
    "op_version.yaml": """\
- op : blend
  version :
    - checkpoint : Add dim.
      action :
        - {add_attr : dim, comment : The axis., default : -1}
""",
    "static_ops.yaml": """\
- op : fill
  args : (Tensor[] x, Scalar(int) n = 1, DataType dtype = DataType::INT32, str s = "a")
  output : Tensor[](out){x.size()}, Tensor(rest)
  infer_meta : {func : sparse::FillInferMeta, param : [x, false]}
  kernel :
    func : fill {dense -> dense, dense}, fill_sr {selected_rows -> dense, dense}
    data_type : dtype > x
  intermediate : rest
  infer_var_type : {out : {like : x}}
  backward : fill_grad
- backward_op : fill_grad
  forward : fill (Tensor[] x, Scalar(int) n, DataType dtype, str s) -> Tensor[](out), Tensor(rest)
  args : (Tensor[] out_grad, Scalar(int) n)
  output : Tensor[](x_grad)
  composite : fill_grad(out_grad, n, x_grad)
- op : ones
  args : (Tensor[] x, Tensor like)
  output : Tensor[]
  invoke : fill(x, 1, like.dtype())
""",
}
PIECES = {name: re.findall(r"\w+|\n *|.", text) for name, text in SEED.items()}
WORDS = sorted({piece for pieces in PIECES.values() for piece in pieces})
ODD = ["", "\t", "\0", "\uff0c", "\U0001f600", "'", "\\", "&a ", "*a", "<<", "!", "? "]
ODD += ["|", "~", "#", "---", "1e999", "_", "__all__", "None", "NAN", "\n  <<: "]
IGNORABLE = tuple(name for name, rule in RULES.items() if not rule.is_essential)


@st.composite
def mutants(draw):
    files = {name: list(pieces) for name, pieces in PIECES.items()}
    random = draw(st.randoms(use_true_random=True))
    for _ in range(random.randint(1, 3)):
        pieces = files[random.choice(sorted(files))]
        start = random.randrange(len(pieces))
        old, new = pieces[start], random.choice(random.choice([WORDS, WORDS, ODD]))
        kind = random.randrange(4)
        if kind == 0:  # a word everywhere, which often leaves the spec valid
            for each in files.values():
                each[:] = [new if p == old and old.isidentifier() else p for p in each]
        elif kind == 1:  # a line, lost or repeated
            lines = "".join(pieces).splitlines(keepends=True)
            lines[random.randrange(len(lines))] *= random.choice([0, 0, 2])
            pieces[:] = re.findall(r"\w+|\n *|.", "".join(lines))
        else:
            pieces[start : start + random.choice([0, 1, 1, 4])] = [new]
    return {name: "".join(pieces) for name, pieces in files.items()}


def exercise(files, ignore=()):
    folder = MemoryFolder(files)
    analysis = analyse(config(ignore=ignore), folder)
    read, found = analysis.model, analysis.findings
    for each in found:
        assert 1 <= each.location.line <= files[each.location.path].count("\n") + 1
    for show in (formats.as_text, formats.as_github, formats.as_sarif):
        show(found)
    diff_formats.as_text(compared(files, SEED, *VIEWS))  # the old side may have errors
    if any(each.severity == "error" for each in found):
        return
    for name, text in render(read, config()).files.items():
        compile(text, name, "exec")
        assert black.format_str(text, mode=black.Mode()) == text
    if not load("cpp").unexpressible(read):
        render(read, config(target="cpp"))
    diff_formats.as_markdown(compared(SEED, files, *VIEWS))
    subjects = find_subjects(config(ignore=ignore), "*", [*VIEWS], folder)
    explain.as_text(subjects)
    explain.as_mermaid(subjects)
    json.loads(explain.as_json(subjects, True))


@settings(max_examples=300)
@given(mutants(), st.booleans())
def test_a_mutated_spec_gives_findings_or_code(files, ignores_all):
    exercise(files, IGNORABLE if ignores_all else ())


@given(st.binary(max_size=60))
def test_any_bytes_give_findings(data):
    assert analyse(config(), MemoryFolder({"ops.yaml": data})).findings
