// Tells people what became of each target, through MLIR's remarks.

#ifndef TENON_INTERFACES_DRIVER_REMARKS_H
#define TENON_INTERFACES_DRIVER_REMARKS_H

#include "tenon/interfaces/OpInterfaces.h"

namespace tenon {

/// Holds only text, so that it can wait until the payload's fate is known.
struct Remark {
  static Remark applied(MatcherOpInterface step, mlir::Operation *target);
  static Remark skipped(MatcherOpInterface step, mlir::Operation *target,
                        const Refusal &refusal);
  /// For a step of any kind that failed, after which the script went on.
  static Remark passedOver(mlir::Operation *step, const Refusal &refusal,
                           mlir::Location location);

  void emit() const;

  mlir::Location location;
  llvm::StringRef stepName;
  bool wasApplied;
  /// Whether it goes to "tenon-detail", which people don't see by default.
  bool isDetail;
  llvm::SmallVector<std::pair<llvm::StringRef, std::string>, 2> fields;
};

} // namespace tenon

#endif // TENON_INTERFACES_DRIVER_REMARKS_H
