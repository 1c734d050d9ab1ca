"""Nests whose order can change: triangles, skewed ranges and tiles, over grids that they update in place."""

from collections.abc import Callable, Sequence

from generate import memory, scalars, wrapping
from generate.builder import Buffer, Builder, Index, memref
from generate.loops import Body, carrying_loop
from generate.subscripts import Subscript, fit

SIDE = 40
GRID = memref([SIDE, SIDE], "i32")


def over_grid(body: str) -> str:
    """A `while` loop, so that no aim takes it. The body turns %sum into %next."""
    return f"""%zero = arith.constant 0 : index
        %one = arith.constant 1 : index
        %side = arith.constant {SIDE} : index
        %end = arith.constant {SIDE * SIDE} : index
        %prime = arith.constant 16777619 : i32
        %last:2 = scf.while (%i = %zero, %s = %seed) : (index, i32) -> (index, i32) {{
        %more = arith.cmpi slt, %i, %end : index
        scf.condition(%more) %i, %s : index, i32
        }} do {{
        ^bb0(%at: index, %sum: i32):
        %row = arith.divui %at, %side : index
        %column = arith.remui %at, %side : index
        %mixed = arith.muli %sum, %prime : i32
        {body}
        %after = arith.addi %at, %one : index
        scf.yield %after, %next : index, i32
        }}
        return %last#1 : i32"""


HELPERS = {
    "scramble": f"%next = arith.addi %mixed, %prime : i32\nmemref.store %next, %grid[%row, %column] : {GRID}",
    "digest": f"%value = memref.load %grid[%row, %column] : {GRID}\n%next = arith.addi %mixed, %value : i32",
}


def call(b: Builder, name: str, grid: Buffer) -> str:
    head = f"func.func private @{name}(%grid: {GRID}, %seed: i32) -> i32"
    b.definitions[name] = f"{head} {{\n{over_grid(HELPERS[name])}\n}}"
    return b.emit(f"func.call @{name}({grid.name}, %x) : ({GRID}, i32) -> i32")


def with_grids(b: Builder, count: int, body: Callable[[Sequence[Buffer]], None]) -> None:
    grids = [memory.allocate(b, (SIDE, SIDE), "i32") for _ in range(count)]
    for grid in grids:
        call(b, "scramble", grid)
    body(grids)
    for grid in grids:
        b.observe(call(b, "digest", grid), "i32")


def some_bound(b: Builder, constants: Sequence[int], slope: float) -> Subscript:
    """A constant, a symbol, or with probability `slope` a form of an outer loop's variable."""
    outer = b.induction_variables()
    if outer and b.chance(slope):
        terms = ((b.rng.choice(outer), b.rng.choice([1, 1, 1, 1, -1, 2])),)
        offset = b.rng.choice([0, 0, 1, 3]) + 6 * (terms[0][1] < 0)
        halves = terms[0][0].low >= 0 and terms[0][1] > 0 and b.chance(0.15)
        return Subscript(terms, offset, ("floordiv", 2) if halves else None)
    if b.chance(0.35):
        symbol = b.rng.choice([index for index in b.scope.indices if index.name in ("%n", "%k")])
        return Subscript(((symbol, 1),), b.rng.choice([0, 0, 1, -1]) + min(constants))
    return Subscript((), b.rng.choice(constants))


