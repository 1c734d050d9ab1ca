#include "tenon/transform_ops/cpu/grouping/KernelKind.h"

#include "tenon/transform_ops/cpu/grouping/ConvolutionKernel.h"
#include "tenon/transform_ops/cpu/nest/Contraction.h"

using namespace mlir;

namespace tenon::cpu {

/// A second contraction with more terms would crowd the first one's caches.
constexpr uint64_t maxShortDepth = 256;
/// The widest head of an attention.
constexpr uint64_t maxHeadWidth = 512;
/// A longer row falls out of the caches between its passes anyway.
constexpr int64_t maxRowElements = 1 << 18;
constexpr int maxSearchedOps = 128;
/// Each op of an elementwise kernel is written out for each of its vectors.
constexpr size_t maxElementwiseOps = 32;

static StringRef acceptBesideOneAnchor(const Nest &nest, const Member &member) {
  if (StringRef reason = acceptInRegisters(nest, member); !reason.empty())
    return reason;
  if (!member.reduces() && nest.members.size() >= maxElementwiseOps)
    return "the kernel has as many ops as it may";
  if (Verdict<Convolution> found = findConvolution(member.op);
      !found.isRefused() && found->hasChannelsLast())
    return "it is a convolution, which needs other tiles";
  bool isLong = countTerms(nest, member) > maxShortDepth;
  size_t reductions = 0;
  for (const Member &other : nest.members) {
    if (!member.reduces() || !other.reduces())
      continue;
    if (reusesOperand(member.op) != reusesOperand(other.op) ||
        ++reductions > 2 || (isLong && countTerms(nest, other) > maxShortDepth))
      return "the kernel has a reduction already, which needs other tiles";
  }
  return "";
}

/// Searches back from the root for a reduction whose result is the same along
/// some axes, and returns those.
static Indices findRowAxes(const Nest &nest) {
  SmallVector<Access> queue{nest.results[0]};
  for (int next = 0; next < std::min<int>(queue.size(), maxSearchedOps);
       ++next) {
    Access access = queue[next];
    Operation *op = access.getProducer();
    if (!isa<RankedTensorType>(access.tensor.getType()))
      continue;
    if (isView(op)) {
      queue.push_back(stepThroughView(access, nest.space));
      continue;
    }
    linalg::LinalgOp structured = asRegular(op);
    if (!structured || reusesOperand(op))
      continue;
    if (structured.getNumReductionLoops()) {
      Indices axes = nest.getLongAxes();
      llvm::erase_if(axes, [&](AffineExpr axis) {
        // In a group of channels, the channel is still part of the row.
        return llvm::any_of(access.indices, [&](AffineExpr index) {
          return nest.space.getSlope(index, axis).value_or(0) != 0;
        });
      });
      if (!axes.empty())
        return axes;
      continue;
    }
    Indices loops = findLoops(access, nest.space);
    for (OpOperand &operand : op->getOpOperands())
      if (isReadByBody(operand))
        if (Access input = accessOperand(operand, loops, nest.space);
            !llvm::is_contained(queue, input))
          queue.push_back(input);
  }
  return {};
}

static Nest growWithout(Operation *root, const Indices &whole,
                        Nest::Filter filter) {
  Nest nest(root);
  nest.grow(llvm::filter_to_vector(nest.axes,
                                   [&](AffineExpr axis) {
                                     return !llvm::is_contained(whole, axis);
                                   }),
            filter);
  return nest;
}

static StringRef acceptInRows(const Nest &nest, const Member &member) {
  if (checkVectorBody(member.op))
    return "its body has no vector form";
  if (reusesOperand(member.op))
    return "it is a contraction, which needs other tiles";
  int64_t elements = 1;
  for (AffineExpr variable : getVariables(member.loops))
    if (int64_t size = nest.getStaticSize(variable);
        !nest.isCut(variable) && ShapedType::isStatic(size))
      elements *=
          std::min(size, maxRowElements + 1) * (elements <= maxRowElements);
  if (!elements || elements > maxRowElements)
    return "its rows are empty, or too long for a cache";
  if (member.reduces() &&
      !llvm::all_of(member.op.getIndexingMapsArray(), [](AffineMap map) {
        return map.isProjectedPermutation(/*allowZeroInResults=*/true);
      }))
    return "it is a pooling, which needs other tiles";
  return "";
}

static size_t countReductions(const Nest &nest) {
  return llvm::count_if(nest.members,
                        [](auto &member) { return member.reduces(); });
}

static std::optional<Nest> findAttention(const Nest &pointwise) {
  Verdict<Contraction> last = describeContraction(pointwise);
  if (last.isRefused() || countReductions(pointwise) != 1)
    return std::nullopt;
  std::optional<Weight> values = last->findWeight(last->getDeepest());
  int64_t width = last->getStaticSize(last->columnAxis);
  if (!values || values->isConstant ||
      width > static_cast<int64_t>(maxHeadWidth))
    return std::nullopt;
  Operation *first = nullptr;
  Nest nest =
      growWithout(pointwise.root, {last->columnAxis},
                  [&](const Nest &grown, const Member &member) -> StringRef {
                    if (pointwise.find(member.op))
                      return "";
                    if (llvm::any_of(member.readers, [&](OpOperand *reader) {
                          return reader == values->operand ||
                                 (reader && reader->getOwner() == first);
                        }))
                      return "it comes before the attention";
                    if (first || !reusesOperand(member.op))
                      return acceptInRows(grown, member);
                    uint64_t terms = countTerms(grown, member);
                    if (countReductions(grown) < 2 ||
                        checkVectorBody(member.op) || !terms ||
                        (terms > maxHeadWidth &&
                         terms != static_cast<uint64_t>(ShapedType::kDynamic)))
                      return "it is a contraction, which needs other tiles";
                    first = member.op;
                    return "";
                  });
  return first ? std::optional(std::move(nest)) : std::nullopt;
}

static Kernel describe(ConvolutionKernel found) {
  Kernel kernel{convolutionKind, std::move(found.layers.nest)};
  if (!found.source)
    return kernel;
  const Nest &nest = found.source->layers.nest;
  kernel.earlier.append(found.source->path);
  nest.getFootprint(kernel.earlier);
  llvm::append_range(kernel.earlier,
                     Reads(nest, /*repeatsCheapOps=*/false).inlined);
  return kernel;
}

Verdict<Kernel> findKernel(Operation *root) {
  if (Verdict<Nest> possible = findRegisterNest(root); possible.isRefused())
    return possible.takeRefusal();
  if (Verdict<ConvolutionKernel> found = findConvolutionKernel(root);
      !found.isRefused())
    return describe(std::move(*found));
  Nest pointwise = growWithout(root, {}, acceptBesideOneAnchor);
  if (llvm::any_of(pointwise.members,
                   [](auto &member) { return reusesOperand(member.op); })) {
    if (std::optional<Nest> attention = findAttention(pointwise))
      return Kernel{attentionKind, std::move(*attention)};
    return Kernel{contractionKind, std::move(pointwise)};
  }
  Nest rows = growWithout(root, findRowAxes(pointwise), acceptInRows);
  if (llvm::any_of(rows.members, [&](const Member &member) {
        return member.reduces() && !pointwise.find(member.op);
      }))
    return Kernel{normalizationKind, std::move(rows)};
  return Kernel{countReductions(pointwise) ? reductionKind : elementwiseKind,
                std::move(pointwise)};
}

} // namespace tenon::cpu
