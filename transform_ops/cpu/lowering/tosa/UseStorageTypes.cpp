#include "tenon/transform_ops/cpu/lowering/tosa/UseStorageTypes.h"

#include "mlir/IR/AttrTypeSubElements.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "tenon/transform_ops/cpu/lowering/tosa/TosaDraft.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace mlir;

namespace tenon {

/// Whether `type` is no number itself, but is stored in one.
static bool isEncoded(Type type) {
  return !isa<IntegerType>(type) && getStorageType(type) != type;
}

static bool hasEncodedValue(Operation *op) {
  auto holds = [](Type type) { return isEncoded(getElementTypeOrSelf(type)); };
  return llvm::any_of(op->getOperandTypes(), holds) ||
         llvm::any_of(op->getResultTypes(), holds);
}

/// Whether `op` only casts to or from a storage type.
static bool isStorageCast(Operation *op) {
  return (isa<UnrealizedConversionCastOp>(op) ||
          op->getName().getStringRef() == "quant.scast") &&
         op->getNumOperands() == 1 && op->getNumResults() == 1 &&
         getStorageType(op->getOperand(0)) ==
             getStorageType(op->getResult(0)) &&
         hasEncodedValue(op);
}

static void forEachOwnOp(Operation *module,
                         function_ref<void(Operation *)> visit) {
  module->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op != module && isa<ModuleOp>(op))
      return WalkResult::skip();
    visit(op);
    return WalkResult::advance();
  });
}

bool UseStorageTypes::isCandidate(Operation *op, const Options &) {
  return isStorageCast(op) &&
         firstCasts.try_emplace(op->getParentOfType<ModuleOp>(), op)
                 .first->second == op;
}

Verdict<UseStorageTypes::Plan> UseStorageTypes::analyze(Operation *target,
                                                        const Options &) {
  if (isStorageCast(target))
    target = target->getParentOfType<ModuleOp>();
  if (!isa_and_present<ModuleOp>(target))
    return refuse("the target is not a module, or a cast to a storage type");
  if (!mayChange(target))
    return refuse(
        "signatures may change, so the script must run on the module");
  AttrTypeWalker finder;
  finder.addWalk([](Type type) {
    return isEncoded(type) ? WalkResult::interrupt() : WalkResult::advance();
  });
  // The ops of these dialects pass a value on without reading it.
  static constexpr StringLiteral carriers[] = {"cf", "func", "ml_program",
                                               "scf", "tensor"};
  Plan plan;
  Operation *reader = nullptr;
  forEachOwnOp(target, [&](Operation *op) {
    bool mentions = hasEncodedValue(op);
    if (mentions && !reader && !isStorageCast(op) &&
        !llvm::is_contained(carriers, op->getName().getDialectNamespace()))
      reader = op;
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (Type type : block.getArgumentTypes())
          mentions |= finder.walk(type).wasInterrupted();
    if (mentions || finder.walk(op->getAttrDictionary()).wasInterrupted())
      plan.ops.push_back(op);
  });
  if (reader)
    return refuse("'{0}' may need what a quantized type means; lower it first",
                  reader->getName().getStringRef())
        .note(reader, "the op is here");
  if (plan.ops.empty())
    return refuse("the module has no quantized type");
  return plan;
}

void UseStorageTypes::commit(Plan &plan, RewriterBase &rewriter, Produced &) {
  SmallVector<Operation *> casts =
      llvm::filter_to_vector(plan.ops, isStorageCast);
  AttrTypeReplacer replacer;
  replacer.addReplacement([](Type type) -> std::optional<Type> {
    return isEncoded(type) ? std::optional(getStorageType(type)) : std::nullopt;
  });
  for (Operation *op : plan.ops)
    rewriter.modifyOpInPlace(op, [&] {
      replacer.replaceElementsIn(op, /*replaceAttrs=*/true,
                                 /*replaceLocs=*/false, /*replaceTypes=*/true);
    });
  for (Operation *cast : casts)
    if (cast->getOperand(0).getType() == cast->getResult(0).getType()) {
      rewriter.replaceAllUsesWith(cast->getResult(0), cast->getOperand(0));
      rewriter.eraseOp(cast);
    }
}

} // namespace tenon
