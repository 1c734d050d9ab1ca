// The choices that a script leaves open.

#ifndef TENON_TOOLS_TUNE_KNOBS_H
#define TENON_TOOLS_TUNE_KNOBS_H

#include "mlir/IR/Operation.h"
#include "tenon/tools/tune/Space.h"
#include "llvm/Support/Error.h"

namespace tenon::tools {

/// Each `transform.tune.knob` and `transform.tune.alternatives` is one axis.
/// Its start is what the script has selected, or else its first option.
class Knobs {
public:
  static llvm::Expected<Knobs> find(mlir::Operation *script);

  const Space &getSpace() const { return space; }

  /// Changes the script.
  void select(const Point &point) const;

private:
  struct Knob {
    mlir::Operation *op;
    mlir::StringAttr selectedName;
    llvm::SmallVector<mlir::Attribute> values;
  };
  void add(Knob knob, llvm::StringRef name);

  std::vector<Knob> knobs;
  Space space;
};

} // namespace tenon::tools

#endif // TENON_TOOLS_TUNE_KNOBS_H
