#include "tenon/transform_ops/cpu/tiling/PackWeights.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "tenon/transform_ops/cpu/kernels/RegisterTile.h"
#include "tenon/transform_ops/cpu/nest/Contraction.h"
#include "tenon/transform_ops/cpu/nest/DotProduct.h"
#include "tenon/transform_ops/cpu/nest/Replacement.h"

using namespace mlir;

namespace tenon::cpu {

void PackWeights::Options::read(OptionReader &reader) {
  int64_t m = 0, n = 0, k = 0;
  readSizes(reader, "layout", {&m, &n, &k});
  width = std::max(m, n);
  if (k || (m && n))
    reader.reject("layout", "must give one width, for m or for n");
  reader.read("keep_width", keepsWidth);
}

static Verdict<Weight> findConstantWeight(const Contraction &contraction,
                                          Operation *target) {
  std::optional<Weight> weight =
      contraction.findWeight(*contraction.nest.find(target));
  if (!weight || !weight->isConstant)
    return refuse("the operand that the rows share is not a constant");
  if (weight->panelWidth)
    return refuse("the weight is already blocked");
  return *weight;
}

static ShapedType getStoredType(const PackWeights::Layout &layout) {
  return cast<ShapedType>(layout.use->get().getType());
}

/// The constant that `tensor` is, or is a view or a transpose of; or null.
static ElementsAttr findConstant(Value tensor) {
  constexpr int maxSteps = 8;
  ElementsAttr elements;
  for (int steps = 0;
       steps < maxSteps && !matchPattern(tensor, m_Constant(&elements));
       ++steps) {
    Operation *op = tensor.getDefiningOp();
    if (!op || op->getNumOperands() == 0)
      break;
    tensor = op->getOperand(0);
  }
  return elements;
}

/// The batch comes first, then the panels, then the terms as the loops run.
static SmallVector<int64_t> orderByUse(const Indices &indices, int64_t columns,
                                       const Indices &terms) {
  auto rank = [&](int64_t dimension) -> int64_t {
    for (auto [position, term] : llvm::enumerate(terms))
      if (dependsOn(indices[dimension], term))
        return 2 + position;
    return dimension == columns;
  };
  auto order = llvm::to_vector(llvm::seq<int64_t>(indices.size()));
  llvm::sort(order, [&](int64_t a, int64_t b) {
    return std::pair(rank(a), a) < std::pair(rank(b), b);
  });
  return order;
}

Verdict<PackWeights::Plan> PackWeights::analyze(Operation *target,
                                                const Options &options) {
  Verdict<Contraction> found = findContraction(target);
  if (found.isRefused())
    return found.takeRefusal();
  Verdict<Weight> weight = findConstantWeight(*found, target);
  if (weight.isRefused())
    return weight.takeRefusal();
  if (!options.width)
    return refuse("'layout' gives no width");
  Plan plan{{}, options.width, {}};
  Indices terms = found->nest.find(target)->getReductionLoops();
  for (const Reads::Load *load : found->reads.getLoads(target)) {
    const Indices &indices = load->access.indices;
    auto type = cast<RankedTensorType>(load->access.tensor.getType());
    int64_t columns = llvm::find(indices, found->columnAxis) - indices.begin();
    SplatElementsAttr splat;
    // Scales for groups of terms may be an input of their own.
    if (columns == type.getRank() ||
        isa<linalg::UnPackOp>(load->use->getOwner()) ||
        !type.hasStaticShape() || dependsOn(indices, found->rowAxis) ||
        (load->reader != weight->operand &&
         !matchPattern(load->access.tensor, m_Constant())) ||
        matchPattern(load->access.tensor, m_Constant(&splat)) ||
        llvm::none_of(terms,
                      [&](auto term) { return dependsOn(indices, term); }) ||
        llvm::any_of(plan.layouts,
                     [&](auto &other) { return other.use == load->use; }))
      continue;
    Layout layout{load->use, columns, orderByUse(indices, columns, terms)};
    if (findDotProduct(cast<linalg::LinalgOp>(target)))
      for (auto [dimension, index] : llvm::enumerate(indices))
        if (found->nest.space.getSlope(index, terms.back()) == 1) {
          layout.interleaved = dimension;
          layout.terms = found->nest.getStaticSize(terms.back());
        }
    plan.layouts.push_back(layout);
  }

  // The largest tensor counts: other weights may have equal scales.
  if (options.keepsWidth && !plan.layouts.empty()) {
    const Layout &largest =
        *llvm::max_element(plan.layouts, [](auto &a, auto &b) {
          return getStoredType(a).getNumElements() <
                 getStoredType(b).getNumElements();
        });
    if (ElementsAttr elements = findConstant(largest.use->get())) {
      plan.source = {constants.getFirst(elements), largest.columns};
      plan.width = firstWidths.lookup_or(*plan.source, plan.width);
    }
  }
  llvm::erase_if(plan.layouts, [&](const Layout &layout) {
    ShapedType type = getStoredType(layout);
    return layout.terms <= 1 && layout.columns + 1 == type.getRank() &&
           type.getDimSize(layout.columns) == plan.width;
  });
  if (plan.layouts.empty())
    return refuse("the weight is one value or one panel, or no dimension of it "
                  "is just the columns");
  return plan;
}

void PackWeights::commit(Plan &plan, RewriterBase &rewriter,
                         Produced &produced) {
  if (plan.source)
    firstWidths[*plan.source] = plan.width;
  for (Layout &layout : plan.layouts) {
    Value stored = layout.use->get();
    Operation *user = layout.use->getOwner();
    Location location = stored.getLoc();
    auto type = cast<RankedTensorType>(stored.getType());
    SmallVector<int64_t> tiled{layout.columns};
    SmallVector<OpFoldResult> tiles{rewriter.getIndexAttr(plan.width)};
    bool isRagged = type.getDimSize(layout.columns) % plan.width;
    if (layout.terms > 1) {
      tiled.push_back(layout.interleaved);
      tiles.push_back(rewriter.getIndexAttr(layout.terms));
      isRagged |= type.getDimSize(layout.interleaved) % layout.terms != 0;
    }
    rewriter.setInsertionPointAfterValue(stored);
    std::optional<Value> padding;
    if (isRagged)
      padding = arith::ConstantOp::create(
          rewriter, location, getHarmlessValue(type.getElementType()));
    Value panels = linalg::PackOp::createDestinationTensor(
        rewriter, location, stored, tiles, tiled, layout.order);
    auto pack = linalg::PackOp::create(rewriter, location, stored, panels,
                                       tiled, tiles, padding, layout.order);
    panels = pack.getResult();
    if (layout.terms > 1) {
      // Stored as one dimension, a panel's row is one load.
      SmallVector<ReassociationIndices> groups;
      for (int64_t dimension : llvm::seq(type.getRank() + 1))
        groups.push_back({dimension});
      groups.back().push_back(type.getRank() + 1);
      Value flat =
          tensor::CollapseShapeOp::create(rewriter, location, panels, groups);
      rewriter.setInsertionPoint(user);
      panels = tensor::ExpandShapeOp::create(rewriter, location,
                                             panels.getType(), flat, groups);
    }
    rewriter.setInsertionPoint(user);
    Value plain =
        tensor::EmptyOp::create(rewriter, location, type, ValueRange());
    Value view = linalg::UnPackOp::create(rewriter, location, panels, plain,
                                          tiled, tiles, layout.order)
                     .getResult();
    rewriter.modifyOpInPlace(user, [&] { layout.use->set(view); });
    produced.add(0, pack);
  }
}

Verdict<ConstantWeight::Plan> ConstantWeight::analyze(Operation *target,
                                                      const Options &) {
  Verdict<Contraction> found = findContraction(target);
  if (found.isRefused())
    return found.takeRefusal();
  Verdict<Weight> weight = findConstantWeight(*found, target);
  if (weight.isRefused())
    return weight.takeRefusal();
  if (!findContractionLoops(target) ||
      found->reads.getLoads(weight->operand)[0]->use != weight->operand)
    return refuse("the operand that the rows share is not a constant itself; "
                  "'pack_weights' reads through to it");
  return Plan{};
}

} // namespace tenon::cpu
