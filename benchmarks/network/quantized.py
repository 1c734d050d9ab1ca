"""Linear layers with integer weights. Linalg holds a weight outputs by inputs, and ONNX the other way."""

from array import array

from benchmarks.network.linalg import Tensor
from benchmarks.network.ops import Network

GROUP = 128  # How many 4-bit weights share a scale.
STEP = 1 / 16  # The scale of an activation in i8.


def transposed(data: bytes, columns: int, code: str = "B") -> bytes:
    elements = array(code, data)
    return b"".join(elements[column::columns].tobytes() for column in range(columns))


def transposed_nibbles(data: bytes, rows: int) -> bytes:
    """From 4-bit numbers of which 8 stands for zero, to signed ones. A byte's low half comes first."""
    columns = len(data) // rows
    by_column = transposed(data, columns)
    packed = []
    for shift in (0, 4):
        signed = [(byte >> shift & 15) ^ 8 for byte in range(256)]
        low = by_column[0::2].translate(bytes(signed))
        high = by_column[1::2].translate(bytes(nibble << 4 for nibble in signed))
        packed.append((int.from_bytes(low) | int.from_bytes(high)).to_bytes(len(low)))
    width = rows // 2
    return b"".join(
        half[column * width : (column + 1) * width] for column in range(columns) for half in packed
    )


def scales(net: Network, count: int, inputs: int, largest: int) -> bytes:
    """With which weights of up to `largest` keep activations near 1."""
    return net.uniform(count, inputs**-0.5 / largest, 2 * inputs**-0.5 / largest)


def bytes_by_channel(net: Network, inputs: int, outputs: int, bits: int) -> tuple[Tensor, Tensor, str]:
    """The i8 weight and its scales in linalg, and the dequantized weight in ONNX."""
    narrow = bytes(((byte ^ 128) - 128 >> 8 - bits) & 255 for byte in range(256))
    data = net.random.randbytes(outputs * inputs).translate(narrow)
    factors = scales(net, outputs, inputs, 2 ** (bits - 1))
    stored = [
        net.onnx.constant((inputs, outputs), "i8", transposed(data, inputs)),
        net.onnx.constant((outputs,), "f32", factors),
        net.onnx.constant((outputs,), "i8", bytes(outputs)),
    ]
    weight = net.linalg.constant((outputs, inputs), "i8", data)
    return (
        weight,
        net.linalg.constant((outputs,), "f32", factors),
        net.node("DequantizeLinear", *stored, axis=1),
    )


def linear_w8(net: Network, x: Tensor, outputs: int) -> Tensor:
    ir = net.linalg
    weight, scale, exported = bytes_by_channel(net, x.size(-1), outputs, bits=8)
    body = """%wide = arith.extsi %in0 : i8 to i32; %float = arith.sitofp %wide : i32 to f32;
        %r0 = arith.mulf %float, %in1 : f32"""
    floats = ir.generic(body, [weight, scale], [ir.empty(weight.shape, "f32")], [[0, 1], [0], [0, 1]])
    return net.export(net.apply_weight(x, floats), "MatMul", x, exported)


def linear_w4(net: Network, x: Tensor, outputs: int) -> Tensor:
    ir, inputs = net.linalg, x.size(-1)
    if inputs % GROUP or outputs % 2:
        raise ValueError(
            f"w4 needs inputs in groups of {GROUP} and outputs in pairs, not {inputs} and {outputs}"
        )
    groups = inputs // GROUP
    data, factors = net.random.randbytes(outputs * inputs // 2), scales(net, outputs * groups, inputs, 8)
    weight = ir.constant((outputs, groups, GROUP // 2), "i8", data)
    scale = ir.constant((outputs, groups), "f32", factors)
    body = f"""%half = linalg.index 3 : index; %odd = arith.index_cast %half : index to i8;
        %shift = arith.muli %odd, {ir.scalar(4, "i8")} : i8; %moved = arith.shrui %in0, %shift : i8;
        %nibble = arith.andi %moved, {ir.scalar(15, "i8")} : i8;
        %signed = arith.subi %nibble, {ir.scalar(8, "i8")} : i8;
        %float = arith.sitofp %signed : i8 to f32; %r0 = arith.mulf %float, %in1 : f32"""
    pairs = ir.generic(
        body, [weight, scale], [ir.empty((*weight.shape, 2), "f32")], [range(3), range(2), range(4)]
    )
    stored = [
        net.onnx.constant((inputs, outputs), "i4", transposed_nibbles(data, outputs)),
        net.onnx.constant((groups, outputs), "f32", transposed(factors, groups, "f")),
    ]
    exported = net.node("DequantizeLinear", *stored, axis=0, block_size=GROUP)
    return net.export(
        net.apply_weight(x, ir.reshape(pairs, (outputs, inputs), axis=1)), "MatMul", x, exported
    )


def linear_i8(net: Network, x: Tensor, outputs: int) -> Tensor:
    ir = net.linalg
    # Without VNNI, the peers' sums saturate on weights that use the eighth bit.
    weight, scale, exported = bytes_by_channel(net, x.size(-1), outputs, bits=7)
    step, lowest, highest = (ir.scalar(value, "f32") for value in (STEP, -128.0, 127.0))
    body = f"""%steps = arith.divf %in0, {step} : T; %whole = math.roundeven %steps : T;
        %raised = arith.maximumf %whole, {lowest} : T; %clamped = arith.minimumf %raised, {highest} : T;
        %r0 = arith.fptosi %clamped : T to i8"""
    sums = net.apply_weight(ir.pointwise(body, x, element="i8"), weight)
    body = f"""%float = arith.sitofp %in0 : i32 to f32; %factor = arith.mulf %in1, {step} : f32;
        %r0 = arith.mulf %float, %factor : f32"""
    grid = net.number(STEP), net.onnx.constant((), "u8", bytes([128]))
    rounded = net.node("DequantizeLinear", net.node("QuantizeLinear", x, *grid), *grid)
    return net.export(ir.pointwise(body, sums, scale, element="f32"), "MatMul", rounded, exported)
