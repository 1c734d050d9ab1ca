"""Times the libraries of one kernel in turns, in a process of its own, and compares their results."""

import argparse
import ctypes
import json
import math
import random
import time
from array import array
from pathlib import Path

ALIGNMENT = 64
CALLS_IN_TURN = 3
LONG_CALL = 0.02  # Seconds. A turn needs only one such call.
# A prime, so that no two rows or planes are alike.
RANDOM_VALUES = 10007


class Buffer:
    def __init__(self, size: int, rank: int, seed: int) -> None:
        generator, count = random.Random(seed), size**rank
        values = array("d", (generator.uniform(-1, 1) for _ in range(RANDOM_VALUES)))
        self.initial = (values * (count // RANDOM_VALUES + 1))[:count].tobytes()
        self.storage = ctypes.create_string_buffer(len(self.initial) + ALIGNMENT)
        address = -(-ctypes.addressof(self.storage) // ALIGNMENT) * ALIGNMENT
        self.pointer = ctypes.c_void_p(address)
        fields = [address, address, 0, *[size] * rank, *(size**axis for axis in reversed(range(rank)))]
        self.descriptor = (ctypes.c_int64 * len(fields))(*fields)

    def reset(self) -> None:
        ctypes.memmove(self.pointer, self.initial, len(self.initial))

    def read(self) -> bytes:
        return ctypes.string_at(self.pointer, len(self.initial))


def take_turn(path: Path, buffers: list[Buffer]) -> float:
    """The seconds of the fastest call."""
    library = ctypes.CDLL(str(path))
    takes_descriptors = hasattr(library, "_mlir_ciface_kernel")
    kernel = library["_mlir_ciface_kernel" if takes_descriptors else "kernel"]
    arguments = [buffer.descriptor if takes_descriptors else buffer.pointer for buffer in buffers]
    fastest = math.inf
    for _ in range(CALLS_IN_TURN):
        for buffer in buffers:
            buffer.reset()
        start = time.perf_counter()
        kernel(*arguments)
        fastest = min(fastest, time.perf_counter() - start)
        if fastest > LONG_CALL:
            break
    return fastest


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", type=Path, nargs="+", help="the first gives the right results")
    parser.add_argument("--size", type=int, required=True)
    parser.add_argument("--ranks", type=int, nargs="+", required=True)
    parser.add_argument("--rounds", type=int, required=True)
    options = parser.parse_args()
    buffers = [Buffer(options.size, rank, seed) for seed, rank in enumerate(options.ranks)]
    seconds: dict[str, float] = {}
    expected: list[bytes] = []
    for path in options.libraries * options.rounds:
        seconds[path.stem] = min(take_turn(path, buffers), seconds.get(path.stem, math.inf))
        outputs = [buffer.read() for buffer in buffers]
        expected = expected or outputs
        if outputs != expected:
            raise SystemExit(f"the results of {path.stem} differ from those of {options.libraries[0].stem}")
    print(json.dumps(seconds))


if __name__ == "__main__":
    main()
