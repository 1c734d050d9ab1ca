"""Turns around the loops that `parallelize` made, so that a run in order shows a missed dependence."""

import re
from dataclasses import replace

from ir import VALUE, Op, Program, parse

DYNAMIC = str(-(2**63))


def mirrored_header(op: Op, header: str) -> str:
    """The loop's variable counts down through the values that it counted up through."""
    variable, operands = VALUE.findall(header)[0], iter(op.operands)
    # A name that starts with a digit can have no suffix.
    name = variable.replace("%", "%mirror")
    lines = [header.replace(variable, f"{name}_up")]
    bounds = []
    for part in ("LowerBound", "UpperBound", "Step"):
        [static] = re.findall(rf"static{part} = array<i64: (-?\d+)>", op.text)
        bounds.append(next(operands) if static == DYNAMIC else f"{name}_{part}")
        if static != DYNAMIC:
            lines.append(f"{bounds[-1]} = arith.constant {static} : index")
    lower, upper, step = bounds
    computed = {
        "_one": "constant 1",
        "_top": f"subi {upper}, {name}_one",
        "_span": f"subi {name}_top, {lower}",
        "_rest": f"remui {name}_span, {step}",
        "_last": f"subi {name}_top, {name}_rest",
        "_done": f"subi {name}_up, {lower}",
    }
    lines += [f"{name}{suffix} = arith.{text} : index" for suffix, text in computed.items()]
    return "\n".join([*lines, f"{variable} = arith.subi {name}_last, {name}_done : index"])


def mirror(program: Program) -> Program:
    if "tenon.shares" not in program.body:
        return program
    lines = program.body.splitlines(keepends=True)
    for op in parse(program):
        if op.name == "scf.forall" and "tenon.shares" in op.text:
            lines[op.first_line + 1] = mirrored_header(op, lines[op.first_line + 1]) + "\n"
    return replace(program, body="".join(lines))
