"""What the kernel benchmark measures, and who takes part."""

import math
from dataclasses import dataclass, replace

from benchmarks.models import KINDS, Model

PEERS = {"openvino": "OpenVINO", "onnxruntime": "onnxruntime", "openblas": "OpenBLAS"}
TENON_VARIANTS = {
    "packing": "Run-time packing",
    "returning": "Returning its result",
    "stock": "Built with stock tools",
}
CONTENDERS = ("tenon", *TENON_VARIANTS, *PEERS, "peak")
SIZES = ("rows", "inputs", "outputs", "rank", "heads")
DEFAULTS = {
    "mlp": Model("mlp", 256, 1024, 1024),
    "scores": Model("scores", 512, 64, 512),
}


@dataclass(frozen=True)
class Workload:
    model: Model
    dynamic: bool = False
    """Whether Tenon compiles it without knowing the rows. The peers always know them."""
    group: str = "other"
    variants: tuple[str, ...] = ()
    quick: bool = False

    @property
    def compiled_model(self) -> Model:
        return replace(self.model, rows="?") if self.dynamic else self.model

    @property
    def name(self) -> str:
        return describe(self.model) + (" dynamic" if self.dynamic else "")


def describe(model: Model) -> str:
    """Such as `lora 8x2048x2048 r8`: rows, inputs, outputs and rank."""
    heads = f"{model.heads}x" if model.kind == "scores" else ""
    rank = f" r{model.rank}" if model.kind == "lora" else ""
    return f"{model.kind} {heads}{model.rows}x{model.inputs}x{model.outputs}{rank}"


def argument_shapes(model: Model) -> dict[str, tuple[int, ...]]:
    return {name: tuple(map(int, shape)) for name, shape in model.arguments().items()}


def result_shape(model: Model) -> tuple[int, ...]:
    return (*argument_shapes(model)["x"][:-1], model.outputs)


def flops(model: Model) -> int:
    """Two for each multiply-add of the products; elementwise work is not counted."""
    per_row = model.inputs * model.outputs
    if model.kind == "lora":
        per_row += model.rank * (model.inputs + model.outputs)
    if model.kind == "mlp":
        per_row += 2 * model.outputs**2
    return 2 * per_row * math.prod(result_shape(model)[:-1])


def parse_shape(text: str) -> Workload:
    """Reads `KIND[,SIZE=N...][,dynamic]`."""
    kind, *settings = text.split(",")
    if kind not in KINDS:
        raise ValueError(f"unknown model '{kind}': choose from {', '.join(KINDS)}")
    sizes = {size: getattr(DEFAULTS.get(kind, Model(kind)), size) for size in SIZES}
    for setting in settings:
        size, _, value = setting.partition("=")
        if size in SIZES and value.isdecimal() and int(value) > 0:
            sizes[size] = int(value)
        elif setting != "dynamic":
            raise ValueError(f"'{setting}' is neither 'dynamic' nor a positive {'=, '.join(SIZES)}=")
    return Workload(Model(kind, **sizes), dynamic="dynamic" in settings)


def suite() -> list[Workload]:
    every_variant = tuple(TENON_VARIANTS)
    lora = [
        Workload(
            Model("lora", rows),
            group="lora",
            variants=every_variant if rows in (8, 512) else ("packing",),
            quick=rows in (1, 8, 32, 128),
        )
        for rows in (1, 8, 32, 128, 512, 2048, 8192)
    ]
    lora += [
        Workload(Model("lora", rows, rank=rank), group="lora")
        for rank in (4, 2)
        for rows in (1, 8, 32, 128, 8192)
    ]
    models = [
        Workload(DEFAULTS["mlp"], group="models", variants=every_variant, quick=True),
        Workload(DEFAULTS["scores"], group="models", quick=True),
    ]
    others = [
        Workload(Model("lora", 1, 4096, 4096, 16)),
        Workload(Model("lora", 3, 4096, 1000, 16)),
        Workload(Model("lora", 13, 11008, 1024, 16)),
        Workload(Model("lora", 97, 1000, 1003, 5), quick=True),
        Workload(Model("lora", 127, 64, 4096, 8)),
        Workload(Model("lora", 251, 768, 3072, 64)),
        Workload(Model("lora", 1021, 64, 777, 32)),
        Workload(Model("mlp", 61, 300, 500)),
        Workload(Model("linear", 509, 11008, 520)),
        Workload(Model("matmul", 4, 2048, 2048)),
        Workload(Model("matmul", 24, 2048, 2048)),
        Workload(Model("matmul", 383, 1024, 1000)),
    ]
    dynamic = [
        Workload(Model("lora", rows), dynamic=True, group="dynamic", quick=rows == 37)
        for rows in (1, 5, 7, 37, 509)
    ]
    return lora + models + others + dynamic
