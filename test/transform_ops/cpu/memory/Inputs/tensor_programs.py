"""tensor_programs.py SEED COUNT: random programs on tensors, whose answers Python works out.

They reuse values as destinations, slice and reshape them, and pass them through branches, loops
and calls, so that many tensors compete for each buffer. `@run` calls `@expect` with a hash of each
result, and the hash that value semantics give.
"""

import itertools
import math
import random
import sys
from typing import NamedTuple

SHAPES = [(4, 4), (4, 4), (2, 4), (2, 2), (4,), (2,)]
MASK = 2**32 - 1
names = (f"%v{number}" for number in itertools.count())
helpers = []


class Tensor(NamedTuple):
    name: str
    shape: tuple
    dynamic: bool

    @property
    def type(self):
        return "tensor<" + "".join("?x" if self.dynamic else f"{size}x" for size in self.shape) + "i32>"


def joined(items, field=None):
    return ", ".join(getattr(item, field) if field else str(item) for item in items)


def positions(shape, offsets, sizes, strides):
    """Where a slice's elements are in the flat list of a tensor."""
    ranges = [
        range(start, start + size * step, step)
        for start, size, step in zip(offsets, sizes, strides, strict=True)
    ]
    return [at[0] * shape[1] + at[1] if len(at) == 2 else at[0] for at in itertools.product(*ranges)]


def replaced(elements, places, part):
    result = list(elements)
    for place, element in zip(places, part, strict=True):
        result[place] = element
    return result


