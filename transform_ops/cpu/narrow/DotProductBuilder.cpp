// Rebuilds a contraction around a dot instruction. With a = a' - p and b = b' -
// q,
//
//   sum(a * b) = sum(a' * b') - p * sum(b') - q * sum(a') + terms * p * q,
//
// which holds exactly in arithmetic that wraps.

#include "tenon/transform_ops/cpu/narrow/FormDotProducts.h"

#include "mlir/IR/AffineMap.h"
#include "tenon/transform_ops/cpu/nest/DotProduct.h"
#include "tenon/transform_ops/cpu/nest/Replacement.h"
#include "tenon/transform_ops/cpu/simplify/NewOps.h"

using namespace mlir;

namespace tenon::cpu {
namespace {

using Factor = FormDotProducts::Factor;

class DotProductBuilder {
public:
  DotProductBuilder(RewriterBase &rewriter, FormDotProducts::Plan &plan)
      : rewriter(rewriter), plan(plan), op(plan.op), factors(plan.factors),
        location(op.getLoc()), space(op.getContext()),
        sumType(getElementTypeOrSelf(op->getResult(0))),
        resultMap(op.getIndexingMapsArray().back()) {
    for (unsigned loop : llvm::seq(op.getNumLoops()))
      sizes.push_back(space.getLoopSize(op, loop));
  }

  /// Returns the result, and the op with the dot instruction's loop.
  std::pair<Value, Operation *> build();

private:
  Value constant(OpBuilder &builder, Type type, int64_t value) {
    return arith::ConstantIntOp::create(
        builder, location, type,
        APInt(64, value).trunc(type.getIntOrFloatBitWidth()));
  }
  Value extend(OpBuilder &builder, Value scalar, Type type, bool isUnsigned);
  void convert(Factor &factor, bool isRows);
  Value reduce(SmallVector<Value> inputs, SmallVector<AffineMap> maps,
               Value init, AffineMap initMap, const Indices &loopSizes,
               ScalarBuilder body);
  Value addProducts(Value init, bool isRest);
  std::pair<Value, AffineMap> sumFactor(const Factor &factor);
  Value buildZeroPoint(OpBuilder &builder, const Factor &factor, Value given);
  Value countTerms();
  Value correctByTensors(Value sums);
  Value correct(Value sums);

