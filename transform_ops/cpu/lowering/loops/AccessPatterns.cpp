#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "tenon/transform_ops/cpu/lowering/loops/BufferPatterns.h"
#include "tenon/transform_ops/cpu/math/Formula.h"

using namespace mlir;

namespace tenon {

Value viewAsIntegers(OpBuilder &builder, Value buffer, unsigned width) {
  Type type =
      cast<MemRefType>(buffer.getType()).clone(builder.getIntegerType(width));
  return UnrealizedConversionCastOp::create(builder, buffer.getLoc(), type,
                                            buffer)
      .getResult(0);
}

/// Whether MLIR copies a buffer of this type with `memcpy`.
static bool isContiguous(Type type) {
  auto ranked = dyn_cast<MemRefType>(type);
  return ranked && (ranked.getLayout().isIdentity() ||
                    (ranked.hasStaticShape() && ranked.getNumElements() > 0 &&
                     memref::isStaticShapeAndContiguousRowMajor(ranked)));
}

/// MLIR would call its runner library, which goes one `memcpy` at a time.
static LogicalResult lowerCopy(memref::CopyOp op, PatternRewriter &rewriter) {
  Value source = op.getSource(), target = op.getTarget();
  auto type = dyn_cast<MemRefType>(source.getType());
  if (!type || !isa<MemRefType>(target.getType()) ||
      (isContiguous(type) && isContiguous(target.getType())))
    return failure();
  Location location = op.getLoc();
  auto index = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(rewriter, location, value);
  };
  SmallVector<Value> starts(type.getRank(), index(0)), sizes;
  SmallVector<Value> steps(type.getRank(), index(1));
  for (int64_t dim = 0; dim < type.getRank(); ++dim)
    sizes.push_back(memref::DimOp::create(rewriter, location, source, dim));
  scf::buildLoopNest(
      rewriter, location, starts, sizes, steps,
      [&](OpBuilder &builder, Location, ValueRange at) {
        Value element = memref::LoadOp::create(builder, location, source, at);
        memref::StoreOp::create(builder, location, element, target, at);
      });
  rewriter.eraseOp(op);
  return success();
}

/// Updates the bits of an element, since LLVM compares and exchanges only whole
/// bytes of integers.
static void updateBits(PatternRewriter &rewriter, Operation *op, Value buffer,
                       ValueRange indices, function_ref<Value(Value)> update) {
  Type type = op->getResultTypes()[0];
  unsigned width = type.getIntOrFloatBitWidth();
  Formula formula{rewriter, op->getLoc()};
  auto decode = [&](Value stored) {
    return Term(formula, stored)
        .resize(rewriter.getIntegerType(width))
        .convert<arith::BitcastOp>(type)
        .value;
  };
  auto atomic = memref::GenericAtomicRMWOp::create(
      rewriter, op->getLoc(),
      viewAsIntegers(rewriter, buffer, getStorageWidth(width)), indices);
  rewriter.setInsertionPointToEnd(&atomic.getAtomicBody().front());
  Term next(formula, update(decode(atomic.getCurrentValue())));
  memref::AtomicYieldOp::create(rewriter, op->getLoc(),
                                next.bits().resize(atomic.getType()).value);
  rewriter.setInsertionPoint(op);
  rewriter.replaceOp(op, decode(atomic));
}

static bool isWholeInteger(Type type) {
  return type.isIndex() ||
         (type.isInteger() && getStorageWidth(type.getIntOrFloatBitWidth()) ==
                                  type.getIntOrFloatBitWidth());
}

static LogicalResult lowerAtomic(memref::AtomicRMWOp op,
                                 PatternRewriter &rewriter) {
  using Kind = arith::AtomicRMWKind;
  Kind kind = op.getKind();
  if (kind != Kind::muli && isWholeInteger(op.getType()))
    return failure();
  updateBits(rewriter, op, op.getMemref(), op.getIndices(), [&](Value old) {
    return kind == Kind::assign
               ? op.getValue()
               : arith::getReductionOp(kind, rewriter, op.getLoc(), old,
                                       op.getValue());
  });
  return success();
}

static LogicalResult lowerGenericAtomic(memref::GenericAtomicRMWOp op,
                                        PatternRewriter &rewriter) {
  if (isWholeInteger(op.getType()))
    return failure();
  updateBits(rewriter, op, op.getMemref(), op.getIndices(), [&](Value old) {
    Block &body = op.getAtomicBody().front();
    IRMapping mapping;
    mapping.map(op.getCurrentValue(), old);
    for (Operation &inner : body.without_terminator())
      rewriter.clone(inner, mapping);
    return mapping.lookupOrDefault(body.getTerminator()->getOperand(0));
  });
  return success();
}

void populateAccessPatterns(RewritePatternSet &patterns) {
  patterns.add(lowerCopy).add(lowerAtomic).add(lowerGenericAtomic);
}

} // namespace tenon
