#include "tenon/transform_ops/patterns/PdlChecks.h"

#include "llvm/ADT/EquivalenceClasses.h"

using namespace mlir;

namespace tenon {

static LogicalResult fail(Operation *at, const Twine &message) {
  return emitError(at->getLoc(), message);
}

static LogicalResult checkCall(Operation *call, StringRef name,
                               const PdlSignature &signature) {
  auto misuse = [&](const Twine &problem) {
    return fail(call, "wrong call of '" + name + "': " + problem);
  };
  if (call->getNumOperands() != signature.arguments.size())
    return misuse(llvm::formatv("it takes {0} arguments, not {1}",
                                signature.arguments.size(),
                                call->getNumOperands()));
  for (auto [position, kind] : llvm::enumerate(signature.arguments)) {
    Value argument = call->getOperand(position);
    if (!canHold(argument.getType(), kind))
      return misuse(llvm::formatv("argument #{0} must be {1}", position,
                                  getPdlKindName(kind)));
    auto constant = argument.getDefiningOp<pdl::AttributeOp>();
    if (!constant || !constant.getValueAttr())
      continue;
    PdlValue value = constant.getValueAttr();
    if (std::optional<Refusal> refusal = signature.fitArgument(position, value))
      return misuse(refusal->reason);
  }

  if (call->getNumResults() == 0)
    return success();
  if (call->getNumResults() != signature.results.size())
    return misuse(llvm::formatv("it gives {0} results, not {1}",
                                signature.results.size(),
                                call->getNumResults()));
  for (auto [position, kind] : llvm::enumerate(signature.results)) {
    Type type = call->getResult(position).getType();
    bool isRange = kind == PdlKind::TypeRange || kind == PdlKind::ValueRange;
    if (!canHold(type, kind) || isRange != isa<pdl::RangeType>(type))
      return misuse(
          llvm::formatv("result #{0} is {1}", position, getPdlKindName(kind)));
  }
  return success();
}

template <typename CallT, typename NativeT>
static const NativeT *checkFound(CallT call, Verdict<const NativeT *> found) {
  if (found.isRefused()) {
    emitError(call.getLoc(), found.getRefusal().reason);
    return nullptr;
  }
  return succeeded(checkCall(call, call.getName(), (*found)->signature))
             ? *found
             : nullptr;
}

const PdlConstraint *findCalledNative(pdl::ApplyNativeConstraintOp call) {
  if (call.getIsNegated() && call.getNumResults() > 0) {
    emitError(call.getLoc(), "a negated constraint gives no results");
    return nullptr;
  }
  return checkFound(
      call, PdlNatives::get(call.getContext()).findConstraint(call.getName()));
}

const PdlRewrite *findCalledNative(pdl::ApplyNativeRewriteOp call) {
  return checkFound(
      call, PdlNatives::get(call.getContext()).findRewrite(call.getName()));
}

/// Whether the match gives `op`, a type or an attribute, a value.
static bool isBound(Operation *op) {
  if (!op->getAttrDictionary().empty())
    return true;
  return llvm::any_of(op->getUsers(), [&](Operation *user) {
    return user->getBlock() == op->getBlock() &&
           (isa<pdl::OperationOp, pdl::OperandOp, pdl::OperandsOp>(user) ||
            (isa<pdl::AttributeOp>(user) && isBound(user)));
  });
}

LogicalResult checkPdlMatch(pdl::PatternOp pattern) {
  Block &body = pattern.getBodyRegion().front();
  llvm::EquivalenceClasses<Operation *> connected;
  for (Operation &op : body) {
    if (isa<pdl::TypeOp, pdl::TypesOp, pdl::AttributeOp>(op) && !isBound(&op))
      return fail(&op, "nothing in the match gives this variable a value");
    connected.insert(&op);
    if (auto operation = dyn_cast<pdl::OperationOp>(op))
      for (Value operand : operation.getOperandValues())
        connected.unionSets(&op, operand.getDefiningOp());
    if (isa<pdl::ResultOp, pdl::ResultsOp>(op)) {
      auto parent = op.getOperand(0).getDefiningOp<pdl::OperationOp>();
      if (!parent)
        return fail(&op, "a match cannot take results of a constraint's op");
      connected.unionSets(&op, parent);
    }
  }

  Operation *first = *body.getOps<pdl::OperationOp>().begin();
  for (Operation &op : body)
    if (isa<pdl::OperationOp, pdl::OperandOp, pdl::OperandsOp>(op) &&
        !connected.isEquivalent(first, &op))
      return fail(&op, "no operand connects this to the rest of the match");
  if (Value root = pattern.getRewriter().getRoot())
    if (!root.getDefiningOp<pdl::OperationOp>())
      return fail(pattern.getRewriter(), "the root must be a matched op");
  return success();
}

} // namespace tenon
