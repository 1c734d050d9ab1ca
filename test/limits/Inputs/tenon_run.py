import json
import subprocess
import tempfile
from pathlib import Path

from probe import cap, expect, finish, function, repeat


def run(model: str, *flags: str) -> subprocess.CompletedProcess[str]:
    command = ["tenon-run", "-", "--strategy=none", *flags]
    return subprocess.run(command, input=model, capture_output=True, text=True, preexec_fn=cap)


def expect_error(name: str, done: subprocess.CompletedProcess[str], reason: str) -> None:
    expect(name, done, done.returncode == 1 and reason in done.stderr)


def expect_bench(name: str, done: subprocess.CompletedProcess[str], key: str, value: int | None) -> None:
    expect(name, done, done.returncode == 0 and json.loads(done.stdout)["bench"][key] == value)


def call_tree(depth: int) -> str:
    """Makes 2^(depth + 1) - 1 calls, of which 2^depth add four numbers. LLVM removes them all."""
    call = "func.call @level{j}(%x) : (tensor<4xf32>) -> ()\n"
    return (
        function("%x: tensor<4xf32>", call.replace("{j}", "0"))
        + repeat(depth, f"func.func private @level{{i}}(%x: tensor<4xf32>) {{\n{call}{call}return\n}}")
        + f"func.func private @level{depth}(%x: tensor<4xf32>) {{\n"
        + "%y = arith.addf %x, %x : tensor<4xf32>\n"
        + "return\n}"
    )


# An argument at the limit would not fit under the cap.
for size in ((1 << 32) + 1, 1 << 62):
    done = run(function("%m: memref<?xi8>", ""), f"--input={size}")
    expect_error(f"an argument of {size} bytes", done, "over the limit of 4 GiB")
done = run(function(f"%m: memref<2xi8, strided<[{1 << 40}]>>", ""))
expect_error("two elements that are far apart", done, "over the limit of 4 GiB")

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "x.npy")
    for rank in (64, 65, 5000):
        header = f"{{'descr': '|i1', 'fortran_order': False, 'shape': {(1,) * rank}}}".encode()
        path.write_bytes(b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header + b"\7")
        done = run(function(f"%m: memref<{'1x' * 64}i8>", ""), f"--input=@{path}")
        if rank == 64:
            expect(f"rank {rank}", done, done.returncode == 0 and "[7]" in done.stdout)
        else:
            expect_error(f"rank {rank}", done, "the header is malformed")

NOTHING = function("", "")
done = run(NOTHING, "--threads=1024", "--json")
expect("1024 threads", done, done.returncode == 0 and json.loads(done.stdout)["threads"] == 1024)
for threads in (1025, 1 << 31):
    expect_error(f"{threads} threads", run(NOTHING, f"--threads={threads}"), "between 1 and 1024")

expect_bench("a year of timing", run(NOTHING, "--bench", "--bench-time=3e7", "--json"), "runs", 1_000_000)

for depth, flops in {15: 4 << 15, 16: None, 60: None}.items():
    done = run(call_tree(depth), "--bench", "--bench-time=0", "--json")
    expect_bench(f"calls {depth} deep", done, "flops", flops)
finish()
