#include "tenon/transform_ops/cpu/narrow/DotInstructions.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/PatternMatch.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;

namespace tenon::cpu {

int64_t countDotLanes(const Processor &processor, DotKind kind) {
  if (kind == DotKind::SignedBytes || kind == DotKind::UnsignedBytes)
    return processor.triple.isAArch64() && processor.has("dotprod") ? 4 : 0;
  if (!processor.triple.isX86())
    return 0;
  if (kind == DotKind::Words)
    return processor.has("avx512bw") ? 16
           : processor.has("avx2")   ? 8
           : processor.has("sse2")   ? 4
                                     : 0;
  bool hasAllWidths = processor.has("avx512vl");
  if (kind == DotKind::BrainFloats)
    return hasAllWidths && processor.has("avx512bf16") ? 16 : 0;
  return hasAllWidths && processor.has("avx512vnni") ? 16
         : processor.has("avxvnni")                  ? 8
                                                     : 0;
}

/// The instruction takes denormals for zeros, and gives none.
static Value flushDenormals(OpBuilder &builder, Location location,
                            Value floats) {
  auto type = cast<VectorType>(floats.getType());
  auto splat = [&](float value) {
    return arith::ConstantOp::create(builder, location,
                                     DenseElementsAttr::get(type, value));
  };
  Value size = math::AbsFOp::create(builder, location, floats);
  Value isTiny =
      arith::CmpFOp::create(builder, location, arith::CmpFPredicate::OLT, size,
                            splat(std::numeric_limits<float>::min()));
  Value zero = math::CopySignOp::create(builder, location, splat(0), floats);
  return arith::SelectOp::create(builder, location, isTiny, zero, floats);
}

static Value emulateDot(OpBuilder &builder, Location location, DotKind kind,
                        Value sums, Value left, Value right) {
  auto type = cast<VectorType>(sums.getType());
  int64_t lanes = type.getNumElements();
  int64_t terms = cast<VectorType>(left.getType()).getNumElements() / lanes;
  auto pick = [&](Value from, int64_t term, bool isUnsigned) -> Value {
    auto positions = llvm::map_to_vector(
        llvm::seq(lanes), [&](int64_t lane) { return lane * terms + term; });
    Value narrow =
        vector::ShuffleOp::create(builder, location, from, from, positions);
    if (kind == DotKind::BrainFloats)
      return flushDenormals(
          builder, location,
          arith::ExtFOp::create(builder, location, type, narrow));
    if (isUnsigned)
      return arith::ExtUIOp::create(builder, location, type, narrow);
    return arith::ExtSIOp::create(builder, location, type, narrow);
  };
  for (int64_t term : llvm::reverse(llvm::seq(terms))) {
    Value a =
        pick(left, term,
             kind == DotKind::MixedBytes || kind == DotKind::UnsignedBytes);
    Value b = pick(right, term, kind == DotKind::UnsignedBytes);
    if (kind == DotKind::BrainFloats) {
      sums = flushDenormals(builder, location, sums);
      sums = flushDenormals(builder, location,
                            math::FmaOp::create(builder, location, a, b, sums));
    } else {
      sums =
          arith::AddIOp::create(builder, location, sums,
                                arith::MulIOp::create(builder, location, a, b));
    }
  }
  return sums;
}

Value buildDot(OpBuilder &builder, Location location, DotKind kind, Value sums,
               Value left, Value right, bool emulate) {
  if (emulate)
    return emulateDot(builder, location, kind, sums, left, right);
  auto call = [&](const Twine &name, ValueRange operands) {
    return LLVM::CallIntrinsicOp::create(builder, location, sums.getType(),
                                         builder.getStringAttr(name), operands)
        ->getResult(0);
  };
  unsigned bits = 32 * cast<VectorType>(sums.getType()).getNumElements();
  switch (kind) {
  case DotKind::MixedBytes:
    return call("llvm.x86.avx512.vpdpbusd." + Twine(bits), {sums, left, right});
  case DotKind::SignedBytes:
    return call("llvm.aarch64.neon.sdot", {sums, left, right});
  case DotKind::UnsignedBytes:
    return call("llvm.aarch64.neon.udot", {sums, left, right});
  case DotKind::BrainFloats:
    return call("llvm.x86.avx512bf16.dpbf16ps." + Twine(bits),
                {sums, left, right});
  case DotKind::Words:
    // With VNNI, LLVM makes one instruction of the two.
    return arith::AddIOp::create(builder, location, sums,
                                 call(bits == 512
                                          ? "llvm.x86.avx512.pmaddw.d.512"
                                      : bits == 256 ? "llvm.x86.avx2.pmadd.wd"
                                                    : "llvm.x86.sse2.pmadd.wd",
                                      {left, right}));
  }
  llvm_unreachable("all kinds are handled");
}

static std::optional<DotKind> findKind(LLVM::CallIntrinsicOp call) {
  auto kind =
      StringSwitch<std::optional<DotKind>>(call.getIntrin())
          .Cases({"llvm.x86.avx512.vpdpbusd.128",
                  "llvm.x86.avx512.vpdpbusd.256",
                  "llvm.x86.avx512.vpdpbusd.512"},
                 DotKind::MixedBytes)
          .Case("llvm.aarch64.neon.sdot", DotKind::SignedBytes)
          .Case("llvm.aarch64.neon.udot", DotKind::UnsignedBytes)
          .StartsWith("llvm.x86.avx512bf16.dpbf16ps.", DotKind::BrainFloats)
          .Cases({"llvm.x86.avx512.pmaddw.d.512", "llvm.x86.avx2.pmadd.wd",
                  "llvm.x86.sse2.pmadd.wd"},
                 DotKind::Words)
          .Default(std::nullopt);
  // A call with the wrong operands is for LLVM to report.
  if (!kind || call->getNumResults() != 1 ||
      call.getArgs().size() != (kind == DotKind::Words ? 2 : 3) ||
      !isa<VectorType>(call->getResult(0).getType()) ||
      !llvm::all_of(call.getArgs().getTypes(), llvm::IsaPred<VectorType>))
    return std::nullopt;
  return kind;
}

void emulateMissingDots(Operation *root, const Processor &processor) {
  IRRewriter rewriter(root->getContext());
  root->walk([&](LLVM::CallIntrinsicOp call) {
    std::optional<DotKind> kind = findKind(call);
    if (!kind)
      return;
    auto type = cast<VectorType>(call->getResult(0).getType());
    if (type.getNumElements() <= countDotLanes(processor, *kind))
      return;
    rewriter.setInsertionPoint(call);
    ValueRange operands = call.getArgs(), factors = operands.take_back(2);
    Value sums = operands[0];
    if (kind == DotKind::Words)
      sums = arith::ConstantOp::create(rewriter, call.getLoc(),
                                       rewriter.getZeroAttr(type));
    rewriter.replaceOp(call, emulateDot(rewriter, call.getLoc(), *kind, sums,
                                        factors[0], factors[1]));
  });
}

} // namespace tenon::cpu
