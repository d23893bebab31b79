"""Follow docs/tutorial.md: make its edits, run its commands, compare their output."""

import re
import shlex

from tests.support.projects import ROOT, edit, opgen, python

STEP = re.compile(
    r"Append to `(?P<file>[^`]+)`:\s+```\w+\n(?P<text>.*?)```"
    r"|In `(?P<edited>[^`]+)`, replace `(?P<old>[^`]+)` with `(?P<new>[^`]+)`"
    r"|^\$ (?P<command>[^\n]+)\n(?P<output>.*?)(?=^\$ |^```)",
    re.DOTALL | re.MULTILINE,
)


def rounded(text):
    return re.sub(r"(\.\d{5})\d+", r"\1", text)


def test_the_tutorial(tmp_path):
    page, folder = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8"), tmp_path
    steps = list(STEP.finditer(page))
    assert sum(bool(step["command"]) for step in steps) == page.count("\n$ ") > 0
    for step in steps:
        if step["file"]:
            with (folder / step["file"]).open("a", encoding="utf-8") as file:
                file.write(f"\n\n{step['text']}")
        elif step["edited"]:
            edit(folder / step["edited"], step["old"], step["new"])
        elif step["command"].startswith("cd "):
            folder /= step["command"].removeprefix("cd ")
        else:
            name, *words = shlex.split(step["command"])
            program = {"opgen": opgen, "python": python}[name]
            done = program(*words, cwd=folder, check=False)
            assert done.returncode == ("FAILED" in step["output"]), done.stderr
            if step["output"]:
                assert rounded(done.stdout) == rounded(step["output"])
