// Chooses from a profile what to pin.

#ifndef TENON_TRANSFORM_OPS_SPECIALIZE_PROFILE_PINCHOICE_H
#define TENON_TRANSFORM_OPS_SPECIALIZE_PROFILE_PINCHOICE_H

#include "tenon/interfaces/OptionReader.h"
#include "tenon/transform_ops/specialize/profile/ValueProfile.h"

namespace tenon {

struct PinChoice {
  llvm::SmallVector<Quantity> quantities;
  /// For each branch, a constant for each quantity.
  llvm::SmallVector<llvm::SmallVector<mlir::Attribute, 1>> cases;
  /// Why the cases cover fewer calls than were asked for, if they do.
  std::string shortfall;
};

struct ProfileOptions {
  void read(OptionReader &reader);

  std::optional<ValueProfile> profile;
  /// Of all calls, for the branches together and for each.
  double share = 0.9, minShare = 0.02;
};

/// The most frequent values come first. There may be none.
Verdict<PinChoice> choosePins(const Site &site, const ProfileOptions &options);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_SPECIALIZE_PROFILE_PINCHOICE_H
