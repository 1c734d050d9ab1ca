"""Prints a product of narrow types, as one exporter or another spells it.

    spellings.py ROWS,TERMS,COLUMNS NAME...

ROWS may be `?`. The names' models become one function with all their results. The first line gives
the bytes of the constants, with two `i4` elements to a byte.
"""

import math
import random
import struct
import sys
from dataclasses import dataclass

GROUP = 32
BITS = {"i4": 4, "i8": 8, "bf16": 16, "f16": 16, "i32": 32, "f32": 32}


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: tuple
    element: str

    @property
    def type(self):
        return f"tensor<{''.join(f'{size}x' for size in self.shape)}{self.element}>"


class Model:
    def __init__(self, rows, terms, columns):
        self.m, self.k, self.n = rows, terms, columns
        self.rng = random.Random(1)
        self.lines, self.arguments, self.blobs, self.bytes = [], [], [], 0

    def emit(self, text, shape=(), element="", typed=" : "):
        value = Tensor(f"%v{len(self.lines)}", tuple(shape), element)
        self.lines.append(f"{value.name} = {text}{typed + value.type if element else ''}")
        return value

    def argument(self, shape, element):
        value = Tensor(f"%arg{len(self.arguments)}", tuple(shape), element)
        self.arguments.append(f"{value.name}: {element if shape == () else value.type}")
        return value

    def rows(self, element):
        self.x = self.argument((self.m, self.k), element)
        return self.x

    def constant(self, shape, element, values=None):
        count = math.prod(shape)
        self.bytes += count * BITS[element] // 8
        if values:
            return self.emit(f"arith.constant dense<{values}>", shape, element)
        if element[0] == "i":
            data = self.rng.randbytes(count * max(1, BITS[element] // 8))
            data = bytes(byte & 15 for byte in data) if element == "i4" else data
        else:
            some = [struct.pack("<e" if element == "f16" else "<f", (i + 8) / 256) for i in range(16)]
            data = b"".join(one[-BITS[element] // 8 :] for one in self.rng.choices(some, k=count))
        return self.emit(f'arith.constant dense<"0x{data.hex()}">', shape, element)

    def empty(self, shape, element):
        size = ""
        if "?" in shape:
            size = self.emit(f"tensor.dim {self.x.name}, %c0 : {self.x.type}").name
        return self.emit(f"tensor.empty({size})", shape, element)

    def map(self, shape, element, body, *inputs):
        """Each input is a tensor and the loops of a, b, c that index it. The body gives %r from %0, %1..."""
        loops = "abcd"[: len(shape)]
        maps = [f"affine_map<({','.join(loops)}) -> ({','.join(used)})>" for _, used in [*inputs, (0, loops)]]
        values = [value for value, _ in inputs]
        out = self.empty(shape, element)
        arguments = "".join(f"%{i}: {value.element}, " for i, value in enumerate(values))
        kinds = ", ".join(['"parallel"'] * len(shape))
        return self.emit(
            f"linalg.generic {{indexing_maps = [{', '.join(maps)}], iterator_types = [{kinds}]}} "
            f"{operands(values, out)} {{\n^bb0({arguments}%out: {element}):\n"
            f"{body.replace('; ', chr(10))}\nlinalg.yield %r : {element}\n}}",
            shape,
            element,
            " -> ",
        )

    def each(self, element, body, value, *others):
        return self.map(value.shape, element, body, (value, "abcd"[: len(value.shape)]), *others)

    def merge(self, value, first):
        """Joins dimension `first` with the next."""
        groups = [[d] for d in range(len(value.shape))]
        groups[first : first + 2] = [[first, first + 1]]
        shape = [math.prod(value.shape[d] for d in group) for group in groups]
        text = f"tensor.collapse_shape {value.name} {groups} : {value.type}"
        return self.emit(text, shape, value.element, " into ")

    def transpose(self, value):
        return self.map(
            value.shape[::-1],
            value.element,
            f"%r = arith.bitcast %0 : {value.element} to {value.element}",
            (value, "ba"),
        )

    def named(self, op, inputs, shape, element):
        zero = self.emit(f"arith.constant {'0' if element[0] == 'i' else '0.0'} : {element}")
        out = self.empty(shape, element)
        out = self.emit(
            f"linalg.fill ins({zero.name} : {element}) outs({out.name} : {out.type})", shape, element, " -> "
        )
        return self.emit(f"linalg.{op} {operands(inputs, out)}", shape, element, " -> ")

    def product(self, weight, rows="f32", sums="f32", by_column=True, op="matmul", points=()):
        if by_column:
            maps = ", ".join(f"affine_map<(m, n, k) -> ({used})>" for used in ("m, k", "n, k", "m, n"))
            op += f" indexing_maps = [{maps}]"
        return self.named(op, [self.rows(rows), weight, *points], (self.m, self.n), sums)

    def point(self, value):
        return Tensor(self.emit(f"arith.constant {value} : i32").name, (), "i32")

    def group_shape(self):
        return (self.n, self.k // GROUP, GROUP)

    def for_groups(self, element):
        return self.constant(self.group_shape()[:2], element), "ab"


def operands(inputs, out):
    types = ", ".join(value.type if value.shape else value.element for value in inputs)
    return f"ins({', '.join(value.name for value in inputs)} : {types}) outs({out.name} : {out.type})"


SCALE = "%r = arith.mulf %f, %1 : f32"


def i8_per_tensor(b):
    body = "%f = arith.sitofp %0 : i8 to f32; %s = arith.constant 0.25 : f32; %r = arith.mulf %f, %s : f32"
    return b.product(b.each("f32", body, b.constant((b.k, b.n), "i8")), by_column=False)


def u8_per_channel_with_points(b):
    body = (
        "%w = arith.extui %0 : i8 to i32; %p = arith.extui %2 : i8 to i32; %d = arith.subi %w, %p : i32; "
        f"%f = arith.sitofp %d : i32 to f32; {SCALE}"
    )
    others = [(b.constant((b.n,), element), "a") for element in ("f32", "i8")]
    return b.product(b.each("f32", body, b.constant((b.n, b.k), "i8"), *others))


def i8_in_steps(b):
    weight = b.each("f32", "%r = arith.sitofp %0 : i8 to f32", b.constant((b.n, b.k), "i8"))
    for op in ("subf", "mulf"):
        weight = b.each("f32", f"%r = arith.{op} %0, %1 : f32", weight, (b.constant((b.n,), "f32"), "a"))
    return b.product(b.transpose(weight), by_column=False)


def i4_per_channel(b):
    body = f"%f = arith.sitofp %0 : i4 to f32; {SCALE}"
    weight = b.each("f32", body, b.constant((b.k, b.n), "i4"), (b.constant((b.n,), "f32"), "b"))
    return b.product(weight, by_column=False)


def u4_in_groups_with_points(b):
    body = (
        "%w = arith.extui %0 : i4 to i32; %u = arith.uitofp %w : i32 to f32; %f = arith.subf %u, %2 : f32; "
        + SCALE
    )
    weight = b.each("f32", body, b.constant(b.group_shape(), "i4"), b.for_groups("f32"), b.for_groups("f32"))
    return b.product(b.merge(weight, 1))


def u4_with_f16_scales(b):
    body = (
        "%w = arith.extui %0 : i4 to i32; %p = arith.extui %2 : i4 to i32; %d = arith.subi %w, %p : i32; "
        "%f = arith.sitofp %d : i32 to f32; %s = arith.extf %1 : f16 to f32; %r = arith.mulf %f, %s : f32"
    )
    weight = b.each("f32", body, b.constant(b.group_shape(), "i4"), b.for_groups("f16"), b.for_groups("i4"))
    return b.product(b.merge(weight, 1))


def u4_with_two_term_loops(b):
    weight = b.each(
        "f32",
        f"%f = arith.uitofp %0 : i4 to f32; {SCALE}",
        b.constant(b.group_shape(), "i4"),
        b.for_groups("f32"),
    )
    x = b.rows("f32")
    rows = b.emit(f"tensor.dim {x.name}, %c0 : {x.type}").name if b.m == "?" else b.m
    shape = (b.m, *b.group_shape()[1:])
    text = f"tensor.expand_shape {x.name} [[0], [1, 2]] output_shape [{rows}, {shape[1]}, {GROUP}] : {x.type}"
    maps = ", ".join(f"affine_map<(m, n, g, k) -> ({used})>" for used in ("m, g, k", "n, g, k", "m, n"))
    return b.named(
        f"contract indexing_maps = [{maps}]",
        [b.emit(text, shape, "f32", " into "), weight],
        (b.m, b.n),
        "f32",
    )


def scale_groups(b, nibbles):
    """The rest of an export that has a tensor of the nibbles of each column."""
    element = nibbles.element
    shape = list(b.group_shape())
    text = f"tensor.expand_shape {nibbles.name} [[0], [1, 2]] output_shape {shape} : {nibbles.type}"
    weight = b.emit(text, b.group_shape(), element, " into ")
    weight = b.each(element, f"%c = arith.constant 8 : {element}; %r = arith.subi %0, %c : {element}", weight)
    weight = b.each("f32", f"%r = arith.sitofp %0 : {element} to f32", weight)
    return b.product(b.merge(b.each("f32", "%r = arith.mulf %0, %1 : f32", weight, b.for_groups("f32")), 1))


def shifted_by_table(b, element):
    parts = BITS[element] // 4
    stored = b.constant((b.n, b.k // parts), element)
    amounts = b.constant((parts,), element, list(range(0, 4 * parts, 4)))
    shifted = b.map(
        (*stored.shape, parts),
        element,
        f"%r = arith.shrsi %0, %1 : {element}",
        (stored, "ab"),
        (amounts, "c"),
    )
    body = f"%c = arith.constant 15 : {element}; %r = arith.andi %0, %c : {element}"
    return scale_groups(b, b.merge(b.each(element, body, shifted), 1))


def bytes_shifted_by_table(b):
    return shifted_by_table(b, "i8")


def words_shifted_by_table(b):
    return shifted_by_table(b, "i32")


def halves(b, stored):
    low = b.each("i8", "%c = arith.constant 15 : i8; %r = arith.andi %0, %c : i8", stored)
    high = b.each("i8", "%c = arith.constant 4 : i8; %r = arith.shrui %0, %c : i8", stored)
    text = f"tensor.concat dim(2) {low.name}, {high.name} : ({low.type}, {high.type})"
    return scale_groups(b, b.merge(b.emit(text, (*stored.shape[:2], 2 * stored.shape[2]), "i8", " -> "), 1))


def bytes_stacked(b):
    return halves(b, b.constant((b.n, b.k // 2, 1), "i8"))


def bytes_in_half_groups(b):
    return halves(b, b.constant((b.n, b.k // GROUP, GROUP // 2), "i8"))


def words_along_columns(b):
    body = (
        "%i = linalg.index 2 : index; %j = arith.index_cast %i : index to i32; %c4 = arith.constant 4 : i32; "
        "%c15 = arith.constant 15 : i32; %by = arith.muli %j, %c4 : i32; %s = arith.shrui %0, %by : i32; "
        "%w = arith.andi %s, %c15 : i32; %r = arith.uitofp %w : i32 to f32"
    )
    weight = b.merge(b.map((b.k, b.n // 8, 8), "f32", body, (b.constant((b.k, b.n // 8), "i32"), "ab")), 1)
    weight = b.each("f32", "%r = arith.mulf %0, %1 : f32", weight, (b.constant((b.n,), "f32"), "b"))
    return b.product(weight, by_column=False)


def bf16_weight(b):
    return b.product(b.constant((b.n, b.k), "bf16"))


def f16_weight(b):
    return b.product(b.each("f32", "%r = arith.extf %0 : f16 to f32", b.constant((b.n, b.k), "f16")))


def bf16_both(b):
    return b.product(b.constant((b.n, b.k), "bf16"), "bf16")


def bf16_sums(b):
    return b.product(b.constant((b.n, b.k), "bf16"), "bf16", "bf16")


def signed(b):
    return b.product(b.constant((b.n, b.k), "i8"), "i8", "i32")


def unsigned(b):
    op = "matmul {cast = #linalg.type_fn<cast_unsigned>}"
    return b.product(b.constant((b.k, b.n), "i8"), "i8", "i32", False, op)


def i8_by_i4(b):
    return b.product(b.constant((b.n, b.k), "i4"), "i8", "i32")


def quantized(b):
    points = [b.point(-128), b.point(3)]
    return b.product(b.constant((b.k, b.n), "i8"), "i8", "i32", False, "quantized_matmul", points)


def quantized_per_channel(b):
    body = "%w = arith.extui %0 : i8 to i32; %p = arith.extui %1 : i8 to i32; %r = arith.subi %w, %p : i32"
    return b.product(
        b.each("i32", body, b.constant((b.n, b.k), "i8"), (b.constant((b.n,), "i8"), "a")), "i8", "i32"
    )


def quantized_arguments(b):
    points = [b.argument((), "i32"), b.argument((), "i32")]
    return b.product(b.argument((b.k, b.n), "i8"), "i8", "i32", False, "quantized_matmul", points)


def quantized_batch(b):
    inputs = [
        b.argument((2, 5, b.k), "i8"),
        b.constant((2, b.k, b.n), "i8"),
        b.point(7),
        b.argument((), "i32"),
    ]
    return b.named("quantized_batch_matmul", inputs, (2, 5, b.n), "i32")


def quantized_convolution(b):
    inputs = [b.argument((1, 8, 9, b.k), "i8"), b.constant((3, 3, b.k, b.n), "i8"), b.point(-5), b.point(2)]
    return b.named("conv_2d_nhwc_hwcf_q", inputs, (1, 6, 7, b.n), "i32")


def quantized_tosa(b):
    def call(op, inputs, attributes, element):
        names, types = ", ".join(v.name for v in inputs), ", ".join(v.type for v in inputs)
        return b.emit(f"tosa.{op} {names} {{{attributes}}} : ({types})", (1, 6, 7, b.n), element, " -> ")

    def one(value, element):
        return b.constant((1,), element, [value])

    inputs = [
        b.argument((1, 6, 7, b.k), "i8"),
        b.constant((b.n, 3, 3, b.k), "i8"),
        b.constant((b.n,), "i32", [9] * b.n),
    ]
    window = "pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>"
    sums = call("conv2d", [*inputs, one(-128, "i8"), one(0, "i8")], f"{window}, acc_type = i32", "i32")
    rescale = "scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false"
    rescale += ", input_unsigned = false, output_unsigned = false"
    return call(
        "rescale", [sums, one(1 << 30, "i32"), one(42, "i8"), one(0, "i32"), one(5, "i8")], rescale, "i8"
    )


def main():
    sizes = [size if size == "?" else int(size) for size in sys.argv[1].split(",")]
    model = Model(*sizes)
    results = [globals()[name](model) for name in sys.argv[2:]]
    types = ", ".join(result.type for result in results)
    print(f"// {model.bytes}\nfunc.func @model({', '.join(model.arguments)}) -> ({types}) {{")
    print("%c0 = arith.constant 0 : index", *model.lines, sep="\n")
    print(f"return {', '.join(result.name for result in results)} : {types}\n}}")


if __name__ == "__main__":
    main()
