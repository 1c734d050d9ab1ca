"""A network with its sizes and types chosen, and those that `./run bench` measures."""

import inspect
from dataclasses import dataclass, replace

from benchmarks.models import Size
from benchmarks.network.layers import LINEAR, NETWORKS, TRANSFORMERS
from benchmarks.network.linalg import Tensor
from benchmarks.network.ops import Network

TYPES = tuple(LINEAR)
SMALL = {"tokens": 16, "cache": 24, "hidden": 128, "heads": 4, "kv_heads": 2, "ffn": 256, "width": 16}
SMALL |= {"words": 200, "channels": 16, "side": 14, "classes": 10}
FLAGS = ("small", "dynamic", "fast")


def default_sizes(network: str) -> dict[str, int]:
    _, *sizes = inspect.signature(NETWORKS[network]).parameters.values()
    return {size.name: size.default for size in sizes}


def types_of(network: str) -> tuple[str, ...]:
    return TYPES if NETWORKS[network] in TRANSFORMERS else ("f32",)


@dataclass(frozen=True)
class Case:
    network: str
    sizes: tuple[tuple[str, Size], ...] = ()
    types: str = "f32"
    small: bool = False
    """Whether the sizes that are not given are small ones."""
    dynamic: bool = False
    """Whether Tenon compiles it without knowing the number of tokens. The peers always know it."""
    fast: bool = False
    """Whether the strategy is `@tenon_cpu_fast`."""

    @property
    def name(self) -> str:
        """As `parse` reads it."""
        settings = [f"{size}={value}" for size, value in self.sizes] + [self.types] * (self.types != "f32")
        return ",".join([self.network, *settings, *(flag for flag in FLAGS if getattr(self, flag))])

    @property
    def compiled(self) -> "Case":
        if not self.dynamic:
            return self
        return replace(self, sizes=tuple((dict(self.sizes) | {"tokens": "?"}).items()), dynamic=False)

    def build(self) -> tuple[Network, Tensor]:
        """The network and its result. That and the float arguments are f32, whatever the types."""
        defaults = default_sizes(self.network).items()
        sizes = {
            size: min(value, SMALL.get(size, value)) if self.small else value for size, value in defaults
        }
        net = Network(self.types)
        return net, net.cast(NETWORKS[self.network](net, **(sizes | dict(self.sizes))), "f32")


def parse(text: str) -> Case:
    """Reads `NETWORK[,SIZE=N...][,TYPES][,small][,dynamic][,fast]`."""
    network, *settings = text.split(",")
    if network not in NETWORKS:
        raise ValueError(f"unknown network '{network}': choose from {', '.join(NETWORKS)}")
    known = default_sizes(network)
    words = [*types_of(network), *(flag for flag in FLAGS if flag != "dynamic" or "tokens" in known)]
    sizes: dict[str, Size] = {}
    for setting in settings:
        size, _, value = setting.partition("=")
        if size in known and value.isdecimal() and int(value) > 0:
            sizes[size] = int(value)
        elif setting not in words:
            raise ValueError(
                f"{network} takes {', '.join(words)} or a positive {'=, '.join(known)}=, not '{setting}'"
            )
    types = next((setting for setting in reversed(settings) if setting in TYPES), "f32")
    return Case(network, tuple(sizes.items()), types, *(flag in settings for flag in FLAGS))


def suite(small: bool) -> list[Case]:
    names = [f"{network},{types}" for network in NETWORKS for types in types_of(network)]
    names.insert(names.index("basic,f32") + 1, "basic,fast")
    names += ["bert,tokens=37,dynamic", "bert,tokens=128,dynamic", "llama,tokens=37,dynamic"]
    return [replace(parse(name), small=small) for name in names]
