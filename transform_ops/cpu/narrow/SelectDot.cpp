#include "tenon/transform_ops/cpu/narrow/SelectDot.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "tenon/transform_ops/cpu/nest/DotProduct.h"
#include "tenon/transform_ops/cpu/nest/Replacement.h"

#include <map>

using namespace mlir;

namespace tenon::cpu {

/// The products of one op, each of which is written out.
constexpr int64_t maxProducts = 1 << 18;
constexpr int64_t minLanes = 4;

void SelectDot::Options::read(OptionReader &reader) {
  reader.read("triple", triple);
  reader.read("cpu", cpu);
  reader.read("bf16", bf16);
  reader.read("emulate", emulate);
}

static SelectDot::Side findSide(Value operand, AffineMap map, Type sum) {
  Operation *op = operand.getDefiningOp();
  // A contraction extends its integers with their sign.
  if (isa_and_present<arith::ExtSIOp, arith::ExtUIOp>(op) ||
      (isa_and_present<arith::ExtFOp>(op) &&
       getElementTypeOrSelf(operand) == sum))
    return {op->getOperand(0), isa<arith::ExtUIOp>(op), map};
  return {operand, false, map};
}

/// In the order of preference.
static SmallVector<DotKind>
findKinds(const std::array<SelectDot::Side, 2> &sides, Type sum) {
  Type left = getElementTypeOrSelf(sides[0].narrow),
       right = getElementTypeOrSelf(sides[1].narrow);
  if (sum.isF32() && left.isBF16() && right.isBF16())
    return {DotKind::BrainFloats};
  if (!sum.isSignlessInteger(32) ||
      !llvm::all_of(sides, [](const SelectDot::Side &side) {
        Type element = getElementTypeOrSelf(side.narrow);
        return element.isSignlessInteger(8) ||
               (element.isSignlessInteger(16) && !side.isUnsigned);
      }))
    return {};
  if (!left.isInteger(8) || !right.isInteger(8))
    return {DotKind::Words};
  return {sides[0].isUnsigned != sides[1].isUnsigned ? DotKind::MixedBytes
          : sides[0].isUnsigned                      ? DotKind::UnsignedBytes
                                                     : DotKind::SignedBytes,
          DotKind::Words};
}

Verdict<SelectDot::Plan> SelectDot::analyze(Operation *target,
                                            const Options &options) {
  auto op = dyn_cast<vector::ContractionOp>(target);
  if (!op)
    return refuse("the target is not a vector.contract").neverApplies();
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  if (op.getKind() != vector::CombiningKind::ADD || op.isMasked() ||
      op.getLhsType().isScalable() || op.getRhsType().isScalable() ||
      !isa<VectorType>(op.getAccType()))
    return refuse(
        "the op must add into a vector, with no mask and no scalable size");
  SmallVector<int64_t> bounds;
  op.getIterationBounds(bounds);
  if (computeProduct(bounds) > maxProducts)
    return refuse("the op has over {0} products", maxProducts);
  Verdict<Processor> processor =
      findProcessor(target, options.triple, options.cpu);
  if (processor.isRefused())
    return processor.takeRefusal();

  Type sum = getElementTypeOrSelf(op.getAccType());
  std::array<Side, 2> sides{findSide(op.getLhs(), maps[0], sum),
                            findSide(op.getRhs(), maps[1], sum)};
  if (sides[1].isUnsigned)
    std::swap(sides[0], sides[1]);
  SmallVector<DotKind> kinds = findKinds(sides, sum);
  if (kinds.empty())
    return refuse("the op is not of 8-bit or signed 16-bit integers into i32, "
                  "or of bf16 into f32")
        .neverApplies();
  for (DotKind kind : kinds) {
    int64_t lanes = countDotLanes(*processor, kind);
    if (lanes && kind == DotKind::BrainFloats && !options.bf16)
      return refuse("the instruction reorders the sum and takes denormals for "
                    "zeros; set 'bf16'");
    if (lanes)
      return Plan{op, sides, kind, lanes, options.emulate};
  }
  return refuse("'{0}' has no dot instruction for these types", processor->cpu);
}

namespace {

/// Gives the vectors that the instruction takes from one operand.
class Feeder {
public:
  Feeder(OpBuilder &builder, Location location, const SelectDot::Side &side,
         Type element)
      : builder(builder), location(location), side(side), element(element) {}

  /// Where the element for one point of the loops is.
  int64_t locate(ArrayRef<int64_t> point) const {
    auto type = cast<VectorType>(side.narrow.getType());
    return linearize(side.map.compose(point), computeStrides(type.getShape()));
  }
  /// A position of -1 gives `padding`.
  Value get(SmallVector<int64_t> positions, TypedAttr padding);

private:
  Value pick(ArrayRef<int64_t> positions, TypedAttr padding);

