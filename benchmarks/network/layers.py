"""The networks. Each function's parameters are its sizes, and default to those of a well-known model."""

import math
from collections.abc import Callable

from benchmarks.models import Size
from benchmarks.network import quantized
from benchmarks.network.linalg import Tensor
from benchmarks.network.ops import Network

LINEAR: dict[str, Callable[[Network, Tensor, int], Tensor]] = {
    "f32": Network.linear,
    "bf16": Network.linear,
    "i8": quantized.linear_i8,
    "w8": quantized.linear_w8,
    "w4": quantized.linear_w4,
}


def divide(whole: int, parts: int, what: str) -> int:
    if whole % parts:
        raise ValueError(f"{what}: {whole} is not a multiple of {parts}")
    return whole // parts


def project(net: Network, x: Tensor, outputs: int) -> Tensor:
    return LINEAR[net.types](net, x, outputs)


def dense(net: Network, x: Tensor, outputs: int) -> Tensor:
    return net.add(project(net, x, outputs), net.bias(outputs))


def split_heads(net: Network, x: Tensor, heads: int) -> Tensor:
    width = divide(x.size(2), heads, "hidden over heads")
    return net.transpose(net.reshape(x, (*x.shape[:2], heads, width), axis=2), 0, 2, 1, 3)


def merge_heads(net: Network, x: Tensor) -> Tensor:
    return net.reshape(net.transpose(x, 0, 2, 1, 3), (x.shape[0], x.shape[2], x.size(1) * x.size(3)), axis=2)


def attend(net: Network, queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None = None) -> Tensor:
    scores = net.multiply(net.matmul_by_head(queries, net.transpose(keys, 0, 1, 3, 2)), keys.size(3) ** -0.5)
    return net.matmul_by_head(net.softmax(net.add(scores, mask) if mask else scores), values)


def bert(
    net: Network,
    batch: int = 1,
    tokens: Size = 128,
    hidden: int = 768,
    heads: int = 12,
    ffn: int = 3072,
    layers: int = 1,
) -> Tensor:
    """An encoder layer of BERT-base"""
    x = net.argument("x", batch, tokens, hidden)
    for _ in range(layers):
        queries, keys, values = (split_heads(net, dense(net, x, hidden), heads) for _ in range(3))
        attended = merge_heads(net, attend(net, queries, keys, values))
        x = net.layer_norm(net.add(dense(net, attended, hidden), x))
        x = net.layer_norm(net.add(dense(net, net.gelu(dense(net, x, ffn)), hidden), x))
    return x


def decoder_layer(
    net: Network, tokens: Size, cache: int, hidden: int, heads: int, kv_heads: int, ffn: int
) -> Tensor:
    half = divide(hidden, 2 * heads, "hidden over twice the heads")
    x = net.argument("x", 1, tokens, hidden)

    def angle(token: int, column: int) -> float:
        return (cache + token) / math.pow(10000, column % half / half)

    cosines = net.table(tokens, 2 * half, lambda token, column: math.cos(angle(token, column)))
    sines = net.table(tokens, 2 * half, lambda token, column: math.sin(angle(token, column)))

    def rotate(x: Tensor) -> Tensor:
        first, second = (net.slice(x, [0, 0, 0, start], (*x.shape[:3], half)) for start in (0, half))
        turned = net.concat(net.negate(second), first, axis=3)
        return net.add(net.multiply(x, cosines), net.multiply(turned, sines))

    def after_cache(name: str, x: Tensor) -> Tensor:
        whole = net.concat(net.argument(name, 1, kv_heads, cache, 2 * half), x, axis=2) if cache else x
        return net.repeat_heads(whole, divide(heads, kv_heads, "heads over kv_heads"))

    normal = net.rms_norm(x)
    queries, keys, values = (
        split_heads(net, project(net, normal, 2 * half * count), count)
        for count in (heads, kv_heads, kv_heads)
    )
    keys, values, mask = after_cache("keys", rotate(keys)), after_cache("values", values), None
    if tokens != 1:
        mask = net.table(tokens, keys.shape[2], lambda token, key: 0 if key <= cache + token else -1e9)
    x = net.add(x, project(net, merge_heads(net, attend(net, rotate(queries), keys, values, mask)), hidden))
    normal = net.rms_norm(x)
    gate = project(net, normal, ffn)
    gated = net.multiply(net.multiply(net.sigmoid(gate), gate), project(net, normal, ffn))
    return net.add(x, project(net, gated, hidden))


