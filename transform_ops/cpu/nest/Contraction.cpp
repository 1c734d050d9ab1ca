#include "tenon/transform_ops/cpu/nest/Contraction.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "tenon/analysis/index/Contraction.h"
#include "tenon/transform_ops/cpu/nest/DotProduct.h"

using namespace mlir;

namespace tenon::cpu {

/// The ops after a contraction that are tried as its nest's root.
constexpr size_t maxConsumers = 48;
constexpr int maxReshapes = 4;

bool reusesOperand(Operation *op) {
  if (!isContraction(op))
    return false;
  auto structured = cast<linalg::LinalgOp>(op);
  SmallVector<unsigned> parallel, reduced;
  structured.getParallelDims(parallel);
  structured.getReductionDims(reduced);
  SmallVector<int64_t> sizes = structured.getStaticLoopRanges();
  int moving = 0;
  bool isReused = false;
  for (OpOperand *input : structured.getDpsInputOperands()) {
    AffineMap map = structured.getMatchingIndexingMap(input);
    if (!isReadByBody(*input) || llvm::none_of(reduced, [&](unsigned d) {
          return map.isFunctionOfDim(d);
        }))
      continue;
    ++moving;
    isReused |= llvm::any_of(parallel, [&](unsigned d) {
      return sizes[d] != 1 && !map.isFunctionOfDim(d);
    });
  }
  return moving > 1 && isReused;
}

uint64_t countTerms(const Nest &nest, const Member &member) {
  uint64_t terms = 1;
  for (AffineExpr loop : member.getReductionLoops())
    terms = llvm::SaturatingMultiply<uint64_t>(terms, nest.getStaticSize(loop));
  return terms;
}

const Member *findDeepest(const Nest &nest) {
  const Member *deepest = nullptr;
  auto rank = [&](const Member &member) {
    return std::pair(isContraction(member.op), countTerms(nest, member));
  };
  for (const Member &member : nest.members)
    if (member.reduces() && (!deepest || rank(member) >= rank(*deepest)))
      deepest = &member;
  return deepest;
}

StringRef acceptInRegisters(const Nest &nest, const Member &member) {
  if (StringRef reason = acceptPointwise(nest, member); !reason.empty())
    return reason;
  if (!isContraction(member.op))
    return "";
  // Blocks and panels count from column 0, in one dimension or in two.
  AffineExpr columns = nest.getColumnAxis();
  for (AffineExpr loop : member.loops)
    if (dependsOn(loop, columns) &&
        (getVariables(loop).size() > 1 ||
         getStatic(
             nest.space.substitute(loop, {{columns, nest.space.constant(0)}}))))
      return "its columns are split among the rows of its consumer";
  // Heads that are merged into the columns would each need other rows.
  if (llvm::any_of(member.loops,
                   [&](AffineExpr loop) {
                     return dependsOn(loop, columns) && loop != columns;
                   }) &&
      llvm::all_of(member.op->getOpOperands().take_front(2),
                   [&](OpOperand &input) {
                     return dependsOn(
                         accessOperand(input, member.loops, nest.space).indices,
                         columns);
                   }))
    return "its batch is merged into the columns of its consumer";
  return "";
}

Verdict<Nest> findRegisterNest(Operation *root) {
  if (std::optional<Refusal> refusal = checkRoot(root))
    return std::move(*refusal);
  if (auto op = dyn_cast<linalg::LinalgOp>(root))
    if (std::optional<Refusal> refusal = checkVectorBody(op))
      return std::move(*refusal);
  if (Type element = getElementTypeOrSelf(root->getResult(0));
      !element.isSignlessIntOrIndexOrFloat())
    return refuse("{0} has no vector form", element);
  Nest nest(root);
  if (nest.hasNoElements())
    return refuse("the result has no elements");
  nest.grow(nest.axes, acceptInRegisters);
  for (const Member &member : nest.members)
    if (countTerms(nest, member) == 0)
      return refuse("a reduction has no terms").note(member.op, "it is here");
  return nest;
}

static bool isConstant(Value tensor) {
  for (int reshapes = 0; reshapes < maxReshapes; ++reshapes)
    if (Operation *op = tensor.getDefiningOp(); isReshape(op))
      tensor = op->getOperand(0);
  return matchPattern(tensor, m_Constant());
}

static std::optional<Weight> findWeight(const Contraction &contraction,
                                        const Member &member, AffineExpr rows) {
  AffineExpr columns = contraction.columnAxis;
  Indices terms = member.getReductionLoops();
  for (OpOperand *input : member.op.getDpsInputOperands()) {
    Weight weight{input};
    // A block slices the operand as it is after fills, broadcasts and
    // transposes.
    Access sliced = accessOperand(*input, member.loops, contraction.nest.space);
    for (int view = 0;
         view < maxReshapes &&
         isa_and_present<linalg::LinalgOp>(sliced.getProducer()) &&
         isView(sliced.getProducer());
         ++view)
      sliced = stepThroughView(sliced, contraction.nest.space);
    bool isPanel = false, isShared = !dependsOn(sliced.indices, rows);
    for (const Reads::Load *load : contraction.reads.getLoads(input)) {
      const Indices &indices = load->access.indices;
      isShared &= !dependsOn(indices, rows);
      if (!dependsOn(indices, columns))
        continue;
      weight.isConstant &= isConstant(load->access.tensor);
      if (llvm::none_of(terms,
                        [&](auto term) { return dependsOn(indices, term); }))
        continue;
      isPanel = true;
      weight.isConverted |= load->isConverted;
      int64_t width = 0;
      indices.back().walk([&](AffineExpr part) {
        if (auto place = dyn_cast<AffineBinaryOpExpr>(part);
            place && place.getKind() == AffineExprKind::Mod &&
            place.getLHS() == columns)
          width = std::max<int64_t>(getStatic(place.getRHS()), 0);
      });
      // Nibbles that are packed along the columns are no panels.
      if (width && llvm::any_of(indices, [&](AffineExpr index) {
            return contraction.nest.space.getSlope(
                       index - columns.floorDiv(width), columns) == 0;
          }))
        weight.panelWidth = width;
      // A dot instruction takes a few terms of each column side by side.
      bool isInterleaved =
          findDotProduct(member.op) &&
          contraction.nest.space.getSlope(indices.back(), terms.back()) == 1 &&
          dependsOn(indices.back(), columns);
      weight.isTransposed |=
          !isInterleaved &&
          (findDotProduct(member.op) ||
           findMotion(load->access, columns, 2, contraction.nest.space) ==
               Motion::Strided);
    }
    if (isPanel && isShared)
      return weight;
  }
  return std::nullopt;
}

std::optional<Weight> Contraction::findWeight(const Member &member) const {
  return cpu::findWeight(*this, member, rowAxis);
}

const Member &Contraction::getDeepest() const { return *findDeepest(nest); }

Verdict<Contraction> describeContraction(Nest nest) {
  Reads reads(nest, /*repeatsCheapOps=*/true);
  AffineExpr columns = nest.getColumnAxis();
  Contraction found{std::move(nest), std::move(reads), nullptr, columns};
  Indices axes = found.nest.getLongAxes();
  uint64_t mostRows = 0;
  for (AffineExpr axis : axes) {
    // A dynamic number counts as the most.
    uint64_t rows = found.getStaticSize(axis);
    if (axis != columns && rows >= mostRows &&
        findWeight(found, found.getDeepest(), axis)) {
      mostRows = rows;
      found.rowAxis = axis;
    }
  }
  if (!found.rowAxis && axes.size() == 2 &&
      !found.findWeight(found.getDeepest()))
    found.rowAxis = axes[0];
  for (const Member &member : found.nest.members) {
    std::optional<Weight> weight = found.findWeight(member);
    if (!weight || !weight->panelWidth)
      continue;
    if (found.panelWidth && found.panelWidth != weight->panelWidth)
      return refuse("two contractions have panels of different widths");
    found.panelWidth = weight->panelWidth;
  }
  return found;
}

/// Whether the nest of `root` may end in it. It must not transpose the result,
/// and of views only those that undo a blocking of the columns are worth it.
static bool mayEndNest(Operation *root, const Nest &nest,
                       const Member &target) {
  if (!isa<linalg::LinalgOp, tensor::CollapseShapeOp, tensor::ExtractSliceOp>(
          root) ||
      (isa<linalg::LinalgOp>(root) && isView(root) &&
       !isa<linalg::CopyOp, linalg::GenericOp>(root)))
    return false;
  AffineExpr columns = nest.getColumnAxis();
  Access result = target.accessResult(0, nest.space);
  if (!isa<linalg::LinalgOp>(root) &&
      !llvm::any_of(result.indices, [&](AffineExpr index) {
        return index.getKind() == AffineExprKind::Mod &&
               dependsOn(index, columns);
      }))
    return false;
  return findMotion(result, columns, 2, nest.space) != Motion::Strided;
}

Verdict<Contraction> findContraction(Operation *target) {
  if (!isContraction(target))
    return refuse("the target is not a linalg op on tensors that reduces two "
                  "inputs")
        .neverApplies();
  Verdict<Nest> own = findRegisterNest(target);
  if (own.isRefused())
    return own.takeRefusal();
  Verdict<Contraction> best = describeContraction(std::move(*own));

  SetVector<Operation *> reached;
  reached.insert(target);
  for (size_t next = 0; next < std::min(reached.size(), maxConsumers); ++next) {
    Operation *op = reached[next];
    if (countReads(op, maxConsumers) < maxConsumers)
      for (Operation *user : op->getUsers())
        if (user->getNumResults() == 1 && user->getBlock() == op->getBlock() &&
            (isView(user) || asRegular(user)) &&
            (!reusesOperand(user) ||
             user->getOperands().back().getDefiningOp() == op))
          reached.insert(user);
    Verdict<Nest> nest = findRegisterNest(op);
    const Member *member = nest.isRefused() ? nullptr : nest->find(target);
    auto getSize = [](const Nest &of) {
      return of.members.size() + of.views.size();
    };
    if (!member || !mayEndNest(op, *nest, *member) ||
        (!best.isRefused() && getSize(*nest) <= getSize(best->nest)))
      continue;
    if (Verdict<Contraction> larger = describeContraction(std::move(*nest));
        !larger.isRefused())
      best = std::move(larger);
  }
  return best;
}

} // namespace tenon::cpu
