#include "tenon/tools/run/NarrowIntegers.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/Analysis/TargetLibraryInfo.h"

using namespace mlir;

namespace tenon::tools {

constexpr StringLiteral signExtend = "llvm.signext";
constexpr StringLiteral zeroExtend = "llvm.zeroext";

/// Returns the attribute to add, or nothing.
static StringRef findExtension(Type type, DictionaryAttr given, bool isResult,
                               const llvm::Triple &triple) {
  // A minifloat is passed as its bits.
  if (isa<FloatType>(type) && type.getIntOrFloatBitWidth() <= 8)
    type = IntegerType::get(type.getContext(), 8, IntegerType::Unsigned);
  auto integer = dyn_cast<IntegerType>(type);
  if (!integer || integer.getWidth() > 32 ||
      (given && (given.contains(signExtend) || given.contains(zeroExtend))))
    return {};
  bool isSigned = !integer.isUnsigned() && integer.getWidth() >= 8;
  if (integer.getWidth() < 32)
    return isSigned ? signExtend : zeroExtend;
  llvm::Attribute::AttrKind kind =
      isResult
          ? llvm::TargetLibraryInfo::getExtAttrForI32Return(triple, isSigned)
          : llvm::TargetLibraryInfo::getExtAttrForI32Param(triple, isSigned);
  if (kind == llvm::Attribute::None)
    return {};
  return kind == llvm::Attribute::SExt ? signExtend : zeroExtend;
}

void extendNarrowIntegers(ModuleOp model, const llvm::Triple &triple) {
  auto unit = UnitAttr::get(model.getContext());
  for (auto function : model.getOps<func::FuncOp>()) {
    if (function.isExternal()) {
      for (auto [i, type] : llvm::enumerate(function.getArgumentTypes()))
        if (StringRef name = findExtension(type, function.getArgAttrDict(i),
                                           /*isResult=*/false, triple);
            !name.empty())
          function.setArgAttr(i, name, unit);
    } else if (function.isPublic() && function.getNumResults() == 1) {
      if (StringRef name = findExtension(function.getResultTypes()[0],
                                         function.getResultAttrDict(0),
                                         /*isResult=*/true, triple);
          !name.empty())
        function.setResultAttr(0, name, unit);
    }
  }
}

} // namespace tenon::tools
