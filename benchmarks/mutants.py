"""Plant faults in the built-in kernels, and count those that `opgen test` catches.

A mutant is one change to the source of a kernel, or of a function that one calls.
Whether it changes a result is decided without the checker: by random calls of each op
and its gradients, with shapes, dtypes and attributes that its samples need not have.
It exits 1 if a mutant changes a result and is not caught.
"""

import argparse
import ast
import copy
import inspect
import random
import sys
import warnings
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import CodeType, FrameType
from typing import Any, NamedTuple

import numpy as np

import phi_sim.ops
from phi_sim.built_in import built_in_registry
from phi_sim.registry.library import announce_change
from phi_sim.running.kernel_call import KernelCall
from phi_sim.samples import samples_of
from phi_sim.testing import assert_op, check_op
from phi_sim.testing.case import Case, read_sample
from phi_sim.testing.orders import Orders
from phi_sim.testing.simulated.subject import SimulatedSubject
from phi_sim.testing.values import flat

OPS = Path(phi_sim.ops.__file__).parent
CALLS = 40  # for each op
DTYPES = ["float64"] * 4 + ["float32", "float16", "complex128", "int32", "bool"]

Function = Callable[..., Any]


class Mutant(NamedTuple):
    kind: str
    function: Function
    code: CodeType
    description: str


