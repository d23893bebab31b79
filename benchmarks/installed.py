"""Count what `opgen test --paddle` covers, and time it.

python benchmarks/installed.py PADDLE_YAML_FOLDER [--paddle PYTHON] [--save FILE]
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("spec")
    parser.add_argument("--paddle", default=sys.executable)
    parser.add_argument("--save", type=Path, help="write the JSON report here")
    args = parser.parse_args()

    command = [sys.executable, "-m", "generator", "test", args.spec, "--format", "json"]
    start = time.perf_counter()
    done = subprocess.run([*command, "--paddle", args.paddle], stdout=subprocess.PIPE)
    elapsed, times = time.perf_counter() - start, os.times()
    rows = json.loads(done.stdout or sys.exit(done.returncode))
    if args.save:
        args.save.write_bytes(done.stdout)

    statuses = Counter(row["status"] for row in rows)
    checks = Counter(c for row in rows for c in {f["check"] for f in row["findings"]})
    print(f"entries:                {len(rows)}")
    print(f"ran:                    {len(rows) - statuses['untested']}")
    print(f"gradients compared:     {sum(row['order'] > 0 for row in rows)}")
    print(f"failed:                 {statuses['failed']}")
    print(f"invalid-input warnings: {checks['invalid-input']}")
    cpu = times.children_user + times.children_system
    print(f"time:                   {elapsed:.0f} s, {cpu:.0f} s of CPU")


if __name__ == "__main__":
    main()
