#include "tenon/transform_ops/cpu/lowering/llvm/MatchLowered.h"

#include "mlir/IR/BuiltinOps.h"
#include "tenon/transform_ops/cpu/lowering/PatternRule.h"

using namespace mlir;

namespace tenon {

bool isLoweredByTenon(Operation *op) {
  static const StringRef dialects[] = {
      "affine",  "arith",         "async",  "bufferization", "cf",
      "complex", "func",          "index",  "linalg",        "math",
      "memref",  "ml_program",    "quant",  "scf",           "shape",
      "shard",   "sparse_tensor", "tensor", "tosa",          "ub",
      "vector"};
  return llvm::is_contained(dialects, op->getName().getDialectNamespace());
}

static std::string describeTypes(Operation *op) {
  auto type = FunctionType::get(op->getContext(), op->getOperandTypes(),
                                op->getResultTypes());
  if (auto function = op->getAttrOfType<TypeAttr>("function_type"))
    return llvm::formatv("{0}", function.getValue());
  return llvm::formatv("{0}", type);
}

Verdict<MatchLowered::Plan> MatchLowered::analyze(Operation *target,
                                                  const Options &) {
  Operation *left = nullptr, *cast = nullptr;
  bool hasHostOps = false;
  target->walk<WalkOrder::PreOrder>([&](Operation *op) {
    StringRef dialect = op->getName().getDialectNamespace();
    if (isScript(op))
      return WalkResult::skip();
    if (dialect == "llvm" || dialect == "omp" || isa<ModuleOp>(op))
      return WalkResult::advance();
    if (isLoweredByTenon(op)) {
      left = op;
      return WalkResult::interrupt();
    }
    if (!isa<UnrealizedConversionCastOp>(op))
      hasHostOps = true;
    else if (!cast)
      cast = op;
    return WalkResult::advance();
  });
  if (left)
    return refuse("'{0}' of type {1} has no form in LLVM", left->getName(),
                  describeTypes(left))
        .note(left, "it is here");
  if (cast && !hasHostOps)
    return refuse("no conversion of type {0} is known", describeTypes(cast))
        .note(cast, "it is needed here");
  return Plan{};
}

} // namespace tenon
