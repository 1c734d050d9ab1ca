#include "tenon/test/analysis/BruteForce.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Parser/Parser.h"
#include "tenon/interfaces/CountedLoopOpInterface.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;

namespace tenon {

OwningOpRef<ModuleOp> Check::parse(StringRef text) {
  auto module = parseSourceString<ModuleOp>(text, &context);
  if (!module) {
    llvm::errs() << text;
    std::exit(EXIT_FAILURE);
  }
  return module;
}

void Check::expect(bool holds, const Twine &problem) {
  if (!holds && ++failures <= 8)
    llvm::errs() << "error: " << problem << "\n";
}

static std::optional<APInt> divide(StringRef name, const APInt &a,
                                   const APInt &b) {
  if (b.isZero() ||
      (name.ends_with("si") && a.isMinSignedValue() && b.isAllOnes()))
    return std::nullopt;
  using namespace llvm::APIntOps;
  return llvm::StringSwitch<APInt>(name)
      .Case("divsi", a.sdiv(b))
      .Case("divui", a.udiv(b))
      .Case("remsi", a.srem(b))
      .Case("remui", a.urem(b))
      .Case("floordivsi", RoundingSDiv(a, b, APInt::Rounding::DOWN))
      .Case("ceildivsi", RoundingSDiv(a, b, APInt::Rounding::UP))
      .Case("ceildivui", RoundingUDiv(a, b, APInt::Rounding::UP));
}

std::optional<APInt> evaluateArith(StringRef name, const APInt &a,
                                   const APInt &b) {
  if (name.contains("div") || name.starts_with("rem"))
    return divide(name, a, b);
  if (name.starts_with("sh") && b.uge(b.getBitWidth()))
    return std::nullopt;
  using namespace llvm::APIntOps;
  return llvm::StringSwitch<APInt>(name)
      .Case("addi", a + b)
      .Case("subi", a - b)
      .Case("muli", a * b)
      .Case("andi", a & b)
      .Case("ori", a | b)
      .Case("xori", a ^ b)
      .Case("shli", a.shl(b))
      .Case("shrsi", a.ashr(b))
      .Case("shrui", a.lshr(b))
      .Case("minsi", smin(a, b))
      .Case("maxsi", smax(a, b))
      .Case("minui", umin(a, b))
      .Case("maxui", umax(a, b));
}

} // namespace tenon

int main() {
  DialectRegistry registry;
  registry.insert<affine::AffineDialect, arith::ArithDialect, func::FuncDialect,
                  memref::MemRefDialect, scf::SCFDialect>();
  tenon::registerCountedLoopModels(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.loadAllAvailableDialects();
  bool hasFailed = false;
  for (auto run : {tenon::checkSolver, tenon::checkConstantRanges,
                   tenon::checkIndexAlgebra, tenon::checkTripCounts,
                   tenon::checkDependences}) {
    tenon::Check check(context);
    run(check);
    hasFailed |= check.failures > 0;
  }
  return hasFailed ? EXIT_FAILURE : EXIT_SUCCESS;
}
