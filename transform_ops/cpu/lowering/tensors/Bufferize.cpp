#include "tenon/transform_ops/cpu/lowering/tensors/Bufferize.h"

#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tenon/transform_ops/cpu/lowering/tensors/Bufferizer.h"

using namespace mlir;
using namespace tenon::bufferize;

namespace tenon {

bool passesTensorsBetweenBlocks(Region &region) {
  if (region.empty() || region.hasOneBlock())
    return false;
  for (Block &block : region) {
    if (!block.isEntryBlock() && hasTensor(block.getArgumentTypes()))
      return true;
    for (Operation &op : block)
      for (Value result : llvm::make_filter_range(op.getResults(), isTensor))
        for (Operation *user : result.getUsers())
          if (!block.findAncestorOpInBlock(*user))
            return true;
    if (isa<scf::YieldOp>(block.back()) &&
        hasTensor(block.back().getOperandTypes()))
      return true;
  }
  return false;
}

static const char *checkType(Type type) {
  if (auto function = dyn_cast<FunctionType>(type))
    if (hasTensor(function.getInputs()) || hasTensor(function.getResults()))
      return "a function on tensors is used as a value";
  auto tensor = dyn_cast<TensorType>(type);
  if (!tensor)
    return nullptr;
  if (!BaseMemRefType::isValidElementType(tensor.getElementType()))
    return "a buffer can't hold the elements of its tensor";
  auto ranked = dyn_cast<RankedTensorType>(type);
  if (ranked && ranked.getEncoding() &&
      ranked.getEncoding().getDialect().getNamespace() == "sparse_tensor")
    return "it has a sparse tensor";
  return nullptr;
}

static bool carriesTensors(Operation *op) {
  return isa<func::FuncOp, scf::ForallOp>(op) || isBranching(op) ||
         isSequentialLoop(op);
}

static const char *checkLayouts(func::FuncOp function) {
  for (auto [position, type] : llvm::enumerate(function.getArgumentTypes())) {
    auto wanted = dyn_cast<MemRefType>(getArgumentType(function, position));
    if (!wanted || !isa<TensorType>(type))
      continue;
    if (!wanted.isStrided())
      return "an argument's layout is not strided";
    if (wanted != getPlainType(type) &&
        !memref::CastOp::areCastCompatible(getPlainType(type), wanted) &&
        !function.symbolKnownUseEmpty(function->getParentOp()))
      return "its callers can't give an argument the layout that it asks for";
  }
  return nullptr;
}

/// Why the op can't be bufferized, or null.
static const char *findObstacle(Operation *op) {
  SmallVector<Type> outer(op->getOperandTypes()), inner;
  llvm::append_range(outer, op->getResultTypes());
  if (auto function = dyn_cast<FunctionOpInterface>(op)) {
    llvm::append_range(inner, function.getArgumentTypes());
    llvm::append_range(inner, function.getResultTypes());
  }
  for (Region &region : op->getRegions()) {
    if (passesTensorsBetweenBlocks(region))
      return "tensors pass between its blocks; use 'decompose_tensor_op' first";
    if (!region.empty())
      llvm::append_range(inner, region.getArgumentTypes());
  }
  for (Type type : llvm::concat<Type>(outer, inner))
    if (const char *obstacle = checkType(type))
      return obstacle;
  if (auto function = dyn_cast<func::FuncOp>(op))
    return checkLayouts(function);
  if (hasTensor(inner) && !carriesTensors(op))
    return "its body takes or gives tensors";
  if (!hasTensor(outer) || carriesTensors(op))
    return nullptr;

  if (!op->getParentOfType<FunctionOpInterface>())
    return "it is not in a function";
  if (op->hasTrait<OpTrait::IsTerminator>())
    return carriesTensors(op->getParentOp()) && !op->getNumSuccessors()
               ? nullptr
               : "the op around it can't take tensors from it";
  if (isa<vector::MaskOp>(op->getParentOp()))
    return "it is under a vector.mask; use 'decompose_tensor_op' first";
  if (auto view = dyn_cast<bufferization::ToBufferOp>(op)) {
    Type plain = getPlainType(view.getTensor().getType());
    if (plain != view.getType() &&
        !memref::CastOp::areCastCompatible(plain, view.getType()))
      return "its layout or memory space is not that of a contiguous buffer";
  }
  if (isa<ub::PoisonOp>(op) && !cast<TensorType>(outer.front()).hasRank())
    return "its rank is unknown";
  if (isKnownOp(op))
    return nullptr;
  if (op->hasTrait<OpTrait::Elementwise>())
    return "it works on whole tensors; use @tenon_lower_tosa first";
  if (op->getName().getDialectNamespace() == "ml_program" ||
      !isa<bufferization::BufferizableOpInterface>(op))
    return "it has no form on buffers";
  return nullptr;
}

Verdict<Bufferize::Plan> Bufferize::analyze(Operation *target,
                                            const Options &) {
  if (!isa<ModuleOp>(target))
    return refuse("the target is not a module");
  std::optional<Refusal> refusal;
  target->walk<WalkOrder::PreOrder>([&](Operation *op) {
    const char *obstacle = findObstacle(op);
    if (!obstacle)
      return WalkResult::advance();
    refusal =
        refuse("{0} is in the way: {1}", op->getName().getStringRef(), obstacle)
            .note(op, "the op is here");
    return WalkResult::interrupt();
  });
  if (refusal)
    return std::move(*refusal);
  return Plan{target};
}

void Bufferize::commit(Plan &plan, RewriterBase &rewriter, Produced &) {
  ModuleState module(plan.module);
  for (FunctionOpInterface function : module.getFunctions()) {
    auto findTensor = [](Operation *op) {
      return hasTensor(op->getResultTypes()) ? WalkResult::interrupt()
                                             : WalkResult::advance();
    };
    if (hasTensor(function.getArgumentTypes()) ||
        hasTensor(function.getResultTypes()) ||
        function->walk(findTensor).wasInterrupted())
      Bufferizer(rewriter, module, function).run();
  }
}

} // namespace tenon
