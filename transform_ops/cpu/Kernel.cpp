#include "tenon/transform_ops/cpu/Kernel.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tenon/transform_ops/cpu/IndexMath.h"

using namespace mlir;

namespace tenon {
namespace {

/// The vectors of a tile, row by row.
using Registers = SmallVector<Value>;

class KernelBuilder {
public:
  KernelBuilder(OpBuilder &builder, const VectorizeContraction::Plan &plan,
                TileSide rows, TileSide columns, Value destination)
      : builder(builder), chain(plan.chain), fma(plan.options.fma),
        lanes(plan.options.tile.lanes), location(chain.getResult().getLoc()),
        math{builder, location}, rows(rows), columns(columns),
        width(llvm::divideCeil(columns.size, lanes)), destination(destination) {
  }

  Value build(SmallVectorImpl<Operation *> &loops);

private:
  Value createMask(int64_t vector);
  SmallVector<Value> getIndices(const TensorAccess &access, int64_t row,
                                int64_t vector, Value depth);
  unsigned findColumns(const TensorAccess &access) const {
    return llvm::find(access.axes, chain.getColumnAxis()) - access.axes.begin();
  }
  AffineMapAttr getColumnMap(const TensorAccess &access);
  void readThroughConcat(Value &tensor, unsigned dimension, Value &column);
  Value splat(Value scalar);
  Value load(const TensorAccess &access, int64_t row, int64_t vector,
             Value depth);
  Value applyBody(const Step &step, ValueRange arguments);
  Registers apply(const Step &step, Value depth = nullptr,
                  ValueRange sums = {});
  Registers reduce(const Step &step, SmallVectorImpl<Operation *> &loops);
  void compute(const Step &step, SmallVectorImpl<Operation *> &loops);

