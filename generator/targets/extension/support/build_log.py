"""The errors in the log of a failed build."""

from __future__ import annotations

import re
import shutil
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

_MOST_ERRORS = 20
_MOST_COLUMNS = 400
# Paddle goes on to link and load after an error, which only adds more errors. So only
# the earliest step that failed is reported.
_STEPS = (
    # As `a.cc:1:2: error:`, `a.cu(1): error:`, `cc1plus: error:` or `nvcc fatal :`.
    r"^(?!collect2|.*\.o: No such file)\S.*: (?:fatal |catastrophic )?error[: ].*"
    r"|^(?:nvcc|ptxas|nvlink)\b.*\b(?:fatal|error) +:.*",
    r"^(?!.*\.o: No such file).*(?:cannot find|multiple definition).*",
    r"undefined symbol: \w+",
    r"^mismatch\t.*",
    r"^[\w.]*[Ee]rror: .*|^ *what\(\):.*",
)
_DECLARED = re.compile(r"ops\.h declares for (\w+)")  # see registration.h


def summarize(log: Path, specs: Sequence[str]) -> str:
    text = log.read_text(errors="replace")
    steps = (re.findall(pattern, text, re.MULTILINE) for pattern in _STEPS)
    errors = list(dict.fromkeys(next(filter(None, steps), text.splitlines()[-1:])))
    lines = [line for error in errors[:_MOST_ERRORS] for line in _located(error, specs)]
    if len(errors) > _MOST_ERRORS:
        lines.append(f"... and {len(errors) - _MOST_ERRORS} more")
    return "\n".join(lines)


def _located(error: str, specs: Sequence[str]) -> Iterator[str]:
    if error.startswith("mismatch\t"):  # see OpgenMismatches in ops.cc
        _, op, func, message = error.split("\t")
        yield f"{_yaml_line(specs, op, func)}: error: {op}: {message}"
        return
    if error.startswith("undefined symbol") and shutil.which("c++filt"):
        error = subprocess.check_output("c++filt", input=error, text=True).strip()
    yield error[:_MOST_COLUMNS]
    if kernel := _DECLARED.search(error):
        place = _yaml_line(specs, r"\w+", kernel[1])
        yield f"{place}: note: its parameters come from this entry"


def _yaml_line(specs: Sequence[str], op: str, func: str) -> str:
    """Where an op's entry names a function.

    It is looked up now: a line number in the generated code would change that code
    whenever an entry moves.
    """
    for spec in filter(Path.is_file, map(Path, specs)):
        text = re.sub("#.*", "", spec.read_text("utf-8-sig", "replace"))
        for entry in re.finditer(r"(?ms)^( *)-\s.*?(?=^\1-\s|\Z)", text):
            is_op = re.search(rf"(?:\b|backward_)op\W*:\W*{op}_?\b", entry[0])
            named = re.search(rf"\bfunc\W*:[^:]*?\b{func}\b", entry[0])
            if is_op and named:
                line = text.count("\n", 0, entry.start() + named.end()) + 1
                return f"{spec}:{line}"
    return "the YAML"
