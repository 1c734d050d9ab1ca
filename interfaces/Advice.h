// Which rewrites apply where in a payload, and why the others are refused.

#ifndef TENON_INTERFACES_ADVICE_H
#define TENON_INTERFACES_ADVICE_H

#include "tenon/interfaces/RuleChecker.h"

#include <vector>

namespace tenon {

/// What one rule, with these options, says of an op.
struct Finding {
  std::string rule;
  /// Null for none.
  mlir::DictionaryAttr options;
  Verdict<Facts> verdict;
};

struct OpAdvice {
  mlir::Operation *op;
  /// The rewrites that apply, then those that are refused.
  std::vector<Finding> findings;
};

/// Covers each loop, conditional, call and linalg op inside `root`, and any
/// other op at which a rewrite aims, in the payload's order. It changes
/// nothing, and takes time linear in the payload.
std::vector<OpAdvice> advise(mlir::Operation *root);

/// docs/advice.md describes both.
enum class Format { Text, Json };

void printAdvice(llvm::raw_ostream &stream, llvm::ArrayRef<OpAdvice> advice,
                 Format format);
void printFinding(llvm::raw_ostream &stream, const Finding &finding,
                  Format format);
void printRules(llvm::raw_ostream &stream, llvm::ArrayRef<RuleInfo> rules,
                Format format);

} // namespace tenon

#endif // TENON_INTERFACES_ADVICE_H
