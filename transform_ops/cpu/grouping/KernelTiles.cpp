#include "tenon/transform_ops/cpu/grouping/KernelTiles.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "tenon/target/Processor.h"
#include "tenon/transform_ops/cpu/grouping/KernelKind.h"
#include "tenon/transform_ops/cpu/kernels/KernelPlan.h"
#include "tenon/transform_ops/cpu/nest/Contraction.h"
#include "tenon/transform_ops/utils/Choices.h"

using namespace mlir;

namespace tenon::cpu {

/// The size of a tile along each axis that is cut.
using Sizes = DenseMap<AffineExpr, int64_t>;

/// What a dynamic size is taken to be.
constexpr int64_t assumedSize = 512;
/// The elements of a tile that is only streamed: enough to hide the loop
/// around it, and few enough to share out evenly.
constexpr int64_t streamedElements = 1 << 13;
/// A whole number of the widest vectors, and of cache lines.
constexpr int64_t columnStep = 64;
constexpr int64_t transposedSide = 32;
/// Rows that are reduced side by side hide each other's latency.
constexpr int64_t minRows = 4, maxRows = 16;
/// Fewer queries would leave most lanes idle.
constexpr int64_t minQueriesInLanes = 4;

void KernelTiles::Options::read(OptionReader &reader) {
  reader.read("kind", kind);
  if (!llvm::is_contained<StringRef>({"", elementwiseKind, reductionKind,
                                      normalizationKind, contractionKind,
                                      convolutionKind, attentionKind},
                                     kind))
    reader.reject("kind", "must be elementwise, reduction, normalization, "
                          "contraction, convolution or attention");
}

/// Whether no other op that computes a tensor reads it, even through views.
static bool isLast(Operation *op, int views = 8) {
  return llvm::none_of(op->getUsers(), [&](Operation *user) {
    return computesTensor(user) || isa<tensor::ExtractOp>(user) ||
           (isView(user) && (!views || !isLast(user, views - 1)));
  });
}

bool KernelTiles::isCandidate(Operation *op, const Options &) {
  return asRegular(op) && isLast(op);
}

static int64_t estimate(const Nest &nest, AffineExpr variable) {
  int64_t size = nest.getStaticSize(variable);
  return ShapedType::isDynamic(size) ? assumedSize
                                     : std::min(size, maxOptionSize);
}

/// The most steps of a member's loops for one point of the axes that are cut.
static int64_t countOwnSteps(const Nest &nest) {
  int64_t most = 1;
  for (const Member &member : nest.members) {
    int64_t steps = 1;
    for (AffineExpr variable : getVariables(member.loops))
      if (!nest.isCut(variable))
        steps = std::min(steps * estimate(nest, variable), maxOptionSize);
    most = std::max(most, steps);
  }
  return most;
}

/// Takes the inner axes whole, part of the next, and one step of the others.
static Sizes chooseForStreaming(const KernelPlan &plan) {
  const Nest &nest = plan.nest;
  Choices choices(nest.root);
  Indices axes = nest.getLongAxes();
  Sizes sizes;
  if (plan.isTransposing) {
    for (AffineExpr axis : axes)
      sizes[axis] = axis == plan.rowAxis || axis == plan.columnAxis
                        ? choices.getSize("thread_rows", transposedSide)
                        : 1;
    return sizes;
  }
  int64_t elements = countOwnSteps(nest);
  int64_t most = choices.getSize("thread_elements", streamedElements);
  for (AffineExpr axis : llvm::reverse(axes)) {
    int64_t fitting = std::max<int64_t>(most / elements, 1);
    bool isColumns = axis == plan.columnAxis;
    bool isDynamic = ShapedType::isDynamic(nest.getStaticSize(axis));
    if (isDynamic ? !isColumns || axes.size() == 1
                  : estimate(nest, axis) > fitting) {
      int64_t step = isColumns ? std::min(plan.tile.columns * 2, columnStep)
                     : axis == plan.rowAxis ? plan.tile.rows
                                            : 1;
      sizes[axis] = llvm::alignTo(llvm::bit_floor<uint64_t>(fitting), step);
      elements = most;
    } else {
      elements *= estimate(nest, axis);
    }
  }
  return sizes;
}

/// A few rows stay in L1 between their passes.
static Sizes chooseForRows(const Nest &nest, const Processor &processor) {
  Sizes sizes;
  AffineExpr last;
  for (AffineExpr axis : nest.getLongAxes())
    if (nest.isCut(axis))
      sizes[last = axis] = 1;
  int64_t rowBytes = countOwnSteps(nest) * 4;
  int64_t fitting =
      llvm::bit_floor<uint64_t>(processor.l1Bytes / 16 / rowBytes);
  bool runsAlongRows =
      last == nest.getColumnAxis() && nest.cut.size() < nest.axes.size();
  if (last)
    sizes[last] = Choices(nest.root).getSize(
        "thread_rows", runsAlongRows ? processor.vectorBytes
                       : rowBytes > processor.l1Bytes / minRows
                           ? 1
                           : std::clamp(fitting, minRows, maxRows));
  return sizes;
}

/// A tile is a few queries of one head. They lie along the lanes, so that keys
/// and values are read as they are stored, and no sum crosses lanes.
static Sizes chooseForAttention(const Nest &nest, const Processor &processor,
                                AffineExpr &innermost) {
  Verdict<Contraction> last = describeContraction(*findRegisterNest(nest.root));
  Sizes sizes;
  for (AffineExpr axis : nest.cut)
    sizes[axis] = 1;
  if (last.isRefused() || !last->rowAxis ||
      !last->findWeight(last->getDeepest()))
    return sizes;
  int64_t vectors = processor.vectorRegisters >= 32 ? 4 : 2;
  sizes[last->rowAxis] = Choices(nest.root).getSize(
      "thread_rows", vectors * countLanes(nest, processor.vectorBytes));
  if (estimate(nest, last->rowAxis) >= minQueriesInLanes)
    innermost = last->rowAxis;
  return sizes;
}

Verdict<KernelTiles::Plan> KernelTiles::analyze(Operation *target,
                                                const Options &options) {
  if (std::optional<Refusal> refusal = checkRegular(target))
    return std::move(*refusal);
  if (!isLast(target))
    return refuse("another linalg op reads the result");
  if (target->getParentOfType<scf::ForallOp>())
    return refuse("the op is in a parallel loop already");
  Verdict<Kernel> kernel = findKernel(target);
  if (kernel.isRefused())
    return kernel.takeRefusal();
  if (!options.kind.empty() && kernel->kind != options.kind)
    return refuse("the kernel's kind is '{0}'", kernel->kind);
  Verdict<KernelPlan> streamed = planKernel(target, {}, {false, true});
  if (streamed.isRefused())
    return streamed.takeRefusal();

  const Nest &nest = kernel->nest;
  Processor processor = *findProcessor(target);
  AffineExpr innermost;
  Sizes sizes = kernel->kind == attentionKind
                    ? chooseForAttention(nest, processor, innermost)
                : kernel->kind == normalizationKind
                    ? chooseForRows(nest, processor)
                    : chooseForStreaming(*streamed);
  Plan plan{target->getContext(), {}, -1};
  for (auto [position, loop] : llvm::enumerate(nest.members[0].loops)) {
    plan.sizes.push_back(sizes.lookup(loop));
    if (loop == innermost)
      plan.innermost = position;
  }
  return plan;
}

void KernelTiles::describe(const Plan &plan, Produced &produced) {
  produced.add(0, DenseI64ArrayAttr::get(plan.context, plan.sizes));
  produced.add(1, Builder(plan.context).getI64IntegerAttr(plan.innermost));
}

} // namespace tenon::cpu
