#include "tenon/transform_ops/cpu/nest/Nest.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/RegionKindInterface.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace tenon::cpu {

constexpr size_t maxViews = 256;
/// How far an op with an assertion is moved.
constexpr int maxOpsToPass = 256;

bool Member::reduces() const { return op.getNumReductionLoops() > 0; }

Indices Member::getReductionLoops() const {
  Indices variables;
  for (auto [loop, kind] : llvm::zip(loops, op.getIteratorTypesArray()))
    if (linalg::isReductionIterator(kind) && isa<AffineDimExpr>(loop))
      variables.push_back(loop);
  return variables;
}

Access Member::accessResult(unsigned result, const IndexSpace &space) const {
  return {op->getResult(result),
          accessOperand(*op.getDpsInitOperand(result), loops, space).indices};
}

bool computesTensor(Operation *op) {
  return isa<linalg::LinalgOp, linalg::PackOp, linalg::UnPackOp, tensor::PadOp,
             tensor::ConcatOp>(op) &&
         op->getNumResults();
}

static bool isReachable(Block *block) {
  SetVector<Block *> before;
  before.insert(block);
  for (size_t next = 0; next < before.size(); ++next) {
    if (before[next]->isEntryBlock())
      return true;
    before.insert_range(before[next]->getPredecessors());
  }
  return false;
}

/// Elsewhere, a value may be computed from itself.
static bool isInOrder(Operation *op) {
  for (; op->getBlock() && !op->hasTrait<OpTrait::IsIsolatedFromAbove>();
       op = op->getParentOp())
    if (mayBeGraphRegion(*op->getParentRegion()) ||
        !isReachable(op->getBlock()))
      return false;
  return true;
}

std::optional<Refusal> checkRoot(Operation *op) {
  if (!isInOrder(op))
    return refuse("the op is in a graph region or in unreachable code");
  if (!isa<linalg::LinalgOp>(op) && (isView(op) || isPiecewise(op)))
    return std::nullopt;
  if (std::optional<Refusal> refusal = checkRegular(op))
    return refusal;
  for (Operation &inner : *cast<linalg::LinalgOp>(op).getBlock())
    if (!isa<cf::AssertOp>(inner) && !isMemoryEffectFree(&inner))
      return refuse("the body has side effects, whose order must stay")
          .note(&inner, "this op has them");
  return std::nullopt;
}

size_t countReads(Operation *op, size_t most) {
  size_t count = 0;
  for (Operation *user : op->getUsers()) {
    auto dim = dyn_cast<tensor::DimOp>(user);
    if (!(dim && dim.getConstantIndex()) && ++count == most)
      break;
  }
  return count;
}

std::optional<Refusal> checkVectorBody(linalg::LinalgOp op) {
  auto isNumber = [](Type type) { return type.isSignlessIntOrIndexOrFloat(); };
  for (Value operand : op->getOperands())
    if (Type element = getElementTypeOrSelf(operand); !isNumber(element))
      return refuse("{0} has no vector form", element);
  for (Operation &inner : *op.getBlock())
    if (inner.getNumRegions() ||
        !llvm::all_of(inner.getResultTypes(), isNumber) ||
        (!isa<tensor::ExtractOp, tensor::DimOp>(inner) &&
         !llvm::all_of(inner.getOperandTypes(), isNumber)))
      return refuse("the body has no vector form")
          .note(&inner, "this op is not a plain op on numbers");
  return std::nullopt;
}

StringRef acceptPointwise(const Nest &nest, const Member &member) {
  if (!nest.isPointwise(member))
    return "each element of its consumer needs many of its elements";
  return checkVectorBody(member.op) ? "its body has no vector form" : "";
}

/// Gives each loop that has no expression a variable.
static void addOwnLoops(Member &member, IndexSpace &space) {
  for (auto [position, loop] : llvm::enumerate(member.loops))
    if (!loop)
      loop = space.simplify(
          space.addVariable(space.getLoopSize(member.op, position)));
}

