"""Loops: empty, odd, narrow, unsigned, triangular, parallel, and with carried values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from generate import memory, scalars
from generate.branches import MAX_DEPTH, conditional, rely_on_guard, switch
from generate.builder import Builder, Index
from generate.subscripts import Subscript

Body = Callable[[], None]
REDUCTIONS = {"i32": ["addi", "addi", "muli", "maxsi", "xori", "subi"], "f32": ["addf", "mulf"]}


@dataclass(frozen=True)
class Range:
    """Bounds are constants or indices. With a `cap`, the upper one is the lesser of the two."""

    lower: int | Index
    upper: int | Index
    step: int = 1
    cap: int | None = None

    def extent(self) -> tuple[int, int]:
        low = self.lower.low if isinstance(self.lower, Index) else self.lower
        high = self.upper.high if isinstance(self.upper, Index) else self.upper
        high = high if self.cap is None else min(high, self.cap)
        if isinstance(self.lower, int):
            return low, low + max(0, high - 1 - low) // self.step * self.step
        return low, max(low, high - 1)

    def is_affine(self) -> bool:
        return all(isinstance(bound, int) or bound.role for bound in (self.lower, self.upper))


def some_range(b: Builder) -> Range:
    lower: int | Index = b.index() if b.chance(0.12) else b.rng.choice([0, 0, 0, 0, 0, 1, 2, -2])
    sizes = [0, 1, 2, 3, 4, 5, 7, 8, 8, 9] + ([] if b.scope.loops else [13, 22])
    upper: int | Index = b.index() if b.chance(0.4) else b.rng.choice(sizes)
    cap = b.rng.randint(3, 7) if isinstance(upper, Index) and b.chance(0.2) else None
    return Range(lower, upper, b.rng.choice([1, 1, 1, 1, 1, 2, 3]), cap)


def affine_bound(bound: int | Index, cap: int | None = None) -> str:
    if isinstance(bound, int):
        return str(bound)
    results = "x" if cap is None else f"x, {cap}"
    map = (
        f"()[x] -> ({results})>()[{bound.name}]"
        if bound.role == "symbol"
        else f"(x) -> ({results})>({bound.name})"
    )
    return f"{'' if cap is None else 'min '}affine_map<{map}"


def scf_bounds(b: Builder, bounds: Range) -> tuple[str, str, str]:
    lower, upper = (b.constant(x) if isinstance(x, int) else x.name for x in (bounds.lower, bounds.upper))
    if bounds.cap is not None:
        upper = b.emit(f"arith.minsi {upper}, {b.constant(bounds.cap)} : index")
    step = b.constant(bounds.step)
    if not b.has_fixed_steps and b.chance(0.08):
        step = b.emit(f"arith.select %p, {step}, {b.constant(2 * bounds.step)} : index")
    return lower, upper, step


def enter(b: Builder, variable: Index, bounds: Range) -> None:
    """That the body runs says that the upper bound is above the lower."""
    if isinstance(upper := bounds.upper, Index):
        low = max(upper.low, variable.low + 1)
        b.know(replace(upper, low=low, high=max(low, upper.high)))
    b.know(variable)
    b.scope.loops += (variable.name,)


def reduce_into(b: Builder, total: str, type: str) -> str:
    operands = [total, b.gather(type)]
    return b.emit(f"arith.{b.rng.choice(REDUCTIONS[type])} {', '.join(b.rng.sample(operands, 2))} : {type}")


def carrying_loop(
    b: Builder, head: str, suffix: str, types: Sequence[str], start: Body, body: Body, reduces: bool
) -> None:
    """With `reduces`, the body sees a carried value only to accumulate into it."""
    carried = [b.fresh() for _ in types]
    inits = ", ".join(f"{name} = {b.value(type)}" for name, type in zip(carried, types, strict=True))
    results = b.open_op(
        types,
        f"{head} {f'iter_args({inits}) -> ' + '(' + ', '.join(types) + ')' if types else ''} {suffix} {{",
    )
    with b.block():
        start()
        if not reduces:
            b.offer_all(carried, types)
        body()
        pairs = zip(carried, types, strict=True)
        yielded = [reduce_into(b, name, type) if reduces else b.gather(type) for name, type in pairs]
        if len(set(types)) == 1 < len(types) and b.chance(0.3):
            yielded = b.rng.choice([[carried[1], carried[0]], [yielded[0], carried[0]]])
        b.observe_unused()
        b.terminate("affine.yield" if head.startswith("affine") else "scf.yield", yielded, types)
    b.add("}")
    b.offer_all(results, types)


def counted_loop(b: Builder, bounds: Range, types: Sequence[str], body: Body, reduces: bool = False) -> None:
    is_affine = bounds.is_affine() and b.chance(b.affinity)
    variable = Index(b.fresh(), *bounds.extent(), "dim" if is_affine else None)
    if is_affine:
        limits = (
            f"{affine_bound(bounds.lower)} to {affine_bound(bounds.upper, bounds.cap)} step {bounds.step}"
        )
    else:
        limits = "{} to {} step {}".format(*scf_bounds(b, bounds))
    head = f"{'affine' if is_affine else 'scf'}.for {variable.name} = {limits}"
    carrying_loop(b, head, "", types, lambda: enter(b, variable, bounds), body, reduces)


def any_body(b: Builder) -> None:
    if b.chance(0.25):
        rely_on_guard(b)
    b.statements(b.rng.choice([1, 2, 2, 3]))


def loop(b: Builder) -> None:
    if b.scope.depth >= MAX_DEPTH:
        return scalars.integer(b)
    counted_loop(b, some_range(b), b.result_types(), lambda: any_body(b), reduces=b.chance(0.3))


def branching_loop(b: Builder) -> None:
    def body() -> None:
        b.statements(b.rng.choice([0, 0, 1]))
        outer = b.scope.indices
        # A test of something other than the induction variable is likely invariant.
        b.scope.indices = outer[:-1] if b.chance(0.7) else outer
        b.rng.choice([conditional, conditional, conditional, switch])(b)
        b.scope.indices = outer
        b.statements(b.rng.choice([0, 1]))

    counted_loop(b, some_range(b), b.result_types(), body, reduces=b.chance(0.6))


def narrow_loop(b: Builder) -> None:
    """Runs up to the end of its type, short of overflowing in the last step."""
    if b.scope.depth >= MAX_DEPTH:
        return scalars.integer(b)
    is_unsigned = b.chance(0.5)
    least, most = (0, 255) if is_unsigned else (-128, 127)
    step = b.rng.choice([1, 3, 20, 50, 70])
    upper = most + 1 - step - b.rng.choice([0, 0, 5])
    lower = max(least, upper - b.rng.randint(0, 9 * step))
    variable, bounds = b.fresh(), [b.constant(x, "i8") for x in (lower, upper, step)]
    if b.chance(0.5):
        other = b.constant(b.rng.choice([least, max(least, upper - step - 1)]), "i8")
        bounds[1] = b.emit(f"arith.select {b.value('i1')}, {bounds[1]}, {other} : i8")
    head = "scf.for {}{} = {} to {} step {}".format("unsigned " * is_unsigned, variable, *bounds)

    def start() -> None:
        b.define(f"arith.ext{'u' if is_unsigned else 's'}i {variable} : i8 to i32", "i32")

    carrying_loop(b, head, ": i8", b.result_types(), start, lambda: any_body(b), b.chance(0.3))


def while_loop(b: Builder) -> None:
    if b.scope.depth >= MAX_DEPTH:
        return scalars.integer(b)
    bound, (count, value, next_count, next_value) = b.index(), (b.fresh() for _ in range(4))
    inits = f"{count} = {b.constant(0)}, {value} = {b.value('i32')}"
    _, result = b.open_op(["index", "i32"], f"scf.while ({inits}) : (index, i32) -> (index, i32) {{")
    with b.block():
        b.offer(value, "i32")
        b.statements(b.rng.choice([0, 1]))
        more, passed = b.emit(f"arith.cmpi slt, {count}, {bound.name} : index"), b.gather("i32")
        b.observe_unused()
        b.add(f"scf.condition({more}) {count}, {passed} : index, i32")
    b.add(f"}} do {{\n^bb0({next_count}: index, {next_value}: i32):")
    with b.block():
        enter(b, Index(next_count, *Range(0, bound).extent()), Range(0, bound))
        b.offer(next_value, "i32")
        any_body(b)
        yielded = [b.emit(f"arith.addi {next_count}, {b.constant(1)} : index"), b.gather("i32")]
        b.observe_unused()
        b.terminate("scf.yield", yielded, ["index", "i32"])
    b.add("}")
    b.offer(result, "i32")


def parallel_loop(b: Builder) -> None:
    """Each iteration writes its own element of %c, and reads only other arguments."""
    size = next(index for index in b.scope.indices if index.name == "%n")
    bounds = Range(0, size if b.chance(0.5) else b.rng.choice([0, 5, 5]))
    is_affine = b.chance(b.affinity)
    variable = Index(b.fresh(), *bounds.extent(), "dim" if is_affine else None)
    if is_affine:
        upper = bounds.upper if isinstance(bounds.upper, int) else "symbol(%n)"
        b.add(f"affine.parallel ({variable.name}) = (0) to ({upper}) {{")
    else:
        b.add("scf.parallel ({}) = ({}) to ({}) step ({}) {{".format(variable.name, *scf_bounds(b, bounds)))
    arguments = {buffer.name: buffer for buffer in b.scope.buffers}
    with b.block():
        enter(b, variable, bounds)
        memory.read(b, arguments[b.rng.choice(["%a", "%d", "%m"])])
        b.rng.choice([scalars.integer, scalars.division])(b)
        memory.write(b, arguments["%c"], [Subscript(((variable, 1),))])
    b.add("}")
