"""Random edits to the files of a spec, such as a person makes while typing."""

import re

from tests.support.specs import BLEND, grad, op


def _renamed(name):
    return {file: text.replace("blend", name) for file, text in BLEND.items()}


def _joined(*specs):
    names = sorted({name for files in specs for name in files})
    return {name: "".join(files.get(name, "") for files in specs) for name in names}


# Ops that refer to each other, in several sets and versions.
TANGLED = _joined(
    BLEND,
    _renamed("blond"),
    _renamed("mix"),
    {
        "ops.yaml": op("old", more="versions : [v1, v1]")
        + op("hidden")
        + "- op : via\n  args : (Tensor x)\n  output : Tensor\n  invoke : old(x)\n",
        "backward.yaml": grad("mixx (Tensor x) -> Tensor(out)", "Tensor x"),
        "python_api_info.yaml": "- op : mix\n  args_alias : {x : [input]}\n",
        "sparse_ops.yaml": op("mix"),
        "op_compat.yaml": "- op : sparse_mix\n  inputs : {x : X}\n- op : by_hand\n",
        "op_version.yaml": "- op : mix\n  version :\n    - checkpoint : Add dim.\n"
        "      action :\n        - {add_attr : dim, comment : Why., default : -1}\n",
        "legacy/ops_exclude.yaml": "- hidden\n",
        "legacy/static_ops.yaml": op("hidden", "Tensor y"),
        "inconsistent/update_ops.yaml": op("blond", "Tensor z"),
    },
)
_ODD = [
    "",
    "\t",
    "\uff0c",
    "\U0001f600",
    '"',
    "[",
    "&a ",
    "*a",
    "#",
    "\n",
    "\n- ",
    ": ",
]


def random_edit(files, random):
    """The files after one edit. The result need not be valid."""
    name = random.choice(sorted(files))
    edit = random.choice([_word, _word, _op_name, _op_name, _line, _entry, _typo])
    return files | {name: edit(files[name], files, random)}


def _replaced(text, pattern, new, random):
    matches = list(re.finditer(pattern, text))
    if not matches:
        return text + new
    old = random.choice(matches)
    return text[: old.start(1)] + new + text[old.end(1) :]


def _any(pattern, files, random):
    text = files[random.choice(sorted(files))]
    return random.choice(re.findall(pattern, text) or ["f"])


def _word(text, files, random):
    return _replaced(text, r"(\w+)", _any(r"\w+", files, random), random)


def _op_name(text, files, random):
    pattern = r"(?:op|backward|forward|invoke) *: *(\w+)"
    return _replaced(text, pattern, _any(pattern, files, random), random)


def _typo(text, files, random):
    return _replaced(text, r"(?s)(.)", random.choice(_ODD), random)


def _line(text, files, random):
    new = random.choice(["", "\n\n", _any(r".*\n", files, random)])
    return _replaced(text, r"(.*\n)", new, random)


def _entry(text, files, random):
    """Remove, repeat or move an entry, or copy one from any file."""
    entries = re.split(r"(?m)^(?=- )", text)
    entry = entries.pop(random.randrange(len(entries)))
    other = _any(r"(?m)^- .*\n(?: .*\n)*", files, random)
    for added in random.choice([[], [entry], [entry, entry], [entry, other]]):
        entries.insert(random.randint(0, len(entries)), added)
    return "".join(entries)
