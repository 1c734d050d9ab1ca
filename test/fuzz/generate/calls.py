"""Calls of functions that compute, write memory, recurse, or have their address taken."""

from generate import branches, memory, scalars
from generate.aliases import ROW, row
from generate.builder import Buffer, Builder, Index, Scope, Statement

CALLEE_TYPE = f"({ROW}, index, i32, i1, f32) -> i32"
EFFECTFUL: dict[Statement, float] = {
    scalars.integer: 3,
    scalars.real: 1,
    scalars.division: 1,
    branches.conditional: 1,
    memory.load: 1,
    memory.store: 1,
    memory.global_buffer: 1,
}
PURE: dict[Statement, float] = {
    scalars.integer: 3,
    scalars.select: 1,
    scalars.division: 1,
    scalars.index_as_data: 1,
}


def invoke(b: Builder, callee: str, count: str) -> str:
    buffer = row(b)
    scalar = [
        b.constant(b.rng.choice([0, 1]), type) if b.chance(0.3) else b.value(type) for type in ("i32", "i1")
    ]
    arguments = ", ".join([buffer.name, count, *scalar, b.value("f32")])
    if b.chance(0.1):
        pointer = b.emit(f"func.constant @{callee} : {CALLEE_TYPE}")
        return b.define(f"func.call_indirect {pointer}({arguments}) : {CALLEE_TYPE}", "i32")
    return b.define(f"func.call @{callee}({arguments}) : {CALLEE_TYPE}", "i32")


def recurse(b: Builder, callee: str) -> None:
    """Counts %n down, or jumps to a constant below it."""
    more = b.emit(f"arith.cmpi sgt, %n, {b.constant(1)} : index")
    [result] = b.open_op(["i32"], f"scf.if {more} -> (i32) {{")
    with b.block():
        count = b.constant(1) if b.chance(0.3) else b.emit(f"arith.subi %n, {b.constant(1)} : index")
        b.add(f"scf.yield {invoke(b, callee, count)} : i32")
    b.add("} else {\nscf.yield %x : i32\n}")
    b.offer(result, "i32")


def define_callee(caller: Builder, name: str) -> None:
    values: dict[str, tuple[str, ...]] = {"i32": ("%x",), "i1": ("%p",), "f32": ("%z",)}
    scope = Scope(values, (Index("%n", 0, 8, "symbol"),), (Buffer("%a", (24,), "i32", ROW),), depth=1)
    b = Builder(caller.rng, scope, caller.rng.choice([EFFECTFUL, PURE]))
    b.definitions = caller.definitions
    b.statements(b.rng.randint(2, 3))
    if b.chance(0.25):
        recurse(b, name)
    branches.finish_block(b, "return", ["i32"])
    visibility = "private " if b.chance(0.8) else ""
    head = f"func.func {visibility}@{name}(%a: {ROW}, %n: index, %x: i32, %p: i1, %z: f32) -> i32"
    caller.definitions[name] = b.function(head)


def call(b: Builder) -> None:
    callee = b.rng.choice(["helper", "helper", "helper_0"])
    if callee not in b.definitions:
        define_callee(b, callee)
    fitting = [index.name for index in b.scope.indices if index.low >= 0 and index.high <= 8]
    invoke(b, callee, b.recent(fitting) if fitting and b.chance(0.5) else b.constant(b.rng.choice([0, 2, 8])))