  OpBuilder &builder;
  const Chain &chain;
  bool fma;
  int64_t lanes;
  Location location;
  IndexMath math;
  TileSide rows;
  TileSide columns;
  /// The vectors in a row.
  int64_t width;
  Value destination;
  SmallVector<Value> rowIndices, columnIndices, masks;
  DenseMap<Value, Registers> computed;
};

} // namespace

/// Null where the vector is whole.
Value KernelBuilder::createMask(int64_t vector) {
  auto type = VectorType::get(lanes, builder.getI1Type());
  if (columns.actualSize)
    return vector::CreateMaskOp::create(
        builder, location, type,
        math.toValue(math.add(columns.actualSize, -vector * lanes)));
  int64_t left = columns.size - vector * lanes;
  if (left >= lanes)
    return nullptr;
  return vector::ConstantMaskOp::create(builder, location, type,
                                        ArrayRef(left));
}

SmallVector<Value> KernelBuilder::getIndices(const TensorAccess &access,
                                             int64_t row, int64_t vector,
                                             Value depth) {
  return llvm::map_to_vector(access.axes, [&](Axis axis) {
    return axis == depthAxis       ? depth
           : axis == chain.rowAxis ? rowIndices[row]
                                   : columnIndices[vector];
  });
}

AffineMapAttr KernelBuilder::getColumnMap(const TensorAccess &access) {
  return AffineMapAttr::get(AffineMap::get(
      access.axes.size(), 0, builder.getAffineDimExpr(findColumns(access))));
}

/// If `tensor` is panels side by side, redirects the read of one vector to the
/// panel that holds it.
void KernelBuilder::readThroughConcat(Value &tensor, unsigned dimension,
                                      Value &column) {
  Value whole = tensor;
  if (auto slice = whole.getDefiningOp<tensor::ExtractSliceOp>();
      slice && slice.hasZeroOffset() && slice.hasUnitStride() &&
      slice.getDroppedDims().none())
    whole = slice.getSource();
  auto concat = whole.getDefiningOp<tensor::ConcatOp>();
  int64_t start = getConstantIntValue(column).value_or(-1);
  if (!concat || concat.getDim() != dimension)
    return;
  for (Value panel : concat.getInputs()) {
    int64_t panelWidth =
        cast<ShapedType>(panel.getType()).getDimSize(dimension);
    if (start < 0 || ShapedType::isDynamic(panelWidth))
      return;
    if (start + lanes <= panelWidth) {
      tensor = panel;
      column = math.toValue(math.constant(start));
      return;
    }
    start -= panelWidth;
  }
}

Value KernelBuilder::splat(Value scalar) {
  return vector::BroadcastOp::create(
      builder, location, VectorType::get(lanes, scalar.getType()), scalar);
}

Value KernelBuilder::load(const TensorAccess &access, int64_t row,
                          int64_t vector, Value depth) {
  if (auto found = computed.find(access.value); found != computed.end())
    return found->second[row * width + vector];
  if (!isa<TensorType>(access.value.getType()))
    return splat(access.value);
  // Reading the old destination through the new one keeps the write in place.
  bool isDestination =
      access.value == chain.destination && chain.isIdentity(access);
  Value tensor = isDestination ? destination : access.value;
  SmallVector<Value> indices = getIndices(access, row, vector, depth);
  if (!access.has(chain.getColumnAxis()))
    return splat(tensor::ExtractOp::create(builder, location, tensor, indices));
  readThroughConcat(tensor, findColumns(access), indices[findColumns(access)]);
  Type element = getElementTypeOrSelf(tensor);
  Value zero = arith::ConstantOp::create(builder, location,
                                         builder.getZeroAttr(element));
  return vector::TransferReadOp::create(
      builder, location, VectorType::get(lanes, element), tensor, indices,
      getColumnMap(access), zero, masks[vector],
      builder.getBoolArrayAttr(!masks[vector]));
}

Value KernelBuilder::applyBody(const Step &step, ValueRange arguments) {
  Block &body = step.op->getRegion(0).front();
  DenseMap<Value, Value> vectors;
  for (auto [argument, vector] : llvm::zip(body.getArguments(), arguments))
    vectors[argument] = vector;
  auto widen = [&](Value scalar) {
    Value &vector = vectors[scalar];
    return vector ? vector : vector = splat(scalar);
  };
  for (Operation &op : body.without_terminator()) {
    if (op.hasTrait<OpTrait::ConstantLike>()) {
      vectors[op.getResult(0)] = splat(builder.clone(op)->getResult(0));
      continue;
    }
    auto types =
        llvm::map_to_vector(op.getResultTypes(), [&](Type type) -> Type {
          return VectorType::get(lanes, type);
        });
    Operation *wide = mlir::clone(builder, &op, types,
                                  llvm::map_to_vector(op.getOperands(), widen));
    if (fma && step.reduces && isa<arith::MulFOp, arith::AddFOp>(wide)) {
      auto flagged = cast<arith::ArithFastMathInterface>(wide);
      arith::FastMathFlags flags = flagged.getFastMathFlagsAttr().getValue() |
                                   arith::FastMathFlags::contract;
      wide->setAttr(flagged.getFastMathAttrName(),
                    arith::FastMathFlagsAttr::get(builder.getContext(), flags));
    }
    for (auto [scalar, vector] : llvm::zip(op.getResults(), wide->getResults()))
      vectors[scalar] = vector;
  }
  return widen(body.getTerminator()->getOperand(0));
}

/// Runs the body once for each vector, and loads each operand's vectors once.
Registers KernelBuilder::apply(const Step &step, Value depth, ValueRange sums) {
  DenseMap<std::tuple<size_t, int64_t, int64_t>, Value> loaded;
  Registers results;
  for (int64_t row : llvm::seq(rows.size)) {
    for (int64_t vector : llvm::seq(width)) {
      SmallVector<Value> arguments;
      for (auto [position, access] :
           llvm::enumerate(ArrayRef(step.operands).drop_back(step.reduces))) {
        Value &argument =
            loaded[{position, access.has(chain.rowAxis) ? row : 0,
                    access.has(chain.getColumnAxis()) ? vector : 0}];
        if (!argument && access.value)
          argument = load(access, row, vector, depth);
        arguments.push_back(argument);
      }
      if (step.reduces)
        arguments.push_back(sums[results.size()]);
      results.push_back(applyBody(step, arguments));
    }
  }
  return results;
}

Registers KernelBuilder::reduce(const Step &step,
                                SmallVectorImpl<Operation *> &loops) {
  Registers start;
  for (int64_t row : llvm::seq(rows.size))
    for (int64_t vector : llvm::seq(width))
      start.push_back(load(step.operands.back(), row, vector, nullptr));
  auto loop = scf::ForOp::create(
      builder, step.op->getLoc(), math.toValue(math.constant(0)),
      math.toValue(chain.buildSize(builder, step, depthAxis)),
      math.toValue(math.constant(1)), start);
  loops.push_back(loop);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(loop.getBody());
  scf::YieldOp::create(
      builder, location,
      apply(step, loop.getInductionVar(), loop.getRegionIterArgs()));
  return loop.getResults();
}

void KernelBuilder::compute(const Step &step,
                            SmallVectorImpl<Operation *> &loops) {
  if (computed.contains(step.result))
    return;
  for (const Step &producer : chain.steps)
    if (llvm::any_of(step.operands, [&](const TensorAccess &access) {
          return access.value == producer.result;
        }))
      compute(producer, loops);
  Registers registers = step.reduces ? reduce(step, loops) : apply(step);
  computed[step.result] = std::move(registers);
}

Value KernelBuilder::build(SmallVectorImpl<Operation *> &loops) {
  for (int64_t row : llvm::seq(rows.size))
    rowIndices.push_back(math.toValue(math.add(rows.offset, row)));
  for (int64_t vector : llvm::seq(width)) {
    columnIndices.push_back(
        math.toValue(math.add(columns.offset, vector * lanes)));
    masks.push_back(createMask(vector));
  }
  // The long loop goes first. LLVM would sink arithmetic past it, and spill
  // everything that was loaded for that arithmetic.
  compute(chain.getDeepest(), loops);
  for (const Step &step : chain.steps)
    compute(step, loops);

  TensorAccess whole{destination, llvm::to_vector<4>(llvm::seq(chain.rank))};
  for (auto [position, value] : llvm::enumerate(computed[chain.getResult()])) {
    int64_t row = position / width, vector = position % width;
    whole.value =
        vector::TransferWriteOp::create(
            builder, location, value, whole.value,
            getIndices(whole, row, vector, nullptr), getColumnMap(whole),
            masks[vector], builder.getBoolArrayAttr(!masks[vector]))
            .getResult();
  }
  return whole.value;
}

Value buildKernel(OpBuilder &builder, const VectorizeContraction::Plan &plan,
                  TileSide rows, TileSide columns, Value destination,
                  SmallVectorImpl<Operation *> &loops) {
  return KernelBuilder(builder, plan, rows, columns, destination).build(loops);
}

} // namespace tenon
