"""Calls a library's `@forward` in a process of its own, and prints the memory and page faults it took."""

import argparse
import ctypes
import json
import math
import re
import resource
from pathlib import Path

ALIGNMENT = 64


class Argument:
    """An array of f32 zeros, all of whose pages are resident."""

    def __init__(self, text: str) -> None:
        shape = [int(size) for size in text.split("x")]
        self.storage = ctypes.create_string_buffer(4 * math.prod(shape) + ALIGNMENT)
        ctypes.memset(self.storage, 0, len(self.storage))
        address = -(-ctypes.addressof(self.storage) // ALIGNMENT) * ALIGNMENT
        strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        fields = [address, address, 0, *shape, *strides]
        self.descriptor = (ctypes.c_int64 * len(fields))(*fields)


def resident_megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def page_faults() -> int:
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return usage.ru_minflt + usage.ru_majflt


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    parser.add_argument("shapes", type=Argument, nargs="+", help="of each argument, such as 8x16")
    options = parser.parse_args()
    forward = ctypes.CDLL(options.library)["_mlir_ciface_forward"]
    descriptors = [argument.descriptor for argument in options.shapes]
    resident = resident_megabytes("VmRSS")
    faults = []
    for _ in range(3):
        before = page_faults()
        forward(*descriptors)
        faults.append(page_faults() - before)
    megabytes = resident_megabytes("VmHWM") - resident
    print(json.dumps({"megabytes": megabytes, "first_faults": faults[0], "warm_faults": faults[-1]}))


if __name__ == "__main__":
    main()
