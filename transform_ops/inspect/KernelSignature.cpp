#include "tenon/transform_ops/inspect/KernelSignature.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;

namespace tenon {

/// The tensors of a kernel that depend on constants alone.
static DenseSet<Value> findWeights(Block &body) {
  DenseSet<Value> weights;
  for (Operation &op : body) {
    bool readsWeight = false, readsOther = false;
    for (Value operand : op.getOperands()) {
      if (!isa<TensorType>(operand.getType()) ||
          operand.getDefiningOp<tensor::EmptyOp>())
        continue;
      if (matchPattern(operand, m_Constant()))
        weights.insert(operand);
      (weights.contains(operand) ? readsWeight : readsOther) = true;
    }
    if (readsWeight && !readsOther)
      weights.insert_range(op.getResults());
  }
  return weights;
}

/// As in `addf 4x16xf32[d0, d1] <- 4x8xf32[d0, d2], const 8x16xf32[d2, d1]`.
/// Loops are numbered as they come up, so that their order doesn't count.
static void printStructured(linalg::LinalgOp op, const DenseSet<Value> &weights,
                            raw_ostream &os) {
  DenseMap<AffineExpr, AffineExpr> renamed;
  auto printOperand = [&](OpOperand *operand) {
    Type type = operand->get().getType();
    if (op.isDpsInput(operand) && weights.contains(operand->get()))
      os << "const ";
    for (int64_t size : op.getShape(operand))
      ShapedType::isDynamic(size) ? os << "?x" : os << size << "x";
    os << getElementTypeOrSelf(type) << "[";
    llvm::interleaveComma(
        op.getMatchingIndexingMap(operand).getResults(), os,
        [&](AffineExpr index) {
          index.walk([&](AffineExpr part) {
            if (isa<AffineDimExpr>(part))
              renamed.try_emplace(
                  part, getAffineDimExpr(renamed.size(), op.getContext()));
          });
          os << index.replace(renamed);
        });
    os << "]";
  };
  Value yielded = op.getBlock()->getTerminator()->getOperand(0);
  if (Operation *last = yielded.getDefiningOp())
    os << last->getName().stripDialect() << " ";
  printOperand(op.getDpsInitOperand(0));
  os << " <- ";
  llvm::interleaveComma(op.getDpsInputOperands(), os, printOperand);
}

/// The ops that reduce decide a kernel's tiles, whatever is fused around them.
static void printGroup(StringRef kind, Block &body, raw_ostream &os) {
  auto all = llvm::filter_to_vector(
      body.getOps<linalg::LinalgOp>(),
      [](linalg::LinalgOp op) { return op.getNumDpsInits() > 0; });
  auto shown = llvm::filter_to_vector(
      all, [](linalg::LinalgOp op) { return op.getNumReductionLoops() > 0; });
  if (shown.empty() && !all.empty())
    shown.push_back(all.back());
  DenseSet<Value> weights = findWeights(body);
  os << kind << ": ";
  llvm::interleave(
      shown, os, [&](linalg::LinalgOp op) { printStructured(op, weights, os); },
      "; ");
}

static std::optional<int64_t> getConstant(const AppliedMap &bound) {
  if (bound.map.getNumResults() != 1)
    return std::nullopt;
  SmallVector<Attribute> operands, results;
  for (Value operand : bound.operands)
    matchPattern(operand, m_Constant(&operands.emplace_back()));
  if (failed(bound.map.constantFold(operands, results)))
    return std::nullopt;
  return cast<IntegerAttr>(results[0]).getInt();
}

/// The extent of each loop, and the loops inside it: `500(500 ?(500))`.
static void printExtents(Operation *loop, raw_ostream &os) {
  SmallVector<CountedRange, 1> ranges = getCountedRanges(loop);
  if (ranges.empty())
    os << "?";
  llvm::interleave(
      ranges, os,
      [&](const CountedRange &range) {
        std::optional<int64_t> lower = getConstant(range.lower),
                               upper = getConstant(range.upper);
        lower &&upper ? os << int64_t(uint64_t(*upper) - *lower) : os << "?";
      },
      "x");
  bool hasInner = false;
  loop->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op == loop || !isLoop(op))
      return WalkResult::advance();
    os << (std::exchange(hasInner, true) ? " " : "(");
    printExtents(op, os);
    return WalkResult::skip();
  });
  os << (hasInner ? ")" : "");
}

/// Of the ops, their types and maps, and which reads which. Names and the
/// values of constants don't count.
static uint32_t digestBody(Operation *loop) {
  std::string text;
  llvm::raw_string_ostream os(text);
  DenseMap<Value, unsigned> numbers;
  auto number = [&](Value value) {
    os << " " << numbers.try_emplace(value, numbers.size()).first->second;
  };
  loop->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op->hasTrait<OpTrait::ConstantLike>())
      return;
    os << "\n" << op->getName();
    if (auto map = op->getAttrOfType<AffineMapAttr>("map"))
      os << map.getValue();
    for (Value operand : op->getOperands()) {
      if (!matchPattern(operand, m_Constant()))
        number(operand);
      os << ":" << operand.getType();
    }
    llvm::for_each(op->getResults(), number);
    for (Region &region : op->getRegions())
      for (Block &block : region)
        llvm::for_each(block.getArguments(), number);
  });
  return llvm::xxh3_64bits(text);
}

static bool isOutermostLoop(Operation *op) {
  if (!isLoop(op))
    return false;
  while ((op = op->getParentOp()))
    if (isLoop(op))
      return false;
  return true;
}

Verdict<KernelSignature::Plan>
KernelSignature::analyze(Operation *target, const Options &options) {
  Plan plan{target, ""};
  llvm::raw_string_ostream os(plan.signature);
  auto kind = isa<scf::ExecuteRegionOp>(target)
                  ? target->getAttrOfType<StringAttr>("tenon.kernel")
                  : nullptr;
  if (kind) {
    printGroup(kind, target->getRegion(0).front(), os);
  } else if (isOutermostLoop(target)) {
    printExtents(target, os << "loops: ");
    os << " " << llvm::format_hex_no_prefix(digestBody(target), 8);
  } else {
    return refuse(
        "the op is neither a region that 'group' made nor an outermost loop");
  }
  if (!options.equals.empty() && options.equals != plan.signature)
    return refuse("the signature is '{0}'", plan.signature);
  return plan;
}

void KernelSignature::describe(const Plan &plan, Produced &produced) {
  produced.add(0, plan.kernel);
  produced.add(1, StringAttr::get(plan.kernel->getContext(), plan.signature));
}

} // namespace tenon
