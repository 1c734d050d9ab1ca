// A script that applies a strategy with choices for some kernels.

#ifndef TENON_TOOLS_TUNE_SPEC_H
#define TENON_TOOLS_TUNE_SPEC_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <string>
#include <vector>

namespace tenon::tools {

/// A strategy as lines of a script, cut where its kernels can be told apart.
struct TunableStrategy {
  static llvm::Expected<TunableStrategy> get(llvm::StringRef name);

  llvm::StringRef name;
  /// The params that both parts use.
  std::vector<llvm::StringRef> params;
  std::vector<llvm::StringRef> before, after;
  bool hasLoopKernels = false;
};

struct Spec {
  struct Entry {
    std::string signature;
    /// The inside of a dictionary.
    std::string choices;
  };
  enum Part { Whole, BeforeChoices, FromChoices };

  /// The sequence is `@__transform_main`.
  std::string print(Part part = Whole) const;

  TunableStrategy strategy;
  std::vector<Entry> entries = {};
};

} // namespace tenon::tools

#endif // TENON_TOOLS_TUNE_SPEC_H
