"""Prints small convolutional networks, one function for each argument, as exporters write them.

An argument is an input's layout and shape, then layers, as in `nchw:1x8x?x9,conv:k=16:w=3,norm,relu`.
Options: k channels, w window, s stride, d dilation, p padding, g groups.
"""

import random
import struct
import sys


class Network:
    def __init__(self, start):
        self.layout, shape, *element = start.split(":")
        self.element = element[0] if element else "f32"
        self.rng, self.lines, self.arguments = random.Random(0), [], []
        self.shape = [size if size == "?" else int(size) for size in shape.split("x")]
        self.channel = len(self.shape) - 1 if self.layout.endswith("c") else 1
        self.spatial = [dim for dim in range(1, len(self.shape)) if dim != self.channel]
        self.x = self.saved = self.argument(self.shape)
        self.saved_shape = self.shape

    def type(self, shape=None):
        return f"tensor<{''.join(f'{size}x' for size in shape or self.shape)}{self.element}>"

    def op(self, name):
        return f"arith.{name}{'i' if self.element[0] == 'i' else 'f'}"

    def emit(self, text):
        self.lines.append(f"%{len(self.lines)} = {text}")
        return f"%{len(self.lines) - 1}"

    def argument(self, shape):
        self.arguments.append(f"%x{len(self.arguments)}: {self.type(shape)}")
        return f"%x{len(self.arguments) - 1}"

    def scalar(self, value):
        return self.emit(
            f"arith.constant {value if self.element[0] == 'i' else float(value)} : {self.element}"
        )

    def weight(self, shape, low=-0.3):
        count = 1
        for size in shape:
            count *= size
        numbers = [self.rng.uniform(low, low + 0.6) for _ in range(count)]
        code = {"f32": "f", "f64": "d", "i32": "i"}[self.element]
        data = struct.pack(f"<{count}{code}", *([int(20 * n) for n in numbers] if code == "i" else numbers))
        return self.emit(f'arith.constant dense<"0x{data.hex()}"> : {self.type(shape)}')

    def empty(self, shape, resize=lambda dim: "s0"):
        sizes = []
        for dim in (dim for dim, size in enumerate(shape) if size == "?"):
            size = self.emit(
                f"tensor.dim {self.x}, {self.emit(f'arith.constant {dim} : index')} : {self.type()}"
            )
            sizes.append(self.emit(f"affine.apply affine_map<()[s0] -> ({resize(dim)})>()[{size}]"))
        return self.emit(f"tensor.empty({', '.join(sizes)}) : {self.type(shape)}")

    def generic(self, inputs, out, shape, reductions, body):
        """Each input is a value, its shape and its indices. The body's last op gives the result."""
        loops = [f"d{loop}" for loop in range(len(shape) + reductions)]
        indices = [*(read for _, _, read in inputs), loops[: len(shape)]]
        maps = ", ".join(f"affine_map<({', '.join(loops)}) -> ({', '.join(read)})>" for read in indices)
        kinds = ", ".join(['"parallel"'] * len(shape) + ['"reduction"'] * reductions)
        values, types = ", ".join(v for v, _, _ in inputs), ", ".join(self.type(s) for _, s, _ in inputs)
        arguments = ", ".join(f"%{name}: {self.element}" for name in [*"abcde"[: len(inputs)], "out"])
        steps = "\n".join(f"%r{at} = {step} : {self.element}" for at, step in enumerate(body))
        self.x = self.emit(
            f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} "
            f"ins({values} : {types}) outs({out} : {self.type(shape)}) {{\n^bb0({arguments}):\n{steps}\n"
            f"linalg.yield %r{len(body) - 1} : {self.element}\n}} -> {self.type(shape)}"
        )
        self.shape = shape

    def whole(self, value):
        return value, self.shape, [f"d{dim}" for dim in range(len(self.shape))]

    def pad(self, amount, value):
        amounts = [amount * (dim in self.spatial) for dim in range(len(self.shape))]
        shape = [
            size if size == "?" else size + 2 * more for size, more in zip(self.shape, amounts, strict=True)
        ]
        places = ", ".join(f"%i{dim}: index" for dim in range(len(shape)))
        self.x = self.emit(
            f"tensor.pad {self.x} low{amounts} high{amounts} {{\n^bb0({places}):\ntensor.yield {value} : "
            f"{self.element}\n}} : {self.type()} to {self.type(shape)}"
        )
        self.shape = shape

    def slide(self, start, channels, first_offset, w=3, s=1, d=1, p=None):
        """Pads the image. Returns its indices, and the result's shape and first values."""
        if p := d * (w // 2) if p is None else p:
            self.pad(p, start)
        shape, indices, span = [*self.shape], self.whole(None)[2], d * (w - 1) + 1
        shape[self.channel] = channels
        for offset, dim in enumerate(self.spatial, first_offset):
            shape[dim] = "?" if shape[dim] == "?" else (shape[dim] - span) // s + 1
            indices[dim] = f"d{dim} * {s} + d{offset} * {d}"
        empty = self.empty(shape, lambda dim: f"(s0 - {span}) floordiv {s} + 1" if dim else "s0")
        result = self.type(shape)
        fill = self.emit(f"linalg.fill ins({start} : {self.element}) outs({empty} : {result}) -> {result}")
        return indices, shape, fill

    def multiply(self, indices, weight, shape, fill):
        body = [f"{self.op('mul')} %a, %b", f"{self.op('add')} %out, %r0"]
        self.generic([(self.x, self.shape, indices), weight], fill, shape, len(weight[1]) - 1, body)

    def conv(self, k, w=3, variable=0, **window):
        rank, count = len(self.shape), len(self.spatial)
        sizes, terms = [self.shape[self.channel], *[w] * count], [f"d{rank + at}" for at in range(count + 1)]
        is_first = self.channel == 1
        indices, shape, fill = self.slide(self.scalar(0), k, rank + is_first, w, **window)
        indices[self.channel] = terms[0 if is_first else -1]
        sizes = [k, *(sizes if is_first else sizes[::-1])]
        weight = self.argument(sizes) if variable else self.weight(sizes)
        self.multiply(indices, (weight, sizes, [f"d{self.channel}", *terms]), shape, fill)

    def depthwise(self, w=3, **window):
        rank, sizes = len(self.shape), [self.shape[self.channel], *[w] * len(self.spatial)]
        indices, shape, fill = self.slide(self.scalar(0), sizes[0], rank, w, **window)
        terms = [f"d{rank + at}" for at in range(len(self.spatial))]
        self.multiply(indices, (self.weight(sizes), sizes, [f"d{self.channel}", *terms]), shape, fill)

    def grouped(self, k, g):
        zero = self.scalar(0)
        self.pad(1, zero)
        n, c, h, w = self.shape
        split, result, sizes = [n, g, c // g, h, w], [n, g, k // g, h - 2, w - 2], [g, k // g, c // g, 3, 3]
        groups, out = "[[0], [1, 2], [3], [4]]", self.type(result)
        x = self.emit(
            f"tensor.expand_shape {self.x} {groups} output_shape {split} : "
            f"{self.type()} into {self.type(split)}"
        )
        fill = self.emit(f"linalg.fill ins({zero} : f32) outs({self.empty(result)} : {out}) -> {out}")
        y = self.emit(
            f"linalg.conv_2d_ngchw_gfchw ins({x}, {self.weight(sizes)} : {self.type(split)}, "
            f"{self.type(sizes)}) outs({fill} : {out}) -> {out}"
        )
        self.shape = [n, k, h - 2, w - 2]
        self.x = self.emit(f"tensor.collapse_shape {y} {groups} : {out} into {self.type()}")

    def pool(self, name, start, w=3, **window):
        rank, sizes = len(self.shape), [w] * len(self.spatial)
        indices, shape, fill = self.slide(self.scalar(start), self.shape[self.channel], rank, w, **window)
        extent = self.empty(sizes), sizes, [f"d{rank + at}" for at in range(len(sizes))]
        body = [f"{self.op(name)} %out, %a"]
        self.generic([(self.x, self.shape, indices), extent], fill, shape, len(sizes), body)

    def max_pool(self, **window):
        self.pool("maximum", -1000, **window)

    def sum_pool(self, **window):
        self.pool("add", 0, **window)

    def norm(self):
        sizes = [self.shape[self.channel]]
        constants = [(self.weight(sizes, low), sizes, [f"d{self.channel}"]) for low in (0.5, -0.3, -0.3, 0.5)]
        body = ["math.rsqrt %e", "arith.subf %a, %d", "arith.mulf %r1, %r0", "arith.mulf %r2, %b"]
        self.generic([self.whole(self.x), *constants], self.x, self.shape, 0, [*body, "arith.addf %r3, %c"])

    def relu(self):
        body = [f"arith.maximumf %a, {self.scalar(0)}"]
        self.generic([self.whole(self.x)], self.empty(self.shape), self.shape, 0, body)

    def save(self):
        self.saved, self.saved_shape = self.x, self.shape

    def add(self):
        inputs = [self.whole(self.x), self.whole(self.saved)]
        self.generic(inputs, self.empty(self.shape), self.shape, 0, [f"{self.op('add')} %a, %b"])

    def concat(self):
        types = f"({self.type(self.saved_shape)}, {self.type()})"
        self.shape = [*self.shape]
        self.shape[self.channel] += self.saved_shape[self.channel]
        self.x = self.emit(
            f"tensor.concat dim({self.channel}) {self.saved}, {self.x} : {types} -> {self.type()}"
        )

    def flatten(self):
        before, (n, *rest) = self.type(), self.shape
        self.shape = [n, rest[0] * rest[1] * rest[2]]
        self.x = self.emit(f"tensor.collapse_shape {self.x} [[0], [1, 2, 3]] : {before} into {self.type()}")
        self.relu()


for number, description in enumerate(sys.argv[1:]):
    start, *layers = description.split(",")
    network = Network(start)
    for layer in layers:
        name, *options = layer.split(":")
        getattr(network, name)(**{key: int(value) for key, value in (o.split("=") for o in options)})
    print(
        f"func.func @f{number}({', '.join(network.arguments)}) -> {network.type()} {{",
        *network.lines,
        sep="\n",
    )
    print(f"return {network.x} : {network.type()}\n}}")
