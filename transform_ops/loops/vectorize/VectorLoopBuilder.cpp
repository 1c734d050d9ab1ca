// Builds the vector code of a loop, in `scf` whatever the loop's dialect.
//
// Values that are the same in all lanes stay scalars. Wherever one of those is
// computed by an op that could trap, at least one lane is enabled.

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IntegerSet.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"
#include "tenon/interfaces/AppliedMap.h"
#include "tenon/transform_ops/loops/vectorize/LaneGroup.h"
#include "tenon/transform_ops/loops/vectorize/VectorAccess.h"
#include "tenon/transform_ops/loops/vectorize/Vectorize.h"
#include "tenon/transform_ops/utils/ValidSymbols.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace tenon {
namespace {

using Dimension = Vectorize::Dimension;
using Predicate = arith::CmpIPredicate;

class VectorLoopBuilder {
public:
  VectorLoopBuilder(const Vectorize::Plan &plan, OpBuilder &builder,
                    Produced &produced);

  /// Returns the target's results.
  Values build();

private:
  struct Controls {
    Value lower, upper, step;
  };

  bool varies(Value value) const { return plan.varying.contains(value); }
  bool readsVarying(Operation *op) const;
  Lanes get(Value value) const;
  SmallVector<Lanes> get(ValueRange values) const;
  /// What holds `sources` in the new code, as `receivers` need them.
  Values materialize(ValueRange sources, ValueRange receivers);
  void define(ValueRange originals, ValueRange values);

  template <typename OpT>
  Lanes fold(AffineMap map, ValueRange operands);
  Controls createBounds(CountedLoop loop);
  Value createEnd(CountedLoop loop, Controls bounds);
  Value createTripCount(CountedLoop loop, Controls bounds);
  Lanes createCondition(Operation *branch);
  bool needsEnabledLane(Block &block) const;

  Values emitBlock(Block &block, ValueRange receivers);
  void emit(Operation *op);
  void emitComputation(Operation *op);
  void emitAccess(Operation *op, const Subscripts &subscripts);
  void emitBranch(Operation *op);
  Values emitMaskedArm(Block &block, Value condition, ValueRange results);
  void emitScalarLoop(CountedLoop loop);
  void emitVectorLoop(const Dimension &dimension);
  Values emitVectors(const Dimension &dimension, ValueRange starts);
  Value reduce(const Reduction &reduction, Value partial, Value init);

  const Vectorize::Plan &plan;
  Produced &produced;
  ImplicitLocOpBuilder b;
  LaneGroup group{b, {}, nullptr};
  DenseMap<Value, Lanes> lanes;
  DenseSet<Operation *> combiners;
};

} // namespace

VectorLoopBuilder::VectorLoopBuilder(const Vectorize::Plan &plan,
                                     OpBuilder &builder, Produced &produced)
    : plan(plan), produced(produced),
      b(plan.dimensions.front().loop->getLoc(), builder) {
  for (const Dimension &dimension : plan.dimensions)
    for (const Reduction &reduction : dimension.reductions)
      combiners.insert_range(reduction.combiners);
}

bool VectorLoopBuilder::readsVarying(Operation *op) const {
  return llvm::any_of(op->getOperands(),
                      [&](Value operand) { return varies(operand); });
}

Lanes VectorLoopBuilder::get(Value value) const {
  auto found = lanes.find(value);
  return found == lanes.end() ? Lanes::uniform(value) : found->second;
}

SmallVector<Lanes> VectorLoopBuilder::get(ValueRange values) const {
  return llvm::map_to_vector(values, [&](Value value) { return get(value); });
}

Values VectorLoopBuilder::materialize(ValueRange sources,
                                      ValueRange receivers) {
  Values values;
  for (auto [source, receiver] : llvm::zip(get(sources), receivers))
    values.push_back(varies(receiver) && !group.shape.empty()
                         ? group.toVector(source)
                         : source.first);
  return values;
}

