"""Runs a payload's @main with stock tools alone, and prints what it prints.

    execute.py [FILE]            run FILE, or standard input
    execute.py --compare FILE    run FILE and standard input: both must print the same

Nothing is canonicalized and every access is bounds-checked, so that a bad access can't hide.
"""

import argparse
import os
import re
import subprocess
import sys
from pathlib import Path

LLVM = Path(os.environ.get("TENON_LLVM_PREFIX", "/usr/lib/llvm-22"))
RUNTIME = [LLVM / "lib" / f"libmlir_{name}.so" for name in ("c_runner_utils", "runner_utils")]
LOWERING = [
    f"--transform-preload-library=transform-library-paths={Path(__file__).with_name('expand_packs.mlir')}",
    "--transform-interpreter=entry-point=expand_packs",
    "--one-shot-bufferize=bufferize-function-boundaries allow-return-allocs-from-loops"
    " function-boundary-type-conversion=identity-layout-map",
    "--convert-bufferization-to-memref",
    "--convert-linalg-to-loops",
    "--lower-affine",
    "--generate-runtime-verification",
    "--lower-vector-mask",
    "--convert-vector-to-scf=full-unroll",
    "--expand-strided-metadata",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-vector-to-llvm",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
]


class ToolError(Exception):
    pass


def tool(*command: str, text: str) -> str:
    done = subprocess.run(command, input=text, capture_output=True, text=True, timeout=60)
    if done.returncode:
        raise ToolError(f"{command[0]} exited with {done.returncode}:\n{done.stderr or done.stdout}")
    return done.stdout


def strip_script(payload: str) -> str:
    """Removes the transform script, which can't be lowered."""
    if "transform." not in payload:
        return payload
    printed = tool("tenon-opt", "--mlir-print-op-generic", text=payload)
    return re.sub(r'^( *)"transform\.named_sequence".*?^\1}\).*?\n', "", printed, flags=re.M | re.S)


def execute(payload: str, levels: tuple[str, ...] = ("-O0",)) -> str:
    lowered = tool("mlir-opt", "--mlir-disable-threading", *LOWERING, text=strip_script(payload))
    libraries = ",".join(map(str, RUNTIME))
    run = ["mlir-runner", "--entry-point-result=void", f"--shared-libs={libraries}"]
    outputs = [tool(*run, level, text=lowered) for level in levels]
    if len(set(outputs)) > 1:
        raise ToolError(f"the payload prints {outputs} at {levels}")
    return outputs[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--compare", type=Path)
    args = parser.parse_args()
    output = execute(args.file.read_text() if args.file else sys.stdin.read())
    if args.compare:
        before = execute(args.compare.read_text())
        if not before:
            sys.exit("the payload prints nothing, so there is nothing to compare")
        if output != before:
            sys.exit(f"before the rewrite:\n{before}\nafter it:\n{output}")
    print(output, end="")


if __name__ == "__main__":
    main()
