#include "tenon/transform_ops/cpu/memory/TensorFunction.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;

namespace tenon {

constexpr StringLiteral writableAttrName =
    bufferization::BufferizationDialect::kWritableAttrName;

bool ProtectArguments::isCandidate(Operation *op, const Options &) {
  auto function = dyn_cast<FunctionOpInterface>(op);
  return function && !function.isExternal() && function.isPublic() &&
         llvm::any_of(function.getArgumentTypes(), llvm::IsaPred<TensorType>);
}

Verdict<ProtectArguments::Plan> ProtectArguments::analyze(Operation *target,
                                                          const Options &) {
  auto function = dyn_cast<FunctionOpInterface>(target);
  if (!function || function.isExternal())
    return refuse("the target is not a function with a body").neverApplies();
  Plan plan{function, {}};
  for (auto [position, type] : llvm::enumerate(function.getArgumentTypes()))
    if (isa<TensorType>(type) &&
        !function.getArgAttr(position, writableAttrName))
      plan.arguments.push_back(position);
  if (plan.arguments.empty())
    return refuse("no tensor argument lacks '{0}'", writableAttrName)
        .neverApplies();
  return plan;
}

void ProtectArguments::commit(Plan &plan, RewriterBase &rewriter, Produced &) {
  rewriter.modifyOpInPlace(plan.function, [&] {
    for (unsigned position : plan.arguments)
      plan.function.setArgAttr(position, writableAttrName,
                               rewriter.getBoolAttr(false));
  });
}

static bool hasBranchCycle(Region &region) {
  if (region.empty())
    return false;
  for (auto part = llvm::scc_begin(&region); !part.isAtEnd(); ++part)
    if (part.hasCycle())
      return true;
  return false;
}

static bool hasBuffer(TypeRange types) {
  return llvm::any_of(types, llvm::IsaPred<BaseMemRefType>);
}

static const char *findObstacle(Operation *op) {
  if (isa<memref::AllocOp, memref::ReallocOp, memref::DeallocOp>(op))
    return "this op manages a buffer";
  if (isa<CallOpInterface>(op) && hasBuffer(op->getResultTypes()))
    return "the owner of this call's buffer is unknown";
  if (auto function = dyn_cast<FunctionOpInterface>(op))
    if (hasBuffer(function.getResultTypes()))
      return "the owner of the returned buffer is unknown";
  if (llvm::any_of(op->getRegions(), hasBranchCycle))
    return "this op has a loop made of branches";
  if (!op->isRegistered())
    return "this op is unknown";
  return nullptr;
}

Verdict<CanDeallocate::Plan> CanDeallocate::analyze(Operation *target,
                                                    const Options &) {
  auto function = dyn_cast<FunctionOpInterface>(target);
  if (!function || function.isExternal())
    return refuse("the target is not a function with a body").neverApplies();

  bool hasTensors =
      llvm::any_of(function.getArgumentTypes(), llvm::IsaPred<TensorType>);
  std::optional<Refusal> refusal;
  target->walk([&](Operation *op) {
    hasTensors |= llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>);
    if (const char *obstacle = findObstacle(op); obstacle && !refusal)
      refusal = refuse("the function's buffers can't be freed for it")
                    .note(op, obstacle);
  });
  if (!hasTensors)
    return refuse("the function has no tensors").neverApplies();
  if (refusal)
    return std::move(*refusal);
  return Plan{};
}

} // namespace tenon