void VectorLoopBuilder::define(ValueRange originals, ValueRange values) {
  for (auto [original, value] : llvm::zip(originals, values))
    lanes[original] = isa<VectorType>(value.getType()) ? Lanes::varying(value)
                                                       : Lanes::uniform(value);
}

/// Combines all the results of `map` with `OpT`.
template <typename OpT>
Lanes VectorLoopBuilder::fold(AffineMap map, ValueRange operands) {
  SmallVector<Lanes> results = group.evaluate(map, get(operands));
  Lanes folded = results.front();
  for (const Lanes &result : llvm::drop_begin(results))
    folded = group.apply<OpT>(folded, result);
  return folded;
}

VectorLoopBuilder::Controls VectorLoopBuilder::createBounds(CountedLoop loop) {
  auto [lower, upper, step, isUnsigned] = loop.getRange();
  return {fold<arith::MaxSIOp>(lower.map, lower.operands).first,
          fold<arith::MinSIOp>(upper.map, upper.operands).first,
          fold<arith::MinSIOp>(step.map, step.operands).first};
}

/// The upper bound, or the lower one if the loop never runs.
Value VectorLoopBuilder::createEnd(CountedLoop loop, Controls bounds) {
  return loop.isUnsigned()
             ? b.createOrFold<arith::MaxUIOp>(bounds.upper, bounds.lower)
             : b.createOrFold<arith::MaxSIOp>(bounds.upper, bounds.lower);
}

/// `bounds` end at `createEnd`.
Value VectorLoopBuilder::createTripCount(CountedLoop loop, Controls bounds) {
  auto toIndex = [&](Value value) {
    return value.getType().isIndex()
               ? value
               : b.createOrFold<arith::IndexCastUIOp>(b.getIndexType(), value);
  };
  // The span may not fit as a signed value, but it does as an unsigned one.
  Value span =
      toIndex(b.createOrFold<arith::SubIOp>(bounds.upper, bounds.lower));
  // A loop that never runs survives a step of 0.
  Value step = b.createOrFold<arith::MaxUIOp>(
      toIndex(bounds.step), arith::ConstantIndexOp::create(b, 1));
  return b.createOrFold<arith::CeilDivUIOp>(span, step);
}

Lanes VectorLoopBuilder::createCondition(Operation *branch) {
  auto op = dyn_cast<affine::AffineIfOp>(branch);
  if (!op)
    return get(branch->getOperand(0));
  auto [map, operands] = *AppliedMap::of(op);
  Lanes zero = Lanes::uniform(arith::ConstantIndexOp::create(b, 0));
  Lanes condition = Lanes::uniform(createNumber(b, b.getI1Type(), 1));
  for (auto [value, isEquality] : llvm::zip(group.evaluate(map, get(operands)),
                                            op.getIntegerSet().getEqFlags()))
    condition = group.apply<arith::AndIOp>(
        group.apply<arith::CmpIOp>(value, zero,
                                   isEquality ? Predicate::eq : Predicate::sge),
        condition);
  return condition;
}

bool VectorLoopBuilder::needsEnabledLane(Block &block) const {
  return llvm::any_of(block.without_terminator(), [&](Operation &op) {
    return op.getNumRegions() || !(readsVarying(&op) || isHarmless(&op) ||
                                   op.hasTrait<OpTrait::ConstantLike>());
  });
}

/// Returns what the block yields.
Values VectorLoopBuilder::emitBlock(Block &block, ValueRange receivers) {
  Location outer = b.getLoc();
  for (Operation &op : block.without_terminator()) {
    b.setLoc(op.getLoc());
    emit(&op);
  }
  b.setLoc(outer);
  return materialize(block.getTerminator()->getOperands(), receivers);
}

