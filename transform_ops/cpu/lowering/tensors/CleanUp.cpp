#include "tenon/transform_ops/cpu/lowering/tensors/CleanUp.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/RegionKindInterface.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;

namespace tenon {
namespace {

struct SameComputation : DenseMapInfo<Operation *> {
  static unsigned getHashValue(Operation *op) {
    return OperationEquivalence::computeHash(
        op, OperationEquivalence::directHashValue,
        OperationEquivalence::ignoreHashValue,
        OperationEquivalence::IgnoreLocations);
  }
  static bool isEqual(Operation *left, Operation *right) {
    for (Operation *mark : {getEmptyKey(), getTombstoneKey()})
      if (left == mark || right == mark)
        return left == right;
    return left == right ||
           (llvm::equal(left->getOperands(), right->getOperands()) &&
            OperationEquivalence::isEquivalentTo(
                left, right, OperationEquivalence::IgnoreLocations));
  }
};

/// One pass over the ops of a scope, in order.
class Simplifier {
public:
  explicit Simplifier(RewriterBase &rewriter) : rewriter(rewriter) {}
  void visitRegions(Operation *op);

private:
  void visit(Block &block);
  OpFoldResult fold(Operation *op);
  bool inlineIfRunOnce(Operation *op);

  RewriterBase &rewriter;
  /// The pure ops that dominate the one being visited.
  DenseSet<Operation *, SameComputation> available;
};

} // namespace

static OpFoldResult foldSize(Value shaped, Value index) {
  auto type = cast<ShapedType>(shaped.getType());
  std::optional<int64_t> dim = getConstantIntValue(index);
  if (!type.hasRank() || !dim || *dim < 0 || *dim >= type.getRank())
    return nullptr;
  if (!type.isDynamicDim(*dim))
    return getAsIndexOpFoldResult(type.getContext(), type.getDimSize(*dim));
  unsigned position = type.getDynamicDimIndex(*dim);
  if (isa_and_present<tensor::EmptyOp, memref::AllocOp, memref::AllocaOp>(
          shaped.getDefiningOp()))
    return shaped.getDefiningOp()->getOperand(position);
  return nullptr;
}

/// Whether MLIR's folder for the op can be trusted, given these constants.
static bool hasSoundFolder(Operation *op, ArrayRef<Attribute> constants) {
  if (!op->getResult(0).getType().isIntOrIndex())
    return false;
  // These also have rules for identities, such as x + 0 and x * 1.
  if (isa<arith::AddIOp, arith::SubIOp, arith::MulIOp, arith::AndIOp,
          arith::OrIOp, arith::XOrIOp>(op))
    return true;
  return llvm::all_of(constants, llvm::IsaAndPresentPred<IntegerAttr>) &&
         isa<arith::CmpIOp, arith::DivSIOp, arith::DivUIOp, arith::RemSIOp,
             arith::RemUIOp, arith::CeilDivUIOp, arith::MinSIOp, arith::MinUIOp,
             arith::MaxSIOp, arith::MaxUIOp, arith::IndexCastOp,
             arith::IndexCastUIOp, arith::ExtSIOp, arith::ExtUIOp,
             arith::TruncIOp, affine::AffineApplyOp, affine::AffineMinOp,
             affine::AffineMaxOp>(op);
}

OpFoldResult Simplifier::fold(Operation *op) {
  if (op->getNumResults() != 1)
    return nullptr;
  if (isa<tensor::DimOp, memref::DimOp>(op))
    return foldSize(op->getOperand(0), op->getOperand(1));
  if (isa<tensor::CastOp, memref::CastOp>(op))
    return op->getOperand(0).getType() == op->getResult(0).getType()
               ? op->getOperand(0)
               : nullptr;
  auto constants = llvm::map_to_vector(op->getOperands(), [](Value operand) {
    Attribute constant;
    matchPattern(operand, m_Constant(&constant));
    return constant;
  });
  if (isa<arith::SelectOp>(op))
    if (auto condition = dyn_cast_if_present<IntegerAttr>(constants[0]))
      return op->getOperand(condition.getValue().isZero() ? 2 : 1);
  SmallVector<OpFoldResult, 1> folded;
  if (!hasSoundFolder(op, constants) || failed(op->fold(constants, folded)) ||
      folded.empty())
    return nullptr;
  auto constant = dyn_cast<Attribute>(folded[0]);
  return !constant || isa<IntegerAttr>(constant) ? folded[0] : nullptr;
}

/// Replaces a branch on a constant, or a loop of at most one iteration.
bool Simplifier::inlineIfRunOnce(Operation *op) {
  Block *body = nullptr;
  SmallVector<Value> arguments, results;
  if (auto branch = dyn_cast<scf::IfOp>(op)) {
    std::optional<int64_t> taken = getConstantIntValue(branch.getCondition());
    if (!taken)
      return false;
    body = *taken ? branch.thenBlock() : branch.elseBlock();
  } else if (auto loop = dyn_cast<scf::ForOp>(op)) {
    auto start = getConstantIntValue(loop.getLowerBound()),
         end = getConstantIntValue(loop.getUpperBound()),
         step = getConstantIntValue(loop.getStep());
    if (!start || !end || !step || *start < 0 || *end < 0 || *step <= 0 ||
        *end - *start > *step || !loop.getInductionVar().getType().isIndex())
      return false;
    body = *start < *end ? loop.getBody() : nullptr;
    results = loop.getInitArgs();
    arguments.push_back(loop.getLowerBound());
    arguments.append(results);
  } else {
    return false;
  }
  if (body) {
    Operation *end = body->getTerminator();
    rewriter.inlineBlockBefore(body, op, arguments);
    results = end->getOperands();
    rewriter.eraseOp(end);
  }
  rewriter.replaceOp(op, results);
  return true;
}

void Simplifier::visit(Block &block) {
  SmallVector<Operation *> added;
  Operation *done = nullptr;
  // What replaces an op goes before it, and so is visited next.
  while (Operation *op = done ? done->getNextNode()
                              : (block.empty() ? nullptr : &block.front())) {
    if (inlineIfRunOnce(op))
      continue;
    if (OpFoldResult folded = fold(op)) {
      rewriter.setInsertionPoint(op);
      Value value = dyn_cast<Value>(folded);
      if (!value)
        value = arith::ConstantOp::create(
            rewriter, op->getLoc(), cast<IntegerAttr>(cast<Attribute>(folded)));
      if (value != op->getResult(0)) {
        rewriter.replaceOp(op, value);
        continue;
      }
    }
    visitRegions(op);
    // Two empty tensors are two places for results to go, and an index means
    // something else in another loop nest.
    if (!op->getNumRegions() && op->getNumResults() &&
        !op->hasTrait<OpTrait::IsTerminator>() && isMemoryEffectFree(op) &&
        !isa<tensor::EmptyOp, linalg::IndexOp, bufferization::ToBufferOp>(op)) {
      auto [same, isNew] = available.insert(op);
      if (!isNew) {
        rewriter.replaceOp(op, (*same)->getResults());
        continue;
      }
      added.push_back(op);
    }
    done = op;
  }
  for (Operation *op : added)
    available.erase(op);
}

void Simplifier::visitRegions(Operation *op) {
  // A mask changes what the op under it computes.
  if (!op->getNumRegions() ||
      isa<transform::TransformOpInterface, vector::MaskOp>(op))
    return;
  Simplifier isolated(rewriter);
  Simplifier &inner =
      op->mightHaveTrait<OpTrait::IsIsolatedFromAbove>() ? isolated : *this;
  for (Region &region : op->getRegions())
    for (Block &block : region) {
      // Where a use may come before its definition, order proves nothing.
      if (mayHaveSSADominance(region))
        inner.visit(block);
      else
        for (Operation &nested : block)
          inner.visitRegions(&nested);
    }
}

/// Returns whether all that is left in `op` could go too.
static bool eraseUnused(RewriterBase &rewriter, Operation *op) {
  if (isa<transform::TransformOpInterface>(op))
    return false;
  bool isBodyRemovable = true;
  for (Region &region : op->getRegions())
    for (Block &block : llvm::reverse(region))
      for (Operation &inner :
           llvm::make_early_inc_range(llvm::reverse(block))) {
        bool isRemovable = eraseUnused(rewriter, &inner);
        isBodyRemovable &= isRemovable;
        if (isRemovable && inner.use_empty() && wouldOpBeTriviallyDead(&inner))
          rewriter.eraseOp(&inner);
      }
  // A loop that never ends, or a write to a writable argument, is an effect.
  return isBodyRemovable &&
         !isa<scf::WhileOp, bufferization::MaterializeInDestinationOp>(op) &&
         (op->getNumRegions() || !hasEffect<MemoryEffects::Write>(op));
}

bool CleanUp::isCandidate(Operation *op, const Options &) {
  return isa<FunctionOpInterface>(op);
}

Verdict<CleanUp::Plan> CleanUp::analyze(Operation *target, const Options &) {
  if (!target->getNumRegions())
    return refuse("the target has no body");
  return Plan{target};
}

void CleanUp::commit(Plan &plan, RewriterBase &rewriter, Produced &) {
  Simplifier(rewriter).visitRegions(plan.scope);
  eraseUnused(rewriter, plan.scope);
}

} // namespace tenon
