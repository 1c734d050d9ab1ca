#include "tenon/transform_ops/cpu/lowering/tosa/ToLoopNests.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;

namespace tenon {

static Verdict<DraftRule::Plan> finish(std::shared_ptr<Draft> draft) {
  if (std::optional<Refusal> refusal = draft->finish())
    return std::move(*refusal);
  return DraftRule::Plan{std::move(draft)};
}

static void draftSoftmax(Draft &draft, linalg::SoftmaxOp op) {
  Value input = draft.capture(op.getInput());
  Value output = draft.capture(op.getOutput());
  bool isTensor = isa<TensorType>(output.getType());
  Type from = getElementTypeOrSelf(input), to = getElementTypeOrSelf(output);
  Type type = getWideType(
      from.getIntOrFloatBitWidth() > to.getIntOrFloatBitWidth() ? from : to);

  Values buffers;
  auto allocate = [&](ArrayRef<OpFoldResult> sizes) {
    if (isTensor)
      return draft.empty(sizes, type);
    return buffers.emplace_back(draft.make<memref::AllocOp>(sizes, type));
  };
  Sizes sizes = draft.sizes(input), rowSizes = sizes;
  Subscripts all = draft.firstLoops(getRank(input)), rows = all;
  rowSizes.erase(rowSizes.begin() + op.getDimension());
  rows.erase(rows.begin() + op.getDimension());
  auto startRows = [&](Value start) -> Draft::Access {
    Value into = allocate(rowSizes);
    auto fill = draft.build<linalg::FillOp>(start, into);
    return {isTensor ? fill.getResult(0) : into, rows};
  };

  Value peaks = draft.nest(
      {{input, all}}, startRows(draft.neutral({}, type)), [&](ValueRange x) {
        return Values{draft.pick({}, draft.convert(x[0], type), x[1])};
      })[0];
  Value powers =
      draft.nest({{input, all}, {peaks, rows}}, {{allocate(sizes), all}},
                 [&](ValueRange x) {
                   return Values{draft.make<math::ExpOp>(
                       draft.subtract(draft.convert(x[0], type), x[1]))};
                 })[0];
  Value sums = draft.nest(
      {{powers, all}}, startRows(draft.zero(type)),
      [&](ValueRange x) { return Values{draft.add(x[0], x[1])}; })[0];
  Values shares = draft.nest(
      {{powers, all}, {sums, rows}}, {{output, all}}, [&](ValueRange x) {
        return Values{draft.convert(draft.make<arith::DivFOp>(x[0], x[1]), to)};
      });
  if (isTensor)
    draft.results = shares;
  for (Value buffer : buffers)
    draft.build<memref::DeallocOp>(buffer);
}

bool LowerSoftmax::isCandidate(Operation *op, const Options &) {
  return isa<linalg::SoftmaxOp>(op);
}

Verdict<DraftRule::Plan> LowerSoftmax::analyze(Operation *target,
                                               const Options &) {
  auto op = dyn_cast<linalg::SoftmaxOp>(target);
  if (!op)
    return refuse("the target is not a 'linalg.softmax'");
  TypeRange types = op->getOperandTypes();
  if (!llvm::all_of(types, llvm::IsaPred<RankedTensorType>) &&
      !llvm::all_of(types, llvm::IsaPred<MemRefType>))
    return refuse("the operands are not two ranked tensors or two buffers");
  for (Type type : types)
    if (!isa<FloatType>(getElementTypeOrSelf(type)))
      return refuse("the elements of {0} are not floats", type);
  auto draft = std::make_shared<Draft>(op);
  draftSoftmax(*draft, op);
  return finish(std::move(draft));
}

bool LowerElementwise::isCandidate(Operation *op, const Options &) {
  return llvm::any_of(op->getOperandTypes(), llvm::IsaPred<TensorType>) &&
         OpTrait::hasElementwiseMappableTraits(op);
}

Verdict<DraftRule::Plan> LowerElementwise::analyze(Operation *target,
                                                   const Options &options) {
  if (!isCandidate(target, options) || target->getNumResults() == 0 ||
      target->getNumRegions() != 0)
    return refuse("the target is not an elementwise op on tensors");
  for (TypeRange types : {TypeRange(target->getOperandTypes()),
                          TypeRange(target->getResultTypes())})
    for (Type type : types)
      if (isa<ShapedType>(type) && !isa<RankedTensorType>(type))
        return refuse("{0} is not a ranked tensor", type);

  auto draft = std::make_shared<Draft>(target);
  Subscripts all = draft->firstLoops(getRank(target->getResult(0)));
  SmallVector<Draft::Access> inputs, outputs;
  Value model;
  for (Value operand : target->getOperands()) {
    inputs.push_back({draft->capture(operand), all});
    if (!model && isa<TensorType>(operand.getType()))
      model = inputs.back().value;
  }
  for (Type result : target->getResultTypes()) {
    auto type = cast<RankedTensorType>(result);
    Values dynamic;
    for (auto [dim, size] : llvm::enumerate(draft->sizes(model)))
      if (type.isDynamicDim(dim))
        dynamic.push_back(draft->index(size));
    outputs.push_back({draft->make<tensor::EmptyOp>(type, dynamic), all});
  }
  draft->results = draft->nest(inputs, outputs, [&](ValueRange x) {
    return Values(draft
                      ->create(draft->location,
                               target->getName().getIdentifier(),
                               x.take_front(inputs.size()),
                               x.drop_front(inputs.size()).getTypes(),
                               target->getAttrDictionary().getValue())
                      ->getResults());
  });
  return finish(std::move(draft));
}

} // namespace tenon
