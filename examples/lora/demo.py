#!/usr/bin/env python3
"""Compiles a LoRA layer and a transformer layer with the tenon-run on the PATH, checks them, and times them.

Other options set LoRA's sizes, as in benchmarks/models.py: --rows, --inputs, --outputs and --rank.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

BENCHMARKS = Path(__file__).absolute().parents[2] / "benchmarks"
LABELS = {"none": "plain loops", "tenon_cpu_runtime_packing": "packing at run time", "tenon_cpu": "Tenon"}
# Those of BERT-mini. As plain loops, BERT-base would take most of a minute to check and time.
BERT_SIZES = ["--hidden=256", "--heads=4", "--ffn=1024"]


def output_of(*command: str | Path, folder: Path | None = None) -> str:
    """The command has said why if it fails."""
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, cwd=folder)
    if done.returncode:
        sys.exit(done.returncode)
    return done.stdout


def compare(title: str, model: Path, strategies: list[str], threads: str) -> str:
    """Returns what the model ran on."""
    print(f"{title}:")
    print(model.read_text().partition(" {\n")[0], end="\n\n")
    print(f"{'':20} {'strategy':26} {'ms':>9} {'GFLOP/s':>8} {'speed-up':>9}  check", flush=True)
    times = []
    for strategy in strategies:
        flags = [f"--strategy={strategy}", f"--threads={threads}", "--check", "--bench", "--json"]
        report = json.loads(output_of("tenon-run", model, *flags))
        times.append(report["bench"]["min_ms"])
        figures = f"{times[-1]:9.3f} {report['bench']['gflops']:8.1f} {times[0] / times[-1]:8.1f}x"
        print(f"{LABELS[strategy]:20} {strategy:26} {figures}  passed", flush=True)
    print()
    return f"{report['cpu']}, {report['threads']} thread(s)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--threads", default="1", help="for all but the plain loops (default: 1)")
    parser.add_argument("--tokens", default="128", help="of the transformer layer (default: 128)")
    options, sizes = parser.parse_known_args()
    if options.tokens == "?":
        parser.error("--tokens must be a number")
    with tempfile.TemporaryDirectory() as scratch:
        lora, bert = Path(scratch, "lora.mlir"), Path(scratch, "bert.mlir")
        lora.write_text(output_of(sys.executable, BENCHMARKS / "models.py", "lora", *sizes))
        bert_sizes = [f"--tokens={options.tokens}", *BERT_SIZES]
        bert.write_text(output_of(sys.executable, BENCHMARKS / "networks.py", "bert", *bert_sizes))

        compare(
            "LoRA, x @ W.T + ((x @ A) * alpha) @ B, with a constant W", lora, list(LABELS), options.threads
        )
        title = "A BERT layer, with attention, two layer norms and a GELU"
        machine = compare(title, bert, ["none", "tenon_cpu"], options.threads)
        print("Its kernels under tenon_cpu, from `tenon-run --profile`:", flush=True)
        print(
            output_of("tenon-run", bert.name, "--profile", f"--threads={options.threads}", folder=bert.parent)
        )
    print(f"Fastest calls on {machine}. Script: strategies/cpu.mlir")


if __name__ == "__main__":
    main()
