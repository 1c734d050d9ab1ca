#include "tenon/tools/run/Profile.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "tenon/tools/arrays/Error.h"
#include "tenon/tools/run/HostCall.h"

#include <chrono>

using namespace mlir;
using llvm::Error;

namespace tenon::tools {

constexpr StringLiteral kernelName = "tenon.kernel";
/// A sum of terms, each `array<i64: factor, argument, dimension, ...>`. The
/// dimension -1 stands for an argument that is an index.
constexpr StringLiteral flopsName = "tenon.flops";

int64_t Profiler::readClock() {
  return std::chrono::nanoseconds(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

void Profiler::record(Profiler *profiler, int64_t site, int64_t start,
                      double operations) {
  int64_t end = readClock();
  std::scoped_lock lock(profiler->mutex);
  Report::Kernel &kernel = profiler->sites[site];
  ++kernel.calls;
  kernel.seconds += double(end - start) / 1e9;
  kernel.operations += operations;
}

/// Null if there is no such size.
static Value getSize(ValueRange arguments, uint64_t position, int64_t dim,
                     ImplicitLocOpBuilder &builder) {
  if (position >= arguments.size())
    return nullptr;
  Value argument = arguments[position];
  if (dim == -1)
    return argument.getType().isIndex() ? argument : nullptr;
  if (!isa<RankedTensorType, MemRefType>(argument.getType()) || dim < 0 ||
      dim >= cast<ShapedType>(argument.getType()).getRank())
    return nullptr;
  return linalg::createOrFoldDimOp(builder, builder.getLoc(), argument, dim);
}

/// Null if `terms` is malformed.
static Value countOperations(Attribute terms, ValueRange arguments,
                             ImplicitLocOpBuilder &builder) {
  auto getNumber = [&](double number) -> Value {
    return arith::ConstantOp::create(builder, builder.getF64FloatAttr(number));
  };
  if (!isa_and_present<ArrayAttr>(terms))
    return terms ? nullptr : getNumber(0);
  Value sum = getNumber(0);
  for (Attribute term : cast<ArrayAttr>(terms)) {
    auto numbers = dyn_cast<DenseI64ArrayAttr>(term);
    if (!numbers || numbers.size() % 2 == 0)
      return nullptr;
    Value product = getNumber(double(numbers[0]));
    for (int64_t i = 1; i < numbers.size(); i += 2) {
      Value size = getSize(arguments, numbers[i], numbers[i + 1], builder);
      if (!size)
        return nullptr;
      size = arith::IndexCastOp::create(builder, builder.getI64Type(), size);
      product = arith::MulFOp::create(
          builder, product,
          arith::SIToFPOp::create(builder, builder.getF64Type(), size));
    }
    sum = arith::AddFOp::create(builder, sum, product);
  }
  return sum;
}

Error Profiler::instrument(ModuleOp model) {
  model.getContext()->loadDialect<linalg::LinalgDialect, LLVM::LLVMDialect>();
  SymbolTableCollection symbols;
  SmallVector<std::pair<func::CallOp, Operation *>> calls;
  model.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto call = dyn_cast<func::CallOp>(op))
      if (Operation *callee =
              symbols.lookupNearestSymbolFrom(call, call.getCalleeAttr());
          callee->hasAttrOfType<StringAttr>(kernelName))
        calls.emplace_back(call, callee);
    // What a kernel calls is part of its time.
    return op->hasAttr(kernelName) ? WalkResult::skip() : WalkResult::advance();
  });

  for (auto [call, callee] : calls) {
    ImplicitLocOpBuilder builder(call.getLoc(), call);
    Value operations = countOperations(callee->getAttr(flopsName),
                                       call.getOperands(), builder);
    if (!operations)
      return makeError("'{0}' of @{1} does not fit its arguments", flopsName,
                       call.getCallee());
    Value start = callHost(builder.getI64Type(),
                           getPointer(&readClock, builder), builder);
    builder.setInsertionPointAfter(call);
    callHost(builder.getType<LLVM::LLVMVoidType>(),
             {getPointer(&record, builder), getPointer(this, builder),
              arith::ConstantIntOp::create(builder, sites.size(), 64), start,
              operations},
             builder);
    sites.push_back({call.getCallee().str(),
                     callee->getAttrOfType<StringAttr>(kernelName).str(),
                     describeLocation(call.getLoc())});
  }
  return Error::success();
}

double Profiler::measure(function_ref<double()> run) {
  for (Report::Kernel &site : sites) {
    site.calls = 0;
    site.seconds = site.operations = 0;
  }
  double seconds = run();
  if (fastest.runs++ == 0 || seconds < fastest.seconds) {
    fastest.seconds = seconds;
    fastest.kernels = sites;
  }
  return seconds;
}

} // namespace tenon::tools
