#include "tenon/analysis/memory/OverlapTest.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"

using namespace mlir;

namespace tenon {

bool isTestedMemref(Operation *op) {
  if (!isa_and_present<memref::AssumeAlignmentOp>(op))
    return false;
  auto guard = dyn_cast_if_present<scf::IfOp>(op->getParentOp());
  if (!guard || op->getBlock() != guard.thenBlock())
    return false;
  auto tested = guard->getAttrOfType<ArrayAttr>(disjointAttrName);
  return tested &&
         llvm::is_contained(tested, op->getDiscardableAttr(disjointAttrName));
}

bool wereTestedApart(Operation *a, Operation *b) {
  return a->getBlock() == b->getBlock() &&
         a->getDiscardableAttr(disjointAttrName) !=
             b->getDiscardableAttr(disjointAttrName);
}

bool staysInsideSource(Operation *op) {
  return isa_and_present<memref::SubViewOp, memref::CastOp,
                         memref::AssumeAlignmentOp, memref::ExpandShapeOp,
                         memref::CollapseShapeOp, memref::TransposeOp,
                         memref::ViewOp>(op);
}

Value getEnclosingMemref(Value memref) {
  // The bound also ends a cycle of views in unreachable code.
  constexpr unsigned maxViews = 64;
  for (unsigned count = 0; count < maxViews; ++count) {
    Operation *view = memref.getDefiningOp();
    if (!staysInsideSource(view) ||
        !isa<MemRefType>(view->getOperand(0).getType()))
      break;
    memref = view->getOperand(0);
  }
  return memref;
}

std::optional<int64_t> getElementBytes(Value memref) {
  auto type = dyn_cast<MemRefType>(memref.getType());
  if (!type || !type.isStrided())
    return std::nullopt;
  Type element = type.getElementType();
  if (element.isInteger(1))
    return 1;

  int64_t count = 1;
  if (auto complex = dyn_cast<ComplexType>(element)) {
    count = 2;
    element = complex.getElementType();
  } else if (auto vector = dyn_cast<VectorType>(element)) {
    // Targets pad other vectors in their own ways.
    count = vector.getNumElements();
    if (vector.isScalable() || !llvm::isPowerOf2_64(count))
      return std::nullopt;
    element = vector.getElementType();
  }
  if (!element.isIntOrIndexOrFloat())
    return std::nullopt;
  uint64_t bits =
      element.isIndex()
          ? DataLayout::closest(memref.getParentBlock()->getParentOp())
                .getTypeSizeInBits(element)
                .getFixedValue()
          : element.getIntOrFloatBitWidth();
  if (bits < 8 || !llvm::isPowerOf2_64(bits))
    return std::nullopt;
  return count * bits / 8;
}

bool canTestOverlap(Value a, Value b) {
  return getElementBytes(a) && getElementBytes(b) &&
         cast<MemRefType>(a.getType()).getMemorySpace() ==
             cast<MemRefType>(b.getType()).getMemorySpace();
}

bool isOverlapFallback(Operation *op, Value a, Value b) {
  for (Region *region = op->getParentRegion(); region;
       region = region->getParentRegion()) {
    auto guard = dyn_cast<scf::IfOp>(region->getParentOp());
    if (!guard || region != &guard.getElseRegion() ||
        !guard->hasAttr(disjointAttrName))
      continue;
    auto isTested = [&](Value memref) {
      return llvm::any_of(*guard.thenBlock(), [&](Operation &name) {
        return isTestedMemref(&name) &&
               getEnclosingMemref(name.getOperand(0)) == memref;
      });
    };
    if (isTested(a) && isTested(b))
      return true;
  }
  return false;
}

} // namespace tenon
