"""Follow a page of the docs as its reader would.

| block | what happens |
| --- | --- |
| `console` | each `$ command` runs in bash, and must print the lines shown, in order |
| `LANGUAGE title="FILE"` | is written to the file, or added to it with `append` |
| `diff title="FILE"` | edits the file |
| `python` | runs, and `print(x)  # text` must print the text |

In shown output, `...` matches any text. Other blocks are not run.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

from tests.support.projects import ROOT

BLOCK = re.compile(
    r'^```(?P<language>\w*)(?: title="(?P<file>[^"]+)"(?P<append> append)?)?\n'
    r"(?P<text>.*?)^```$",
    re.DOTALL | re.MULTILINE,
)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)
FAILURE = re.compile(r"error(\[|:)|FAILED|UNTESTED|[1-9]\d* (error|breaking)")


class Reader:
    """A shell in which `cd`, `export` and `$?` last from one command to the next."""

    def __init__(self, folder, state):
        self.folder, self.state, self.status, self.steps = folder, state, 0, 0
        scripts = Path(sys.executable).parent
        self.env = os.environ | {
            "PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}",
            "PYTHONUNBUFFERED": "1",
            "OPGEN": str(ROOT),
            "GIT_CONFIG_GLOBAL": os.devnull,
        }
        for role in "AUTHOR", "COMMITTER":
            self.env[f"GIT_{role}_NAME"] = "test"
            self.env[f"GIT_{role}_EMAIL"] = "test@example.invalid"

    def follow(self, page):
        for block in BLOCK.finditer(page.read_text(encoding="utf-8")):
            language, file, append, text = block.groups()
            if file and language == "diff":
                self.edit(self.folder / file, text)
            elif file:
                self.write(self.folder / file, text, append)
            elif language == "console":
                self.run_console(text)
            elif language == "python":
                self.run_python(text)

    def write(self, path, text, append):
        if append:
            gap = "\n\n" if path.suffix == ".py" else "\n"
            text = path.read_text(encoding="utf-8") + gap + text
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def edit(self, path, diff):
        lines = [line or " " for line in diff.splitlines()]
        old, new = (
            "".join(f"{line[1:]}\n" for line in lines if line[0] != other)
            for other in "+-"
        )
        text = path.read_text(encoding="utf-8")
        assert text.count(old) == 1, f"{path.name} has {text.count(old)} of:\n{old}"
        path.write_text(text.replace(old, new), encoding="utf-8")

    def run_console(self, text):
        before, *parts = COMMAND.split(text)
        assert not before, f"a console block starts with a command:\n{text}"
        commands, outputs = parts[::2], parts[1::2]
        for command, shown, following in zip(
            commands, outputs, [*commands[1:], ""], strict=True
        ):
            printed = self.run(command)
            may_fail = following == "echo $?" or FAILURE.search(shown)
            assert self.status == 0 or may_fail, f"$ {command}\n{printed}"
            assert_shown(shown.splitlines(), printed, command)

    def run_python(self, code):
        script = self.state.with_name("example.py")
        script.write_text(code, encoding="utf-8")
        printed = self.run(f"python - < '{script}'")
        assert self.status == 0, code + printed
        assert_shown(re.findall(r"(?m)^\s*print\(.*\)  # (.*)", code), printed, code)

    def run(self, command):
        script = (
            f"(exit {self.status}); {command}\n"
            f"status=$?; env -0 > '{self.state}'; exit $status"
        )
        done = subprocess.run(
            ["bash", "-c", script],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        variables = self.state.read_text().split("\0")[:-1]
        self.env = dict(variable.split("=", 1) for variable in variables)
        self.folder, self.status = Path(self.env["PWD"]), done.returncode
        self.steps += 1
        return done.stdout


def assert_shown(shown, printed, command):
    remaining = iter(_rounded(printed).splitlines())
    for line in shown:
        if line.strip() not in ("", "..."):
            pattern = ".*".join(map(re.escape, _rounded(line).rstrip().split("...")))
            is_found = any(re.fullmatch(pattern, real.rstrip()) for real in remaining)
            assert is_found, f"$ {command}\ndid not print:\n{line}\nbut:\n{printed}"


def _rounded(text):
    return re.sub(r"(\.\d{5})\d+", r"\1", text)