  OpBuilder &builder;
  Location location;
  const SelectDot::Side &side;
  Type element;
  std::map<SmallVector<int64_t>, Value> made;
};

} // namespace

static Value flatten(OpBuilder &builder, Location location, Value vector) {
  auto type = cast<VectorType>(vector.getType());
  return builder.createOrFold<vector::ShapeCastOp>(
      location, VectorType::get(type.getNumElements(), type.getElementType()),
      vector);
}

Value Feeder::pick(ArrayRef<int64_t> positions, TypedAttr padding) {
  Value flat = flatten(builder, location, side.narrow), other = flat;
  auto type = cast<VectorType>(flat.getType());
  if (llvm::is_contained(positions, -1))
    other = arith::ConstantOp::create(
        builder, location, DenseElementsAttr::get(type, Attribute(padding)));
  SmallVector<int64_t> mask(positions);
  llvm::replace(mask, int64_t{-1}, type.getNumElements());
  Value picked =
      llvm::equal(mask, llvm::seq(type.getNumElements()))
          ? flat
          : vector::ShuffleOp::create(builder, location, flat, other, mask);
  auto wide = VectorType::get(positions.size(), element);
  if (element == type.getElementType())
    return picked;
  if (side.isUnsigned)
    return arith::ExtUIOp::create(builder, location, wide, picked);
  return arith::ExtSIOp::create(builder, location, wide, picked);
}

Value Feeder::get(SmallVector<int64_t> positions, TypedAttr padding) {
  Value &vector = made[positions];
  if (vector)
    return vector;
  int64_t terms = countDotTerms(element), lanes = positions.size() / terms;
  if (!llvm::equal(ArrayRef(positions).drop_front(terms),
                   ArrayRef(positions).drop_back(terms)))
    return vector = pick(positions, padding);
  // The same terms in each lane are one 32-bit broadcast.
  Type word = builder.getI32Type();
  Value one = vector::BitCastOp::create(
      builder, location, VectorType::get(1, word),
      pick(ArrayRef(positions).take_front(terms), padding));
  Value all = vector::BroadcastOp::create(
      builder, location, VectorType::get(lanes, word),
      vector::ExtractOp::create(builder, location, one, 0));
  return vector = vector::BitCastOp::create(
             builder, location, VectorType::get(positions.size(), element),
             all);
}

void SelectDot::commit(Plan &plan, RewriterBase &rewriter, Produced &) {
  vector::ContractionOp op = plan.op;
  Location location = op.getLoc();
  rewriter.setInsertionPoint(op);
  Type element = plan.kind == DotKind::Words
                     ? rewriter.getI16Type()
                     : getElementTypeOrSelf(plan.sides[0].narrow);
  int64_t terms = countDotTerms(element);
  Feeder feeders[] = {{rewriter, location, plan.sides[0], element},
                      {rewriter, location, plan.sides[1], element}};

  // The loops' sizes with the result's, or the reductions', taken as 1.
  SmallVector<int64_t> reduced;
  op.getIterationBounds(reduced);
  auto type = cast<VectorType>(op.getAccType());
  AffineMap resultMap = op.getIndexingMapsArray()[2];
  for (unsigned dimension : llvm::seq(resultMap.getNumResults()))
    reduced[resultMap.getDimPosition(dimension)] = 1;
  int64_t depth = computeProduct(reduced), count = type.getNumElements();
  auto findPoint = [&](int64_t result, int64_t term) {
    SmallVector<int64_t> point = delinearize(term, computeStrides(reduced));
    for (auto [dimension, index] :
         llvm::enumerate(delinearize(result, computeStrides(type.getShape()))))
      point[resultMap.getDimPosition(dimension)] = index;
    return point;
  };

  Value results = flatten(rewriter, location, op.getAcc());
  int64_t lanes =
      std::clamp<int64_t>(llvm::PowerOf2Ceil(count), minLanes, plan.lanes);
  for (int64_t first = 0; first < count; first += lanes) {
    // The lanes past the end repeat the last result.
    auto own = llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
      return std::min(first + lane, count - 1);
    });
    Value sums = lanes == count
                     ? results
                     : vector::ShuffleOp::create(rewriter, location, results,
                                                 results, own);
    for (int64_t term = 0; term < depth; term += terms) {
      Value operands[2];
      for (auto [side, feeder] : llvm::enumerate(feeders)) {
        SmallVector<int64_t> positions;
        for (int64_t result : own)
          for (int64_t next : llvm::seq(term, term + terms))
            positions.push_back(
                next < depth ? feeder.locate(findPoint(result, next)) : -1);
        // Only adding -0.0 leaves every sum as it is.
        Type narrow = getElementTypeOrSelf(plan.sides[side].narrow);
        operands[side] =
            feeder.get(positions, side && narrow.isBF16()
                                      ? rewriter.getFloatAttr(narrow, -0.0)
                                      : rewriter.getZeroAttr(narrow));
      }
      sums = buildDot(rewriter, location, plan.kind, sums, operands[0],
                      operands[1], plan.emulate);
    }
    if (lanes > count - first)
      sums = vector::ExtractStridedSliceOp::create(rewriter, location, sums, 0,
                                                   count - first, 1);
    results = lanes >= count ? sums
                             : vector::InsertStridedSliceOp::create(
                                   rewriter, location, sums, results, first, 1);
  }
  replaceAndPrune(
      rewriter, op,
      rewriter.createOrFold<vector::ShapeCastOp>(location, type, results));
}

} // namespace tenon::cpu
