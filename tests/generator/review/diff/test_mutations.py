"""Whenever the files of any target change, diff has a row for that op."""

import copy
import random
import re
from collections import Counter

import pytest
import yaml

from generator.pipeline import analyse
from generator.targets import TARGETS
from tests.support.comparing import compared
from tests.support.specs import ROOT, SHARED, MemoryFolder, config, needs_shared

TRIALS = 300
LIKE_WORDS = [
    ["int", "int64_t", "float", "double", "Scalar"],
    ["true", "false"],
    ["dense", "selected_rows", "sparse_coo", "sparse_csr"],
    ["Tensor", "Tensor[]"],
]


def entries_in(folder, *stems):
    paths = [
        folder / inner / f"{stem}.yaml" for stem in stems for inner in ("", "legacy")
    ]
    texts = (p.read_text("utf-8") for p in paths if p.exists())
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    return [entry for text in texts for entry in yaml.load(text, loader) or []]


def name_of(entry):
    return re.match(r"\w+", entry.get("op") or entry["backward_op"])[0].rstrip("_")


def small_specs(folder):
    """For each real op, a spec of it, its grad ops, and whatever they invoke."""
    legacy = entries_in(folder, "op_compat"), entries_in(folder, "op_version")
    for stem, sets in (
        ("ops", ("", "static_", "fused_")),
        ("sparse_ops", ("sparse_",)),
    ):
        stems = [start + part for start in sets for part in ("ops", "backward")]
        ops = {name_of(entry): entry for entry in entries_in(folder, *stems)}
        for name in (name for name, entry in ops.items() if "op" in entry):
            names = [name]
            for found in names:
                links = (ops[found].get(key, "") for key in ("backward", "invoke"))
                linked = (re.match(r"\w*", link)[0].rstrip("_") for link in links)
                names += [
                    other for other in linked if other in ops and other not in names
                ]
            compat, history = ([e for e in f if name_of(e) in names] for f in legacy)
            yield {
                stem: [ops[n] for n in names],
                "op_compat": compat,
                "op_version": history,
            }


def places(node):
    """Every container in it, with each of its keys."""
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if not isinstance(node[key], str):
            yield from places(node[key])


def texts(spec):
    return [(node, key) for node, key in places(spec) if isinstance(node[key], str)]


def an_op(spec, rng):
    return rng.choice(next(iter(spec.values())))


def tensors(entry):
    return re.findall(r"Tensor(?:\[\])? (\w+)", entry["args"]) or ["x"]


def outputs(entry):
    return re.findall(r"\((\w+)\)", entry["output"]) or ["out"]


def drop_a_key(spec, rng):
    node, key = rng.choice([(n, k) for n, k in places(spec) if n is not spec])
    del node[key]


def drop_an_item(spec, rng):
    node, key = rng.choice(
        [(n, k) for n, k in texts(spec) if "," in n[k]] or texts(spec)
    )
    items = list(re.finditer(r",[^,)]+", node[key])) or [re.match("", "")]
    node[key] = node[key].replace(rng.choice(items)[0], "", 1)


def change_a_word(spec, rng):
    node, key = rng.choice(texts(spec))
    found = rng.choice(list(re.finditer(r"\w+|$", node[key])))
    like = next((words for words in LIKE_WORDS if found[0] in words), None)
    word = rng.choice(like) if like else found[0] + "1"
    node[key] = node[key][: found.start()] + word + node[key][found.end() :]


def swap_two_arguments(spec, rng):
    entry = an_op(spec, rng)
    arguments = re.split(r", *(?=[A-Za-z][\w\[\]()]* \w)", entry["args"][1:-1])
    index = rng.randrange(len(arguments))
    arguments[index - 1], arguments[index] = arguments[index], arguments[index - 1]
    entry["args"] = f"({', '.join(arguments)})"


def rename_an_argument(spec, rng):
    entry = an_op(spec, rng)
    name = rng.choice(re.findall(r"[\w\])] (\w+)", entry["args"]) + outputs(entry))
    for node, key in texts(spec):
        node[key] = re.sub(rf"\b{name}(?=(_grad)?\b)", "renamed", node[key])