void VectorLoopBuilder::emit(Operation *op) {
  for (const Dimension &dimension : plan.dimensions)
    if (dimension.loop.getOperation() == op)
      return emitVectorLoop(dimension);
  if (CountedLoop::is(op))
    return emitScalarLoop(CountedLoop(op));
  if (isBranch(op))
    return emitBranch(op);
  if (std::optional<Subscripts> subscripts = Subscripts::of(op);
      subscripts && (subscripts->map || readsVarying(op)))
    return emitAccess(op, *subscripts);
  std::optional<AppliedMap> applied = AppliedMap::of(op);
  if (!applied)
    return emitComputation(op);
  const auto &[map, operands] = *applied;
  SmallVector<Lanes> results;
  if (isa<affine::AffineMinOp>(op))
    results = {fold<arith::MinSIOp>(map, operands)};
  else if (isa<affine::AffineMaxOp>(op))
    results = {fold<arith::MaxSIOp>(map, operands)};
  else
    results = group.evaluate(map, get(operands));
  for (auto [original, result] : llvm::zip(op->getResults(), results))
    lanes[original] = result;
}

/// Whether `op` makes an index of a signed induction variable. That does not
/// wrap from one enabled lane to the next, so it keeps its strides.
static bool extendsInductionVar(Operation *op) {
  if (!isa<arith::IndexCastOp>(op) || !op->getResult(0).getType().isIndex())
    return false;
  std::optional<CountedRange> range = getCountedRange(op->getOperand(0));
  return range && !range->isUnsigned;
}

void VectorLoopBuilder::emitComputation(Operation *op) {
  SmallVector<Lanes> operands = get(op->getOperands()), results;
  if (!readsVarying(op) || (extendsInductionVar(op) && operands[0].first)) {
    IRMapping mapping;
    for (auto [original, operand] : llvm::zip(op->getOperands(), operands))
      mapping.map(original, operand.first);
    results = llvm::map_to_vector(b.clone(*op, mapping)->getResults(),
                                  Lanes::uniform);
    if (readsVarying(op))
      results[0].strides = operands[0].strides;
  } else {
    results = group.run(op, operands);
    if (combiners.contains(op))
      dropOverflowFlags(results[0].vector.getDefiningOp());
  }
  for (auto [original, result] : llvm::zip(op->getResults(), results))
    lanes[original] = result;
}

void VectorLoopBuilder::emitAccess(Operation *op,
                                   const Subscripts &subscripts) {
  VectorAccess access;
  access.buffer = get(subscripts.memref->get()).first;
  access.subscripts = get(subscripts.operands);
  access.hints = AccessHints::of(op);
  access.alignsEachLane = true;
  if (subscripts.map)
    access.subscripts = group.evaluate(subscripts.map, access.subscripts);
  if (!readsVarying(op)) {
    Values indices;
    for (const Lanes &subscript : access.subscripts)
      indices.push_back(subscript.first);
    if (subscripts.writes)
      access.hints.put(memref::StoreOp::create(b, get(op->getOperand(0)).first,
                                               access.buffer, indices));
    else
      define(
          op->getResults(),
          access.hints.put(memref::LoadOp::create(b, access.buffer, indices))
              ->getResults());
    return;
  }
  access.hints.isInBounds = access.subscripts.size() > 1;
  access.shape = group.shape;
  access.mask = group.mask;
  if (subscripts.writes)
    access.createStores(b, group.toVector(get(op->getOperand(0))));
  else
    define(op->getResults(), access.createLoads(b, nullptr));
}

Values VectorLoopBuilder::emitMaskedArm(Block &block, Value condition,
                                        ValueRange results) {
  llvm::SaveAndRestore mask(group.mask,
                            intersectMasks(b, group.mask, condition));
  Value isTaken =
      needsEnabledLane(block) ? createAnyLane(b, group.mask) : nullptr;
  Values unused;
  for (Type type : results.getTypes())
    unused.push_back(createNumber(b, VectorType::get(group.shape, type), 0));
  return createIf(b, isTaken, unused,
                  [&] { return emitBlock(block, results); });
}