def extent(bound: Subscript) -> tuple[int, int]:
    low, high = bound.bounds()
    return (low // 2, high // 2) if bound.wrap else (low, high)


def affine_bound(word: str, bounds: Sequence[Subscript]) -> str:
    indices = list({index.name: None for bound in bounds for index, _ in bound.terms})
    results = [bound.spell([f"d{indices.index(index.name)}" for index, _ in bound.terms]) for bound in bounds]
    dims = ", ".join(f"d{at}" for at in range(len(indices)))
    return f"{word} affine_map<({dims}) -> ({', '.join(results)})>({', '.join(indices)})"


def scf_bound(b: Builder, word: str, bounds: Sequence[Subscript]) -> str:
    value, *others = (bound.compute(b) for bound in bounds)
    return b.emit(f"arith.{word}si {value}, {others[0]} : index") if others else value


def linear_loop(b: Builder, types: Sequence[str], body: Body, slope: float = 0.3) -> None:
    step = b.rng.choice([1, 1, 1, 1, 1, 2, 3])
    lower = [some_bound(b, [0, 0, 1, -2], slope) if b.chance(0.5) else Subscript((), 0)]
    lower += [Subscript((), 1)] * (step == 1 and b.chance(0.1))
    upper = [some_bound(b, [3, 5, 8, 9], slope) for _ in range(b.rng.choice([1, 1, 1, 2]))]
    low = max(extent(bound)[0] for bound in lower)
    high = max(low, min(extent(bound)[1] for bound in upper) - 1)
    name, suffix = b.fresh(), ""
    is_affine = all(bound.is_affine() for bound in lower + upper) and b.chance(b.affinity)
    if is_affine:
        head = f"affine.for {name} = {affine_bound('max', lower)} to {affine_bound('min', upper)} step {step}"
    else:
        limits = [scf_bound(b, "max", lower), scf_bound(b, "min", upper), b.constant(step)]
        if b.chance(0.15):
            limits, suffix = [b.emit(f"arith.index_cast {x} : index to i32") for x in limits], ": i32"
        head = "scf.for {} = {} to {} step {}".format(name, *limits)

    def start() -> None:
        index = b.emit(f"arith.index_cast {name} : i32 to index") if suffix else name
        b.know(Index(index, low, high, "dim" if is_affine else None))
        b.scope.loops += (index,)

    carrying_loop(b, head, suffix, types, start, body, reduces=True)


def nest(b: Builder, depth: int, body: Body, types: Sequence[str] = (), slope: float = 0.3) -> None:
    if depth == 0:
        return body()
    linear_loop(b, types, lambda: nest(b, depth - 1, body, types, slope), slope)


def in_grid(b: Builder, subscript: Subscript) -> Subscript:
    low, high = subscript.bounds()
    return subscript if low >= 0 and high < SIDE else fit(b, Subscript(subscript.terms), SIDE)


def element(b: Builder, indices: Sequence[Index | None], shake: float) -> list[Subscript]:
    """All subscripts start from about one place in the grid, so that those of one nest meet."""
    offsets = [6 + (b.rng.choice([-1, 1, 2]) if b.chance(shake) else 0) for _ in indices]
    pairs = zip(indices, offsets, strict=True)
    return [in_grid(b, Subscript(((index, 1),) if index else (), offset)) for index, offset in pairs]


def some_indices(b: Builder) -> list[Index | None]:
    loops: list[Index | None] = [None, *b.induction_variables()]
    return loops[-2:] if b.chance(0.75) else b.rng.choices(loops, k=2)


def statement(b: Builder, grids: Sequence[Buffer]) -> None:
    for _ in range(b.rng.choice([1, 1, 2])):
        memory.read(b, b.rng.choice(grids), element(b, some_indices(b), 0.3))
    if b.chance(0.3):
        scalars.index_as_data(b)
    b.define(f"arith.muli {b.gather('i32')}, {b.constant(3, 'i32')} : i32", "i32")
    memory.write(b, b.rng.choice(grids), element(b, some_indices(b), 0.05))


def guarded(b: Builder, body: Body) -> None:
    index = b.rng.choice(b.induction_variables())
    predicate, limit = b.rng.choice(["sge", "slt", "sgt", "sle", "eq"]), some_bound(b, [1, 2, 4], 0.2)
    b.add(f"scf.if {b.emit(f'arith.cmpi {predicate}, {index.name}, {limit.compute(b)} : index')} {{")
    with b.block():
        body()
    b.add("}")


def statements(b: Builder, grids: Sequence[Buffer], depth: int) -> None:
    """Mostly a perfect nest, but any level may have more in it."""
    for position in b.rng.sample(range(3), b.rng.choice([1, 1, 1, 2, 2, 3]) if b.scope.loops else 1):
        is_first = position == 0 or not b.scope.loops or b.chance(0.5)
        if depth and is_first:
            linear_loop(b, [], lambda: statements(b, grids, depth - 1))
        elif b.chance(0.15):
            guarded(b, lambda: statement(b, grids))
        else:
            statement(b, grids)


def updating_nest(b: Builder) -> None:
    with_grids(b, b.rng.choice([1, 2, 3]), lambda grids: statements(b, grids, b.rng.choice([2, 2, 3])))


def perfect_nest(b: Builder) -> None:
    def body(grids: Sequence[Buffer]) -> None:
        nest(b, b.rng.choice([2, 2, 3]), lambda: statement(b, grids))

    with_grids(b, b.rng.choice([1, 2, 2]), body)


def summing_nest(b: Builder) -> None:
    def body(grids: Sequence[Buffer]) -> None:
        def read() -> None:
            memory.read(b, grids[0], element(b, some_indices(b), 0.3))

        nest(b, 2, read, ["i32"] * b.rng.choice([1, 2]))

    with_grids(b, 1, body)


def product(b: Builder) -> None:
    """Three loops in any order. An operand may be the result, as in Floyd-Warshall."""

    def body(grids: Sequence[Buffer]) -> None:
        def update() -> None:
            row, column, depth = b.rng.sample(b.induction_variables(), 3)
            factors = []
            for indices in ([row, depth], [depth, column]):
                operand = b.rng.choice([grids[0], grids[1], grids[1], grids[1]])
                memory.read(b, operand, element(b, b.rng.sample(indices, 2), 0.1))
                factor = b.gather("i32")
                factors.append(b.emit(f"arith.addi {factor}, %y : i32") if b.chance(0.3) else factor)
            b.define(f"arith.muli {', '.join(factors)} : i32", "i32")
            memory.read(b, grids[0], element(b, [row, column], 0))
            memory.write(b, grids[0], element(b, [row, column], 0))

        nest(b, 3, update, slope=0.2)

    with_grids(b, 2, body)


def shared_element(b: Builder) -> None:
    """Each iteration reads an element that one of them writes, or its mirror image."""

    def body(grids: Sequence[Buffer]) -> None:
        def update() -> None:
            outer, inner = b.induction_variables()
            mirror = in_grid(b, Subscript(((inner, -1),), 12))
            row, _ = at = element(b, [outer, inner], 0)
            for _ in range(b.rng.choice([1, 1, 1, 2])):
                shared = element(b, [b.rng.choice([outer, None])], 0.3)[0]
                memory.read(b, grids[0], [row, b.rng.choice([shared, shared, mirror])])
            memory.read(b, grids[0], at)
            memory.write(b, grids[0], at)

        nest(b, 2, update)

    with_grids(b, 1, body)


def nest_at_the_end(b: Builder) -> None:
    """Sums of its bounds overflow."""

    def body(grids: Sequence[Buffer]) -> None:
        lower, name = wrapping.near_greatest(b), b.fresh()
        upper = b.emit(f"arith.addi {lower}, {b.constant(b.rng.randint(1, 6))} : index")

        def start() -> None:
            offset = b.know(Index(b.emit(f"arith.subi {name}, {lower} : index"), 0, 5))
            b.scope.loops += (offset.name,)

        head = f"scf.for {name} = {lower} to {upper} step {b.constant(1)}"
        carrying_loop(b, head, "", [], start, lambda: nest(b, 1, lambda: statement(b, grids)), reduces=True)

    with_grids(b, 2, body)
