// Sizes that a script has chosen for one kernel, in place of the rules' own.

#ifndef TENON_TRANSFORM_OPS_UTILS_CHOICES_H
#define TENON_TRANSFORM_OPS_UTILS_CHOICES_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Operation.h"

#include <optional>

namespace tenon {

/// A dictionary, on a kernel or on any op around it.
inline constexpr llvm::StringLiteral choicesAttrName = "tenon.choices";

/// Choices are stored, and meet later releases and other kernels than they were
/// made for. So one that makes no sense counts as not made.
class Choices {
public:
  Choices() = default;
  /// Those of `op`, or of the nearest op around it that has any.
  explicit Choices(mlir::Operation *op) {
    for (; op && !entries; op = op->getParentOp())
      entries = op->getAttrOfType<mlir::DictionaryAttr>(choicesAttrName);
  }

  bool empty() const { return !entries || entries.empty(); }

  mlir::Attribute get(llvm::StringRef name) const {
    return entries ? entries.get(name) : nullptr;
  }

  std::optional<bool> getFlag(llvm::StringRef name) const {
    auto flag = llvm::dyn_cast_if_present<mlir::BoolAttr>(get(name));
    return flag ? std::optional(flag.getValue()) : std::nullopt;
  }

  /// An integer from 1 to 2^20, or else `otherwise`.
  int64_t getSize(llvm::StringRef name, int64_t otherwise = 0) const {
    auto size = llvm::dyn_cast_if_present<mlir::IntegerAttr>(get(name));
    return size && size.getValue().isStrictlyPositive() &&
                   size.getValue().sle(1 << 20)
               ? size.getValue().getSExtValue()
               : otherwise;
  }

private:
  mlir::DictionaryAttr entries;
};

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_UTILS_CHOICES_H
