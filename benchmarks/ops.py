"""Time the built-in ops beside NumPy, Paddle and PyTorch. Needs the `peers` extra.

Each line gives the best time of each library, then two limits: NumPy's bare sum for
tile's gradient, and for the other cases a plain fill of a new output. The limits are not
peers. Then come our time over the fastest peer's, and our peak memory over the size of
our result. A Markdown table of the groups comes last.
"""

import argparse
import random
import statistics
import sys
import time
import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import phi_sim

warnings.filterwarnings("ignore", module="paddle|torch")
try:
    from op_cases import Case, groups, torch
except ModuleNotFoundError as error:
    sys.exit(f"{error}. Install the peers first: pip install -e '.[peers]'")

PEERS = ("numpy", "paddle", "torch")
LIMITS = ("bare sum", "fill")
RATIOS = ("mean", "without NumPy", "over bare sum", "over fill")
BURST_SECONDS = 0.02


def best_time(call: Callable[[], Any]) -> float:
    """A burst outlasts the time for which another library's idle threads spin."""
    times: list[float] = []
    end = time.perf_counter() + BURST_SECONDS
    while len(times) < 2 or time.perf_counter() < end:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def as_array(result: Any) -> Any:
    result = result[0] if isinstance(result, (list, tuple)) else result
    return result if isinstance(result, np.ndarray) else result.numpy()


def peak_over_result(call: Callable[[], Any]) -> float:
    tracemalloc.start()
    result = call()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return float(peak / as_array(result).nbytes)


def measure(case: Case, rounds: int) -> dict[str, float]:
    """Check that the libraries agree, print the case's line, and return its ratios."""
    ours = as_array(case.ours())
    calls = {"ours": case.ours, **case.peers}
    if case.bare_sum:
        calls["bare sum"] = case.bare_sum
    for name, call in calls.items():
        if not np.array_equal(ours, as_array(call())):
            sys.exit(f"{case.label}: phi_sim and {name} give different results")
    if not case.bare_sum:
        calls["fill"] = partial(np.full, ours.shape, 1, ours.dtype)
    best = dict.fromkeys(calls, float("inf"))
    for _ in range(rounds):  # interleaved, so that a busy moment affects all equally
        for name, call in calls.items():
            best[name] = min(best[name], best_time(call))
    baselines = {
        "mean": min(best[name] for name in case.peers),
        "without NumPy": min(best[name] for name in case.peers if name != "numpy"),
    } | {f"over {name}": best[name] for name in LIMITS if name in best}
    ratios = {name: best["ours"] / seconds for name, seconds in baselines.items()}
    columns = ("ours", *PEERS, *LIMITS)
    times = [f"{best[name] * 1e6:.1f}" if name in best else "-" for name in columns]
    memory = peak_over_result(case.ours)
    print_row(case.label, *times, f"{ratios['mean']:.2f}", f"{memory:.2f}")
    return ratios


def summary_row(group: str, cases: dict[str, dict[str, float]]) -> str:
    cells = [f"`{group}`", str(len(cases))]
    for name in RATIOS:
        column = [ratios[name] for ratios in cases.values() if name in ratios]
        cells.append(f"{statistics.geometric_mean(column):.2f}" if column else "-")
    worst = max(cases, key=lambda label: cases[label]["mean"])
    return table_row(*cells, f"{cases[worst]['mean']:.2f}: {worst}")


def table_row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def print_row(label: str, *cells: str) -> None:
    print(f"{label:<58}" + "".join(f"{cell:>9}" for cell in cells), flush=True)


def main() -> None:
    names = list(groups(0))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"default: {' '.join(names)}")
    parser.add_argument("--seed", type=int, help="of tile's shapes; default: a new one")
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--threads", type=int, default=phi_sim.get_num_threads())
    options = parser.parse_args()
    if unknown := set(options.groups) - set(names):
        parser.error(f"no group is named {', '.join(sorted(unknown))}")
    if min(options.rounds, options.threads) < 1:
        parser.error("--rounds and --threads must be at least 1")
    seed = random.randrange(10**6) if options.seed is None else abs(options.seed)
    phi_sim.set_num_threads(options.threads)
    torch.set_num_threads(options.threads)
    header = ("group", "cases", *RATIOS, "worst case")
    summary = [table_row(*header), table_row(*["---"] * len(header))]
    for group in options.groups or names:
        print_row(f"{group} (µs)", "phi_sim", *PEERS, *LIMITS, "ratio", "memory")
        cases = {
            case.label: measure(case, options.rounds) for case in groups(seed)[group]
        }
        summary.append(summary_row(group, cases))
        print()
    print(f"Geometric means of the ratios, with seed {seed}:", *summary, sep="\n")


if __name__ == "__main__":
    main()
