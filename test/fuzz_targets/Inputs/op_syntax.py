"""Feeds tenon-opt mutants of the syntax that all of Tenon's ops share.

    op_syntax.py SEED BATCHES

Each mutant must get a diagnostic, or else print as text that parses to itself.
"""

import random
import subprocess
import sys

BATCH_SIZE = 250
SEPARATOR = "// -----\n"
ANY, PARAM = "!transform.any_op", "!transform.any_param"
SEEDS = [
    f"transform.tenon.unroll %op {{ within , factor = 2 }} : {ANY}",
    f"%r = transform.tenon.unroll %op with ( factor = %p ) : ( {ANY} , {PARAM} ) -> {ANY}",
    f"transform.tenon.match.independent %op with ( of = %op ) : ( {ANY} , {ANY} ) -> ( )",
    f'"transform.tenon.unroll" ( %op , %p ) <{{ bound_names = [ "factor" ] }}> : ( {ANY} , {PARAM} ) -> ( )',
]
TOKENS = sorted(
    {token for seed in SEEDS for token in seed.split()} | {"%v", "!transform.any_value", "i32", '""'}
)


def mutant(rng: random.Random) -> str:
    tokens = rng.choice(SEEDS).split()
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(tokens))
        tokens[start : start + rng.randint(0, 2)] = rng.choices(TOKENS, k=rng.randint(0, 2))
    return (
        "module attributes {transform.with_named_sequence} {\n"
        f"transform.named_sequence @s(%op: {ANY} {{transform.consumed}}, %p: {PARAM} {{transform.readonly}},"
        f" %v: !transform.any_value {{transform.readonly}}) {{\n{' '.join(tokens)}\ntransform.yield\n}}\n}}\n"
    )


def accepted(modules: list[str]) -> list[str]:
    command = ["tenon-opt", "--split-input-file", "--mlir-disable-threading"]
    done = subprocess.run(command, input=SEPARATOR.join(modules), capture_output=True, text=True)
    if done.returncode not in (0, 1):
        sys.exit(f"tenon-opt exited with {done.returncode}:\n{done.stderr[-4000:]}")
    return [module.strip() + "\n" for module in done.stdout.split(SEPARATOR) if module.strip()]


seed, batches = map(int, sys.argv[1:])
rng, total = random.Random(seed), 0
for _ in range(batches):
    printed = accepted([mutant(rng) for _ in range(BATCH_SIZE)])
    if accepted(printed) != printed:
        sys.exit("an op prints as text that does not parse to itself")
    total += len(printed)
print(f"{batches * BATCH_SIZE} mutants, {total} valid")