Nest::Nest(Operation *root) : root(root), space(root->getContext()) {
  Value first = root->getResult(0);
  auto op = dyn_cast<linalg::LinalgOp>(root);
  for (int64_t d : llvm::seq(cast<ShapedType>(first.getType()).getRank())) {
    AffineExpr size = space.getSize(first, d);
    if (op)
      if (auto loop = dyn_cast<AffineDimExpr>(
              op.getIndexingMapMatchingResult(op->getResult(0)).getResult(d)))
        size = space.getLoopSize(op, loop.getPosition());
    axes.push_back(space.addVariable(size));
  }
  results.push_back({first, space.substitute(axes, Substitution())});
  if (!op)
    return;
  members.push_back({op, findLoops(results[0], space), {}});
  addOwnLoops(members[0], space);
  for (unsigned result : llvm::seq(1u, op->getNumResults()))
    results.push_back(members[0].accessResult(result, space));
}

const Member *Nest::find(Operation *op) const {
  const Member *found =
      llvm::find_if(members, [&](auto &member) { return member.op == op; });
  return found == members.end() ? nullptr : found;
}

bool Nest::isPointwise(const Member &member) const {
  return llvm::all_of(getVariables(member.accessResult(0, space).indices),
                      [&](AffineExpr variable) { return isCut(variable); });
}

Indices Nest::getLongAxes() const { return getVariables(results[0].indices); }

AffineExpr Nest::getColumnAxis() const {
  Indices longAxes = getLongAxes();
  return longAxes.empty() ? nullptr : longAxes.back();
}

void Nest::getFootprint(SmallVectorImpl<Operation *> &ops) const {
  ops.push_back(root);
  for (const Member &member : members)
    ops.push_back(member.op);
}

bool Nest::hasNoElements() const {
  return llvm::any_of(axes,
                      [&](auto axis) { return getStaticSize(axis) == 0; });
}

namespace {

/// How one operand of a member reads a tensor.
struct Demand {
  Access access;
  OpOperand *reader;
  /// Whether several tiles read the same element.
  bool repeats;
  /// Whether some elements may not be read at all.
  bool isPartial;
};

/// A producer is considered once all its uses are known to be in the nest,
/// which also puts consumers first.
class Grower {
public:
  Grower(Nest &nest, Nest::Filter filter) : nest(nest), filter(filter) {}
  void run();

private:
  struct Uses {
    size_t count = 0;
    SmallVector<Demand, 1> demands;
  };

  bool isCutOnly(AffineExpr index) const;
  bool isSharedByTiles(OpOperand &operand, ArrayRef<AffineExpr> loops) const;
  void noteUse(Value tensor, ArrayRef<Demand> demands);
  void noteOperands(Member member);
  void passThroughView(Operation *view, SmallVector<Demand, 1> demands);
  StringRef bindLoops(Member &member, ArrayRef<Demand> demands) const;
  StringRef tryToAdd(Operation *op, ArrayRef<Demand> demands);

  Nest &nest;
  Nest::Filter filter;
  llvm::MapVector<Operation *, Uses> uses;
  SmallVector<Operation *> ready;
};

} // namespace

bool Grower::isCutOnly(AffineExpr index) const {
  return llvm::all_of(getVariables(index),
                      [&](AffineExpr v) { return nest.isCut(v); });
}

bool Grower::isSharedByTiles(OpOperand &operand,
                             ArrayRef<AffineExpr> loops) const {
  AffineMap map = cast<linalg::LinalgOp>(operand.getOwner())
                      .getMatchingIndexingMap(&operand);
  for (auto [position, loop] : llvm::enumerate(loops))
    if (llvm::any_of(getVariables(loop),
                     [&](AffineExpr v) { return nest.isCut(v); }) &&
        !map.getResultPosition(getAffineDimExpr(position, map.getContext())))
      return true;
  return false;
}

void Grower::noteUse(Value tensor, ArrayRef<Demand> demands) {
  Operation *op = tensor.getDefiningOp();
  if (!op || !isa<RankedTensorType>(tensor.getType()) ||
      !(isa<linalg::LinalgOp>(op) || isView(op)))
    return;
  Uses &seen = uses[op];
  llvm::append_range(seen.demands, demands);
  ++seen.count;
  if (countReads(op, seen.count + 1) == seen.count &&
      op->getBlock() == nest.root->getBlock())
    ready.push_back(op);
}

void Grower::noteOperands(Member member) {
  for (OpOperand &operand : member.op->getOpOperands()) {
    SmallVector<Demand, 1> demands;
    if (isReadByBody(operand) ||
        (member.reduces() && member.op.isDpsInit(&operand)))
      demands.push_back(
          {accessOperand(operand, member.loops, nest.space), &operand,
           isSharedByTiles(operand, member.loops),
           !member.op.getMatchingIndexingMap(&operand).isPermutation()});
    noteUse(operand.get(), demands);
  }
}

