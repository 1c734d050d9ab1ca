"""The benchmark of the Python package: what a call costs when the model does next to nothing."""

import importlib.util
import json
import os
import subprocess
import sys
import timeit
from pathlib import Path

from benchmarks.results import Results

MOST_MICROSECONDS = 10
MODEL = """func.func @add(%a: tensor<8xf32>, %b: tensor<8xf32>) -> tensor<8xf32> {
  %sum = arith.addf %a, %b : tensor<8xf32>
  return %sum : tensor<8xf32>
}"""


def measure() -> dict[str, float]:
    import numpy as np

    import tenon

    add = tenon.compile(MODEL, cache=False)
    numbers = np.arange(16, dtype=np.float32)
    microseconds = {}
    for title, x in (
        ("Contiguous arrays", numbers[:8]),
        ("Arrays with gaps, which are copied", numbers[::2]),
    ):
        np.testing.assert_array_equal(add(x, x), x + x)
        seconds = timeit.repeat("add(x, x)", globals={"add": add, "x": x}, number=10_000, repeat=11)
        microseconds[title] = sorted(seconds)[5] * 100
    return microseconds


def run(prefix: Path, results: Results) -> None:
    """Measures in another process, since this interpreter may not be the one that has Debian's NumPy."""
    python = sys.executable if importlib.util.find_spec("numpy") else "/usr/bin/python3"
    folders = f"{prefix / 'lib/python3/dist-packages'}:{Path(__file__).parents[1]}"
    command = [python, "-m", "benchmarks.calls"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": folders})
    if done.returncode:
        results["failures"].append(f"calling from Python: {done.stderr.strip()}")
        return
    results["calls"] = json.loads(done.stdout)
    for title, cost in results["calls"].items():
        if cost >= MOST_MICROSECONDS:
            results["failures"].append(f"{title}: a call takes {cost:.1f} µs, not under {MOST_MICROSECONDS}")


if __name__ == "__main__":
    print(json.dumps(measure()))
