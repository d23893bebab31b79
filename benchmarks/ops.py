"""Time the built-in ops beside NumPy, Paddle and PyTorch. Needs the `peers` extra.

Each line gives the best time of each library, ours over the fastest peer's, and our
peak memory over the size of our result. A Markdown table of the groups comes last.
"""

import argparse
import random
import statistics
import sys
import time
import tracemalloc
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

import phi_sim

warnings.filterwarnings("ignore", module="paddle|torch")
try:
    from op_cases import Case, groups, torch
except ModuleNotFoundError as error:
    sys.exit(f"{error}. Install the peers first: pip install -e '.[peers]'")

PEERS = ("numpy", "paddle", "torch")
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


def measure(case: Case, rounds: int) -> tuple[float, float]:
    """Check that the libraries agree, and print the case's line.

    Returns our time over the fastest peer's, and over the fastest one's but NumPy's.
    """
    ours = as_array(case.ours())
    for name, call in case.peers.items():
        if not np.array_equal(ours, as_array(call())):
            sys.exit(f"{case.label}: phi_sim and {name} give different results")
    calls = {"ours": case.ours, **case.peers}
    best = dict.fromkeys(calls, float("inf"))
    for _ in range(rounds):  # interleaved, so that a busy moment hurts all alike
        for name, call in calls.items():
            best[name] = min(best[name], best_time(call))
    ratio = best["ours"] / min(best[name] for name in case.peers)
    times = [f"{best[n] * 1e6:.1f}" if n in best else "-" for n in ("ours", *PEERS)]
    print_row(case.label, *times, f"{ratio:.2f}", f"{peak_over_result(case.ours):.2f}")
    return ratio, best["ours"] / min(best[n] for n in case.peers if n != "numpy")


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
    summary = [
        "| group | cases | mean | worst case | mean without NumPy |",
        "| --- | --- | --- | --- | --- |",
    ]
    for group in options.groups or names:
        print_row(f"{group} (µs)", "phi_sim", *PEERS, "ratio", "memory")
        ratios = {c.label: measure(c, options.rounds) for c in groups(seed)[group]}
        columns = zip(*ratios.values(), strict=True)
        mean, without_numpy = map(statistics.geometric_mean, columns)
        worst = max(ratios, key=ratios.__getitem__)
        summary.append(
            f"| `{group}` | {len(ratios)} | {mean:.2f} | {ratios[worst][0]:.2f}:"
            f" {worst} | {without_numpy:.2f} |"
        )
        print()
    print(f"Geometric means of the ratios, with seed {seed}:", *summary, sep="\n")


if __name__ == "__main__":
    main()
