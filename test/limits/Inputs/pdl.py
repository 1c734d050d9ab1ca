"""The limits on running patterns, on compiling them, and on how far their natives look."""

import os
import sys
import tempfile
from pathlib import Path

from probe import apply, expect, finish, function, listed, on_marked, refuses, repeat, run

APPLY = "transform.tenon.apply_pdl %root : !any"
TENSOR = "tensor<4xf32>"
NEGATION = function("%x: f32", "%y = arith.negf %x : f32\nvector.print %y : f32")

DROP_OPERAND = """pdl.pattern : benefit(1) {
  %first = operand
  %rest = operands
  %type = type
  %op = operation "builtin.unrealized_conversion_cast"(%first, %rest : !pdl.value, !pdl.range<value>)
    -> (%type : !pdl.type)
  rewrite %op {
    %new = operation "builtin.unrealized_conversion_cast"(%rest : !pdl.range<value>) -> (%type : !pdl.type)
    replace %op with %new
  }
}"""
ABS_OF_ZERO = f"""pdl.pattern : benefit(1) {{
  %x = operand
  %type = type
  %op = operation "math.absf"(%x : !pdl.value) -> (%type : !pdl.type)
  apply_native_constraint "TenonIsZeroFill"(%x : !pdl.value)
  rewrite %op {{
    %zero = attribute = dense<0.0> : {TENSOR}
    %new = operation "arith.constant" {{"value" = %zero}} -> (%type : !pdl.type)
    replace %op with %new
  }}
}}"""


def named(pattern, name="p"):
    """A preloaded script keeps only the patterns that have names."""
    return pattern.replace("pdl.pattern", f"pdl.pattern @{name}")


def casts(count, type=TENSOR):
    return repeat(count, f"%v{{j}} = tensor.cast %v{{i}} : {type} to {type}")


def chain_pattern(length, op="arith.negf"):
    """Matches `length` ops in a row, and has six PDL ops besides two for each."""
    link = f'%op{{j}} = operation "{op}"(%v{{i}} : !pdl.value) -> (%type : !pdl.type)\n'
    return f"""pdl.pattern : benefit(1) {{
      %v0 = operand
      %type = type
      {repeat(length, link + "%v{j} = result 0 of %op{j}")}
      rewrite %op{length} {{
        %new = operation "math.absf"(%v0 : !pdl.value) -> (%type : !pdl.type)
        replace %op{length} with %new
      }}
    }}"""


def negations(count):
    body = repeat(count, '%v{j} = arith.negf %v{i} : f32 loc("place{i}")')
    return function("%v0: f32", body + f"vector.print %v{count} : f32")


@refuses("in 1040 rewrites", 1040, 1041, 5000)
def rewrites_of_four_ops(count):
    body = f"%y = builtin.unrealized_conversion_cast {listed(count, '%x')} : {listed(count, 'f32')} to f32"
    return function("%x: f32", body + "\nvector.print %y : f32"), APPLY, named(DROP_OPERAND)


@refuses("in 100 sweeps", 100, 101, 1000)
def sweeps(count):
    """A cast hides each match from the one before it, so a sweep makes one rewrite. The last makes none."""
    link = f"%c{{i}} = tensor.cast %v{{i}} : {TENSOR} to {TENSOR}\n%v{{j}} = math.absf %c{{i}} : {TENSOR}"
    body = f"%v0 = arith.constant dense<0.0> : {TENSOR}\n{repeat(count - 1, link)}"
    return function("", body), APPLY, named(ABS_OF_ZERO)


@refuses("a pattern holds at most 1000 PDL ops", 1000, 1002, 10000)
def pattern_size(ops):
    length = (ops - 6) // 2
    return negations(length), APPLY, named(chain_pattern(length))


@refuses("at most 10000 PDL ops", 10, 11, 50)
def largest_patterns(count):
    others = [named(chain_pattern(497, f"other.op{at}"), f"p{at}") for at in range(1, count)]
    return negations(497), APPLY, "\n".join([named(chain_pattern(497)), *others])


@refuses("'TenonIsZeroFill' does not hold", 8, 9, 10000)
def casts_of_a_zero(count):
    body = f"%v0 = arith.constant dense<0.0> : {TENSOR}\n{casts(count - 1)}"
    body += f"%r = tensor.cast %v{count - 1} {{target}} : {TENSOR} to {TENSOR}"
    return function("", body), on_marked(
        'transform.tenon.match.native %op {constraint = "TenonIsZeroFill"} : !any'
    )


@refuses("assume_shapes", 8, 9, 10000)
def casts_of_an_argument(count):
    hidden = "tensor<?xf32>"
    body = f"%v0 = tensor.cast %x : {TENSOR} to {hidden}\n{casts(count - 1, hidden)}"
    body += f"%r = math.exp %v{count - 1} {{target}} : {hidden}"
    callee = f"func.func private @g({TENSOR}) -> {hidden}\n"
    return callee + function(f"%x: {TENSOR}", body), on_marked(
        "transform.tenon.replace_with_call %op {callee = @g} : !any"
    )


def count_locations(length):
    """Those of the op that replaces a chain."""
    script = f"""module attributes {{transform.with_named_sequence}} {{
      {chain_pattern(length)}
      transform.named_sequence @__transform_main(%root: !any) {{\n{APPLY}\ntransform.yield\n}}
    }}""".replace("!any", "!transform.any_op")
    flags = ["--transform-interpreter", "--mlir-print-debuginfo", "--mlir-print-local-scope"]
    done = run(negations(length) + script, *flags)
    return done, done.stdout.count('"place')


for length, count in {16: 16, 17: 1, 400: 1}.items():
    done, found = count_locations(length)
    expect(f"the locations of {length} ops, found {found}", done, found == count)


def compile_using(megabytes):
    """Applies a PDLL file, through a compiler that first takes so much memory."""
    with tempfile.TemporaryDirectory() as folder:
        compiler, patterns = Path(folder, "compiler"), Path(folder, "patterns.pdll")
        compiler.write_text(
            f"#!{sys.executable}\nimport mmap, os, sys\n"
            f"mmap.mmap(-1, {megabytes} << 20, mmap.MAP_PRIVATE)\nos.execvp('mlir-pdll', sys.argv)\n"
        )
        compiler.chmod(0o755)
        patterns.write_text("Pattern => replace op<arith.negf>(x: Value) with x;")
        os.environ["TENON_MLIR_PDLL"] = str(compiler)
        return apply(NEGATION, f'transform.tenon.apply_pdl %root {{file = "{patterns}"}} : !any')


for megabytes, status in {980: 0, 1025: 1, 1500: 1}.items():
    done = compile_using(megabytes)
    is_reported = ("error: mlir-pdll failed" in done.stderr) == bool(status)
    expect(f"a compiler of {megabytes} MB", done, done.returncode == status and is_reported)
finish()
