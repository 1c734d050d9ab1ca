"""The memory that it takes to compile a model whose weights are in a .safetensors file."""

import json
import re
from pathlib import Path

from benchmarks.network.cases import parse
from benchmarks.process import Failure, measure

NETWORK = "bert,hidden=1024,heads=16,ffn=4096,layers=20"
MAX_RATIO = 2.5


def export(network: str, model: Path, weights: Path) -> None:
    """Writes the network with resources that have no data, and that data beside it."""
    net, result = parse(network).build()
    blobs, net.linalg.blobs = net.linalg.blobs, []
    text = "\n".join(net.linalg.module(result, destination=False))
    model.write_text(text)
    shapes = dict(re.findall(r"dense_resource<(\w+)> : tensor<([\dx]*)f32>", text))
    entries, end = {}, 0
    for index, blob in enumerate(blobs):
        shape = [int(size) for size in shapes[f"w{index}"].split("x")[:-1]]
        entries[f"w{index}"] = {"dtype": "F32", "shape": shape, "data_offsets": [end, end + len(blob)]}
        end += len(blob)
    header = json.dumps(entries).encode()
    with weights.open("wb") as file:
        file.writelines([len(header).to_bytes(8, "little"), header, *blobs])


def memory(prefix: Path, folder: Path) -> tuple[float, float]:
    """The megabytes of the weights, and at the peak of a run that also emits a library."""
    model, weights, library = (folder / f"weights.{ending}" for ending in ("mlir", "safetensors", "so"))
    try:
        export(NETWORK, model, weights)
        size = weights.stat().st_size / 2**20
        command = [f"--weights={weights}", f"--emit={library}", "--output=_"]
        peak = measure([prefix / "bin/tenon-run", model, *command]).megabytes
    finally:
        weights.unlink(missing_ok=True)
        library.unlink(missing_ok=True)
    if peak > MAX_RATIO * size:
        raise Failure(f"{peak:.0f} MB is over {MAX_RATIO} times the weights' {size:.0f} MB")
    return size, peak
