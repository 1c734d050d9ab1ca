#include "tenon/transform_ops/specialize/Outline.h"

#include "tenon/interfaces/ConditionalOpInterface.h"
#include "tenon/transform_ops/specialize/AffineOperands.h"

using namespace mlir;

namespace tenon {

void Outline::Options::read(OptionReader &reader) {
  reader.read("name", name);
  reader.read("through", through);
  reader.read("arm", arm);
  if (arm && through)
    reader.reject("arm", "can't be combined with 'through'");
}

static Verdict<CodeSpan> findSpan(Operation *first, Operation *last) {
  Verdict<SmallVector<Operation *>> run = findRun(first, last);
  if (run.isRefused())
    return run.takeRefusal();
  return CodeSpan(*run, last->getNextNode());
}

static Verdict<CodeSpan> findArm(Operation *target, int64_t position) {
  auto conditional = dyn_cast<ConditionalOpInterface>(target);
  if (!conditional)
    return refuse("'arm' needs a conditional, but '{0}' does not implement "
                  "ConditionalOpInterface",
                  target->getName());
  SmallVector<Region *> arms = conditional.getArms();
  if (position < 0 || position >= int64_t(arms.size()))
    return refuse("there is no arm {0}: the conditional has {1}", position,
                  arms.size());
  Region &arm = *arms[position];
  if (arm.empty() || llvm::hasSingleElement(arm.front()))
    return refuse("arm {0} is empty", position);
  return findSpan(&arm.front().front(), arm.front().back().getPrevNode());
}

Verdict<Outline::Plan> Outline::analyze(Operation *target,
                                        const Options &options) {
  Verdict<CodeSpan> span =
      options.arm
          ? findArm(target, *options.arm)
          : findSpan(target, options.through ? options.through : target);
  if (span.isRefused())
    return span.takeRefusal();
  if (span->getOps().empty())
    return refuse("'{0}' must stay where it is", target->getName());
  if (std::optional<Refusal> refusal = span->checkMovable())
    return std::move(*refusal);
  Verdict<OutlineHostOpInterface> host = findHost(*span);
  if (host.isRefused())
    return host.takeRefusal();
  if (std::optional<Refusal> refusal = checkResultsMayBeOpaque(*span))
    return std::move(*refusal);

  std::string name = options.name.str();
  Attribute asked = target->getDiscardableAttr(annotation);
  if (name.empty() && asked && !isa<UnitAttr>(asked)) {
    if (!isa<StringAttr>(asked))
      return refuse("'{0}' must be a string, not {1}", annotation, asked);
    name = cast<StringAttr>(asked).str();
  }
  if (name.empty())
    name = SymbolTable::getSymbolName(*host).str() + "_outlined";
  return Plan{target, std::move(*span), *host, std::move(name)};
}

void Outline::commit(Plan &plan, RewriterBase &rewriter, Produced &produced) {
  rewriter.modifyOpInPlace(
      plan.target, [&] { plan.target->removeDiscardableAttr(annotation); });
  scf::ExecuteRegionOp wrapper =
      plan.span.wrap(rewriter, plan.target->getLoc());
  Outlined outlined = outline(rewriter, wrapper, plan.host, plan.name);
  produced.add(0, outlined.function);
  produced.add(1, outlined.call);
}

} // namespace tenon
