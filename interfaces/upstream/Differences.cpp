#include "tenon/interfaces/upstream/Differences.h"

#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Config/llvm-config.h"

using namespace mlir;

namespace tenon {

bool isDenseNumbers(Attribute attribute) {
  auto dense = dyn_cast<DenseElementsAttr>(attribute);
  return dense && !isa<DenseStringElementsAttr>(attribute) &&
         isa<IntegerType, IndexType, FloatType, ComplexType>(
             dense.getElementType());
}

bool hasNonNegativeFlag(Operation *op) { return op->hasAttr("nonNeg"); }

void populateMultiReductionPatterns(RewritePatternSet &patterns) {
  constexpr auto order = vector::VectorMultiReductionLowering::InnerParallel;
#if LLVM_VERSION_MAJOR == 22
  vector::populateVectorMultiReductionLoweringPatterns(patterns, order);
#else
  vector::populateVectorMultiReductionReorderPatterns(patterns, order);
  vector::populateVectorMultiReductionFlatteningPatterns(patterns, order);
  vector::populateVectorMultiReductionUnrollingPatterns(patterns, order);
#endif
}

} // namespace tenon
