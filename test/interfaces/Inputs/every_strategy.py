"""every_strategy.py PLUGIN PAYLOAD EXPECTED: after each strategy, PAYLOAD must still print EXPECTED.

Each runs on the module, and then on its functions in parallel.
"""

import re
import sys
from pathlib import Path

TESTS = Path(__file__).absolute().parents[2]
sys.path.insert(0, str(TESTS / "support"))
from execute import execute, tool  # noqa: E402

STRATEGIES = TESTS.parent / "strategies"
# The other files lower a whole module.
REWRITING = ("control_flow", "fusion", "loops", "lower_packs", "specialize")


def main():
    payload, expected = (Path(path).read_text() for path in sys.argv[2:])
    opt = "mlir-opt", f"--load-dialect-plugin={sys.argv[1]}"
    preload = f"transform-preload-library{{transform-library-paths={STRATEGIES}}}"
    files = [STRATEGIES / f"{name}.mlir" for name in REWRITING]
    strategies = re.findall(r"named_sequence @(\w+)", "".join(file.read_text() for file in files))
    unchanged = tool(*opt, text=payload)
    checked = {unchanged}
    for strategy in strategies:
        for anchored in ("{}", "func.func({})"):
            passes = anchored.format(f"transform-interpreter{{entry-point={strategy}}}")
            result = tool(*opt, f"--pass-pipeline=builtin.module({preload},{passes})", text=payload)
            if result not in checked and execute(result) != expected:
                sys.exit(f"{passes} changed the results:\n{result}")
            checked.add(result)
    if len(checked) == 1:
        sys.exit("no strategy rewrote anything")


if __name__ == "__main__":
    main()
