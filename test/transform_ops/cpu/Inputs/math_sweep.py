"""Compares `approximate_math` with libm in double precision, on every STRIDEth f32.

math_sweep.py DIRECTORY CPU STRIDE [NAME...]
"""

import subprocess
import sys
from pathlib import Path

# Each function's MLIR, from %x to %y on type T, and its true value in C.
FUNCTIONS = {
    name: (f"%y = math.{name} %x : T", f"{name}(x)")
    for name in ("exp", "exp2", "log", "log2", "tanh", "erf", "sin", "cos")
}
FUNCTIONS["rsqrt"] = ("%y = math.rsqrt %x : T", "1 / sqrt(x)")
FUNCTIONS["exp_of_negative"] = (
    "%a = math.absf %x : T\n%n = arith.negf %a : T\n%y = math.exp %n {tenon.at_most_zero} : T",
    "exp(-fabs(x))",
)
FUNCTIONS["divide"] = ("%c = arith.constant SPLAT(-7.0) : T\n%y = arith.divf %x, %c : T", "x / -7")
for n in (-64, -3, -2, -1, 0, 1, 2, 3, 4, 5, 63):
    FUNCTIONS[f"power_{n}".replace("-", "minus_")] = (
        f"%c = arith.constant SPLAT({n}.0) : T\n%y = math.powf %x, %c : T",
        f"pow(x, {n})",
    )

SCRIPTS = Path(__file__).with_name("lowering_scripts.mlir")


def define(name, body, type):
    body = body.replace("SPLAT(", "dense<" if "vector" in type else "")
    body = body.replace(") : T", "> : T" if "vector" in type else " : T").replace(": T", f": {type}")
    return f"""func.func @{name}(%in: !llvm.ptr, %out: !llvm.ptr) {{
      %x = llvm.load %in {{alignment = 4}} : !llvm.ptr -> {type}
      {body}
      llvm.store %y, %out {{alignment = 4}} : {type}, !llvm.ptr
      return
    }}\n"""


def run(*command, text=None):
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


directory, cpu, stride, *names = sys.argv[1:]
directory = Path(directory)
directory.mkdir(exist_ok=True)
payload = table = ""
for name in names or FUNCTIONS:
    body, truth = FUNCTIONS[name]
    payload += define(f"scalar_{name}", body, "f32") + define(f"vector_{name}", body, "vector<8xf32>")
    table += f"FUNCTION({name}, {truth})\n"
(directory / "functions.inc").write_text(table)
lowered = run(
    "tenon-opt",
    f"--transform-preload-library=transform-library-paths={SCRIPTS}",
    "--transform-interpreter=entry-point=approximate",
    "--transform-interpreter=entry-point=tenon_lower_to_llvm",
    text=f'module attributes {{tenon.target_triple = "x86_64", tenon.target_cpu = "{cpu}"}} {{{payload}}}',
)
(directory / "functions.ll").write_text(run("mlir-translate", "--mlir-to-llvmir", text=lowered))
sources = [directory / "functions.ll", Path(__file__).with_suffix(".c")]
flags = ["-O2", "-march=native", "-Wno-override-module", f"-I{directory}"]
run("clang", *flags, *sources, "-lm", "-o", directory / "sweep")
sys.exit(subprocess.run([directory / "sweep", stride]).returncode)
