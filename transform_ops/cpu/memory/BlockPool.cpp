#include "tenon/transform_ops/cpu/memory/BlockPool.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;

namespace tenon {

/// The pool has 1024 slots. A slot's row of `$_state` is a cache line that
/// holds whether it is lent out and the size of its block. Whoever sets the
/// first owns the rest, so no caller ever waits for another.
///
/// A function searches from slot 0, so it uses as few blocks as it can. A
/// parallel loop's iteration starts at a slot that it derives from the address
/// of its stack, where it finds the block that is still in its core's cache.
constexpr StringLiteral poolSource = R"mlir(
memref.global "private" @$_state : memref<1024x8xi64> = dense<0> {alignment = 64}
memref.global "private" @$_blocks : memref<1024xmemref<?xi8>> = uninitialized

func.func private @$_claim(%slot: index) -> i1 attributes {llvm.linkage = #llvm.linkage<internal>} {
  %lent = arith.constant 0 : index
  %yes = arith.constant 1 : i64
  %state = memref.get_global @$_state : memref<1024x8xi64>
  %was = memref.atomic_rmw assign %yes, %state[%slot, %lent] : (i64, memref<1024x8xi64>) -> i64
  %claimed = arith.cmpi ne, %was, %yes : i64
  return %claimed : i1
}

func.func private @$_empty(%slot: index) attributes {llvm.linkage = #llvm.linkage<internal>} {
  %size = arith.constant 1 : index
  %none = arith.constant 0 : i64
  %state = memref.get_global @$_state : memref<1024x8xi64>
  %blocks = memref.get_global @$_blocks : memref<1024xmemref<?xi8>>
  %held = memref.load %state[%slot, %size] : memref<1024x8xi64>
  %has_block = arith.cmpi ne, %held, %none : i64
  scf.if %has_block {
    %block = memref.load %blocks[%slot] : memref<1024xmemref<?xi8>>
    memref.dealloc %block : memref<?xi8>
    memref.store %none, %state[%slot, %size] : memref<1024x8xi64>
  }
  return
}

func.func private @$_borrow(%bytes: index, %per_thread: i1) -> (memref<?xi8>, index)
    attributes {llvm.linkage = #llvm.linkage<internal>, passthrough = ["noinline"]} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %c256 = arith.constant 256 : index
  %prime = arith.constant 509 : index
  %slots = arith.constant 1024 : index
  %true = arith.constant true
  %local = memref.alloca() : memref<i8>
  %address = memref.extract_aligned_pointer_as_index %local : memref<i8> -> index
  %stack = arith.shrui %address, %c16 : index
  %hash = arith.remui %stack, %prime : index
  %own = arith.addi %hash, %c256 : index
  %first = arith.select %per_thread, %own, %c0 : index
  %slot = scf.while (%next = %first) : (index) -> index {
    %past = arith.cmpi eq, %next, %slots : index
    %done = scf.if %past -> i1 {
      scf.yield %true : i1
    } else {
      %claimed = func.call @$_claim(%next) : (index) -> i1
      scf.yield %claimed : i1
    }
    %again = arith.xori %done, %true : i1
    scf.condition(%again) %next : index
  } do {
  ^bb0(%taken: index):
    %after = arith.addi %taken, %c1 : index
    scf.yield %after : index
  }
  %all_lent = arith.cmpi eq, %slot, %slots : index
  %result = scf.if %all_lent -> memref<?xi8> {
    %block = memref.alloc(%bytes) {alignment = 64} : memref<?xi8>
    scf.yield %block : memref<?xi8>
  } else {
    %state = memref.get_global @$_state : memref<1024x8xi64>
    %blocks = memref.get_global @$_blocks : memref<1024xmemref<?xi8>>
    %stored = memref.load %state[%slot, %c1] : memref<1024x8xi64>
    %held = arith.index_castui %stored : i64 to index
    %needed = arith.maxui %bytes, %c1 : index
    %too_small = arith.cmpi ult, %held, %needed : index
    scf.if %too_small {
      // Sizes that creep up from call to call must not get a new block each time.
      %half = arith.shrui %held, %c1 : index
      %grown = arith.addi %held, %half : index
      %size = arith.maxui %needed, %grown : index
      func.call @$_empty(%slot) : (index) -> ()
      %block = memref.alloc(%size) {alignment = 64} : memref<?xi8>
      memref.store %block, %blocks[%slot] : memref<1024xmemref<?xi8>>
      %to_store = arith.index_castui %size : index to i64
      memref.store %to_store, %state[%slot, %c1] : memref<1024x8xi64>
    }
    %block = memref.load %blocks[%slot] : memref<1024xmemref<?xi8>>
    scf.yield %block : memref<?xi8>
  }
  return %result, %slot : memref<?xi8>, index
}

func.func private @$_give_back(%block: memref<?xi8>, %slot: index)
    attributes {llvm.linkage = #llvm.linkage<internal>, passthrough = ["noinline"]} {
  %lent = arith.constant 0 : index
  %slots = arith.constant 1024 : index
  %no = arith.constant 0 : i64
  %has_no_slot = arith.cmpi eq, %slot, %slots : index
  scf.if %has_no_slot {
    memref.dealloc %block : memref<?xi8>
  } else {
    %state = memref.get_global @$_state : memref<1024x8xi64>
    memref.atomic_rmw assign %no, %state[%slot, %lent] : (i64, memref<1024x8xi64>) -> i64
  }
  return
}

// A block that a thread still uses when the process exits is left alone.
func.func private @$_drain() attributes {llvm.linkage = #llvm.linkage<internal>} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %slots = arith.constant 1024 : index
  scf.for %slot = %c0 to %slots step %c1 {
    %claimed = func.call @$_claim(%slot) : (index) -> i1
    scf.if %claimed {
      func.call @$_empty(%slot) : (index) -> ()
    }
  }
  return
}

llvm.func internal @$_unload() attributes {sym_visibility = "private"} {
  func.call @$_drain() : () -> ()
  llvm.return
}
llvm.mlir.global_dtors dtors = [@$_unload], priorities = [65535 : i32], data = [#llvm.zero]
)mlir";

/// A prefix that no symbol of `module` has.
static std::string choosePrefix(ModuleOp module) {
  std::string prefix = "tenon_pool";
  auto clashes = [&](Operation &op) {
    auto name = op.getAttrOfType<StringAttr>(SymbolTable::getSymbolAttrName());
    return name && name.getValue().starts_with(prefix);
  };
  while (llvm::any_of(*module.getBody(), clashes))
    prefix += "0";
  return prefix;
}

BlockPool::BlockPool(OpBuilder &builder, ModuleOp module) {
  std::string prefix = choosePrefix(module);
  std::string source = llvm::join(llvm::split(poolSource, '$'), prefix);
  Block parsed;
  (void)parseSourceString(
      source, &parsed,
      ParserConfig(module.getContext(), /*verifyAfterParse=*/false), prefix);

  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToEnd(module.getBody());
  for (Operation &op : parsed) {
    auto function = dyn_cast<func::FuncOp>(builder.clone(op));
    if (function && function.getName().ends_with("_borrow"))
      borrowFunction = function;
    if (function && function.getName().ends_with("_give_back"))
      giveBackFunction = function;
  }
}

func::CallOp BlockPool::borrow(OpBuilder &builder, Location location,
                               Value bytes, bool perThread) const {
  Value flag = arith::ConstantIntOp::create(builder, location, perThread, 1);
  return func::CallOp::create(builder, location, borrowFunction,
                              ValueRange{bytes, flag});
}

void BlockPool::giveBack(OpBuilder &builder, func::CallOp loan) const {
  func::CallOp::create(builder, loan.getLoc(), giveBackFunction,
                       loan.getResults());
}

} // namespace tenon
