#include "tenon/transform_ops/cpu/lowering/arithmetic/Libm.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "tenon/transform_ops/cpu/lowering/arithmetic/LibraryNames.h"
#include "tenon/transform_ops/cpu/math/Formula.h"

using namespace mlir;

namespace tenon {

/// The variants of `name` that hold the values of `op`, narrowest first.
static SmallVector<Libm::Function> listVariants(Operation *op, StringRef name,
                                                const Processor &processor) {
  Builder builder(op);
  SmallVector<Libm::Function> variants = {
      {(name + "f").str(), builder.getF32Type()},
      {name.str(), builder.getF64Type()}};
  if (processor.triple.isX86())
    variants.push_back({(name + "l").str(), builder.getF80Type()});
  variants.push_back({(name + "f128").str(), builder.getF128Type()});
  unsigned width =
      getElementTypeOrSelf(op->getResult(0)).getIntOrFloatBitWidth();
  llvm::erase_if(variants, [&](Libm::Function &variant) {
    return variant.type.getWidth() < width;
  });
  return variants;
}

static FunctionType getSignature(Operation *op, Type type) {
  return FunctionType::get(op->getContext(),
                           SmallVector<Type>(op->getNumOperands(), type), type);
}

SymbolTable *Libm::findTable(Operation *op) {
  Operation *table = op->getParentWithTrait<OpTrait::SymbolTable>();
  return table ? &tables.getSymbolTable(table) : nullptr;
}

/// Finds a symbol that has the function's name and is something else.
Operation *Libm::findRival(Operation *op, const Function &function) {
  SymbolTable *table = findTable(op);
  Operation *symbol = table ? table->lookup(function.name) : nullptr;
  auto declared = dyn_cast_if_present<func::FuncOp>(symbol);
  if (declared && declared.isExternal() &&
      declared.getFunctionType() == getSignature(op, function.type))
    return nullptr;
  return symbol;
}

bool Libm::needsCall(Operation *op, const Processor &processor) {
  StringRef name = getLibmName(op);
  if (name.empty() || (name == "fma" && processor.hasFma()))
    return false;
  auto hasRival = [&](StringRef stem) {
    return findRival(op, listVariants(op, stem, processor).front());
  };
  return lacksIntrinsic(name) || hasRival(name) ||
         llvm::any_of(getSubstitutes(name), hasRival);
}

Verdict<Libm::Function> Libm::choose(Operation *op,
                                     const Processor &processor) {
  if (!findTable(op))
    return refuse("no module is around the op, to declare libm's function in");
  auto vector = dyn_cast<VectorType>(op->getResultTypes()[0]);
  if (vector && vector.isScalable())
    return refuse("libm takes one lane at a time, and the vector is scalable");
  SmallVector<Function> variants = listVariants(op, getLibmName(op), processor);
  for (const Function &variant : variants)
    if (!findRival(op, variant))
      return variant;
  return refuse("the op needs libm's '{0}'", variants.front().name)
      .note(op, "the op is here")
      .note(findRival(op, variants.front()), "this symbol has that name");
}

Value Libm::call(OpBuilder &builder, Operation *op, const Function &function) {
  Location location = op->getLoc();
  SymbolTable &table = *findTable(op);
  if (!table.lookup(function.name)) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(&table.getOp()->getRegion(0).front());
    auto declared = func::FuncOp::create(builder, location, function.name,
                                         getSignature(op, function.type));
    declared.setPrivate();
    declared->setAttr("llvm.readnone", builder.getUnitAttr());
    // LLVM must not turn the call back into one of a name that is taken.
    declared->setAttr(
        "passthrough",
        builder.getStrArrayAttr({"nobuiltin", "nounwind", "willreturn"}));
    table.insert(declared);
  }

  Formula formula{builder, location};
  SmallVector<Value> operands;
  for (Value operand : op->getOperands())
    operands.push_back(Term(formula, operand).resize(function.type).value);
  auto callOn = [&](ValueRange arguments) {
    return func::CallOp::create(builder, location, function.name,
                                TypeRange(function.type), arguments)
        .getResult(0);
  };
  Value result;
  if (auto vector = dyn_cast<VectorType>(operands[0].getType())) {
    result = ub::PoisonOp::create(builder, location, vector);
    for (int64_t lane = 0; lane < vector.getNumElements(); ++lane) {
      SmallVector<int64_t> at =
          delinearize(lane, computeStrides(vector.getShape()));
      Value one = callOn(llvm::map_to_vector(operands, [&](Value all) -> Value {
        return vector::ExtractOp::create(builder, location, all, at);
      }));
      result = vector::InsertOp::create(builder, location, one, result, at);
    }
  } else {
    result = callOn(operands);
  }
  return Term(formula, result)
      .resize(getElementTypeOrSelf(op->getResult(0)))
      .value;
}

} // namespace tenon
