#include "tenon/transform_ops/patterns/PdlPatterns.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"
#include "tenon/transform_ops/patterns/PdlChecks.h"

using namespace mlir;

namespace tenon {

std::string PdlPattern::describe() const {
  std::optional<StringRef> name = pdl::PatternOp(op).getSymName();
  return name ? "pattern '" + name->str() + "'" : "an unnamed pattern";
}

SmallVector<Operation *> PdlMatch::getOps() const {
  llvm::SmallSetVector<Operation *, 8> ops;
  for (const PdlValue &value : ArrayRef(captured).take_front(pattern->opCount))
    ops.insert(std::get<Operation *>(value));
  return llvm::to_vector(ops);
}

bool PdlPatterns::callsHostRewrite() const {
  return llvm::any_of(patterns, [](const PdlPattern &pattern) {
    return llvm::any_of(pattern.natives, [](const auto &entry) {
      auto call = cast<pdl::ApplyNativeRewriteOp>(entry.first);
      return !call.getName().starts_with("Tenon");
    });
  });
}

std::optional<Refusal> PdlPatterns::prepareDialects(bool mayLoad) const {
  for (pdl::OperationOp op : created) {
    MLIRContext *context = op.getContext();
    StringRef name = op.getOpName().value_or("");
    StringRef dialectName = name.split('.').first;
    Dialect *dialect = mayLoad ? context->getOrLoadDialect(dialectName)
                               : context->getLoadedDialect(dialectName);
    if (!dialect &&
        context->getDialectRegistry().getDialectAllocator(dialectName))
      return refuse("dialect '{0}' cannot be loaded while other threads run; "
                    "run the script on the whole module, or load it first",
                    dialectName)
          .note(op, "a pattern creates one of its ops here");
    if (!RegisteredOperationName::lookup(name, context) &&
        !(dialect ? dialect->allowsUnknownOperations()
                  : context->allowsUnregisteredDialects()))
      return refuse("there is no op '{0}'", name)
          .note(op, "a pattern creates it here");
  }
  return std::nullopt;
}

/// Turns `rewrite %root with "name"(...)` into a body that makes that call.
static void giveBody(pdl::RewriteOp rewrite) {
  if (!rewrite.getName())
    return;
  OpBuilder builder(rewrite);
  builder.createBlock(&rewrite.getBodyRegion());
  pdl::ApplyNativeRewriteOp::create(builder, rewrite.getLoc(), TypeRange(),
                                    rewrite.getNameAttr(),
                                    rewrite->getOperands());
  rewrite.removeNameAttr();
  rewrite.getExternalArgsMutable().clear();
}

static LogicalResult findNativeRewrites(PdlPattern &pattern) {
  Region &body = pattern.op.getRewriter().getBodyRegion();
  for (auto call : body.getOps<pdl::ApplyNativeRewriteOp>()) {
    const PdlRewrite *native = findCalledNative(call);
    if (!native)
      return failure();
    pattern.natives[call] = native;
  }
  return success();
}

static void findCaptured(PdlPattern &pattern, bool rewrites) {
  pdl::RewriteOp rewrite = pattern.op.getRewriter();
  SetVector<Value> captured;
  for (auto op : pattern.op.getOps<pdl::OperationOp>())
    captured.insert(op);
  pattern.opCount = captured.size();
  if (rewrites)
    getUsedValuesDefinedAbove(rewrite.getBodyRegion(), rewrite.getBodyRegion(),
                              captured);
  pattern.captured = llvm::to_vector(captured);

  SetVector<Value> feeding;
  if (rewrite.getRoot())
    feeding.insert(rewrite.getRoot());
  for (size_t next = 0; next < feeding.size(); ++next)
    feeding.insert_range(feeding[next].getDefiningOp()->getOperands());
  pattern.isTree = llvm::all_of(captured, [&](Value variable) {
    Operation *definition = variable.getDefiningOp();
    if (isa<pdl::ResultOp, pdl::ResultsOp>(definition))
      variable = definition->getOperand(0);
    return feeding.contains(variable) ||
           isa<pdl::AttributeOp, pdl::TypeOp, pdl::TypesOp>(definition);
  });
}

static PdlValue fromBytecode(PDLValue value) {
  if (!value)
    return Attribute();
  switch (value.getKind()) {
  case PDLValue::Kind::Attribute:
    return value.cast<Attribute>();
  case PDLValue::Kind::Operation:
    return value.cast<Operation *>();
  case PDLValue::Kind::Type:
    return value.cast<Type>();
  case PDLValue::Kind::TypeRange:
    return llvm::to_vector<4>(value.cast<TypeRange>());
  case PDLValue::Kind::Value:
    return value.cast<Value>();
  case PDLValue::Kind::ValueRange:
    return llvm::to_vector<4>(value.cast<ValueRange>());
  }
  llvm_unreachable("every kind is handled");
}

static bool ask(const PdlConstraint &native, ArrayRef<PDLValue> arguments,
                PDLResultList *results) {
  PdlCall call;
  llvm::append_range(call.arguments, llvm::map_range(arguments, fromBytecode));
  if (native.signature.fitArguments(call) || !native.holds(call) ||
      native.signature.fitResults(call))
    return false;
  auto push = llvm::makeVisitor(
      [&](const PdlTypes &types) { results->push_back(TypeRange(types)); },
      [&](const PdlValues &values) { results->push_back(ValueRange(values)); },
      [&](const auto &single) { results->push_back(single); });
  if (results)
    for (const PdlValue &result : call.results)
      std::visit(push, result);
  return true;
}

std::unique_ptr<PdlPatterns>
PdlPatterns::compile(ArrayRef<pdl::PatternOp> originals, bool rewrites) {
  Location location = originals.front()->getLoc();
  auto compiled = std::make_unique<PdlPatterns>();
  compiled->copies = ModuleOp::create(location);
  PDLPatternModule matchers(ModuleOp::create(location));
  size_t opCount = 0;
  // Each call gets a function of its own, which knows where the call is.
  unsigned functionCount = 0;

  for (pdl::PatternOp original : originals) {
    size_t size = 0;
    original->walk([&](Operation *) { ++size; });
    if (size > maxOpsInPattern) {
      emitError(original.getLoc())
          << "a pattern holds at most " << maxOpsInPattern << " PDL ops";
      return nullptr;
    }
    opCount += size;
    if (opCount > maxOps) {
      emitError(original.getLoc())
          << "one op takes at most " << maxOps << " PDL ops in its patterns";
      return nullptr;
    }
    PdlPattern &pattern = compiled->patterns.emplace_back();
    pattern.op = original.clone();
    compiled->copies->push_back(pattern.op);
    giveBody(pattern.op.getRewriter());
    if (failed(checkPdlMatch(pattern.op)) ||
        (rewrites && failed(findNativeRewrites(pattern))))
      return nullptr;
    findCaptured(pattern, rewrites);
    llvm::append_range(
        compiled->created,
        pattern.op.getRewriter().getBodyRegion().getOps<pdl::OperationOp>());
    compiled->maxOpCount = std::max(compiled->maxOpCount, pattern.opCount);

    IRMapping mapping;
    auto matcher = cast<pdl::PatternOp>(pattern.op->clone(mapping));
    matchers.getModule().push_back(matcher);
    matcher.removeSymNameAttr();

    for (auto call : pattern.op.getOps<pdl::ApplyNativeConstraintOp>()) {
      const PdlConstraint *native = findCalledNative(call);
      if (!native)
        return nullptr;
      std::string name = "constraint" + std::to_string(functionCount++);
      cast<pdl::ApplyNativeConstraintOp>(mapping.lookup(call.getOperation()))
          .setName(name);
      matchers.registerConstraintFunction(
          name,
          PDLConstraintFunction(
              [call, native](PatternRewriter &rewriter, PDLResultList &results,
                             ArrayRef<PDLValue> arguments) mutable {
                bool holds = ask(*native, arguments,
                                 call.getNumResults() ? &results : nullptr);
                if (holds == call.getIsNegated())
                  static_cast<PdlMatcher &>(rewriter).failedConstraint = call;
                return success(holds);
              }));
    }

    // In place of its rewrite, the pattern hands over what it matched.
    std::string name = "capture" + std::to_string(functionCount++);
    pdl::RewriteOp rewrite = matcher.getRewriter();
    rewrite.getBodyRegion().dropAllReferences();
    rewrite.getBodyRegion().getBlocks().clear();
    rewrite.setName(StringRef(name));
    for (Value variable : pattern.captured)
      rewrite.getExternalArgsMutable().append(mapping.lookup(variable));
    matchers.registerRewriteFunction(
        name, PDLRewriteFunction([&pattern](PatternRewriter &rewriter,
                                            PDLResultList &,
                                            ArrayRef<PDLValue> values) {
          auto &self = static_cast<PdlMatcher &>(rewriter);
          self.current.pattern = &pattern;
          self.current.captured = llvm::map_to_vector<0>(
              values.take_back(pattern.captured.size()), fromBytecode);
          return success(!self.acceptsCurrent ||
                         self.acceptsCurrent(self.current));
        }));
  }

  compiled->bytecode =
      FrozenRewritePatternSet(RewritePatternSet(std::move(matchers)));
  return compiled;
}

PdlMatcher::PdlMatcher(const PdlPatterns &patterns)
    : PatternRewriter(patterns.copies.get().getContext()),
      applicator(patterns.bytecode) {
  applicator.applyDefaultCostModel();
}

std::optional<PdlMatch>
PdlMatcher::match(Operation *root,
                  function_ref<bool(const PdlMatch &)> accepts) {
  current.root = root;
  acceptsCurrent = accepts;
  failedConstraint = nullptr;
  if (failed(applicator.matchAndRewrite(root, *this)))
    return std::nullopt;
  return current;
}

} // namespace tenon
