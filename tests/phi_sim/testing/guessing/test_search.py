import numpy as np

from phi_sim.testing.errors import Crashed, Refused
from phi_sim.testing.guessing import guess_samples, samples_source
from phi_sim.testing.subject import Declaration, Parameter, Subject

X = Parameter("x", "Tensor")


class Function(Subject):
    def __init__(self, function, *parameters, name="made_up"):
        self.op, self.function = Declaration(name, parameters, ("out",)), function
        self.calls = 0

    def dtypes(self, device="cpu"):
        return [np.dtype("float32"), np.dtype("float64")]

    def _read(self, given):
        return dict(given)

    @np.errstate(all="ignore")
    def evaluate(self, request):
        self.calls += 1
        np.random.seed(request.seed)
        return [{"out": self.function(**request.tensors, **request.attrs)}]

    dtype = infer = None


def weigh(x, factors, offset, mode, twice):
    if mode not in ("up", "down"):
        raise Refused("mode must be 'up' or 'down'")
    if factors.shape != x.shape[-1:]:
        raise Refused(f"factors has the shape {list(factors.shape)}")
    return np.log(x) * factors * (1 + twice) + (0 if offset is None else offset)


WEIGH = (
    X,
    Parameter("factors", "Tensor"),
    Parameter("offset", "Tensor", None),
    Parameter("mode", "str"),
    Parameter("twice", "bool", False),
)


def test_errors_lead_to_shapes_strings_and_ranges():
    samples = guess_samples(Function(weigh, *WEIGH)).samples
    assert samples and all(np.isfinite(weigh(**sample)).all() for sample in samples)


def test_attributes_vary_and_optional_inputs_are_left_out():
    samples = guess_samples(Function(weigh, *WEIGH)).samples
    pairs = {(sample["offset"] is None, sample["twice"]) for sample in samples}
    assert pairs == {(False, False), (False, True), (True, False), (True, True)}


def test_the_seed_decides_the_samples():
    runs = [repr(guess_samples(Function(weigh, *WEIGH), seed)) for seed in (0, 0, 1)]
    assert runs[0] == runs[1] != runs[2]


def test_the_search_ends_if_every_error_is_new():
    def refuse(**arguments):
        raise Refused("no" + "!" * subject.calls)

    subject = Function(refuse, *WEIGH)
    found = guess_samples(subject)
    assert (found.samples, found.refusal) == ([], "no!") and subject.calls < 1000


def test_the_search_gives_up_after_a_few_crashes():
    def crash(x):
        raise Crashed("it crashed")

    subject = Function(crash, X)
    found = guess_samples(subject)
    assert not found.samples and len(found.mishaps) == subject.calls == 3


def test_a_random_op_is_recognized():
    assert guess_samples(Function(lambda x: x + np.random.rand(), X)).is_random
    assert not guess_samples(Function(lambda x: x + 1, X)).is_random


def pasted(subject):
    source = samples_source(subject, 0).replace("@register", "#")
    exec(source, namespace := {})
    return list(namespace[f"{subject.op.name}_samples"]())


def test_the_suggested_function_yields_samples_that_the_op_accepts():
    samples = pasted(Function(weigh, *WEIGH))
    assert samples and all(np.isfinite(weigh(**sample)).all() for sample in samples)


def test_an_op_with_side_effects_gets_a_suggestion_without_a_call():
    subject = Function(None, X, Parameter("path", "str"), name="save")
    assert [list(sample) for sample in pasted(subject)] == [["x", "path"]]
    assert subject.calls == 0
