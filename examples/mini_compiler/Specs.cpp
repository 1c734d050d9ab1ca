#include "examples/mini_compiler/Specs.h"

#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "mlir/Dialect/Transform/Transforms/TransformInterpreterUtils.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/Pass.h"

#include <functional>
#include <memory>

using namespace mlir;
using transform::NamedSequenceOp;

namespace mini {
namespace {

/// A pass that may load no dialect. MLIR checks that only with assertions on.
struct SpecPass : PassWrapper<SpecPass, OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(SpecPass)

  using Body = std::function<LogicalResult(Operation *)>;
  explicit SpecPass(Body body) : body(std::move(body)) {}

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<transform::TransformDialect>();
  }

  void runOnOperation() override {
    std::vector<Dialect *> before = getContext().getLoadedDialects();
    if (failed(body(getOperation())))
      signalPassFailure();
    for (Dialect *dialect : getContext().getLoadedDialects()) {
      if (llvm::is_contained(before, dialect))
        continue;
      emitError(getOperation()->getLoc())
          << "a spec loaded the dialect '" << dialect->getNamespace()
          << "' inside a pass";
      signalPassFailure();
    }
  }

  Body body;
};

/// A spec on its way from the pass that reads it to those on the functions.
struct StoredSpec {
  std::string bytecode;
  std::string entry;
};

} // namespace

static LogicalResult runSequence(Operation *payload, ModuleOp spec,
                                 StringRef name) {
  auto entry = spec.lookupSymbol<NamedSequenceOp>(name);
  if (!entry)
    return emitError(spec.getLoc()) << "the spec has no sequence @" << name;
  return transform::applyTransformNamedSequence(payload, entry, spec,
                                                transform::TransformOptions());
}

/// Adds a sequence that runs `entries` in turn, ignoring refusals.
static NamedSequenceOp wrapEntries(ModuleOp spec,
                                   ArrayRef<NamedSequenceOp> entries) {
  auto builder = OpBuilder::atBlockEnd(spec.getBody());
  Type any = builder.getType<transform::AnyOpType>();
  auto includeAll = [&](OpBuilder &body, Location location, Value function) {
    for (NamedSequenceOp entry : entries)
      function =
          transform::IncludeOp::create(
              body, location, any, SymbolRefAttr::get(entry.getSymNameAttr()),
              transform::FailurePropagationMode::Suppress, function,
              ArrayAttr(), ArrayAttr())
              .getResult(0);
    transform::YieldOp::create(body, location);
  };
  auto wrapper = NamedSequenceOp::create(builder, spec.getLoc(), "__mini_tune",
                                         any, TypeRange(), includeAll);
  wrapper.setArgAttr(0, transform::TransformDialect::kArgConsumedAttrName,
                     builder.getUnitAttr());
  return wrapper;
}

/// Checks a tuning spec as IREE does, and names the sequence to run.
static LogicalResult prepareTuningSpec(ModuleOp spec, std::string &name) {
  auto entries = llvm::filter_to_vector(
      spec.getOps<NamedSequenceOp>(), [](NamedSequenceOp sequence) {
        return sequence->hasAttr("iree_codegen.tuning_spec_entrypoint");
      });
  if (entries.empty())
    return emitError(spec.getLoc(), "a tuning spec needs an entry point");
  Type any = transform::AnyOpType::get(spec.getContext());
  for (NamedSequenceOp entry : entries)
    if (entry.getFunctionType() !=
        FunctionType::get(spec.getContext(), any, any))
      return emitError(
          entry.getLoc(),
          "an entry point takes and yields one '!transform.any_op'");
  if (!spec->hasAttr("iree_codegen.tuning_spec_with_default_entrypoint")) {
    name = wrapEntries(spec, entries).getName();
    return success();
  }

  // This one runs as it is, so a refusal fails the compile.
  if (entries.size() != 1 || entries[0].getName() != defaultEntry ||
      !llvm::hasSingleElement(entries[0].getOps<transform::ForeachMatchOp>()))
    return emitError(spec.getLoc(),
                     "the default entry point is @__kernel_config, alone, with "
                     "one 'transform.foreach_match'");
  name = defaultEntry;
  return success();
}

/// Reads a spec once, and runs the sequence that `prepare` names on each
/// function, from bytecode.
static void addFunctionSpec(
    PassManager &passes, StringRef path,
    const std::function<LogicalResult(ModuleOp, std::string &)> &prepare) {
  auto stored = std::make_shared<StoredSpec>();
  passes.addPass(std::make_unique<SpecPass>([=](Operation *module) {
    auto spec = parseSourceFile<ModuleOp>(path, module->getContext());
    if (!spec || failed(prepare(*spec, stored->entry)))
      return failure();
    llvm::raw_string_ostream stream(stored->bytecode);
    return writeBytecodeToFile(*spec, stream);
  }));
  passes.nestAny().addPass(std::make_unique<SpecPass>([=](Operation *op) {
    if (!isa<FunctionOpInterface>(op))
      return success();
    auto spec = parseSourceString<ModuleOp>(stored->bytecode, op->getContext());
    return spec ? runSequence(op, *spec, stored->entry) : failure();
  }));
}

void addPreprocessingSpec(PassManager &passes, StringRef path) {
  passes.addPass(std::make_unique<SpecPass>([=](Operation *module) {
    auto spec = parseSourceFile<ModuleOp>(path, module->getContext());
    return spec ? runSequence(module, *spec, "__transform_main") : failure();
  }));
}

void addTuningSpec(PassManager &passes, StringRef path) {
  addFunctionSpec(passes, path, prepareTuningSpec);
}

void addTransformLibrary(PassManager &passes, StringRef path, StringRef entry) {
  addFunctionSpec(passes, path, [=](ModuleOp, std::string &name) {
    name = entry;
    return success();
  });
}

} // namespace mini
