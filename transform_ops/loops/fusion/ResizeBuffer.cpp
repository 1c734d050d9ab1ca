// The part of TemporaryBuffer.h that makes a buffer smaller.

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tenon/analysis/index/Scenario.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"
#include "tenon/transform_ops/loops/common/FormEmitter.h"
#include "tenon/transform_ops/loops/fusion/TemporaryBuffer.h"

using namespace mlir;

namespace tenon {

/// A dynamic size becomes static only up to this, as it may have been less.
constexpr int64_t maxFixedSize = 4096;

/// Whether an access does the same in a smaller buffer that holds its elements.
static bool ignoresBufferSize(Operation *op, const AccessedElements &elements,
                              IndexAlgebra &algebra) {
  VectorType vector = Subscripts::of(op)->vector;
  auto transfer = dyn_cast<VectorTransferOpInterface>(op);
  if (op->hasAttr("alignment") || (vector ? vector.isScalable() : !!transfer))
    return false;
  if (!vector || (transfer && !transfer.hasOutOfBoundsDim()))
    return true;

  Scenario scenario(algebra);
  Scenario::Execution now = scenario.addExecution(op);
  scenario.requireReached(now, op);
  ArrayRef<int64_t> shape =
      cast<MemRefType>(elements.base.getType()).getShape();
  for (auto [subscript, size] : llvm::zip(elements.subscripts, shape)) {
    std::optional<IndexInterval> lanes = getInterval(
        subscript, elements.limits, algebra, [](Value) { return false; });
    if (!lanes || (lanes->low != lanes->high &&
                   (ShapedType::isDynamic(size) ||
                    scenario.allowsNegative(scenario.at(now, lanes->low)) ||
                    scenario.allowsNegative(
                        scenario.at(now, LinearForm(size - 1) - lanes->high)))))
      return false;
  }
  return true;
}

using Window = TemporaryBuffer::Window;

/// The new subscript, before a ring takes it modulo its size.
static LinearForm locate(const LinearForm &subscript, const Window &window) {
  if (window.origin)
    return subscript - *window.origin;
  return window.size == 1 ? 0 : subscript;
}

static void moveIntoWindows(Operation *op,
                            const TemporaryBuffer::Windows &windows,
                            IndexAlgebra &algebra, RewriterBase &rewriter) {
  Subscripts given = *Subscripts::of(op);
  SmallVector<LinearForm, 2> forms = getForms(given, algebra);
  rewriter.setInsertionPoint(
      isa<vector::MaskOp>(op->getParentOp()) ? op->getParentOp() : op);
  FormEmitter emitter{rewriter, op->getLoc(), algebra};
  SmallVector<Value> operands(given.operands);
  AffineMap map = given.map;
  if (map) {
    operands.truncate(map.getNumDims());
    SmallVector<AffineExpr> results(map.getResults());
    for (auto [result, form, window] : llvm::zip(results, forms, windows)) {
      if (window)
        result = emitter.toExpr(locate(form, *window), operands);
      if (window && !window->origin)
        result = result % window->size;
    }
    map = AffineMap::get(operands.size(), map.getNumSymbols(), results,
                         map.getContext());
    llvm::append_range(operands, given.operands.take_back(map.getNumSymbols()));
    affine::canonicalizeMapAndOperands(&map, &operands);
  } else {
    for (auto [operand, form, window] : llvm::zip(operands, forms, windows)) {
      if (window && (window->origin || window->size == 1))
        operand = emitter.toValue(locate(form, *window), /*isAffine=*/false);
      else if (window)
        operand = arith::RemUIOp::create(
            rewriter, op->getLoc(), operand,
            emitter.toValue(window->size, /*isAffine=*/false));
    }
  }
  rewriter.modifyOpInPlace(op, [&] {
    op->setOperands(given.memref->getOperandNumber() + 1, given.operands.size(),
                    operands);
    if (map)
      op->setAttr("map", AffineMapAttr::get(map));
  });
}

template <typename AllocT>
static void resizeAlloc(AllocT alloc, ArrayRef<int64_t> shape,
                        ArrayRef<Operation *> measurements,
                        RewriterBase &rewriter) {
  MemRefType type = alloc.getType();
  auto getDynamicSize = [&](unsigned dim) {
    return alloc.getDynamicSizes()[type.getDynamicDimIndex(dim)];
  };
  for (Operation *op : measurements) {
    int64_t dim = *cast<memref::DimOp>(op).getConstantIndex();
    rewriter.setInsertionPoint(op);
    rewriter.replaceOp(
        op, type.isDynamicDim(dim)
                ? getDynamicSize(dim)
                : arith::ConstantIndexOp::create(rewriter, op->getLoc(),
                                                 type.getDimSize(dim))
                      .getResult());
  }
  SmallVector<Value> sizes;
  for (auto [dim, size] : llvm::enumerate(shape))
    if (ShapedType::isDynamic(size))
      sizes.push_back(getDynamicSize(dim));
  rewriter.modifyOpInPlace(alloc, [&] {
    alloc.getDynamicSizesMutable().assign(sizes);
    alloc.getResult().setType(type.clone(shape));
  });
}

std::optional<IndexInterval>
TemporaryBuffer::findExtent(Operation *loop, unsigned dim,
                            IndexAlgebra &algebra) const {
  std::optional<IndexInterval> extent;
  for (const Access &access : accesses) {
    AccessedElements elements = AccessedElements::of(access, algebra);
    std::optional<IndexInterval> part = getInterval(
        elements.subscripts[dim], elements.limits, algebra,
        [&](Value value) { return variesInIteration(value, loop); });
    if (!part || (extent && !extent->join(*part)))
      return std::nullopt;
    if (!extent)
      extent = part;
  }
  return extent;
}

bool TemporaryBuffer::canResizeIn(Operation *loop,
                                  IndexAlgebra &algebra) const {
  // Runs of the loop that may overlap in time need their own elements.
  for (Operation *op = loop->getParentOp(); !op->isAncestor(alloc);
       op = op->getParentOp())
    if (!isa<ForLoopOpInterface, affine::AffineIfOp, scf::IfOp,
             scf::IndexSwitchOp, scf::WhileOp, scf::ExecuteRegionOp,
             memref::AllocaScopeOp>(op))
      return false;
  return isResizable && !accesses.empty() &&
         llvm::all_of(accesses, [&](const Access &access) {
           return loop->isAncestor(access.op) &&
                  ignoresBufferSize(access.op,
                                    AccessedElements::of(access, algebra),
                                    algebra);
         });
}

bool TemporaryBuffer::shrinksTo(const Window &window, unsigned dim,
                                IndexAlgebra &algebra) const {
  int64_t size = getType().getDimSize(dim);
  return window.size > 0 &&
         window.size < (ShapedType::isDynamic(size) ? maxFixedSize : size) &&
         llvm::all_of(
             accesses,
             [&](const Access &access) {
               Subscripts given = *Subscripts::of(access.op);
               return canEmit(locate(getForms(given, algebra)[dim], window),
                              algebra, /*isAffine=*/!!given.map);
             });
}

void TemporaryBuffer::resize(const Windows &windows, IndexAlgebra &algebra,
                             RewriterBase &rewriter) {
  SmallVector<int64_t> shape(getType().getShape());
  for (auto [size, window] : llvm::zip(shape, windows))
    if (window)
      size = window->size;
  for (const Access &access : accesses)
    moveIntoWindows(access.op, windows, algebra, rewriter);
  if (auto heap = dyn_cast<memref::AllocOp>(alloc))
    resizeAlloc(heap, shape, measurements, rewriter);
  else
    resizeAlloc(cast<memref::AllocaOp>(alloc), shape, measurements, rewriter);
}

void TemporaryBuffer::shrinkToIteration(Operation *loop, IndexAlgebra &algebra,
                                        RewriterBase &rewriter) {
  if (!canResizeIn(loop, algebra))
    return;
  Windows windows(getType().getRank());
  for (unsigned dim = 0; dim < windows.size(); ++dim) {
    std::optional<IndexInterval> extent = findExtent(loop, dim, algebra);
    if (!extent)
      continue;
    Window window{(extent->high - extent->low + 1).getConstant().value_or(0),
                  extent->low};
    if (shrinksTo(window, dim, algebra))
      windows[dim] = window;
  }
  if (llvm::any_of(windows, [](auto &window) { return window.has_value(); }))
    resize(windows, algebra, rewriter);
}

} // namespace tenon
