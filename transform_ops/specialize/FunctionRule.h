#ifndef TENON_TRANSFORM_OPS_SPECIALIZE_FUNCTIONRULE_H
#define TENON_TRANSFORM_OPS_SPECIALIZE_FUNCTIONRULE_H

#include "mlir/IR/SymbolTable.h"
#include "tenon/interfaces/OutlineHostInterface.h"
#include "tenon/interfaces/Rule.h"
#include "tenon/transform_ops/specialize/CodeSpan.h"

namespace tenon {

/// The base of the rules that add functions.
class FunctionRule : public Rule {
public:
  using Rule::Rule;

protected:
  struct Outlined {
    mlir::Operation *function, *call;
  };

  /// Says why no function can be put beside `function`, if so.
  std::optional<Refusal> checkHost(mlir::Operation *function) const;

  /// The function around `span`, if the span can move to one beside it.
  Verdict<OutlineHostOpInterface> findHost(const CodeSpan &span);

  /// Replaces `wrapper` by a call. The name gets a number if it is taken.
  Outlined outline(mlir::RewriterBase &rewriter,
                   mlir::scf::ExecuteRegionOp wrapper,
                   OutlineHostOpInterface host, const llvm::Twine &name,
                   bool passesTilesInPlace = false);

  /// The table that holds `function`.
  mlir::SymbolTable &getTable(mlir::Operation *function) {
    return tables.getSymbolTable(function->getParentOp());
  }

  /// Has `create` make a function with a free name, after `host` and the
  /// functions that were added for it before.
  mlir::Operation *
  addFunction(mlir::RewriterBase &rewriter, mlir::Operation *host,
              const llvm::Twine &name,
              llvm::function_ref<mlir::Operation *(mlir::StringAttr)> create);

  /// Takes back the function last added for `host`, which nothing calls.
  void removeLastFunction(mlir::RewriterBase &rewriter, mlir::Operation *host);

private:
  mlir::SymbolTableCollection tables;
  llvm::DenseMap<mlir::Operation *, mlir::Operation *> lastAdded;
  llvm::DenseMap<std::pair<mlir::Operation *, mlir::StringAttr>, unsigned>
      lastSuffix;
};

/// A constant as part of a function's name: `8`, `m1` for -1, a float's bits.
std::string spellInName(mlir::Attribute constant);

} // namespace tenon

#endif // TENON_TRANSFORM_OPS_SPECIALIZE_FUNCTIONRULE_H
