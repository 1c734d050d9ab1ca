// What each linalg op means, as loops.

#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tenon/tools/reference/OutOfPlace.h"

using namespace mlir;

namespace tenon::tools {

/// Returns a parallel loop that indexes only the last dimension of operands.
static std::optional<unsigned> findRowLoop(linalg::LinalgOp op) {
  if (!op.hasPureTensorSemantics() || op.getNumDpsInits() != 1 ||
      !llvm::all_of(*op.getBlock(),
                    [](Operation &op) { return isMemoryEffectFree(&op); }))
    return std::nullopt;
  AffineMap output = op.getIndexingMapsArray().back();
  if (output.getNumResults() == 0 || !output.isProjectedPermutation())
    return std::nullopt;
  unsigned loop = output.getDimPosition(output.getNumResults() - 1);
  for (AffineMap map : op.getIndexingMapsArray())
    for (unsigned dim = 0; dim + 1 < map.getNumResults(); ++dim)
      if (map.getResult(dim).isFunctionOfDim(loop))
        return std::nullopt;
  return loop;
}

/// As written, a large matmul misses the cache on every step, so a loop that
/// walks along rows goes innermost. Each element still gets the same operations
/// in the same order.
static SmallVector<int64_t> orderLoops(linalg::LinalgOp op) {
  auto order = llvm::to_vector(llvm::seq<int64_t>(op.getNumLoops()));
  if (std::optional<unsigned> loop = findRowLoop(op))
    std::rotate(&order[*loop], &order[*loop] + 1, order.end());
  return order;
}

static Indices buildLoopNest(linalg::LinalgOp op, Operands &operands,
                             ArrayBuilder &builder) {
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  Indices buffers, results, sizes(op.getNumLoops());
  for (auto [operand, map] : llvm::zip(op->getOpOperands(), maps)) {
    bool isResult =
        op.isDpsInit(&operand) && isa<TensorType>(operand.get().getType());
    buffers.push_back(isResult
                          ? results.emplace_back(operands.take(operand.get()))
                          : operands.read(operand.get()));
    if (isa<MemRefType>(buffers.back().getType()))
      for (auto [index, size] :
           llvm::zip(map.getResults(), builder.sizesOf(buffers.back())))
        if (auto loop = dyn_cast<AffineDimExpr>(index))
          sizes[loop.getPosition()] = size;
  }

  SmallVector<int64_t> order = orderLoops(op);
  builder.forEach(applyPermutation(sizes, order), [&](Indices at) {
    applyPermutationToVector(at, invertPermutationVector(order));
    op.getBlock()->walk([&](linalg::IndexOp index) {
      index.replaceAllUsesWith(at[index.getDim()]);
      index.erase();
    });
    SmallVector<Indices> places;
    for (AffineMap map : maps)
      places.emplace_back(
          *affine::expandAffineMap(builder, op.getLoc(), map, at));
    Indices elements;
    for (auto [argument, buffer, place] :
         llvm::zip(op.getBlock()->getArguments(), buffers, places))
      elements.push_back(isa<MemRefType>(buffer.getType()) &&
                                 !argument.use_empty()
                             ? builder.load(buffer, place)
                             : buffer);
    size_t init = op.getNumDpsInputs();
    for (Value yielded : builder.splice(*op.getBlock(), elements)) {
      builder.store(yielded, buffers[init], places[init]);
      ++init;
    }
  });
  return results;
}

/// Visits each element of the packed buffer. `inside` builds what happens if
/// the plain buffer has it too, and `outside` if it is padding.
template <typename PackOrUnpack>
static void forEachPacked(PackOrUnpack op, Value packed, Value plain,
                          ArrayBuilder &builder,
                          function_ref<void(Indices, Indices)> inside,
                          function_ref<void(Indices)> outside) {
  Indices tiles = builder.indices(op.getMixedTiles());
  Indices plainSizes = builder.sizesOf(plain);
  builder.forEach(builder.sizesOf(packed), [&](Indices at) {
    Indices inPlain(ArrayRef(at).take_front(plainSizes.size()));
    for (auto [outer, dim] : llvm::enumerate(op.getOuterDimsPerm()))
      inPlain[dim] = at[outer];
    Value isInside = arith::ConstantIntOp::create(builder, 1, 1);
    for (auto [tile, dim] : llvm::enumerate(op.getInnerDimsPos())) {
      inPlain[dim] = builder.advance(at[plainSizes.size() + tile], inPlain[dim],
                                     tiles[tile]);
      isInside = arith::AndIOp::create(
          builder, isInside,
          arith::CmpIOp::create(builder, arith::CmpIPredicate::slt,
                                inPlain[dim], plainSizes[dim]));
    }
    auto choice = scf::IfOp::create(builder, isInside, /*withElseRegion=*/true);
    builder.setInsertionPointToStart(choice.thenBlock());
    inside(at, inPlain);
    builder.setInsertionPointToStart(choice.elseBlock());
    outside(at);
  });
}

std::optional<Indices> buildLinalgOp(Operation *op, Operands &operands,
                                     ArrayBuilder &builder) {
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    return buildLoopNest(structured, operands, builder);
  if (!isa<linalg::PackOp, linalg::UnPackOp>(op))
    return std::nullopt;

  Value source = operands.read(op->getOperand(0));
  Value result = operands.take(op->getOperand(1));
  if (auto pack = dyn_cast<linalg::PackOp>(op))
    forEachPacked(
        pack, result, source, builder,
        [&](Indices inPacked, Indices inPlain) {
          builder.store(builder.load(source, inPlain), result, inPacked);
        },
        [&](Indices inPacked) {
          if (Value padding = pack.getPaddingValue())
            builder.store(padding, result, inPacked);
        });
  else
    forEachPacked(
        cast<linalg::UnPackOp>(op), source, result, builder,
        [&](Indices inPacked, Indices inPlain) {
          builder.store(builder.load(source, inPacked), result, inPlain);
        },
        [](Indices) {});
  return Indices(op->getNumResults(), result);
}

} // namespace tenon::tools
