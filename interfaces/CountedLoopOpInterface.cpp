#include "tenon/interfaces/CountedLoopOpInterface.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

#include "tenon/interfaces/CountedLoopOpInterface.cpp.inc"

namespace tenon {

using Ranges = SmallVector<CountedRange, 1>;

static AppliedMap getConstant(Operation *op, int64_t value) {
  return {AffineMap::getConstantMap(value, op->getContext()), {}};
}

static void buildNothing(OpBuilder &, Location, Value, ValueRange) {}

namespace {

struct ScfForRanges
    : CountedLoopOpInterface::ExternalModel<ScfForRanges, scf::ForOp> {
  Ranges getRanges(Operation *op) const {
    auto loop = cast<scf::ForOp>(op);
    return {{loop.getLowerBound(), loop.getUpperBound(), loop.getStep(),
             loop.getUnsignedCmp()}};
  }
};

template <typename OpT>
struct ScfParallelRanges
    : CountedLoopOpInterface::ExternalModel<ScfParallelRanges<OpT>, OpT> {
  Ranges getRanges(Operation *op) const {
    auto loop = cast<OpT>(op);
    SmallVector<OpFoldResult> lowers = *loop.getLoopLowerBounds(),
                              uppers = *loop.getLoopUpperBounds(),
                              steps = *loop.getLoopSteps();
    Ranges ranges;
    for (auto [lower, upper, step] : llvm::zip(lowers, uppers, steps))
      ranges.push_back({lower, upper, step});
    return ranges;
  }
};

struct AffineForRanges
    : CountedLoopOpInterface::ExternalModel<AffineForRanges,
                                            affine::AffineForOp> {
  Ranges getRanges(Operation *op) const {
    auto loop = cast<affine::AffineForOp>(op);
    return {{{loop.getLowerBoundMap(), loop.getLowerBoundOperands()},
             {loop.getUpperBoundMap(), loop.getUpperBoundOperands()},
             getConstant(op, loop.getStepAsInt())}};
  }
};

struct AffineParallelRanges
    : CountedLoopOpInterface::ExternalModel<AffineParallelRanges,
                                            affine::AffineParallelOp> {
  Ranges getRanges(Operation *op) const {
    auto loop = cast<affine::AffineParallelOp>(op);
    Ranges ranges;
    for (auto [dim, step] : llvm::enumerate(loop.getSteps()))
      ranges.push_back(
          {{loop.getLowerBoundMap(dim), loop.getLowerBoundsOperands()},
           {loop.getUpperBoundMap(dim), loop.getUpperBoundsOperands()},
           getConstant(op, step)});
    return ranges;
  }
};

struct ScfForModel
    : ForLoopOpInterface::ExternalModel<ScfForModel, scf::ForOp> {
  Operation *createEmptyLoop(Operation *op, OpBuilder &builder,
                             const CountedRange &range,
                             ValueRange inits) const {
    return scf::ForOp::create(builder, op->getLoc(), range.lower.getValue(),
                              range.upper.getValue(), range.step.getValue(),
                              inits, buildNothing, range.isUnsigned);
  }

  void createYield(Operation *op, OpBuilder &builder, ValueRange values) const {
    scf::YieldOp::create(builder, op->getLoc(), values);
  }

  void setBounds(Operation *op, const AppliedMap &lower,
                 const AppliedMap &upper) const {
    cast<scf::ForOp>(op).setLowerBound(lower.getValue());
    cast<scf::ForOp>(op).setUpperBound(upper.getValue());
  }
};

struct AffineForModel
    : ForLoopOpInterface::ExternalModel<AffineForModel, affine::AffineForOp> {
  Operation *createEmptyLoop(Operation *op, OpBuilder &builder,
                             const CountedRange &range,
                             ValueRange inits) const {
    return affine::AffineForOp::create(
        builder, op->getLoc(), range.lower.operands, range.lower.map,
        range.upper.operands, range.upper.map,
        range.step.map.getSingleConstantResult(), inits, buildNothing);
  }

  void createYield(Operation *op, OpBuilder &builder, ValueRange values) const {
    affine::AffineYieldOp::create(builder, op->getLoc(), values);
  }

  void setBounds(Operation *op, const AppliedMap &lower,
                 const AppliedMap &upper) const {
    cast<affine::AffineForOp>(op).setLowerBound(lower.operands, lower.map);
    cast<affine::AffineForOp>(op).setUpperBound(upper.operands, upper.map);
  }
};

} // namespace

Ranges getCountedRanges(Operation *op) {
  auto loop = dyn_cast_if_present<CountedLoopOpInterface>(op);
  return loop ? loop.getRanges() : Ranges();
}

std::optional<CountedRange> getCountedRange(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  if (!argument)
    return std::nullopt;
  Ranges ranges = getCountedRanges(argument.getOwner()->getParentOp());
  if (argument.getArgNumber() >= ranges.size() ||
      argument.getParentRegion()->getRegionNumber() != 0)
    return std::nullopt;
  return std::move(ranges[argument.getArgNumber()]);
}

bool isLoop(Operation *op) {
  return op->getNumRegions() &&
         isa<LoopLikeOpInterface, CountedLoopOpInterface>(op);
}

void registerCountedLoopModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, scf::SCFDialect *) {
    scf::ForOp::attachInterface<ScfForRanges, ScfForModel>(*context);
    scf::ParallelOp::attachInterface<ScfParallelRanges<scf::ParallelOp>>(
        *context);
    scf::ForallOp::attachInterface<ScfParallelRanges<scf::ForallOp>>(*context);
  });
  registry.addExtension(+[](MLIRContext *context, affine::AffineDialect *) {
    affine::AffineForOp::attachInterface<AffineForRanges, AffineForModel>(
        *context);
    affine::AffineParallelOp::attachInterface<AffineParallelRanges>(*context);
  });
}

} // namespace tenon