class Block:
    """Text and meaning side by side. Each of `bits` is an index that is 0 or 1."""

    def __init__(self, tensors, bits, depth):
        self.tensors, self.bits, self.depth = list(tensors), list(bits), depth
        self.lines, self.steps = [], []

    def run(self, env):
        for step in self.steps:
            step(env)

    def nested(self, tensors=(), bits=()):
        return Block([*self.tensors, *tensors], [*self.bits, *bits], self.depth + 1)

    def emit(self, text):
        self.lines.append(f"{(name := next(names))} = {text}")
        return name

    def define(self, shape, dynamic, text, meaning):
        tensor = Tensor("", shape, dynamic)
        tensor = tensor._replace(name=self.emit(text.replace("RESULT", tensor.type)))
        self.steps.append(lambda env: env.__setitem__(tensor.name, meaning(env)))
        self.tensors.append(tensor)
        return tensor

    def results(self, like):
        made = [tensor._replace(name=next(names)) for tensor in like]
        self.tensors += made
        return made

    def pick(self, shape=None, dynamic=None):
        fitting = [tensor for tensor in self.tensors if shape in (None, tensor.shape)]
        tensor = (
            random.choice(fitting[-random.choice([1, 1, 2, 4, 99]) :]) if fitting else self.constant(shape)
        )
        if dynamic in (None, tensor.dynamic):
            return tensor
        text = f"tensor.cast {tensor.name} : {tensor.type} to RESULT"
        return self.define(tensor.shape, dynamic, text, lambda env: env[tensor.name])

    def like(self, tensor):
        return self.pick(tensor.shape, tensor.dynamic)

    def sizes(self, shape, dynamic):
        return joined(f"%n{size}" if dynamic else size for size in shape)

    def empty(self, like):
        sizes = self.sizes(like.shape, True) if like.dynamic else ""
        return like._replace(name=self.emit(f"tensor.empty({sizes}) : {like.type}"))

    def constant(self, shape=None):
        shape = shape or random.choice(SHAPES)
        values = [random.randrange(99) for _ in range(math.prod(shape))]
        rows = (
            values
            if len(shape) == 1
            else [values[at : at + shape[1]] for at in range(0, len(values), shape[1])]
        )
        if random.random() < 0.4:
            values, rows = [values[0]] * len(values), values[0]
        return self.define(shape, False, f"arith.constant dense<{rows}> : RESULT", lambda env: values)

    def elementwise(self, init=None):
        init = init or self.pick()
        source, reads_init = self.pick(init.shape), random.random() < 0.5
        if not reads_init and random.random() < 0.5:
            init = self.empty(init)
        order = random.choice(["plain", "plain", "reversed", "transposed"])
        if order == "transposed" and init.shape not in [(4, 4), (2, 2)]:
            order = "plain"
        dims, width, salt = joined("ij"[: len(init.shape)]), init.shape[-1], random.randrange(99)
        plain = f"affine_map<({dims}) -> ({dims})>"
        read = "%b = arith.addi %a, %a : i32"
        if order == "reversed":
            read = "".join(
                f"%i{dim} = linalg.index {dim} : index %k{dim} = arith.constant {size - 1} : index "
                f"%r{dim} = arith.subi %k{dim}, %i{dim} : index "
                for dim, size in enumerate(init.shape)
            )
            indices = joined(["%r0", "%r1"][: len(init.shape)])
            read += f"%e = tensor.extract {source.name}[{indices}] : {source.type}"
            read += " %b = arith.addi %e, %e : i32"
        text = f"""linalg.generic {{iterator_types = [{joined(['"parallel"'] * len(init.shape))}],
            indexing_maps = [{"affine_map<(i, j) -> (j, i)>" if order == "transposed" else plain}, {plain}]}}
            ins({source.name} : {source.type}) outs({init.name} : RESULT) {{
          ^bb0(%a: i32, %o: i32):
            {read}
            %salt = arith.constant {salt} : i32
            %c = arith.addi %b, %salt : i32
            %d = arith.addi %c, {"%o" if reads_init else "%c"} : i32
            linalg.yield %d : i32
          }} -> RESULT"""

        def meaning(env):
            given = env[source.name]
            if order == "reversed":
                given = given[::-1]
            if order == "transposed":
                given = [given[at % width * width + at // width] for at in range(len(given))]
            sums = [2 * element + salt for element in given]
            return [a + b & MASK for a, b in zip(sums, env[init.name] if reads_init else sums, strict=True)]

        return self.define(init.shape, init.dynamic, text, meaning)

    def insert(self):
        whole, source, bit = self.pick(), self.pick(), random.choice(self.bits)
        scalar = self.emit(
            f"tensor.extract {source.name}[{joined(['%n1'] * len(source.shape))}] : {source.type}"
        )
        place = lambda tensor, at: at * (tensor.shape[1] + 1) if len(tensor.shape) == 2 else at  # noqa: E731
        text = f"tensor.insert {scalar} into {whole.name}[{joined([bit] * len(whole.shape))}] : RESULT"
        return self.define(
            whole.shape,
            whole.dynamic,
            text,
            lambda env: replaced(
                env[whole.name], [place(whole, env[bit])], [env[source.name][place(source, 1)]]
            ),
        )

    def choose_slice(self, whole):
        """The slice's shape, whether that is dynamic, its text, and where its elements are."""
        shape = random.choice([s for s in SHAPES if len(s) <= len(whole.shape) and s[-1] <= whole.shape[-1]])
        shape = shape if len(shape) == 1 or shape[0] <= whole.shape[0] else whole.shape
        sizes, dynamic = list(shape), random.random() < 0.3
        if len(sizes) < len(whole.shape):
            sizes.insert(random.randrange(2) if sizes[0] <= whole.shape[0] else 0, 1)
        strides = [
            random.choice([1, 1, 2]) if 2 * size <= room else 1
            for size, room in zip(sizes, whole.shape, strict=True)
        ]
        spare = [
            room - (size - 1) * step - 1 for size, step, room in zip(sizes, strides, whole.shape, strict=True)
        ]
        offsets = [random.choice([0, most, random.choice(self.bits)]) if most else 0 for most in spare]
        shown = joined(f"%n{size}" if dynamic and size > 1 else size for size in sizes)
        text = f"[{joined(offsets)}] [{shown}] [{joined(strides)}]"
        return (
            shape,
            dynamic,
            text,
            lambda env: positions(whole.shape, [env.get(o, o) for o in offsets], sizes, strides),
        )

    def extract_slice(self, whole=None, where=None):
        whole = whole or self.pick()
        shape, dynamic, text, places = where or self.choose_slice(whole)
        text = f"tensor.extract_slice {whole.name}{text} : {whole.type} to RESULT"
        return self.define(shape, dynamic, text, lambda env: [env[whole.name][at] for at in places(env)])

    def insert_slice(self, whole=None, where=None):
        whole = whole or self.pick()
        shape, dynamic, text, places = where or self.choose_slice(whole)
        part = self.pick(shape, dynamic)
        text = f"tensor.insert_slice {part.name} into {whole.name}{text} : {part.type} into RESULT"
        meaning = lambda env: replaced(env[whole.name], places(env), env[part.name])  # noqa: E731
        return self.define(whole.shape, whole.dynamic, text, meaning)

    def update_slice(self):
        where = self.choose_slice(whole := self.pick())
        self.elementwise(self.extract_slice(whole, where) if random.random() < 0.7 else self.pick(*where[:2]))
        self.fill(random.randrange(2))
        self.insert_slice(whole, where)

    def reshape(self):
        source = self.pick(random.choice([(4,), (2, 2)]))
        if source.shape == (4,):
            sizes = self.sizes((2, 2), source.dynamic)
            shape, text = (2, 2), f"tensor.expand_shape {source.name} [[0, 1]] output_shape [{sizes}]"
        else:
            shape, text = (4,), f"tensor.collapse_shape {source.name} [[0, 1]]"
        self.define(
            shape, source.dynamic, f"{text} : {source.type} into RESULT", lambda env: env[source.name]
        )

    def fill(self, count, like=(), keyword="scf.yield"):
        """Adds ops, and a terminator that gives tensors `like` these."""
        plain = [self.elementwise] * 3 + [self.update_slice] * 2 + [self.insert, self.reshape]
        plain += [self.extract_slice, self.insert_slice, self.constant]
        nesting = [self.branch, self.branch, self.loop, self.loop, self.forall, self.call]
        for _ in range(count):
            random.choice(plain + (nesting if self.depth < 3 and random.random() < 0.9**self.depth else []))()
        given = [self.like(tensor) for tensor in like]
        if like:
            self.lines.append(f"{keyword} {joined(given, 'name')} : {joined(given, 'type')}")
        return given

    def some(self):
        return [self.pick() for _ in range(random.randint(1, 3))]

    def branch(self):
        like, bit = self.some(), random.choice(self.bits)
        sides = [self.nested(), self.nested()]
        given = [side.fill(random.randrange(3), like) for side in sides]
        zero, one = ("\n".join(side.lines) for side in sides)
        types = joined(like, "type")
        if random.random() < 0.7:
            condition = self.emit(f"arith.cmpi eq, {bit}, %n0 : index")
            text = f"scf.if {condition} -> ({types}) {{\n{zero}\n}} else {{\n{one}\n}}"
        else:
            text = f"scf.index_switch {bit} -> {types} case 0 {{\n{zero}\n}} default {{\n{one}\n}}"
        made = self.results(like)
        self.lines.append(f"{joined(made, 'name')} = {text}")

        def meaning(env):
            sides[env[bit]].run(env)
            hand_over(env, given[env[bit]], made)

        self.steps.append(meaning)

    def loop(self):
        inits, count, step = self.some(), random.choice([0, 1, 2, 2, 2]), next(names)
        carried = [tensor._replace(name=next(names)) for tensor in inits]
        body = self.nested(carried, [step])
        types = joined(inits, "type")
        binding = joined(f"{inner.name} = {outer.name}" for inner, outer in zip(carried, inits, strict=True))
        forwarded = leaving = carried
        if random.random() < 0.7:
            given = body.fill(random.randrange(4), inits)
            head = f"scf.for {step} = %n0 to %n{count} step %n1 iter_args({binding}) -> ({types}) {{"
            prefix, test = "", self.nested()
        else:
            test, after, later = self.nested(carried), next(names), next(names)
            forwarded = test.fill(random.randrange(2), inits, "//")
            leaving = [tensor._replace(name=next(names)) for tensor in inits]
            body = self.nested(leaving, [step])
            given = body.fill(random.randrange(4), inits, "//")
            more = test.emit(f"arith.cmpi ult, {after}, %n{count} : index")
            test.lines.append(f"scf.condition({more}) {after}, {joined(forwarded, 'name')} : index, {types}")
            body.lines.append(f"{later} = arith.addi {step}, %n1 : index")
            body.lines.append(f"scf.yield {later}, {joined(given, 'name')} : index, {types}")
            head = f"scf.while ({after} = %n0, {binding}) : (index, {types}) -> (index, {types}) {{\n"
            head += "\n".join(test.lines) + f"\n}} do {{\n^bb0({step}: index, {declare(leaving)}):"
            prefix = f"{next(names)}, "
        made = self.results(inits)
        self.lines += [f"{prefix}{joined(made, 'name')} = {head}", *body.lines, "}"]

        def meaning(env):
            hand_over(env, inits, carried)
            for env[step] in range(count):
                test.run(env)
                hand_over(env, forwarded, leaving)
                body.run(env)
                hand_over(env, given, carried)
            test.run(env)
            hand_over(env, forwarded, made)

        self.steps.append(meaning)

    def forall(self):
        init, step, dynamic = self.pick((4, 4)), next(names), random.random() < 0.3
        shared, body = init._replace(name=next(names)), self.nested(bits=[step])
        row = body.emit(f"arith.muli {step}, %n2 : index")
        places = lambda env: range(8 * env[step], 8 * env[step] + 8)  # noqa: E731
        where = (2, 4), dynamic, f"[{row}, 0] [{self.sizes((2, 4), dynamic)}] [1, 1]", places
        body.elementwise(body.extract_slice(shared, where))
        body.fill(random.randrange(3))
        part = body.pick((2, 4), dynamic)
        (made,) = self.results([init])
        self.lines += [
            f"{made.name} = scf.forall ({step}) in (2) shared_outs({shared.name} = {init.name})",
            f"  -> {init.type} {{",
            *body.lines,
            "scf.forall.in_parallel {",
            f"  tensor.parallel_insert_slice {part.name} into {shared.name}{where[2]}",
            f"  : {part.type} into {init.type} }} }}",
        ]

        def meaning(env):
            env[made.name] = env[shared.name] = env[init.name]
            for env[step] in range(2):
                body.run(env)
                env[made.name] = replaced(env[made.name], places(env), env[part.name])

        self.steps.append(meaning)

    def call(self, visibility="private", size=4):
        arguments, name = self.some(), "@f" + next(names)[2:]
        parameters = [tensor._replace(name=next(names)) for tensor in arguments]
        body = Block(parameters, ["%n0", "%n1"], self.depth + 1)
        body.fill(random.randint(size // 3, size))
        given = body.fill(0, body.some(), "return")
        signature = f"{name}({declare(parameters)}, %n0: index, %n1: index, %n2: index, %n4: index)"
        text = "\n".join(body.lines)
        helpers.append(f"func.func {visibility} {signature} -> ({joined(given, 'type')}) {{\n{text}\n}}")
        made = self.results(given)
        self.lines.append(
            f"{joined(made, 'name')} = func.call {name}({joined(arguments, 'name')}, %n0, %n1, %n2, %n4) : "
            f"({joined(arguments, 'type')}, index, index, index, index) -> ({joined(given, 'type')})"
        )

        def meaning(env):
            hand_over(env, arguments, parameters)
            body.run(env)
            hand_over(env, given, made)

        self.steps.append(meaning)


def declare(tensors):
    return joined(f"{tensor.name}: {tensor.type}" for tensor in tensors)


def hand_over(env, sources, targets):
    env.update({target.name: env[source.name] for source, target in zip(sources, targets, strict=True)})


HASH = """
func.func private @expect(i32, i32, i32)
func.func @hash(%t: tensor<?xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %factor = arith.constant 31 : i32
  %size = tensor.dim %t, %c0 : tensor<?xi32>
  %hash = affine.for %i = 0 to %size iter_args(%old = %zero) -> i32 {
    %element = tensor.extract %t[%i] : tensor<?xi32>
    %scaled = arith.muli %old, %factor : i32
    %new = arith.addi %scaled, %element : i32
    affine.yield %new : i32
  }
  return %hash : i32
}"""


def make_case(seed):
    random.seed(seed)
    block = Block([], ["%n0", "%n1"], -1)
    block.lines += [f"%n{n} = arith.constant {n} : index" for n in (0, 1, 2, 4)]
    block.elementwise(block.pick((4, 4), random.random() < 0.3))
    block.call("", 12)
    block.run(env := {"%n0": 0, "%n1": 1})
    for tensor in list(block.tensors):
        flat = tensor._replace(shape=(math.prod(tensor.shape),))
        if len(tensor.shape) == 2:
            text = f"tensor.collapse_shape {tensor.name} [[0, 1]] : {tensor.type} into {flat.type}"
            flat = flat._replace(name=block.emit(text))
        cast = block.emit(f"tensor.cast {flat.name} : {flat.type} to tensor<?xi32>")
        got = block.emit(f"func.call @hash({cast}) : (tensor<?xi32>) -> i32")
        wanted = sum(element * 31**at for at, element in enumerate(reversed(env[tensor.name]))) & MASK
        constants = joined(block.emit(f"arith.constant {number} : i32") for number in (seed, wanted))
        block.lines.append(f"func.call @expect({constants}, {got}) : (i32, i32, i32) -> ()")
    return "\n".join([f"func.func @case{seed}() {{", *block.lines, "return\n}"])


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    seeds = range(first, first + count)
    cases = [make_case(seed) for seed in seeds]
    calls = [f"call @case{seed}() : () -> ()" for seed in seeds]
    print(HASH, *helpers, *cases, "func.func @run() {", *calls, "return\n}", sep="\n")