void VectorLoopBuilder::emitBranch(Operation *op) {
  Lanes condition = createCondition(op);
  ValueRange results = op->getResults();
  Region &thenArm = op->getRegion(0), &elseArm = op->getRegion(1);
  if (!readsVarying(op)) {
    SmallVector<Type> types;
    for (Value result : results)
      types.push_back(varies(result)
                          ? VectorType::get(group.shape, result.getType())
                          : result.getType());
    auto branch = scf::IfOp::create(b, types, condition.first,
                                    /*addThenBlock=*/true, !elseArm.empty());
    OpBuilder::InsertionGuard guard(b);
    for (auto [arm, copy] : llvm::zip(op->getRegions(), branch->getRegions())) {
      if (arm.empty())
        continue;
      b.setInsertionPointToStart(&copy.front());
      scf::YieldOp::create(b, emitBlock(arm.front(), results));
    }
    return define(results, branch.getResults());
  }

  Value holds = group.toVector(condition);
  Values merged = emitMaskedArm(thenArm.front(), holds, results);
  if (elseArm.empty())
    return;
  Value fails =
      b.createOrFold<arith::XOrIOp>(holds, createNumber(b, holds.getType(), 1));
  for (auto [value, other] :
       llvm::zip(merged, emitMaskedArm(elseArm.front(), fails, results)))
    value = b.createOrFold<arith::SelectOp>(holds, value, other);
  define(results, merged);
}

void VectorLoopBuilder::emitScalarLoop(CountedLoop loop) {
  auto [lower, upper, step] = createBounds(loop);
  Values inits = materialize(loop.getInits(), loop.getCarried());
  auto copy = cast<scf::ForOp>(createLoop(
      b, lower, upper, step, inits, [&](Value index, ValueRange carried) {
        define(loop.getIndex(), index);
        define(loop.getCarried(), carried);
        return emitBlock(*loop.getBody(), loop.getCarried());
      }));
  copy.setUnsignedCmp(loop.isUnsigned());
  copy->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
  define(loop->getResults(), copy.getResults());
}

/// Builds the loop over whole vectors and then the partial vector. Other than
/// by steps of 1 it counts iterations, so that no new bound can overflow.
Values VectorLoopBuilder::emitVectors(const Dimension &dimension,
                                      ValueRange starts) {
  CountedLoop loop = dimension.loop;
  Controls bounds = createBounds(loop);
  Type type = loop.getIndex().getType();
  bool isDirect = type.isIndex() && !loop.isUnsigned() &&
                  matchPattern(bounds.step, m_One());
  Value zero = arith::ConstantIndexOp::create(b, 0);
  Value size = arith::ConstantIndexOp::create(b, dimension.size);
  TripCount trips = loop.getTripCount();
  bounds.upper = createEnd(loop, bounds);
  Value count = trips.exact ? arith::ConstantIndexOp::create(b, *trips.exact)
                            : createTripCount(loop, bounds);
  Value rest = b.createOrFold<arith::RemUIOp>(count, size);
  Value whole = b.createOrFold<arith::SubIOp>(count, rest);
  Value start = isDirect ? bounds.lower : zero;
  // The flag lets the analyses see that whole vectors end within the bounds.
  Value end = isDirect && !trips.exact
                  ? b.createOrFold<arith::SubIOp>(
                        bounds.upper, rest, arith::IntegerOverflowFlags::nsw)
                  : b.createOrFold<arith::AddIOp>(whole, start);

  auto emitVector = [&](Value counter, ValueRange partials) {
    if (!type.isIndex())
      counter = b.createOrFold<arith::IndexCastOp>(type, counter);
    Lanes index = Lanes::along(counter, group.shape.size() - 1, 1);
    if (!isDirect)
      index = group.add(group.multiply(index, Lanes::uniform(bounds.step)),
                        Lanes::uniform(bounds.lower));
    lanes[loop.getIndex()] = index;
    define(loop.getCarried(), partials);
    return emitBlock(*loop.getBody(), loop.getCarried());
  };
  Values partials = starts;
  if (trips.max.value_or(UINT64_MAX) >= uint64_t(dimension.size)) {
    Operation *main = createLoop(b, start, end, size, starts, emitVector);
    main->setDiscardableAttrs(loop->getDiscardableAttrDictionary());
    if (group.shape.size() == 1)
      produced.add(0, main);
    partials = ValueRange(main->getResults());
  }

  Value hasRest = b.createOrFold<arith::CmpIOp>(Predicate::ne, rest, zero);
  return createIf(b, hasRest, partials, [&] {
    Type narrow = b.getI32Type();
    Lanes isInside = group.apply<arith::CmpIOp>(
        Lanes::along(createNumber(b, narrow, 0), group.shape.size() - 1, 1),
        Lanes::uniform(b.createOrFold<arith::IndexCastOp>(narrow, rest)),
        Predicate::slt);
    llvm::SaveAndRestore mask(group.mask,
                              intersectMasks(b, group.mask, isInside.vector));
    Values last = emitVector(end, partials);
    for (auto [value, partial] : llvm::zip(last, partials))
      value = b.createOrFold<arith::SelectOp>(isInside.vector, value, partial);
    return last;
  });
}

