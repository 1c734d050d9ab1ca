// MLIR makes equal dense constants one attribute, but not equal resources. Each
// pinned branch derives its own from one weight.

#ifndef TENON_TRANSFORM_OPS_UTILS_EQUALCONSTANTS_H
#define TENON_TRANSFORM_OPS_UTILS_EQUALCONSTANTS_H

#include "mlir/IR/BuiltinAttributes.h"

namespace tenon {

class EqualConstants {
public:
  /// The first constant that it was given with the type and the bytes of
  /// `elements`. A resource with no data equals only itself.
  mlir::ElementsAttr getFirst(mlir::ElementsAttr elements);

private:
  llvm::DenseMap<mlir::Attribute, mlir::ElementsAttr> firsts;
  llvm::DenseMap<std::pair<mlir::Type, uint64_t>,
                 mlir::DenseResourceElementsAttr>
      byHash;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_UTILS_EQUALCONSTANTS_H
