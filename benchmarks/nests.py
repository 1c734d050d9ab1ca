#!/usr/bin/env python3
"""Prints a loop kernel as a C front end would emit it: affine loops on buffers."""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).absolute().parents[1]))

from benchmarks.loops.kernels import KERNELS, record
from benchmarks.models import positive


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("kernel", choices=KERNELS)
    add("--size", type=positive, help="of every dimension (default: the one at which it is timed)")
    add("--may-alias", action="store_true", help="make no promise that the arguments are disjoint")
    add("--c", action="store_true", help="print the same loops in C")
    options = parser.parse_args()
    nest = record(options.kernel, options.size)
    print((nest.as_c if options.c else nest.as_mlir)(options.may_alias), end="")


if __name__ == "__main__":
    main()
