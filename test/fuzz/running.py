"""Lowers a batch of programs with stock tools and bounds checks, and runs it in one process."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from execute import LOWERING, RUNTIME, tool
from ir import Program, resource_section
from mirror import mirror
from process import capped

HOST = (Path(__file__).parent / "Inputs" / "host.mlir").read_text()
KERNEL_TYPE = "!kernel"
SEPARATOR = "fuzz-next-program"
HOST_DECLARATION = re.compile(r'^ *"func.func".*sym_name = "host_.*\n.*\n', re.M)
SYMBOL = re.compile(r'(@|sym_name = ")(?!host_)(?=\w)')
C_DECLARATION = re.compile(r'^ *"llvm.func".*sym_name = "(?!host_)(\w+)".*\n *}\).*\n', re.M)
ASSERTION = re.compile(r"cf\.assert (%[\w#]+), .*")

REQUIRE = """
func.func private @host_require(%holds: i1) {
  cf.assert %holds, "a bounds check or an assertion failed"
  return
}
"""
OBSERVE_TENSOR = """
func.func private @host_observe_all_{element}(%tensor: tensor<?x{element}>) {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = tensor.dim %tensor, %c0 : tensor<?x{element}>
  scf.for %i = %c0 to %size step %c1 {{
    %element = tensor.extract %tensor[%i] : tensor<?x{element}>
    %bits = arith.bitcast %element : {element} to i{width}
    %wide = arith.extui %bits : i{width} to i128
    %word = arith.trunci %wide : i128 to i64
    func.call @host_mix(%word) : (i64) -> ()
  }}
  return
}}
"""


def link(programs: Sequence[Program]) -> str:
    """One flat module, whose @main runs each program's @kernel and then prints a separator."""
    bodies, main, from_c = [], [], {}
    for number, program in enumerate(map(mirror, programs)):
        body = SYMBOL.sub(rf"\1p{number}_", HOST_DECLARATION.sub("", C_DECLARATION.sub("", program.body)))
        for declaration in C_DECLARATION.finditer(program.body):
            from_c[declaration[1]] = declaration[0]
            body = re.sub(rf"@p{number}_({declaration[1]})\b", r"@\1", body)
        bodies.append(body)
        if 'function_type = () -> (), sym_name = "kernel"' in program.body:
            main.append(f"func.call @p{number}_kernel() : () -> ()\nfunc.call @host_report() : () -> ()")
        else:
            main.append(f"%f{number} = func.constant @p{number}_kernel : {KERNEL_TYPE}")
            main.append(f"func.call @host_drive(%f{number}) : ({KERNEL_TYPE}) -> ()")
        main.append("func.call @host_separate() : () -> ()")
    text = "".join([*from_c.values(), *bodies])
    for element in sorted(set(re.findall(r"@host_observe_all_(\w+)", text))):
        text += OBSERVE_TENSOR.format(element=element, width=element.lstrip("bfi"))
    calls = "\n".join(["func.call @host_set_up() : () -> ()", *main])
    leave = "%success = arith.constant 0 : i32\nreturn %success : i32"
    return f"{HOST}{text}func.func @main() -> i32 {{\n{calls}\n{leave}\n}}\n{resource_section(programs)}"


def lower(module: str, seconds: int) -> str:
    """The lowering of `execute.py`, to LLVM IR.

    The checks share one message, since giving each its own takes quadratic time.
    """
    checks = LOWERING.index("--generate-runtime-verification")
    opt = ["mlir-opt", "--mlir-disable-threading"]
    checked = capped(
        *opt, *LOWERING[:checks], f"{LOWERING[checks]}=verbose-level=0", text=module, seconds=seconds
    )
    shared = ASSERTION.sub(r"func.call @host_require(\1) : (i1) -> ()", checked)
    shared = shared.replace("module {", "module {" + REQUIRE, 1)
    lowered = capped(*opt, *LOWERING[checks + 1 :], text=shared, seconds=seconds)
    # MLIR promises that no address goes down, which is false for a view with a negative stride.
    return tool("mlir-translate", "--mlir-to-llvmir", text=lowered.replace("inbounds|nuw", "inbounds"))


def run(programs: Sequence[Program], levels: Sequence[str] = ("-O0",)) -> list[tuple[str, ...]]:
    """What each program prints at each level. Raises ToolError if one traps or cannot be lowered."""
    halves = RUNTIME[0].with_name("libmlir_float16_utils.so")
    libraries = [str(RUNTIME[0]), str(halves), f"-Wl,-rpath,{RUNTIME[0].parent}", "-lm"]
    lowered = lower(link(programs), 10 + len(programs) // 5)
    outputs = []
    with tempfile.TemporaryDirectory() as folder:
        for level in levels:
            # mlir-runner's code generator always optimizes, which is slower and can sink a hoisted division.
            compile = ["clang", level, "-w", "-fuse-ld=lld", "-xir", "-", "-xnone", *libraries]
            tool(*compile, "-o", f"{folder}/batch", text=lowered)
            printed = capped(f"{folder}/batch", text="", seconds=1 + len(programs) // 50)
            outputs.append(printed.split(SEPARATOR)[:-1])
    return list(zip(*outputs, strict=True))
