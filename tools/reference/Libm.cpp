#include "tenon/tools/reference/Libm.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>

using namespace mlir;

namespace tenon::tools {
namespace {

/// Called by address, so that no name in the model can stand in for it.
struct LibmFunction {
  template <typename... Singles, typename... Doubles>
  LibmFunction(StringRef op, float (*single)(Singles...),
               double (*twice)(Doubles...))
      : op(op), single(reinterpret_cast<intptr_t>(single)),
        twice(reinterpret_cast<intptr_t>(twice)) {}

  StringRef op;
  intptr_t single, twice;
};

using Unary = double (*)(double);
using Binary = double (*)(double, double);

const LibmFunction functions[] = {
    {"math.acos", acosf, Unary(acos)},    {"math.acosh", acoshf, Unary(acosh)},
    {"math.asin", asinf, Unary(asin)},    {"math.asinh", asinhf, Unary(asinh)},
    {"math.atan", atanf, Unary(atan)},    {"math.atan2", atan2f, Binary(atan2)},
    {"math.atanh", atanhf, Unary(atanh)}, {"math.cbrt", cbrtf, Unary(cbrt)},
    {"math.cos", cosf, Unary(cos)},       {"math.cosh", coshf, Unary(cosh)},
    {"math.erf", erff, Unary(erf)},       {"math.erfc", erfcf, Unary(erfc)},
    {"math.exp", expf, Unary(exp)},       {"math.exp2", exp2f, Unary(exp2)},
    {"math.expm1", expm1f, Unary(expm1)}, {"math.log", logf, Unary(log)},
    {"math.log10", log10f, Unary(log10)}, {"math.log1p", log1pf, Unary(log1p)},
    {"math.log2", log2f, Unary(log2)},    {"math.powf", powf, Binary(pow)},
    {"math.sin", sinf, Unary(sin)},       {"math.sinh", sinhf, Unary(sinh)},
    {"math.tan", tanf, Unary(tan)},       {"math.tanh", tanhf, Unary(tanh)}};

} // namespace

static Value callOnScalars(const LibmFunction &function, ValueRange operands,
                           ImplicitLocOpBuilder &builder) {
  Type type = operands.front().getType();
  Type wide = type.isF64() ? type : builder.getF32Type();
  Value address = LLVM::ConstantOp::create(
      builder, builder.getI64Type(),
      int64_t(type.isF64() ? function.twice : function.single));
  SmallVector<Value> passed = {LLVM::IntToPtrOp::create(
      builder, builder.getType<LLVM::LLVMPointerType>(), address)};
  for (Value operand : operands)
    passed.push_back(
        type == wide ? operand : arith::ExtFOp::create(builder, wide, operand));
  auto signature = LLVM::LLVMFunctionType::get(
      wide, SmallVector<Type>(operands.size(), wide));
  Value result = LLVM::CallOp::create(builder, signature, passed).getResult();
  return type == wide ? result : arith::TruncFOp::create(builder, type, result);
}

static Value callOnLanes(const LibmFunction &function, ValueRange operands,
                         ImplicitLocOpBuilder &builder) {
  Value result = operands.front();
  auto type = dyn_cast<VectorType>(result.getType());
  if (!type)
    return callOnScalars(function, operands, builder);
  SmallVector<int64_t> strides = computeStrides(type.getShape());
  for (int64_t lane : llvm::seq(type.getNumElements())) {
    SmallVector<int64_t> at = delinearize(lane, strides);
    SmallVector<Value> scalars;
    for (Value operand : operands)
      scalars.push_back(vector::ExtractOp::create(builder, operand, at));
    result = vector::InsertOp::create(
        builder, callOnScalars(function, scalars, builder), result, at);
  }
  return result;
}

void callLibm(ModuleOp model) {
  model.walk([](Operation *op) {
    if (!isa_and_present<math::MathDialect>(op->getDialect()))
      return;
    const LibmFunction *function =
        llvm::find_if(functions, [&](const LibmFunction &candidate) {
          return candidate.op == op->getName().getStringRef();
        });
    if (function == std::end(functions) ||
        getElementTypeOrSelf(op->getResult(0)).getIntOrFloatBitWidth() > 64)
      return;
    ImplicitLocOpBuilder builder(op->getLoc(), op);
    op->getResult(0).replaceAllUsesWith(
        callOnLanes(*function, op->getOperands(), builder));
    op->erase();
  });
}

} // namespace tenon::tools
