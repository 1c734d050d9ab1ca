#include "tenon/interfaces/driver/Rehearsal.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/OwningOpRef.h"
#include "mlir/IR/SymbolTable.h"
#include "tenon/interfaces/driver/UndoRewriter.h"

#include <thread>

using namespace mlir;

namespace tenon {
namespace {

/// A copy of an isolated op, inside empty copies of the ops around it, whose
/// attributes may describe the target machine.
class Stage {
public:
  /// `neighbors` are symbols of the same block, which are copied too.
  explicit Stage(Operation *scope, ArrayRef<Operation *> neighbors = {});

  std::optional<Failure> run(Request request);

  /// Whether the rewrite added or removed an op beside the copy.
  bool changedSurroundings() const {
    return home && !llvm::equal(llvm::make_pointer_range(*home), residents);
  }

private:
  /// Its arguments stand for the operands of the copied ops.
  Block outside;
  IRMapping mapping;
  Block *home = nullptr;
  SmallVector<Operation *> residents;
  OwningOpRef<Operation *> outermost;
};

} // namespace

/// Errors become notes of the failure, and other diagnostics are dropped.
static std::optional<Failure> runQuietly(Application &application,
                                         Operation *scriptOp) {
  SmallVector<Refusal::Note> errors;
  ScopedDiagnosticHandler capture(
      scriptOp->getContext(),
      [&, ours = std::this_thread::get_id()](Diagnostic &diagnostic) {
        if (std::this_thread::get_id() != ours)
          return failure();
        if (diagnostic.getSeverity() == DiagnosticSeverity::Error)
          errors.push_back({diagnostic.getLocation(), diagnostic.str()});
        return success();
      });
  std::optional<Failure> failure = application.run();
  if (!failure)
    return std::nullopt;
  llvm::append_range(failure->refusal.notes, errors);
  // It would name ops that go with the rehearsal.
  failure->refusal.wayOut.reset();
  return Failure{std::move(failure->refusal)};
}

Stage::Stage(Operation *scope, ArrayRef<Operation *> neighbors) {
  for (Operation *op = scope; op; op = op->getParentOp())
    for (Value operand : op->getOperands())
      mapping.map(operand,
                  outside.addArgument(operand.getType(), operand.getLoc()));
  Operation *copy = scope->clone(mapping);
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
  for (Operation *neighbor : neighbors)
    home->push_back(neighbor->clone(mapping));
  if (home)
    llvm::append_range(residents, llvm::make_pointer_range(*home));
}

std::optional<Failure> Stage::run(Request request) {
  request.topLevel = mapping.lookup(request.topLevel);
  for (Target &entry : request.entries)
    entry = {mapping.lookup(entry.op), mapping.lookupOrNull(entry.value)};
  for (Binding &binding : request.bindings)
    for (Operation *&op : binding.ops)
      op = mapping.lookup(op);

  IRRewriter rewriter(request.op.getContext());
  Application application(request, rewriter, nullptr,
                          Application::Mode::Rehearsal);
  std::optional<Failure> failure = runQuietly(application, request.op);
  // A rule may hold memory in the context for the ops that it made.
  outermost.get()->walk(
      [&](Operation *op) { application.getRule().notifyOperationErased(op); });
  return failure;
}

/// The innermost isolated op that is or holds both `scope` and `op`.
static Operation *widen(Operation *scope, Operation *op) {
  while (scope->getParentOp() &&
         (!scope->hasTrait<OpTrait::IsIsolatedFromAbove>() ||
          !scope->isAncestor(op)))
    scope = scope->getParentOp();
  return scope;
}

/// The symbols that `scope` leads to. Nothing if one is not beside it.
static std::optional<SmallVector<Operation *>>
findUsedSymbols(Operation *scope) {
  llvm::SmallSetVector<Operation *, 8> reached;
  reached.insert(scope);
  SymbolTableCollection symbols;
  for (size_t next = 0; next < reached.size(); ++next) {
    auto uses = SymbolTable::getSymbolUses(reached[next]);
    if (!uses)
      return std::nullopt;
    for (const SymbolTable::SymbolUse &use : *uses) {
      Operation *symbol =
          symbols.lookupNearestSymbolFrom(use.getUser(), use.getSymbolRef());
      if (!symbol || symbol->getBlock() != scope->getBlock() ||
          symbol->getNumOperands() != 0)
        return std::nullopt;
      reached.insert(symbol);
    }
  }
  return SmallVector<Operation *>(reached.getArrayRef().drop_front());
}

std::optional<Failure> rehearseInPlace(const Request &request) {
  UndoRewriter rewriter(request.topLevel->getContext());
  Application application(request, rewriter, rewriter.getInsertionListener(),
                          Application::Mode::Rehearsal);
  return runQuietly(application, request.op);
}

std::optional<Failure> rehearseOnCopy(const Request &request) {
  Operation *narrow = request.entries.front().op;
  for (const Target &entry : request.entries)
    narrow = widen(narrow, entry.op);
  for (const Binding &binding : request.bindings)
    for (Operation *op : binding.ops)
      narrow = widen(narrow, op);
  Operation *whole = widen(narrow, request.topLevel);

  // A script that takes one function at a time must not copy all for each.
  if (narrow != whole && request.topLevel->isAncestor(narrow) &&
      !narrow->hasTrait<OpTrait::SymbolTable>())
    if (auto used = findUsedSymbols(narrow)) {
      Stage stage(narrow, *used);
      if (!stage.run(request) && !stage.changedSurroundings())
        return std::nullopt;
    }
  return Stage(whole).run(request);
}

} // namespace tenon
