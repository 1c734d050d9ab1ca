#include "tenon/transform_ops/cpu/lowering/arithmetic/FreeLibraryName.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "tenon/transform_ops/cpu/lowering/arithmetic/LibraryNames.h"

using namespace mlir;

namespace tenon {

bool isLocalDefinition(Operation *op) {
  if (auto global = dyn_cast<memref::GlobalOp>(op))
    return global.isPrivate() && !global.isExternal();
  auto function = dyn_cast<func::FuncOp>(op);
  return function && function.isPrivate() && !function.isExternal() &&
         !op->hasAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName());
}

bool FreeLibraryName::isCandidate(Operation *op, const Options &) {
  if (!isLocalDefinition(op))
    return false;
  StringRef name = SymbolTable::getSymbolName(op);
  return isLibmName(name) || isRuntimeName(name);
}

Verdict<FreeLibraryName::Plan>
FreeLibraryName::analyze(Operation *target, const Options &options) {
  if (!isCandidate(target, options))
    return refuse("the target is not a private definition that has the name of "
                  "a library function");
  Operation *table = target->getParentOp();
  if (!table || !mayChange(table) || !table->hasTrait<OpTrait::SymbolTable>())
    return refuse("the symbol table is outside the interpreter's root");
  if (!SymbolTable::getSymbolUses(target, table))
    return refuse("an unknown op with a region may hide uses of the symbol");
  return Plan{target};
}

void FreeLibraryName::commit(Plan &plan, RewriterBase &rewriter, Produced &) {
  Operation *table = plan.symbol->getParentOp();
  std::string name = SymbolTable::getSymbolName(plan.symbol).str();
  do
    name += ".local";
  while (SymbolTable::lookupSymbolIn(table, name));
  rewriter.modifyOpInPlace(table, [&] {
    (void)SymbolTable::replaceAllSymbolUses(
        plan.symbol, rewriter.getStringAttr(name), table);
    SymbolTable::setSymbolName(plan.symbol, name);
  });
}

} // namespace tenon