def llama(
    net: Network, tokens: Size = 128, hidden: int = 2048, heads: int = 32, kv_heads: int = 4, ffn: int = 5632
) -> Tensor:
    """A layer of TinyLlama on a prompt: RMS norm, RoPE, causal attention with grouped heads, SwiGLU"""
    return decoder_layer(net, tokens, 0, hidden, heads, kv_heads, ffn)


def decode(
    net: Network,
    tokens: Size = 1,
    cache: int = 512,
    hidden: int = 2048,
    heads: int = 32,
    kv_heads: int = 4,
    ffn: int = 5632,
) -> Tensor:
    """The same layer on the next token, with a cache of keys and values"""
    if tokens == "?":
        raise ValueError("decode needs a known number of tokens")
    return decoder_layer(net, tokens, cache, hidden, heads, kv_heads, ffn)


def attention(net: Network, heads: int = 12, tokens: Size = 512, width: int = 64) -> Tensor:
    """softmax(Q @ K.T / sqrt(width)) @ V for each head"""
    return attend(
        net, *(net.argument(name, 1, heads, tokens, width) for name in ("queries", "keys", "values"))
    )


def softmax(net: Network, heads: int = 12, tokens: Size = 128) -> Tensor:
    """The softmax of BERT's scores"""
    return net.softmax(net.argument("x", 1, heads, tokens, tokens))


def layernorm(net: Network, tokens: Size = 128, hidden: int = 768) -> Tensor:
    """BERT's layer norm"""
    return net.layer_norm(net.argument("x", 1, tokens, hidden))


def embedding(net: Network, tokens: Size = 128, hidden: int = 768, words: int = 30522) -> Tensor:
    """BERT's input: a table look-up, positions and a layer norm"""
    ids = net.indices("ids", 1, tokens, below=words)
    positions = net.table(tokens, hidden, lambda token, column: math.sin(token + column) * hidden**-0.5)
    return net.layer_norm(net.add(net.look_up(net.weight(words, hidden), ids), positions))


def conv(
    net: Network, x: Tensor, channels: int, size: int, stride: int = 1, depthwise: bool = False
) -> Tensor:
    return net.batch_norm(net.convolve(x, channels, size, stride, depthwise))


def basic_block(net: Network, x: Tensor, channels: int, stride: int = 1) -> Tensor:
    y = conv(net, net.relu(conv(net, x, channels, 3, stride)), channels, 3)
    return net.relu(net.add(y, x if stride == 1 else conv(net, x, channels, 1, stride)))


def bottleneck(net: Network, batch: int = 1, channels: int = 256, side: int = 56) -> Tensor:
    """A block of ResNet-50: 1x1, 3x3 and 1x1 convolutions, and a residual"""
    x = net.argument("x", batch, channels, side, side)
    narrow = divide(channels, 4, "channels")
    y = net.relu(conv(net, net.relu(conv(net, x, narrow, 1)), narrow, 3))
    return net.relu(net.add(conv(net, y, channels, 1), x))


def basic(net: Network, batch: int = 1, channels: int = 64, side: int = 56) -> Tensor:
    """A block of ResNet-18: two 3x3 convolutions and a residual"""
    return basic_block(net, net.argument("x", batch, channels, side, side), channels)


def stem(net: Network, batch: int = 1, channels: int = 64, side: int = 224) -> Tensor:
    """A ResNet's start: a 7x7 convolution and a max pooling"""
    image = net.argument("x", batch, 3, side, side)
    return net.max_pool(net.relu(conv(net, image, channels, 7, stride=2)), 3, stride=2)


def mobilenet(net: Network, batch: int = 1, channels: int = 24, side: int = 56) -> Tensor:
    """A block of MobileNetV2: expand sixfold, a depthwise 3x3 convolution, project"""
    x = net.argument("x", batch, channels, side, side)
    y = net.relu6(conv(net, net.relu6(conv(net, x, 6 * channels, 1)), 6 * channels, 3, depthwise=True))
    return net.add(x, conv(net, y, channels, 1))


def resnet18(
    net: Network, batch: int = 1, channels: int = 64, side: int = 224, classes: int = 1000
) -> Tensor:
    """All of ResNet-18"""
    x = stem(net, batch, channels, side)
    for stage in range(4):
        x = basic_block(net, x, channels << stage, stride=2 if stage else 1)
        x = basic_block(net, x, channels << stage)
    return dense(net, net.average_image(x), classes)


TRANSFORMERS: list[Callable[..., Tensor]] = [bert, llama, decode]
OTHERS: list[Callable[..., Tensor]] = [
    attention,
    softmax,
    layernorm,
    embedding,
    bottleneck,
    basic,
    stem,
    mobilenet,
    resnet18,
]
NETWORKS = {network.__name__: network for network in TRANSFORMERS + OTHERS}
