#include "tenon/transform_ops/Strategies.h"

#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "mlir/Dialect/Transform/IR/TransformOps.h"
#include "mlir/Dialect/Transform/IR/Utils.h"
#include "mlir/Dialect/Transform/Transforms/TransformInterpreterUtils.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;
using transform::NamedSequenceOp;

namespace tenon {
namespace {

struct StrategyFile {
  OwningOpRef<ModuleOp> parse(MLIRContext *context) const {
    context->loadDialect<transform::TransformDialect>();
    return parseSourceString<ModuleOp>(text, context, name);
  }

  StringRef name;
  StringRef text;
};

} // namespace

static const StrategyFile strategyFiles[] = {
#include "tenon/strategies/Strategies.inc"
};

namespace {

/// Finds strategies by their symbols. It passes over a file that doesn't parse,
/// since a host may register only the ops of the strategies that it uses.
class StrategyFinder {
public:
  explicit StrategyFinder(MLIRContext *context) : context(context) {}

  /// Gives up the file that defines `name`, or null if there is none.
  OwningOpRef<ModuleOp> take(StringRef name) {
    auto defines = [&](OwningOpRef<ModuleOp> &file) {
      auto found = file ? file->lookupSymbol<NamedSequenceOp>(name) : nullptr;
      return found && found.isPublic() && !found.isExternal();
    };
    for (size_t index = 0; index < std::size(strategyFiles); ++index) {
      if (index == parsed.size())
        parseNext();
      if (defines(parsed[index]))
        return std::move(parsed[index]);
    }
    return nullptr;
  }

  bool hasUnreadFiles() const { return !errors.empty(); }

  LogicalResult reportMissing(Location location, StringRef name) const {
    InFlightDiagnostic error = emitError(location)
                               << "there is no strategy '" << name << "'";
    if (hasUnreadFiles())
      error << " in the files whose ops are all registered";
    for (const auto &[place, message] : errors)
      error.attachNote(place) << message;
    return error;
  }

private:
  void parseNext() {
    ScopedDiagnosticHandler keep(context, [&](Diagnostic &diagnostic) {
      if (diagnostic.getSeverity() == DiagnosticSeverity::Error)
        errors.emplace_back(diagnostic.getLocation(), diagnostic.str());
    });
    parsed.push_back(strategyFiles[parsed.size()].parse(context));
  }

  MLIRContext *context;
  SmallVector<OwningOpRef<ModuleOp>> parsed;
  SmallVector<std::pair<Location, std::string>> errors;
};

} // namespace

/// Makes declarations of the shipped strategies that `script` defines.
static void giveWay(ModuleOp strategies, Operation *script) {
  SymbolTable shipped(strategies);
  script->walk([&](NamedSequenceOp theirs) {
    auto ours = shipped.lookup<NamedSequenceOp>(theirs.getName());
    if (!ours || ours.isPrivate() || theirs.isExternal())
      return;
    ours.eraseBody();
    ours.setPrivate();
  });
}

OwningOpRef<ModuleOp> parseStrategies(MLIRContext *context) {
  OwningOpRef<ModuleOp> merged;
  for (const StrategyFile &source : strategyFiles) {
    OwningOpRef<ModuleOp> file = source.parse(context);
    if (!file)
      return nullptr;
    if (!merged)
      merged = std::move(file);
    else if (failed(
                 transform::detail::mergeSymbolsInto(*merged, std::move(file))))
      return nullptr;
  }
  return merged;
}

LogicalResult preloadStrategies(MLIRContext *context, Operation *script) {
  auto *dialect = context->getOrLoadDialect<transform::TransformDialect>();
  OwningOpRef<ModuleOp> strategies = parseStrategies(context);
  if (!strategies)
    return failure();
  if (ModuleOp library = dialect->getLibraryModule())
    giveWay(*strategies, library);
  if (script)
    giveWay(*strategies, script);
  return dialect->loadIntoLibraryModule(std::move(strategies));
}

static LogicalResult link(ModuleOp script, StrategyFinder &finder) {
  DenseSet<StringAttr> sought;
  auto findDeclaration = [&]() -> NamedSequenceOp {
    for (auto sequence : script.getOps<NamedSequenceOp>())
      if (sequence.isExternal() && sequence.getName().starts_with("tenon_") &&
          sought.insert(sequence.getNameAttr()).second)
        return sequence;
    return nullptr;
  };
  // A file may itself declare strategies of another.
  while (NamedSequenceOp declaration = findDeclaration()) {
    OwningOpRef<ModuleOp> file = finder.take(declaration.getName());
    if (!file && finder.hasUnreadFiles())
      return finder.reportMissing(declaration.getLoc(), declaration.getName());
    if (!file)
      continue;
    giveWay(*file, script);
    if (failed(transform::detail::mergeSymbolsInto(script, std::move(file))))
      return failure();
  }
  return success();
}

LogicalResult linkStrategies(ModuleOp script) {
  StrategyFinder finder(script.getContext());
  return link(script, finder);
}

LogicalResult applyStrategy(Operation *payload, StringRef name) {
  StrategyFinder finder(payload->getContext());
  OwningOpRef<ModuleOp> file = finder.take(name);
  if (!file)
    return finder.reportMissing(payload->getLoc(), name);
  if (failed(link(*file, finder)))
    return failure();
  // These checks find a script's use of stale handles, at a quadratic cost.
  transform::TransformOptions options;
  options.enableExpensiveChecks(false);
  return transform::applyTransformNamedSequence(
      payload, file->lookupSymbol(name), *file, options);
}

} // namespace tenon