def changes(node: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    """Each kind of fault that can be planted in this node, and what it becomes."""

    def but(**fields: Any) -> ast.AST:
        return type(node)(**dict(ast.iter_fields(node)) | fields)

    match node:
        case ast.BinOp(left=left, op=op, right=right):
            if isinstance(op, ast.Add | ast.Sub):
                yield "sign", but(
                    op=ast.Sub() if isinstance(op, ast.Add) else ast.Add()
                )
            if not isinstance(op, ast.Add | ast.Mult):
                yield "swapped operands", but(left=right, right=left)
            yield "dropped term", left
            yield "dropped term", right
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            yield "sign", operand
        case ast.AugAssign():
            yield "dropped term", ast.Pass()
        case ast.Return(value=ast.Call() | ast.BinOp() | ast.Name() as value):
            yield "sign", but(value=ast.UnaryOp(ast.USub(), value))
        case ast.Compare(left=left, ops=[ast.Lt() | ast.Gt()], comparators=[right]):
            yield "swapped operands", but(left=right, comparators=[left])
        case ast.Call(args=[first, second, *rest]):
            yield "swapped operands", but(args=[second, first, *rest])
        case ast.Call(func=ast.Name(id="conj" | "_conj"), args=[argument]):
            yield "dropped term", argument
        case ast.Constant(value=value) if type(value) is int:
            yield "off by one", ast.Constant(value + 1)
            yield "off by one", ast.Constant(value - 1)
        case ast.Name(id="axis", ctx=ast.Load()):
            for op in ast.Add(), ast.Sub():
                yield "off by one", ast.BinOp(node, op, ast.Constant(1))


class Replacing(ast.NodeTransformer):
    def __init__(self, old: ast.AST, new: ast.AST) -> None:
        self.old, self.new = old, new

    def visit(self, node: ast.AST) -> ast.AST:
        return self.new if node is self.old else self.generic_visit(node)


def mutants_of(function: Function) -> Iterator[Mutant]:
    lines, start = inspect.getsourcelines(function)
    tree = ast.increment_lineno(ast.parse("".join(lines)), start - 1)
    file = Path(function.__code__.co_filename)
    for node in (inner for part in tree.body[0].body for inner in ast.walk(part)):
        for kind, new in changes(node):
            changed, old, new = copy.deepcopy((tree, node, new))
            changed = ast.fix_missing_locations(Replacing(old, new).visit(changed))
            constants = compile(changed, file, "exec").co_consts
            code = [value for value in constants if isinstance(value, CodeType)][-1]
            place = f"{file.relative_to(OPS)}:{node.lineno}"
            text = f"{place}: `{ast.unparse(node)}` as `{ast.unparse(new)}`"
            yield Mutant(kind, function, code, text)


def forget_cached_results() -> None:
    announce_change()
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("phi_sim.ops") else ():
            getattr(value, "cache_clear", lambda: None)()


@contextmanager
def planted(mutant: Mutant) -> Iterator[None]:
    original, mutant.function.__code__ = mutant.function.__code__, mutant.code
    forget_cached_results()
    try:
        yield
    finally:
        mutant.function.__code__ = original
        forget_cached_results()


def varied(sample: dict[str, Any], rng: random.Random) -> dict[str, Any]:
    """The sample with other data, and with some sizes, ranks and attributes changed."""
    numbers = np.random.default_rng(rng.getrandbits(32))
    sizes = {n: rng.choice([n, n, 1, 2, 3, 4, 5]) for n in range(1000)}
    leading, dtype = rng.choice([(), (), (2,), (1, 3)]), rng.choice(DTYPES)

    def vary(value: Any) -> Any:
        if isinstance(value, np.ndarray):
            shape = (*leading, *(min(sizes.get(n, 3), 9) for n in value.shape))
            real, imaginary = numbers.normal(0, 3, (2, *shape))
            data = real + 1j * imaginary if dtype == "complex128" else real
            return np.asarray(data).astype(dtype)
        if isinstance(value, list | tuple):
            return type(value)(map(vary, value))
        if rng.random() < 0.6 or not isinstance(value, int | float):
            return value
        return not value if isinstance(value, bool) else value + rng.randint(-2, 2)

    return {name: vary(value) for name, value in sample.items()}


def results(subject: SimulatedSubject, case: Case) -> list[np.ndarray]:
    """The outputs and the gradients, each as its shape and then its elements."""
    orders = Orders(subject, case, 0, len(subject.op.grad_ops)).values
    return [np.append(d.shape, flat(d)) for order in orders for d in order.values()]


class Witness:
    """Random calls of one op, with the results that the unchanged kernels give."""

    def __init__(self, info: Any, rng: random.Random) -> None:
        self.subject = SimulatedSubject(info)
        samples = [self.subject.arguments(sample) for sample in samples_of(info)]
        self.calls: list[tuple[Case, list[np.ndarray]]] = []
        for _ in range(50 * CALLS):
            with suppress(Exception):  # the op refuses the arguments
                case = read_sample(self.subject, varied(rng.choice(samples), rng), "")
                self.calls.append((case, results(self.subject, case)))
            if len(self.calls) == CALLS:
                break

    def changed_call(self) -> Case | None:
        for case, expected in self.calls:
            try:
                for ours, theirs in zip(
                    results(self.subject, case), expected, strict=True
                ):
                    if not np.allclose(ours, theirs, 0.02, 0.02, equal_nan=True):
                        return case
            except Exception:
                return case
        return None

    def functions(self) -> Iterator[Function]:
        """Those of phi_sim/ops that run while a kernel of this op does."""
        reached: dict[tuple[str, str], Function | None] = {}
        depth = 0

        def watch(frame: FrameType, event: str, _: object) -> None:
            nonlocal depth
            if frame.f_code is KernelCall.run.__code__:
                depth += {"call": 1, "return": -1}.get(event, 0)
            elif depth and frame.f_code.co_filename.startswith(str(OPS)):
                name = frame.f_code.co_name
                reached[frame.f_code.co_filename, name] = frame.f_globals.get(name)

        forget_cached_results()
        sys.setprofile(watch)
        self.changed_call()
        sys.setprofile(None)
        return filter(inspect.isfunction, map(inspect.unwrap, reached.values()))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, help="draw this many (default: all)")
    parser.add_argument(
        "--part",
        type=int,
        nargs=2,
        default=(1, 1),
        metavar=("K", "N"),
        help="run part K of N",
    )
    args = parser.parse_args()
    rng = random.Random(args.seed)
    witnesses: dict[Function, list[Witness]] = defaultdict(list)
    for info in built_in_registry().values():
        if not info.is_grad_op:
            if args.part[0] == 1:  # an op that fails anyway would catch every mutant
                assert_op(info)
            witness = Witness(info, rng)
            for function in witness.functions():
                witnesses[function].append(witness)
    mutants = [mutant for function in witnesses for mutant in mutants_of(function)]
    total = len(mutants)
    if args.count:
        mutants = rng.sample(mutants, min(args.count, total))
    mutants = mutants[args.part[0] - 1 :: args.part[1]]

    counts: Counter[tuple[str, str]] = Counter()
    for mutant in mutants:
        with planted(mutant):
            reaching = witnesses[mutant.function]
            changed = ((witness, witness.changed_call()) for witness in reaching)
            first, call = next(((w, c) for w, c in changed if c), (None, None))
            if first is None:
                continue
            ops = [w.subject.info for w in dict.fromkeys([first, *reaching])]
            is_caught = not all(check_op(op).passed for op in ops)
        counts[mutant.kind, "caught" if is_caught else "missed"] += 1
        if not is_caught:
            shown = f"{first.subject.op.name}({call})"
            print(f"missed {mutant.description}\n  {shown:.300}", flush=True)

    print(f"\nseed {args.seed}: {len(mutants)} of {total} mutants\n")
    print("| fault | changes a result | caught |\n| --- | --- | --- |")
    for kind in sorted({kind for kind, _ in counts}):
        caught = counts[kind, "caught"]
        print(f"| {kind} | {caught + counts[kind, 'missed']} | {caught} |")
    return int(any(outcome == "missed" for _, outcome in counts))


if __name__ == "__main__":
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        sys.exit(main())