void Grower::passThroughView(Operation *view, SmallVector<Demand, 1> demands) {
  nest.views.insert(view);
  for (Demand &demand : demands) {
    if (isa<linalg::LinalgOp>(view))
      demand.repeats |= isSharedByTiles(view->getOpOperand(0),
                                        findLoops(demand.access, nest.space));
    demand.isPartial |= !isReshape(view);
    demand.access = stepThroughView(demand.access, nest.space);
  }
  noteUse(view->getOperand(0), demands);
  for (Value other : view->getOperands().drop_front())
    noteUse(other, {});
}

StringRef Grower::bindLoops(Member &member, ArrayRef<Demand> demands) const {
  for (const Demand &demand : demands) {
    if (demand.repeats)
      return "several tiles would compute the same elements of it";
    Indices loops = findLoops(demand.access, nest.space);
    for (auto [position, loop] : llvm::enumerate(loops)) {
      if (!loop)
        continue;
      Indices variables = getVariables(loop);
      if (llvm::none_of(variables, [&](AffineExpr v) { return nest.isCut(v); }))
        loop = nullptr;
      else if (!isCutOnly(loop))
        return "a tile would need elements of it that belong to other tiles";
    }
    if (&demand != demands.begin() && loops != member.loops)
      return "it is read at several places for one element";
    member.loops = loops;
    member.readers.push_back(demand.reader);
  }
  return "";
}

static bool mayMoveAssertions(Operation *op, Operation *root,
                              ArrayRef<Demand> demands) {
  if (llvm::all_of(demands, [](auto &demand) { return demand.isPartial; }))
    return false;
  for (int passed = 0; passed < maxOpsToPass; ++passed) {
    op = op->getNextNode();
    if (op == root)
      return true;
    if (!op || !(isa<cf::AssertOp>(op) || isMemoryEffectFree(op)))
      return false;
  }
  return false;
}

StringRef Grower::tryToAdd(Operation *op, ArrayRef<Demand> demands) {
  if (checkRoot(op))
    return "its results are irregular, or its body has side effects";
  if (nest.members.size() == Nest::maxMembers)
    return "the kernel has as many ops as it may";
  if (!isMemoryEffectFree(op) &&
      (llvm::any_of(nest.members,
                    [&](const Member &member) {
                      return llvm::any_of(member.loops, [&](AffineExpr loop) {
                        return !isa<AffineDimExpr, AffineConstantExpr>(loop);
                      });
                    }) ||
       !mayMoveAssertions(op, nest.root, demands)))
    return "its assertions would be skipped, or pass a side effect";
  Member member{cast<linalg::LinalgOp>(op), {}, {}};
  if (StringRef reason = bindLoops(member, demands); !reason.empty())
    return reason;
  addOwnLoops(member, nest.space);
  for (unsigned loop : llvm::seq(member.op.getNumLoops()))
    if (getStatic(nest.space.getLoopSize(member.op, loop)) == 0)
      return "a loop has no steps";
  if (StringRef reason = filter(nest, member); !reason.empty())
    return reason;
  nest.members.push_back(member);
  noteOperands(member);
  return "";
}

void Grower::run() {
  if (!nest.members.empty())
    noteOperands(nest.members[0]);
  else if (isView(nest.root))
    passThroughView(nest.root, {{nest.results[0], nullptr, false, false}});
  size_t next = 0;
  while (next < ready.size()) {
    Operation *op = ready[next++];
    SmallVector<Demand, 1> demands = uses[op].demands;
    if (isView(op)) {
      if (nest.views.size() < maxViews)
        passThroughView(op, demands);
    } else if (!demands.empty()) {
      if (StringRef reason = tryToAdd(op, demands); !reason.empty())
        nest.leftOut[op] = reason;
    }
  }
  for (auto &[op, seen] : uses)
    if (!isView(op) && !seen.demands.empty() && !nest.find(op))
      nest.leftOut.insert({op, op->getBlock() == nest.root->getBlock()
                                   ? "an op outside the kernel reads it too"
                                   : "it is in another block"});
}

void Nest::grow(ArrayRef<AffineExpr> cutAxes, Filter filter) {
  cut.assign(cutAxes.begin(), cutAxes.end());
  Grower(*this, filter).run();
}

} // namespace tenon::cpu
