// The ops that compute, and the choice of each op's conversion.

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/Transforms/Bufferize.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "tenon/transform_ops/cpu/lowering/tensors/Bufferizer.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::bufferization;

namespace tenon::bufferize {

/// A larger splat is filled in at run time, and not stored in the program.
constexpr int64_t maxStoredSplat = 1 << 24;

bool isBranching(Operation *op) {
  return isa<scf::IfOp, scf::IndexSwitchOp, affine::AffineIfOp,
             memref::AllocaScopeOp>(op) ||
         (isa<scf::ExecuteRegionOp>(op) && op->getRegion(0).hasOneBlock());
}

bool isSequentialLoop(Operation *op) {
  return isa<scf::ForOp, scf::WhileOp, affine::AffineForOp>(op);
}

/// An op that takes buffers just as it takes tensors.
static bool isStructured(Operation *op) {
  return isa<linalg::LinalgOp, linalg::SoftmaxOp, vector::TransferReadOp,
             vector::TransferWriteOp, vector::GatherOp, vector::ScatterOp>(op);
}

bool isKnownOp(Operation *op) {
  return isStructured(op) ||
         isa<arith::ConstantOp, ub::PoisonOp, func::CallOp, tensor::EmptyOp,
             tensor::DimOp, tensor::RankOp, tensor::ExtractOp, tensor::InsertOp,
             tensor::FromElementsOp, tensor::CastOp, tensor::CollapseShapeOp,
             tensor::ExpandShapeOp, tensor::ReshapeOp, tensor::ExtractSliceOp,
             tensor::InsertSliceOp, tensor::ParallelInsertSliceOp,
             AllocTensorOp, DeallocTensorOp, ToTensorOp, ToBufferOp,
             MaterializeInDestinationOp>(op);
}

static BitVector onlyOperand(Operation *op, unsigned position) {
  return BitVector(op->getNumOperands()).set(position);
}

void Bufferizer::convert(Operation *op) {
  bool hasTensors =
      hasTensor(op->getOperandTypes()) || hasTensor(op->getResultTypes());
  if (hasTensors)
    retire(op);
  if (isBranching(op))
    return convertBranching(op);
  if (!hasTensors)
    return convertRegions(op);
  if (isSequentialLoop(op))
    return convertLoop(op);
  if (isStructured(op))
    return convertStructured(op);

  Location location = op->getLoc();
  TypeSwitch<Operation *>(op)
      .Case([&](arith::ConstantOp op) {
        convertConstant(op, cast<ElementsAttr>(op.getValue()));
      })
      .Case<ub::PoisonOp, tensor::EmptyOp>(
          [&](Operation *) { convertEmpty(op, op->getOperands(), nullptr); })
      .Case([&](AllocTensorOp op) {
        if (Value source = op.getCopy())
          memory.bind(op, duplicate(op.getType(), memory.lookUp(source)));
        else
          convertEmpty(op, op.getDynamicSizes(), op.getMemorySpaceAttr());
      })
      .Case([&](DeallocTensorOp) {})
      .Case([&](tensor::DimOp op) { convertDim(op); })
      .Case([&](tensor::RankOp op) {
        TensorType type = op.getTensor().getType();
        rewriter.replaceAllUsesWith(
            op, type.hasRank()
                    ? memrefs().getValue(rewriter.getIndexAttr(type.getRank()))
                    : memref::RankOp::create(rewriter, location,
                                             read(op.getTensor()).buffer));
      })
      .Case([&](tensor::ExtractOp op) {
        rewriter.replaceAllUsesWith(
            op, memref::LoadOp::create(rewriter, location,
                                       read(op.getTensor()).buffer,
                                       op.getIndices()));
      })
      .Case([&](tensor::InsertOp op) {
        Tensor tensor = prepare(op, onlyOperand(op, 1))[1];
        memref::StoreOp::create(rewriter, location, op.getScalar(),
                                tensor.buffer, op.getIndices());
        define(op, tensor);
      })
      .Case([&](tensor::FromElementsOp op) { convertFromElements(op); })
      .Case([&](tensor::CastOp op) { convertCast(op); })
      .Case<tensor::CollapseShapeOp, tensor::ExpandShapeOp, tensor::ReshapeOp>(
          [&](Operation *) { convertReshape(op); })
      .Case([&](tensor::ExtractSliceOp op) { convertExtractSlice(op); })
      .Case([&](tensor::InsertSliceOp op) { convertInsertSlice(op); })
      .Case([&](ToTensorOp op) { convertToTensor(op); })
      .Case([&](ToBufferOp op) { convertToBuffer(op); })
      .Case([&](MaterializeInDestinationOp op) { convertMaterialize(op); })
      .Case([&](scf::ForallOp op) { convertForall(op); })
      .Case([&](func::CallOp op) { convertCall(op); })
      .Case([&](BufferizableOpInterface op) { convertForeign(op); });
}

void Bufferizer::convertEmpty(Operation *op, ValueRange dynamicSizes,
                              Attribute space) {
  Value result = op->getResult(0);
  Tensor tensor;
  tensor.isUndefined = true;
  tensor.memorySpace = space;
  auto next = dynamicSizes.begin();
  for (int64_t size : cast<ShapedType>(result.getType()).getShape()) {
    if (ShapedType::isDynamic(size) && next != dynamicSizes.end())
      tensor.sizes.push_back(*next++);
    else
      tensor.sizes.push_back(rewriter.getIndexAttr(std::max<int64_t>(size, 0)));
  }
  // Each use gets a buffer of its own, unless slices are taken and put back.
  bool isAssembled =
      llvm::any_of(result.getUsers(), llvm::IsaPred<tensor::ExtractSliceOp>) &&
      llvm::any_of(result.getUsers(), llvm::IsaPred<tensor::InsertSliceOp>);
  memory.bind(result,
              isAssembled ? allocate(result.getType(), tensor) : tensor);
}

void Bufferizer::convertConstant(Value result, ElementsAttr elements) {
  Tensor tensor;
  tensor.constant = elements;
  tensor.sizes = getAsIndexOpFoldResult(rewriter.getContext(),
                                        elements.getShapedType().getShape());
  auto isInit = [](OpOperand &use) {
    auto writer = dyn_cast<DestinationStyleOpInterface>(use.getOwner());
    return writer && writer.isDpsInit(&use);
  };
  if (isa<SplatElementsAttr>(elements) &&
      elements.getNumElements() > maxStoredSplat &&
      !llvm::all_of(result.getUses(), isInit))
    tensor = duplicate(result.getType(), tensor);
  memory.bind(result, tensor);
}

void Bufferizer::convertDim(tensor::DimOp op) {
  const Tensor &tensor = memory.lookUp(op.getSource());
  std::optional<int64_t> dim = op.getConstantIndex();
  Location location = op.getLoc();
  Value size;
  if (dim && *dim >= 0 && *dim < static_cast<int64_t>(tensor.sizes.size())) {
    size = memrefs().getValue(tensor.sizes[*dim]);
  } else if (!op.getSource().getType().hasRank()) {
    size =
        memref::DimOp::create(rewriter, location, tensor.buffer, op.getIndex());
  } else {
    size = memrefs().getValue(rewriter.getIndexAttr(0));
    for (auto [position, choice] : llvm::enumerate(tensor.sizes)) {
      Value isIt = arith::CmpIOp::create(
          rewriter, location, arith::CmpIPredicate::eq, op.getIndex(),
          arith::ConstantIndexOp::create(rewriter, location, position));
      size = arith::SelectOp::create(rewriter, location, isIt,
                                     memrefs().getValue(choice), size);
    }
  }
  rewriter.replaceAllUsesWith(op, size);
}

void Bufferizer::convertFromElements(tensor::FromElementsOp op) {
  ArrayRef<int64_t> shape = op.getType().getShape();
  Tensor model;
  model.sizes = getAsIndexOpFoldResult(op.getContext(), shape);
  Tensor tensor = allocate(op.getType(), model);
  SmallVector<int64_t> strides = computeStrides(shape);
  for (auto [position, element] : llvm::enumerate(op.getElements())) {
    SmallVector<Value> indices;
    for (int64_t index : delinearize(position, strides))
      indices.push_back(memrefs().getValue(rewriter.getIndexAttr(index)));
    memref::StoreOp::create(rewriter, op.getLoc(), element, tensor.buffer,
                            indices);
  }
  define(op, tensor);
}

void Bufferizer::convertStructured(Operation *op) {
  BitVector writes(op->getNumOperands());
  if (auto writer = dyn_cast<DestinationStyleOpInterface>(op))
    for (OpOperand &init : writer.getDpsInitsMutable())
      writes[init.getOperandNumber()] = isTensor(init.get());
  if (isa<vector::ScatterOp>(op))
    writes.set(0);
  Tensors tensors = prepare(op, writes);
  convertRegions(op);

  SmallVector<Value> operands = op->getOperands();
  for (auto [operand, tensor] : llvm::zip(operands, tensors))
    if (tensor.buffer)
      operand = tensor.buffer;
  rebuild(op, operands, llvm::map_to_vector(op->getResults(), [](Value result) {
            return isTensor(result) ? nullptr : result.getType();
          }));
  for (auto [result, position] : llvm::zip(op->getResults(), writes.set_bits()))
    define(result, tensors[position]);
}

/// An op of another dialect says what it writes, and converts itself.
void Bufferizer::convertForeign(BufferizableOpInterface op) {
  BufferizationOptions options;
  options.opFilter.denyOperation<scf::ExecuteRegionOp>();
  AnalysisState state(options);
  BitVector writes(op->getNumOperands());
  for (OpOperand &operand : op->getOpOperands())
    writes[operand.getOperandNumber()] =
        isTensor(operand.get()) && state.bufferizesToMemoryWrite(operand);
  Tensors tensors = prepare(op, writes);
  convertRegions(op);

  Location location = op.getLoc();
  auto bench = scf::ExecuteRegionOp::create(rewriter, location, TypeRange());
  Block *body = rewriter.createBlock(&bench.getRegion());
  SmallVector<Storage *> storages;
  IRMapping mapping;
  Operation *copy = rewriter.clone(*op, mapping);
  Operation *end = scf::YieldOp::create(rewriter, location, copy->getResults());
  rewriter.setInsertionPoint(copy);
  for (auto [operand, tensor] : llvm::zip(copy->getOpOperands(), tensors)) {
    if (!tensor.buffer)
      continue;
    storages.push_back(&tensor.getStorage());
    operand.set(ToTensorOp::create(rewriter, location, operand.get().getType(),
                                   tensor.buffer));
  }
  options.opFilter.denyOperation([&](Operation *op) { return op == end; });
  BufferizationState symbols;
  (void)bufferizeOp(bench, options, symbols);

  SmallVector<Value> results = end->getOperands();
  for (Value &result : results)
    if (auto wrapper = result.getDefiningOp<ToTensorOp>())
      result = wrapper.getBuffer();
  rewriter.eraseOp(end);
  SmallVector<memref::AllocOp> allocs;
  for (Operation &made : llvm::make_early_inc_range(llvm::reverse(*body))) {
    if (isa<ToTensorOp>(made) && made.use_empty())
      rewriter.eraseOp(&made);
    else if (auto alloc = dyn_cast<memref::AllocOp>(made);
             alloc &&
             llvm::none_of(made.getUsers(), llvm::IsaPred<memref::DeallocOp>))
      allocs.push_back(alloc);
  }
  rewriter.inlineBlockBefore(body, bench);
  rewriter.eraseOp(bench);
  moveTo(op);
  for (memref::AllocOp alloc : allocs)
    if (hasTensor(op->getResultTypes()))
      tensors.push_back(own(alloc, Sizes(alloc.getMixedSizes())));
  for (const Tensor &tensor : ArrayRef(tensors).drop_front(writes.size()))
    storages.push_back(&tensor.getStorage());

  for (auto [result, made] : llvm::zip(op->getResults(), results)) {
    if (!isTensor(result)) {
      rewriter.replaceAllUsesWith(result, made);
      continue;
    }
    const Tensor *same = llvm::find_if(tensors, [&, made = made](auto &known) {
      return known.buffer == made;
    });
    Tensor view;
    view.buffer = made;
    view.sizes = memrefs().getSizes(made);
    view.place = &memory.addChoice(now, storages).whole;
    define(result, same == tensors.end() ? view : *same);
  }
}

} // namespace tenon::bufferize
