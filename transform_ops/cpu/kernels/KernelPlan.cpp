#include "tenon/transform_ops/cpu/kernels/KernelPlan.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "tenon/target/Processor.h"
#include "tenon/transform_ops/cpu/nest/Combiner.h"
#include "tenon/transform_ops/cpu/nest/Contraction.h"

using namespace mlir;

namespace tenon::cpu {

/// The fewest terms that repay combining the lanes at the end.
constexpr int64_t minTermsAcrossLanes = 8;
/// Independent sums that keep two adders with a latency of four cycles busy.
constexpr int64_t sumsInFlight = 8;
/// A transpose works on squares of this side.
constexpr int64_t squareSide = 4;

bool sumsAcrossLanes(const Nest &nest, const Reads &reads, const Member &member,
                     bool reassociate) {
  Indices loops = member.getReductionLoops();
  if (loops.empty() || findCombiner(member.op, reassociate).isRefused())
    return false;
  if (int64_t terms = nest.getStaticSize(loops.back());
      ShapedType::isStatic(terms) && terms < minTermsAcrossLanes)
    return false;
  AffineExpr columns = nest.getColumnAxis();
  bool hasAdjacentTerms = false;
  for (const Reads::Load *load : reads.getLoads(member.op)) {
    Motion alongTerms = findMotion(load->access, loops.back(), 2, nest.space);
    Motion alongColumns = findMotion(load->access, columns, 2, nest.space);
    if (alongTerms == Motion::Strided)
      return false;
    hasAdjacentTerms |= alongTerms == Motion::Contiguous &&
                        (!columns || alongColumns == Motion::Strided);
  }
  return hasAdjacentTerms;
}

int64_t countLanes(const Nest &nest, int64_t vectorBytes) {
  int64_t bits = 8;
  auto widen = [&](Value value) {
    // Positions and counts are computed in 64 bits, but seldom for each lane.
    if (Type element = getElementTypeOrSelf(value); element.isIntOrFloat())
      bits = std::max<int64_t>({bits, element.getIntOrFloatBitWidth(),
                                isa<FloatType>(element) * 32});
    else
      bits = 64;
  };
  widen(nest.results[0].tensor);
  for (const Member &member : nest.members)
    widen(member.op->getResult(0));
  return std::max<int64_t>(vectorBytes * 8 / llvm::PowerOf2Ceil(bits), 1);
}

static bool callsMath(Operation *op) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  return structured &&
         llvm::any_of(*structured.getBlock(), [](Operation &inner) {
           return isa<math::MathDialect>(inner.getDialect());
         });
}

/// The axis along which a load is contiguous whose lanes are not.
static AffineExpr findTransposedAxis(const KernelPlan &plan) {
  const Nest &nest = plan.nest;
  for (const Reads::Load &load : plan.reads.loads)
    if (findMotion(load.access, plan.columnAxis, 2, nest.space) ==
        Motion::Strided)
      for (AffineExpr axis : nest.getLongAxes())
        if (findMotion(load.access, axis, 2, nest.space) == Motion::Contiguous)
          return axis;
  return nullptr;
}

static RegisterTile chooseTile(const KernelPlan &plan) {
  const Nest &nest = plan.nest;
  if (!plan.columnAxis)
    return {1, 1, 1};
  int64_t lanes = countLanes(nest, plan.vectorBytes);
  int64_t columns =
      nest.space.getRange(nest.space.getCount(plan.columnAxis)).max;
  lanes = std::min<int64_t>(lanes,
                            llvm::PowerOf2Ceil(std::max<int64_t>(columns, 1)));
  bool reduces = false, isLong = llvm::any_of(plan.reads.inlined, callsMath);
  for (const Member &member : nest.members) {
    if (sumsAcrossLanes(nest, plan.reads, member, plan.liberties.reassociate)) {
      lanes = std::min(lanes, sumsInFlight);
      return {1, lanes, lanes};
    }
    reduces |= member.reduces();
    isLong |= callsMath(member.op);
  }
  if (plan.isTransposing)
    return {squareSide, lanes, lanes};
  bool gathers = llvm::any_of(plan.reads.loads, [&](const Reads::Load &load) {
    return findMotion(load.access, plan.columnAxis, 2, nest.space) ==
           Motion::Strided;
  });
  // The steps of one wide vector are interleaved, and those of several vectors
  // are not, which leaves a processor too little to overlap.
  if (isLong && !gathers && !reduces) {
    lanes = std::clamp<int64_t>(llvm::bit_floor<uint64_t>(columns), lanes,
                                std::min(4 * lanes, RegisterTile::maxVectors));
    return {1, lanes, lanes};
  }
  int64_t wanted = gathers ? 1 : reduces ? sumsInFlight : 4;
  if (isLong || nest.members.size() > 8)
    wanted = std::min<int64_t>(wanted, 2);
  int64_t vectors =
      std::clamp(llvm::divideCeilSigned(columns, lanes), int64_t{1}, wanted);
  return {plan.rowAxis ? wanted / vectors : 1, vectors * lanes, lanes};
}

Verdict<KernelPlan> planKernel(Operation *root, RegisterTile tile,
                               FloatLiberties liberties) {
  Verdict<Nest> nest = findRegisterNest(root);
  if (nest.isRefused())
    return nest.takeRefusal();
  Verdict<Processor> processor = findProcessor(root);
  if (processor.isRefused())
    return processor.takeRefusal();
  Reads reads(*nest, /*repeatsCheapOps=*/true);
  AffineExpr columnAxis = nest->getColumnAxis();
  Indices axes = nest->getLongAxes();
  KernelPlan plan{
      std::move(*nest),       std::move(reads), nullptr, columnAxis, tile,
      processor->vectorBytes, liberties};
  AffineExpr transposed = findTransposedAxis(plan);
  plan.isTransposing = transposed != nullptr;
  if (axes.size() > 1)
    plan.rowAxis = transposed ? transposed : axes[axes.size() - 2];
  if (!tile.rows)
    plan.tile = chooseTile(plan);
  return plan;
}

} // namespace tenon::cpu