  RewriterBase &rewriter;
  FormDotProducts::Plan &plan;
  linalg::LinalgOp op;
  std::array<Factor, 2> &factors;
  /// The same values, but not widened, so that a constant's sums are folded.
  std::array<Factor, 2> summed;
  Location location;
  IndexSpace space;
  Type sumType;
  AffineMap resultMap;
  Indices sizes;
};

} // namespace

Value DotProductBuilder::extend(OpBuilder &builder, Value scalar, Type type,
                                bool isUnsigned) {
  if (scalar.getType() == type)
    return scalar;
  if (isa<FloatType>(type))
    return arith::ExtFOp::create(builder, location, type, scalar);
  if (isUnsigned)
    return arith::ExtUIOp::create(builder, location, type, scalar);
  return arith::ExtSIOp::create(builder, location, type, scalar);
}

/// Gives the factor the width and the sign that the instruction takes.
void DotProductBuilder::convert(Factor &factor, bool isRows) {
  bool wantsUnsigned = plan.kind == DotKind::MixedBytes && isRows;
  Type element = getElementTypeOrSelf(factor.tensor);
  if (unsigned bits = plan.kind == DotKind::Words ? 16 : 8;
      element.getIntOrFloatBitWidth() < bits) {
    element = rewriter.getIntegerType(bits);
    factor.tensor = mapElements(rewriter, factor.tensor, element,
                                [&](OpBuilder &builder, ValueRange values) {
                                  return extend(builder, values[0], element,
                                                factor.isUnsigned);
                                });
  }
  if (element.isInteger(8) && factor.isUnsigned != wantsUnsigned) {
    // Flipping the top bit moves a byte by 128 from one range to the other.
    factor.tensor = mapElements(rewriter, factor.tensor, element,
                                [&](OpBuilder &builder, ValueRange values) {
                                  return arith::XOrIOp::create(
                                      builder, location, values[0],
                                      constant(builder, element, -128));
                                });
    factor.knownZeroPoint += wantsUnsigned ? 128 : -128;
    factor.padding += wantsUnsigned ? 128 : -128;
  }
  factor.isUnsigned = wantsUnsigned;
  if (tensor::PadOp pad = factor.pad)
    factor.tensor = tensor::PadOp::create(
        rewriter, location, pad.getType().clone(element), factor.tensor,
        pad.getMixedLowPad(), pad.getMixedHighPad(),
        constant(rewriter, element, factor.padding));
}

/// Adds an empty input that gives each reduction loop its size.
Value DotProductBuilder::reduce(SmallVector<Value> inputs,
                                SmallVector<AffineMap> maps, Value init,
                                AffineMap initMap, const Indices &loopSizes,
                                ScalarBuilder body) {
  Indices loops, shape;
  for (auto [loop, size] : llvm::enumerate(loopSizes))
    if (!initMap.isFunctionOfDim(loop)) {
      loops.push_back(rewriter.getAffineDimExpr(loop));
      shape.push_back(size);
    }
  inputs.push_back(
      createEmpty(rewriter, location, shape, rewriter.getI8Type(), space));
  maps.append(
      {AffineMap::get(loopSizes.size(), 0, loops, op.getContext()), initMap});
  return createGeneric(rewriter, location, inputs, init, maps, body);
}

/// Either the whole runs of terms, or the few terms after those.
Value DotProductBuilder::addProducts(Value init, bool isRest) {
  int64_t terms = countDotTerms(getElementTypeOrSelf(factors[0].tensor));
  AffineExpr total = sizes[plan.loop], runs = total.floorDiv(terms);
  Indices loopSizes = sizes;
  loopSizes[plan.loop] = space.simplify(isRest ? total % terms : runs);
  if (getStatic(loopSizes[plan.loop]) == 0)
    return init;
  if (!isRest)
    loopSizes.push_back(space.constant(terms));
  SmallVector<Value> inputs;
  SmallVector<AffineMap> maps;
  for (const Factor &factor : factors) {
    maps.push_back(isRest ? factor.map
                          : splitLoop(factor.map, plan.loop, terms));
    inputs.push_back(factor.tensor);
    if (!isRest)
      continue;
    SmallVector<OpFoldResult> lengths =
        tensor::getMixedSizes(rewriter, location, factor.tensor);
    SmallVector<OpFoldResult> offsets(lengths.size(), rewriter.getIndexAttr(0));
    unsigned dimension =
        *factor.map.getResultPosition(rewriter.getAffineDimExpr(plan.loop));
    offsets[dimension] = space.build(rewriter, location, runs * terms);
    lengths[dimension] = space.build(rewriter, location, loopSizes[plan.loop]);
    inputs.back() = tensor::ExtractSliceOp::create(
        rewriter, location, factor.tensor, offsets, lengths,
        SmallVector<OpFoldResult>(lengths.size(), rewriter.getIndexAttr(1)));
  }
  AffineMap initMap =
      isRest ? resultMap : splitLoop(resultMap, plan.loop, terms);
  return reduce(
      inputs, maps, init, initMap, loopSizes,
      [&](OpBuilder &builder, ValueRange values) {
        Value left = extend(builder, values[0], sumType, factors[0].isUnsigned);
        Value right =
            extend(builder, values[1], sumType, factors[1].isUnsigned);
        bool isFloat = isa<FloatType>(sumType);
        Operation *product =
            isFloat ? arith::MulFOp::create(builder, location, left, right)
                          .getOperation()
                    : arith::MulIOp::create(builder, location, left, right);
        if (!isRest)
          product->setDiscardableAttr(dotProductName, builder.getUnitAttr());
        ValueRange term = product->getResults();
        return isFloat ? arith::AddFOp::create(builder, location, values.back(),
                                               term[0])
                             .getResult()
                       : arith::AddIOp::create(builder, location, values.back(),
                                               term[0])
                             .getResult();
      });
}

/// The sums of one factor alone, and the one for each element of the result.
std::pair<Value, AffineMap> DotProductBuilder::sumFactor(const Factor &factor) {
  MLIRContext *context = op.getContext();
  Indices renumbered, loopSizes, own, shape, places;
  for (auto [loop, size] : llvm::enumerate(sizes)) {
    AffineExpr old = rewriter.getAffineDimExpr(loop),
               kept = rewriter.getAffineDimExpr(loopSizes.size());
    std::optional<unsigned> place = resultMap.getResultPosition(old);
    renumbered.push_back(kept);
    if (place && !factor.map.isFunctionOfDim(loop))
      continue;
    loopSizes.push_back(size);
    if (!place)
      continue;
    own.push_back(kept);
    shape.push_back(size);
    places.push_back(rewriter.getAffineDimExpr(*place));
  }
  Value zeros = linalg::FillOp::create(
                    rewriter, location, constant(rewriter, sumType, 0),
                    createEmpty(rewriter, location, shape, sumType, space))
                    .getResult(0);
  Value sums = reduce(
      {factor.tensor},
      {factor.map.replaceDimsAndSymbols(renumbered, {}, loopSizes.size(), 0)},
      zeros, AffineMap::get(loopSizes.size(), 0, own, context), loopSizes,
      [&](OpBuilder &builder, ValueRange values) {
        return arith::AddIOp::create(
            builder, location, values.back(),
            extend(builder, values[0], sumType, factor.isUnsigned));
      });
  return {sums, AffineMap::get(resultMap.getNumResults(), 0, places, context)};
}

/// Adds the known part to `given`, which may be null. Null if that makes 0.
Value DotProductBuilder::buildZeroPoint(OpBuilder &builder,
                                        const Factor &factor, Value given) {
  Value known = factor.knownZeroPoint
                    ? constant(builder, sumType, factor.knownZeroPoint)
                    : nullptr;
  if (!given)
    return known;
  given = extend(builder, given, sumType, factor.isPointUnsigned);
  return known ? arith::AddIOp::create(builder, location, given, known) : given;
}

Value DotProductBuilder::countTerms() {
  AffineExpr terms = space.constant(1);
  for (auto [loop, size] : llvm::enumerate(sizes))
    terms = resultMap.isFunctionOfDim(loop) ? terms : terms * size;
  return rewriter.createOrFold<arith::IndexCastOp>(
      location, sumType, space.buildValue(rewriter, location, terms));
}

/// For zero points that differ from row to row, or from column to column.
Value DotProductBuilder::correctByTensors(Value sums) {
  AffineMap same = rewriter.getMultiDimIdentityMap(resultMap.getNumResults());
  SmallVector<Value> inputs{sums};
  SmallVector<AffineMap> maps{same};
  auto addInput = [&](Value tensor, AffineMap map) {
    inputs.push_back(tensor);
    maps.push_back(map);
    return inputs.size() - 1;
  };
  // For each side, which inputs are its zero points and the other side's sums.
  size_t points[2] = {}, others[2] = {};
  for (auto [side, factor] : llvm::enumerate(factors)) {
    if (factor.pointMap)
      points[side] =
          addInput(factor.zeroPoint,
                   factor.pointMap.compose(
                       inverseAndBroadcastProjectedPermutation(resultMap)));
    if (factor.zeroPoint || factor.knownZeroPoint)
      others[side] = std::apply(addInput, sumFactor(summed[1 - side]));
  }
  maps.push_back(same);
  Value count = others[0] && others[1] ? countTerms() : nullptr;
  return createGeneric(
      rewriter, location, inputs, createEmptyAs(rewriter, sums, sumType), maps,
      [&](OpBuilder &builder, ValueRange values) {
        auto multiply = [&](Value a, Value b) -> Value {
          return arith::MulIOp::create(builder, location, a, b);
        };
        Value result = values[0], both = count;
        for (auto [side, factor] : llvm::enumerate(factors)) {
          if (!others[side])
            continue;
          Value point = buildZeroPoint(builder, factor,
                                       points[side] ? values[points[side]]
                                                    : factor.zeroPoint);
          result = arith::SubIOp::create(builder, location, result,
                                         multiply(point, values[others[side]]));
          both = both ? multiply(both, point) : nullptr;
        }
        return both ? arith::AddIOp::create(builder, location, result, both)
                    : result;
      });
}

Value DotProductBuilder::correct(Value sums) {
  if (factors[0].pointMap || factors[1].pointMap)
    return correctByTensors(sums);
  Value points[] = {buildZeroPoint(rewriter, factors[0], factors[0].zeroPoint),
                    buildZeroPoint(rewriter, factors[1], factors[1].zeroPoint)};
  if (!points[0] && !points[1])
    return sums;
  AffineMap same = rewriter.getMultiDimIdentityMap(resultMap.getNumResults());
  SmallVector<Value> inputs{sums};
  SmallVector<AffineMap> maps{same};
  Value both;
  if (points[0] && points[1]) {
    both = rewriter.createOrFold<arith::MulIOp>(location, points[0], points[1]);
    both = rewriter.createOrFold<arith::MulIOp>(location, both, countTerms());
  }
  for (int side : {0, 1}) {
    if (!points[side])
      continue;
    // This op reads only constants if the factor is one, and so is folded.
    auto [others, map] = sumFactor(summed[1 - side]);
    inputs.push_back(mapElements(
        rewriter, others, sumType, [&](OpBuilder &builder, ValueRange values) {
          Value correction =
              arith::MulIOp::create(builder, location, values[0], points[side]);
          return both && side == 0 ? arith::SubIOp::create(builder, location,
                                                           correction, both)
                                   : correction;
        }));
    maps.push_back(map);
  }
  maps.push_back(same);
  return createGeneric(
      rewriter, location, inputs, createEmptyAs(rewriter, sums, sumType), maps,
      [&](OpBuilder &builder, ValueRange values) {
        Value result = values[0];
        for (Value correction : values.drop_front().drop_back())
          result = arith::SubIOp::create(builder, location, result, correction);
        return result;
      });
}

std::pair<Value, Operation *> DotProductBuilder::build() {
  summed = factors;
  for (auto [side, factor] : llvm::enumerate(factors)) {
    convert(factor, /*isRows=*/side == 0);
    if (plan.kind != DotKind::Words || factor.pad)
      summed[side] = factor;
  }
  Value runs = addProducts(op.getDpsInits()[0], /*isRest=*/false);
  return {correct(addProducts(runs, /*isRest=*/true)), runs.getDefiningOp()};
}

void FormDotProducts::commit(Plan &plan, RewriterBase &rewriter,
                             Produced &produced) {
  rewriter.setInsertionPoint(plan.op);
  auto [result, runs] = DotProductBuilder(rewriter, plan).build();
  if (runs)
    produced.add(0, runs);
  replaceAndPrune(rewriter, plan.op, result);
}

} // namespace tenon::cpu