def rename_the_function(spec, rng):
    entry = next(iter(spec.values()))[0]
    name = name_of(entry)
    for compat in spec["op_compat"][:1] or [{}]:
        legacy = re.search(r"\(.*\)", compat.get("op", ""))
        compat["op"] = f"renamed {legacy[0] if legacy else f'({name})'}"
        spec["op_compat"][:1] = [compat]
    entry["op"] = "renamed"
    for node, key in texts(spec):
        if key in ("forward", "invoke"):
            node[key] = re.sub(rf"^{name}\b", "renamed", node[key])


def add_an_optional_output(spec, rng):
    entry = next(iter(spec.values()))[0]
    entry["output"] += ", Tensor(added)"
    entry["optional"] = ", ".join(filter(None, [entry.get("optional"), "added"]))


def change_a_size(spec, rng):
    entry = an_op(spec, rng)
    sized = r"Tensor(?:\[\])?(\(\w+\))?(\{.*?\})?"
    entry["output"] = re.sub(sized, r"Tensor[]\1{7}", entry["output"], count=1)


def set_a_key(spec, rng):
    entry = an_op(spec, rng)
    tensor, output = rng.choice(tensors(entry)), rng.choice(outputs(entry))
    choices = {
        "optional": rng.choice([tensor, output]),
        "intermediate": output,
        "no_need_buffer": tensor,
        "inplace": f"({tensor} -> {output})",
        "view": f"({tensor} -> {output})",
        "doc": "Some words.",
        "data_transform": {"skip_transform": tensor},
        "infer_var_type": {output: {"like": tensor}},
        "kernel": entry.get("kernel", {})
        | {rng.choice(["data_type", "layout"]): tensor},
    }
    entry.update([rng.choice(list(choices.items()))])


def set_a_compat_key(spec, rng):
    entry = next(iter(spec.values()))[0]
    name, tensor = name_of(entry), rng.choice(tensors(entry))
    choices = {
        "inputs": {tensor: "Legacy"},
        "extra": {"attrs": "bool use_more = false"},
        "manual_signature": rng.choice([name, f"{name}_grad"]),
        "get_expected_kernel_type": {rng.choice([name, f"{name}_grad"]): "GetKey"},
        "complex_promote": ", ".join(tensors(entry)[:2]),
        "drop_empty_grad": f"{tensor}_grad",
        "backward": f"{name}_grad (legacy_grad)",
    }
    spec["op_compat"] = spec["op_compat"] or [{"op": name}]
    spec["op_compat"][0].update([rng.choice(list(choices.items()))])


MUTATIONS = [
    *[drop_a_key, change_a_word] * 3,
    drop_an_item,
    swap_two_arguments,
    rename_an_argument,
    rename_the_function,
    add_an_optional_output,
    change_a_size,
    set_a_key,
    set_a_compat_key,
]


def as_files(spec):
    dumper = getattr(yaml, "CSafeDumper", yaml.SafeDumper)
    return {
        f"{stem}.yaml": yaml.dump(entries, Dumper=dumper, sort_keys=False, width=10**6)
        for stem, entries in spec.items()
    }


def outputs_of(files):
    """Every target's files. None for a spec that cannot be generated."""
    analysis = analyse(config(), MemoryFolder(files))
    if analysis.errors:
        return None
    return [files_of(target, analysis.model) for target in TARGETS.values()]


def files_of(target, model):
    if any(finding.severity == "error" for finding in target.unexpressible(model)):
        return None
    return target.render(model, config()).files


@pytest.mark.parametrize(
    "folder",
    [
        ROOT,
        pytest.param(SHARED / "paddle/2.6.2", marks=needs_shared),
        pytest.param(SHARED / "paddle/3.0-dev", marks=needs_shared),
    ],
    ids=["own", "2.6.2", "3.0-dev"],
)
def test_no_generated_file_changes_without_a_row(folder):
    specs, changed, unexplained = list(small_specs(folder)), Counter(), 0
    for seed in range(TRIALS):
        rng = random.Random(seed)
        spec, mutate = rng.choice(specs), MUTATIONS[seed % len(MUTATIONS)]
        mutant = copy.deepcopy(spec)
        mutate(mutant, rng)
        old, new = as_files(spec), as_files(mutant)
        after = outputs_of(new)
        if after is None or outputs_of(old) in (None, after):
            continue
        changed[mutate] += 1
        rows = compared(old, new, "program").changes
        assert rows, (seed, old, new)
        unexplained += all(row.code == "code-changed" for row in rows)
    assert changed.keys() == set(MUTATIONS)
    # `code-changed` is only for docs, checkpoints and spelling.
    assert unexplained < 0.1 * changed.total()
