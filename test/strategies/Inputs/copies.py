"""copies.py PLUGIN: compiles model.mlir with the strategies of 0.1, and runs it."""

import sys
from pathlib import Path

HERE = Path(__file__).absolute().parent
sys.path.append(str(HERE.parents[1] / "support"))
from execute import LLVM, RUNTIME, tool  # noqa: E402

EXPECTED = ["96", "39"]
# For each file, the strategies to apply in turn, once for each list.
USES = {
    "control_flow": [["hoist", "unswitch"]],
    "cpu": [["cpu"], ["cpu_runtime_packing"]],
    "fusion": [["fuse_loops", "forward_stores"]],
    "loops": [["vectorize_loops", "lower_transfers"], ["jam_loops", "unroll_loops"]],
    "lower_packs": [["lower_packs", "cpu"]],
    "lower_to_llvm": [[], ["lower_tosa", "bufferize"], ["cpu"]],
    "specialize": [["pin_annotated", "outline_annotated"], ["specialize_calls"]],
}


def check(opt, library, strategies):
    steps = [f"--transform-interpreter=entry-point=tenon_{name}" for name in [*strategies, "lower_to_llvm"]]
    preload = f"--transform-preload-library=transform-library-paths={library}"
    lowered = tool(*opt, preload, *steps, text=(HERE / "model.mlir").read_text())
    libraries = f"--shared-libs={RUNTIME[0]},{LLVM}/lib/libomp.so"
    printed = tool("mlir-runner", "--entry-point-result=void", libraries, text=lowered).split()
    if printed != EXPECTED:
        sys.exit(f"{strategies} of {library} printed {printed}")


runs = 0
for file, uses in USES.items():
    for strategies in uses:
        check(["mlir-opt", f"--load-dialect-plugin={sys.argv[1]}"], HERE / "0.1", strategies)
        check(["tenon-opt"], HERE / "0.1" / f"{file}.mlir", strategies)
        runs += 2
print(runs, "runs")