/// Combines `init` with the lanes along the last dimension of `partial`.
Value VectorLoopBuilder::reduce(const Reduction &reduction, Value partial,
                                Value init) {
  auto type = dyn_cast<VectorType>(init.getType());
  if (!type) {
    bool isFloat = isa<FloatType>(init.getType());
    return vector::ReductionOp::create(b, reduction.kind, partial, init,
                                       isFloat ? arith::FastMathFlags::reassoc
                                               : arith::FastMathFlags::none);
  }
  for (int64_t row : llvm::seq(type.getDimSize(0))) {
    Value rowPartial = b.createOrFold<vector::ExtractOp>(partial, row);
    Value rowInit = b.createOrFold<vector::ExtractOp>(init, row);
    init = vector::InsertOp::create(b, reduce(reduction, rowPartial, rowInit),
                                    init, row);
  }
  return init;
}

void VectorLoopBuilder::emitVectorLoop(const Dimension &dimension) {
  CountedLoop loop = dimension.loop;
  Values results = materialize(loop.getInits(), loop.getCarried());
  group.shape.push_back(dimension.size);
  llvm::SaveAndRestore mask(
      group.mask,
      group.mask ? group.toVector(Lanes::varying(group.mask)) : nullptr);
  Values starts;
  for (auto [reduction, init] : llvm::zip(dimension.reductions, results)) {
    Value start = reduction.createStart(b, init);
    starts.push_back(group.toVector(isa<VectorType>(start.getType())
                                        ? Lanes::varying(start)
                                        : Lanes::uniform(start)));
  }
  Values partials = emitVectors(dimension, starts);
  group.shape.pop_back();
  for (auto [reduction, partial, result] :
       llvm::zip(dimension.reductions, partials, results))
    result = reduce(reduction, partial, result);
  define(loop->getResults(), results);
}

Values VectorLoopBuilder::build() {
  const Dimension &target = plan.dimensions.front();
  emitVectorLoop(target);
  return materialize(target.loop->getResults(), target.loop->getResults());
}

void Vectorize::commit(Plan &plan, RewriterBase &rewriter, Produced &produced) {
  Operation *target = plan.dimensions.front().loop;
  Operation *before = target->getPrevNode();
  rewriter.setInsertionPoint(target);
  Values results = VectorLoopBuilder(plan, rewriter, produced).build();

  // Folding, and subscripts that turn out linear, leave unused values behind.
  for (Operation *made = target->getPrevNode(); made != before;) {
    std::exchange(made, made->getPrevNode())
        ->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
          if (!op->getNumRegions() && op->getNumResults() &&
              isOpTriviallyDead(op) &&
              !llvm::is_contained(results, op->getResult(0)))
            rewriter.eraseOp(op);
        });
  }
  replaceLoop(rewriter, target, results);
}

} // namespace tenon
