#include "tenon/transform_ops/specialize/profile/CountValues.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Parser/Parser.h"
#include "tenon/transform_ops/specialize/CodeSpan.h"
#include "tenon/transform_ops/specialize/profile/CounterSource.h"
#include "tenon/transform_ops/specialize/profile/ValueProfile.h"
#include "tenon/transform_ops/utils/ProfileWriter.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace tenon {

void CountValues::Options::read(OptionReader &reader) {
  reader.read("file", file);
  reader.read("writer", writer);
  if (file.contains('\0'))
    reader.reject("file", "must not hold a null character");
  if (writer.empty() || llvm::isDigit(writer[0]) ||
      !llvm::all_of(writer,
                    [](char c) { return llvm::isAlnum(c) || c == '_'; }))
    reader.reject("writer", "must be a name that C allows");
}

static void parse(StringRef source, Block &block, MLIRContext *context) {
  (void)parseSourceString(source, &block,
                          ParserConfig(context, /*verifyAfterParse=*/false));
}

std::optional<Refusal> CountValues::checkNames(ModuleOp module,
                                               StringRef writer) {
  SymbolTable &table = tables.getSymbolTable(module);
  if (Operation *taken = table.lookup(writer)) {
    // Then the module has passed the checks below.
    if (isa<LLVM::LLVMFuncOp>(taken) && taken->hasAttr(profileWriterMark))
      return std::nullopt;
    return refuse("the name '{0}' is taken; set 'writer'", writer)
        .note(taken, "by this");
  }
  Block library;
  parse(counter_source::library, library, module.getContext());
  for (auto needed : library.getOps<LLVM::LLVMFuncOp>()) {
    if (needed.getName() == writer)
      return refuse("'{0}' is a function of C; set another 'writer'", writer);
    Operation *taken = table.lookup(needed.getName());
    auto declared = dyn_cast_if_present<LLVM::LLVMFuncOp>(taken);
    if (taken && (!declared || !declared.isExternal() ||
                  declared.getFunctionType() != needed.getFunctionType()))
      return refuse("the counters call C's '{0}', but that name is taken",
                    needed.getName())
          .note(taken, "by this");
  }
  return std::nullopt;
}

Verdict<CountValues::Plan> CountValues::makePlan(Verdict<Site> site,
                                                 const Options &options) {
  if (site.isRefused())
    return site.takeRefusal();
  Value first = site->quantities.front().value;
  if (std::optional<Refusal> refusal =
          checkTakesControlFlow(first.getParentBlock()))
    return std::move(*refusal);
  if (first.getDefiningOp() && !first.getDefiningOp()->getNextNode())
    return refuse("the value is the result of a terminator");
  auto module =
      dyn_cast_if_present<ModuleOp>(SymbolTable::getNearestSymbolTable(
          first.getParentRegion()->getParentOp()));
  if (!module)
    return refuse("the function is not directly in a 'builtin.module'");
  if (!mayChange(module))
    return refuse("the counters would lie outside the op that the script runs "
                  "on; run it on the module");
  if (std::optional<Refusal> refusal = checkNames(module, options.writer))
    return std::move(*refusal);
  return Plan{std::move(*site), module, options};
}

Verdict<CountValues::Plan> CountValues::analyze(Operation *target,
                                                const Options &options) {
  return makePlan(sites.find(target), options);
}

Verdict<CountValues::Plan> CountValues::analyze(Value value,
                                                const Options &options) {
  return makePlan(sites.find(value), options);
}

void CountValues::define(RewriterBase &rewriter, ModuleOp module,
                         Location location, StringRef source) {
  Block parsed;
  parse(source, parsed, module.getContext());
  parsed.walk([&](Operation *op) { op->setLoc(location); });
  SymbolTable &table = tables.getSymbolTable(module);
  rewriter.setInsertionPointToEnd(module.getBody());
  for (Operation &op : parsed) {
    if (!isa<SymbolOpInterface>(op))
      rewriter.clone(op);
    else if (!table.lookup(SymbolTable::getSymbolName(&op)))
      table.insert(rewriter.clone(op));
  }
}

/// An integer keeps its sign, but `true` is 1. A float is its bits.
static Value widen(OpBuilder &builder, Location location, Value value) {
  Type type = value.getType(), wide = builder.getI64Type();
  if (type.isIndex())
    return arith::IndexCastOp::create(builder, location, wide, value);
  unsigned width = type.getIntOrFloatBitWidth();
  if (isa<FloatType>(type))
    value = arith::BitcastOp::create(builder, location,
                                     builder.getIntegerType(width), value);
  if (width == 64)
    return value;
  if (isa<FloatType>(type) || width == 1)
    return arith::ExtUIOp::create(builder, location, wide, value);
  return arith::ExtSIOp::create(builder, location, wide, value);
}

/// Has `writer` call `write` too, and fail if that does.
static void extendWriter(RewriterBase &rewriter, LLVM::LLVMFuncOp writer,
                         LLVM::LLVMFuncOp write) {
  Operation *end = writer.getBody().back().getTerminator();
  rewriter.setInsertionPoint(end);
  auto call = LLVM::CallOp::create(rewriter, write.getLoc(), write,
                                   writer.getArguments());
  Value status = LLVM::OrOp::create(rewriter, write.getLoc(),
                                    end->getOperand(0), call.getResult());
  rewriter.modifyOpInPlace(end, [&] { end->setOperand(0, status); });
}

void CountValues::commit(Plan &plan, RewriterBase &rewriter,
                         Produced &produced) {
  auto &[site, module, options] = plan;
  Value first = site.quantities.front().value;
  Location location = markAsCounting(first.getLoc());
  SymbolTable &table = tables.getSymbolTable(module);
  if (!table.lookup(counter_source::sharedName))
    define(rewriter, module, location,
           counter_source::library.str() + counter_source::getShared());
  if (!table.lookup(options.writer)) {
    define(rewriter, module, location,
           counter_source::getWriter(options.writer));
    table.lookup(options.writer)
        ->setAttr(profileWriterMark, rewriter.getUnitAttr());
  }

  std::string name;
  do
    name = "tenon.counter" + std::to_string(++lastCounter);
  while (table.lookup(name));
  define(rewriter, module, location,
         counter_source::getCounter(name, site.quantities.size(),
                                    ValueProfile::getHeading(site),
                                    options.file));
  extendWriter(rewriter, table.lookup<LLVM::LLVMFuncOp>(options.writer),
               table.lookup<LLVM::LLVMFuncOp>(name + ".write"));

  rewriter.setInsertionPointAfterValue(first);
  SmallVector<Value> numbers;
  for (const Quantity &quantity : site.quantities)
    numbers.push_back(
        widen(rewriter, location, quantity.read(rewriter, location)));
  produced.add(0, LLVM::CallOp::create(rewriter, location,
                                       table.lookup<LLVM::LLVMFuncOp>(name),
                                       numbers));
}

} // namespace tenon
