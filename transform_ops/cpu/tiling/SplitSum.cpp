#include "tenon/transform_ops/cpu/tiling/SplitSum.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "tenon/transform_ops/cpu/kernels/RegisterTile.h"
#include "tenon/transform_ops/cpu/nest/Contraction.h"
#include "tenon/transform_ops/cpu/nest/Replacement.h"
#include "tenon/transform_ops/cpu/tiling/BlockBuilder.h"

using namespace mlir;

namespace tenon::cpu {

/// More results are shared out among threads as they are.
constexpr uint64_t maxResults = 256;
/// The terms of one part, over all results: some ten microseconds of work.
constexpr uint64_t termsInPart = 1 << 16, productsInPart = 1 << 19;
constexpr uint64_t minTermsOfOneResult = 1024;
constexpr int64_t minParts = 4;

void SplitSum::Options::read(OptionReader &reader) {
  reader.read("size", size);
  if (size < 1 || size > maxOptionSize)
    reader.reject("size", "must be from 1 to " + Twine(maxOptionSize));
  reader.read("reassociate", reassociate);
}

bool SplitSum::isCandidate(Operation *op, const Options &) {
  auto structured = dyn_cast<linalg::LinalgOp>(op);
  return structured && structured.getNumReductionLoops() > 0;
}

static Verdict<Nest> findReduction(Operation *target) {
  if (std::optional<Refusal> refusal = checkRegular(target))
    return std::move(*refusal);
  if (std::optional<Refusal> refusal = checkRoot(target))
    return std::move(*refusal);
  Nest nest(target);
  if (nest.members[0].getReductionLoops().empty())
    return refuse("the op has no reduction loop of several steps")
        .neverApplies();
  if (nest.hasNoElements() || !countTerms(nest, nest.members[0]))
    return refuse("a loop has no steps");
  return nest;
}

Verdict<SplitSum::Plan> SplitSum::analyze(Operation *target,
                                          const Options &options) {
  Verdict<Nest> nest = findReduction(target);
  if (nest.isRefused())
    return nest.takeRefusal();
  Verdict<Combiner> combiner =
      findCombiner(cast<linalg::LinalgOp>(target), options.reassociate);
  if (combiner.isRefused())
    return combiner.takeRefusal();
  Indices cut{nest->members[0].getReductionLoops().front()};
  nest->grow(cut, [](const Nest &, const Member &member) -> StringRef {
    return member.reduces() ? "it is a reduction itself" : "";
  });
  return Plan{std::move(*nest), *combiner, options.size};
}

/// Combines with an op that has no flags: they spoke of the old order.
static Value combinePlainly(OpBuilder &builder, const Combiner &combiner,
                            ValueRange operands) {
  return builder
      .create(combiner.op->getLoc(), combiner.op->getName().getIdentifier(),
              operands, operands[0].getType())
      ->getResult(0);
}

void SplitSum::commit(Plan &plan, RewriterBase &rewriter, Produced &produced) {
  const Nest &nest = plan.nest;
  IndexSpace &space = nest.space;
  const Member &root = nest.members[0];
  Location location = nest.root->getLoc();
  rewriter.setInsertionPoint(nest.root);

  AffineExpr terms = root.getReductionLoops().front();
  Indices sizes{space.getCount(terms).ceilDiv(plan.size)};
  for (AffineExpr axis : nest.axes)
    sizes.push_back(space.getCount(axis));
  Type element = plan.combiner.neutral.getType();
  Value parts = createEmpty(rewriter, location, sizes, element, space);
  auto loop = scf::ForallOp::create(rewriter, location,
                                    space.build(rewriter, location, sizes[0]),
                                    parts, std::nullopt);

  rewriter.setInsertionPoint(loop.getTerminator());
  BlockBuilder block(rewriter, nest);
  AffineExpr part = space.get(loop.getInductionVar(0));
  block.cutToPiece(terms, space.constant(plan.size), part);
  for (const Member &member : llvm::reverse(llvm::drop_begin(nest.members)))
    block.buildMember(member);
  Access own{loop.getRegionIterArgs()[0], {part}};
  own.indices.append(nest.results[0].indices);
  own = block.slice(own, /*always=*/true);
  Value neutral =
      arith::ConstantOp::create(rewriter, location, plan.combiner.neutral);
  Access start = block.copy({neutral, {}}, own);
  Value sum = block.buildMember(root, block.readInputs(root), start)[0];
  Operation *last = sum.getDefiningOp()
                        ->getRegion(0)
                        .front()
                        .back()
                        .getOperand(0)
                        .getDefiningOp();
  rewriter.setInsertionPoint(last);
  rewriter.replaceOp(
      last, combinePlainly(rewriter, plan.combiner, last->getOperands()));
  auto slice = own.tensor.getDefiningOp<tensor::ExtractSliceOp>();
  rewriter.setInsertionPointToStart(loop.getTerminator().getBody());
  tensor::ParallelInsertSliceOp::create(
      rewriter, location, sum, slice.getSource(), slice.getMixedOffsets(),
      slice.getMixedSizes(), slice.getMixedStrides());

  rewriter.setInsertionPointAfter(loop);
  auto partsType = cast<RankedTensorType>(parts.getType());
  Value init = castTo(rewriter, root.op.getDpsInits()[0],
                      partsType.clone(partsType.getShape().drop_front()));
  auto total = linalg::ReduceOp::create(
      rewriter, location, loop.getResults(), init, ArrayRef<int64_t>{0},
      [&](OpBuilder &inner, Location at, ValueRange both) {
        linalg::YieldOp::create(
            inner, at,
            combinePlainly(inner, plan.combiner, {both[1], both[0]}));
      });
  produced.add(0, loop);
  produced.add(1, sum.getDefiningOp());
  produced.add(2, total);
  replaceNest(rewriter, nest, total->getResults());
}

Verdict<LongSum::Plan> LongSum::analyze(Operation *target, const Options &) {
  Verdict<Nest> nest = findReduction(target);
  if (nest.isRefused())
    return nest.takeRefusal();
  if (target->getParentOfType<scf::ForallOp>())
    return refuse("the op is in a parallel loop already");
  // A dynamic size counts as huge.
  auto multiply = [&](ArrayRef<AffineExpr> variables) {
    uint64_t product = 1;
    for (AffineExpr variable : variables)
      product = llvm::SaturatingMultiply<uint64_t>(
          product, nest->getStaticSize(variable));
    return product;
  };
  uint64_t results = multiply(nest->axes);
  if (results > maxResults)
    return refuse("the op may have over {0} results", maxResults);
  Indices loops = nest->members[0].getReductionLoops();
  uint64_t termsInStep =
      std::min(multiply(ArrayRef(loops).drop_front()), termsInPart);
  uint64_t terms =
      std::max((reusesOperand(target) ? productsInPart : termsInPart) / results,
               minTermsOfOneResult);
  int64_t size = llvm::PowerOf2Ceil(llvm::divideCeil(terms, termsInStep));
  if (int64_t steps = nest->getStaticSize(loops[0]);
      ShapedType::isStatic(steps) && steps < minParts * size)
    return refuse("the sum is too short to share among threads");
  return Plan{Builder(target).getI64IntegerAttr(size)};
}

} // namespace tenon::cpu
