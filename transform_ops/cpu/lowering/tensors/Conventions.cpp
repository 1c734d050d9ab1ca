#include "tenon/transform_ops/cpu/lowering/tensors/Conventions.h"

#include "mlir/Analysis/CallGraph.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "tenon/target/CacheLine.h"
#include "tenon/transform_ops/cpu/lowering/tensors/MemRefs.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;
using bufferization::BufferizationDialect;

namespace tenon::bufferize {

std::optional<bool> isMarkedWritable(FunctionOpInterface function,
                                     unsigned argument) {
  auto mark = function.getArgAttrOfType<BoolAttr>(
      argument, BufferizationDialect::kWritableAttrName);
  return mark ? std::optional(mark.getValue()) : std::nullopt;
}

static Convention getFixedConvention(FunctionOpInterface function) {
  Convention convention;
  convention.results.resize(function.getNumResults());
  for (auto [position, type] : llvm::enumerate(function.getArgumentTypes())) {
    auto access =
        function.getArgAttrOfType<StringAttr>(position, "bufferization.access");
    bool mayWrite =
        function.isExternal() && (!access || access.strref().contains("write"));
    convention.writes.push_back(
        isa<TensorType>(type) &&
        isMarkedWritable(function, position).value_or(mayWrite));
  }
  return convention;
}

ModuleState::ModuleState(Operation *root) {
  DenseSet<Operation *> called, referredTo;
  root->walk([&](Operation *op) {
    if (auto call = dyn_cast<func::CallOp>(op)) {
      called.insert(symbols.lookupNearestSymbolFrom(op, call.getCalleeAttr()));
      return;
    }
    if (op != root)
      op->getAttrDictionary().walk([&](SymbolRefAttr name) {
        referredTo.insert(symbols.lookupNearestSymbolFrom(op, name));
      });
  });

  const CallGraph graph(root);
  for (auto part = llvm::scc_begin(&graph); !part.isAtEnd(); ++part) {
    for (const CallGraphNode *node : *part) {
      auto function = node->isExternal()
                          ? nullptr
                          : dyn_cast<FunctionOpInterface>(
                                node->getCallableRegion()->getParentOp());
      if (!function)
        continue;
      functions.push_back(function);
      Convention &convention = conventions[function] =
          getFixedConvention(function);
      convention.isFixed = !function.isPrivate() || part.hasCycle() ||
                           !called.contains(function) ||
                           referredTo.contains(function) ||
                           !function.getFunctionBody().hasOneBlock() ||
                           function->hasAttr("llvm.emit_c_interface");
    }
  }
  root->walk([&](FunctionOpInterface function) {
    if (!conventions.contains(function)) {
      conventions[function] = getFixedConvention(function);
      functions.push_back(function);
    }
  });
}

memref::GlobalOp ModuleState::getGlobal(OpBuilder &builder, Operation *user,
                                        ElementsAttr elements) {
  Operation *module = SymbolTable::getNearestSymbolTable(user);
  memref::GlobalOp &global = globals[{module, constants.getFirst(elements)}];
  if (global)
    return global;

  auto type = cast<MemRefType>(getPlainType(elements.getType()));
  std::string stem;
  llvm::raw_string_ostream stream(stem);
  stream << "__constant_";
  for (int64_t size : type.getShape())
    stream << size << "x";
  stream << type.getElementType();
  llvm::erase_if(stem, [](char c) { return !llvm::isAlnum(c) && c != '_'; });
  SymbolTable &table = symbols.getSymbolTable(module);
  std::string name = stem;
  while (table.lookup(name))
    name = stem + "_" + std::to_string(numGlobalsNamed[stem]++);

  // A global's initial value has no encoding.
  if (auto dense = dyn_cast<DenseElementsAttr>(elements))
    elements = dense.reshape(
        RankedTensorType::get(type.getShape(), type.getElementType()));
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(&module->getRegion(0).front());
  global = memref::GlobalOp::create(
      builder, user->getLoc(), name, builder.getStringAttr("private"), type,
      elements, /*constant=*/true, builder.getI64IntegerAttr(cacheLineBytes));
  table.insert(global);
  return global;
}

} // namespace tenon::bufferize
