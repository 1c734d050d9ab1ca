#!/usr/bin/env python3
"""Prints a network as torch-mlir exports it: linalg on tensors, with random weights as resources."""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).absolute().parents[1]))

from benchmarks.models import Size, positive
from benchmarks.network.cases import Case, default_sizes, types_of
from benchmarks.network.layers import NETWORKS

TYPES_HELP = """bf16: weights and activations; i8: integer products;
    w8, w4: 8-bit or 4-bit weights, and f32 activations"""


def positive_or_unknown(text: str) -> Size:
    return text if text == "?" else positive(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="network", required=True, metavar="NETWORK")
    for name, network in NETWORKS.items():
        add = commands.add_parser(name, help=network.__doc__, description=network.__doc__).add_argument
        for size, default in default_sizes(name).items():
            if size == "tokens":
                add("--tokens", type=positive_or_unknown, help=f"or ? if it is dynamic (default: {default})")
            else:
                add(f"--{size.replace('_', '-')}", type=positive, help=f"(default: {default})")
        add("--types", choices=types_of(name), default="f32", help=TYPES_HELP)
        add("--small", action="store_true", help="make the sizes that are not given small")
        add("--destination", action="store_true", help="store the result in a memref argument")
    options = parser.parse_args()
    given = ((size, getattr(options, size)) for size in default_sizes(options.network))
    case = Case(options.network, tuple(pair for pair in given if pair[1]), options.types, options.small)
    try:
        net, result = case.build()
    except ValueError as error:
        parser.error(str(error))
    for line in net.linalg.module(result, options.destination):
        print(line)


if __name__ == "__main__":
    main()
