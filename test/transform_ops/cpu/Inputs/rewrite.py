"""Applies one rewrite to the ops marked `accept` or `refuse`, checks the outcome, and prints the payload.

    rewrite.py FILE NAME [OPTIONS]

With the option `within`, it goes through the whole payload instead. Refusals are warnings, and the expected
ones must be there. Each public function must give the same bits before and after, with each of `SIZES` as
all its dynamic sizes.
"""

import os
import re
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(os.path.abspath(__file__)).parents[3] / "support"))

from execute import ToolError, execute, tool  # noqa: E402

SIZES = (0, 1, 5, 13)
SCRIPT = """!any = !transform.any_op
module attributes {{transform.with_named_sequence}} {{
  transform.named_sequence @__transform_main(%root: !any {{transform.readonly}}) {{
    %accepted = transform.structured.match attributes {{accept}} in %root : (!any) -> !any
    %refused = transform.structured.match attributes {{refuse}} in %root : (!any) -> !any
    %ops = transform.merge_handles %refused, %accepted : !any
    transform.tenon.{name} {target} {{{options}}} : !any
    transform.yield
  }}
}}"""


def split_type(type):
    shape, element = re.fullmatch(r"(?:tensor<)?((?:[\d?]+x)*)(\w+)>?", type).groups()
    return shape.split("x")[:-1], element


def make_input(name, type, salt):
    """Small numbers. The floats are thirds, so that a sum depends on its order."""
    if type == "index":
        return [f"{name} = arith.addi %n, %c0 : index"]
    shape, element = split_type(type)
    loops = [f"%i{dim}" for dim in range(len(shape))]
    dims = ", ".join(loop[1:] for loop in loops)
    position = " + ".join([str(salt), *(f"{loop[1:]} * {dim * 4 + 3}" for dim, loop in enumerate(loops))])
    if "f" in element:
        last = [f"%whole = arith.sitofp %small : i8 to {element}", f"%three = arith.constant 3.0 : {element}"]
        last.append(f"%value = arith.divf %whole, %three : {element}")
    elif element == "index":
        last = ["%value = arith.addi %index, %c0 : index"]
    else:
        last = [f"%value = arith.index_cast %index : index to {element}"]
    return [
        f"{name} = tensor.generate {', '.join(['%n'] * shape.count('?'))} {{",
        f"^bb0({', '.join(f'{loop}: index' for loop in loops)}):",
        f"%index = affine.apply affine_map<({dims}) -> (({position}) mod 17 - 8)>({', '.join(loops)})",
        "%small = arith.index_cast %index : index to i8",
        *last,
        f"tensor.yield %value : {element}\n}} : {type}",
    ]


def print_result(name, type):
    """Prints the bits of each element. All NaNs count as one."""
    shape, element = split_type(type)
    lines = ["scf.execute_region {"]
    for dim in range(len(shape)):
        lines += [
            f"%at{dim} = arith.constant {dim} : index",
            f"%size{dim} = tensor.dim {name}, %at{dim} : {type}",
        ]
        lines.append(f"scf.for %i{dim} = %c0 to %size{dim} step %c1 {{")
    if type.startswith("tensor"):
        lines.append(
            f"%x = tensor.extract {name}[{', '.join(f'%i{dim}' for dim in range(len(shape)))}] : {type}"
        )
        name = "%x"
    if "f" in element:
        bits = "i" + element.lstrip("bf")
        lines += [
            f"%is_nan = arith.cmpf uno, {name}, {name} : {element}",
            f"%mark = arith.constant 12345.0 : {element}",
            f"%number = arith.select %is_nan, %mark, {name} : {element}",
            f"%bits = arith.bitcast %number : {element} to {bits}",
        ]
        name, element = "%bits", bits
    return [*lines, f"vector.print {name} : {element}", *["}"] * len(shape), "scf.yield\n}"]


def with_main(payload):
    module = tool("tenon-opt", "--symbol-dce", text=payload)
    main = ["func.func @main() {", "%c0 = arith.constant 0 : index", "%c1 = arith.constant 1 : index"]
    for name, arguments, results in re.findall(
        r"func\.func (@\w+)\((.*?)\) -> \(?([^(){]*?)\)? [{a]", module
    ):
        inputs, outputs = re.findall(r": ([^,]*)", arguments), results.split(", ")
        for size in SIZES if "?" in arguments or "index" in inputs else SIZES[:1]:
            main += ["scf.execute_region {", f"%n = arith.constant {size} : index"]
            for at, type in enumerate(inputs):
                main += make_input(f"%in{at}", type, at * 5)
            operands = ", ".join(f"%in{at}" for at in range(len(inputs)))
            main.append(
                f"%out:{len(outputs)} = func.call {name}({operands}) : ({', '.join(inputs)}) -> ({results})"
            )
            for at, type in enumerate(outputs):
                main += print_result(f"%out#{at}", type)
            main.append("scf.yield\n}")
    return module.replace("\n}\n", "\n" + "\n".join(main) + "\nreturn\n}\n}\n", 1)


def main():
    path, name, *options = sys.argv[1:]
    payload = Path(path).read_text()
    target = "%root" if "within" in "".join(options) else "%ops"
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as script:
        script.write(SCRIPT.format(name=name, target=target, options=", ".join(["warn_refused", *options])))
        script.flush()
        flags = [
            f"--transform-preload-library=transform-library-paths={script.name}",
            "--transform-interpreter",
        ]
        after = tool(
            "tenon-opt",
            "--verify-diagnostics=only-expected",
            "--mlir-print-local-scope",
            *flags,
            path,
            text="",
        )
    print(after)
    expected = execute(with_main(payload))
    if not expected:
        sys.exit("no function gave a result, so there is nothing to compare")
    if execute(with_main(after)) != expected:
        sys.exit("the results changed")


try:
    main()
except ToolError as error:
    sys.exit(str(error))
