#include "tenon/interfaces/driver/Rehearsal.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/CallInterfaces.h"

#include <thread>

using namespace mlir;

namespace tenon {
namespace {

/// A copy of an isolated op, inside empty copies of the ops around it, whose
/// attributes may describe the target machine.
class Stage {
public:
  explicit Stage(Operation *scope);

  std::optional<Failure> run(Request request);

  /// Whether the rewrite added or removed an op beside the copy.
  bool changedSurroundings() const {
    return home && (!llvm::hasSingleElement(*home) || &home->front() != copy);
  }

private:
  /// Its arguments stand for the operands of the copied ops.
  Block outside;
  IRMapping mapping;
  Operation *copy;
  Block *home = nullptr;
  OwningOpRef<Operation *> outermost;
};

} // namespace

Stage::Stage(Operation *scope) {
  for (Operation *op = scope; op; op = op->getParentOp())
    for (Value operand : op->getOperands())
      mapping.map(operand,
                  outside.addArgument(operand.getType(), operand.getLoc()));
  copy = scope->clone(mapping);
  Operation *inner = copy;
  for (Operation *op = scope; op->getParentOp(); op = op->getParentOp()) {
    Operation *shell = op->getParentOp()->cloneWithoutRegions(mapping);
    shell->getRegion(op->getParentRegion()->getRegionNumber())
        .emplaceBlock()
        .push_back(inner);
    inner = shell;
  }
  home = copy->getBlock();
  outermost = inner;
}

std::optional<Failure> Stage::run(Request request) {
  request.topLevel = mapping.lookup(request.topLevel);
  for (Target &entry : request.entries)
    entry = {mapping.lookup(entry.op), mapping.lookupOrNull(entry.value)};
  for (Binding &binding : request.bindings)
    for (Operation *&op : binding.ops)
      op = mapping.lookup(op);

  SmallVector<Refusal::Note> errors;
  ScopedDiagnosticHandler capture(
      request.op.getContext(),
      [&, ours = std::this_thread::get_id()](Diagnostic &diagnostic) {
        if (std::this_thread::get_id() != ours)
          return failure();
        if (diagnostic.getSeverity() == DiagnosticSeverity::Error)
          errors.push_back({diagnostic.getLocation(), diagnostic.str()});
        return success();
      });
  Application application(request, nullptr, Application::Mode::Rehearsal);
  std::optional<Failure> failure = application.run();
  // A rule may hold memory in the context for the ops that it made.
  outermost.get()->walk(
      [&](Operation *op) { application.getRule().notifyOperationErased(op); });
  if (!failure)
    return std::nullopt;
  llvm::append_range(failure->refusal.notes, errors);
  return Failure{std::move(failure->refusal)};
}

/// The innermost isolated op that is or holds both `scope` and `op`.
static Operation *widen(Operation *scope, Operation *op) {
  while (scope->getParentOp() &&
         (!scope->hasTrait<OpTrait::IsIsolatedFromAbove>() ||
          !scope->isAncestor(op)))
    scope = scope->getParentOp();
  return scope;
}

static bool usesSymbols(Operation *scope) {
  return scope
      ->walk([](Operation *op) {
        return WalkResult(
            failure(isa<SymbolUserOpInterface, CallOpInterface>(op)));
      })
      .wasInterrupted();
}

std::optional<Failure> rehearse(const Request &request) {
  Operation *narrow = request.entries.front().op;
  for (const Target &entry : request.entries)
    narrow = widen(narrow, entry.op);
  for (const Binding &binding : request.bindings)
    for (Operation *op : binding.ops)
      narrow = widen(narrow, op);
  Operation *whole = widen(narrow, request.topLevel);

  // A script that takes one function at a time must not copy all for each.
  if (narrow != whole && request.topLevel->isAncestor(narrow) &&
      !usesSymbols(narrow)) {
    Stage stage(narrow);
    if (!stage.run(request) && !stage.changedSurroundings())
      return std::nullopt;
  }
  return Stage(whole).run(request);
}

} // namespace tenon
