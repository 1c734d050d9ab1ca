#include "tenon/transform_ops/cpu/lowering/abi/MatchTarget.h"

#include "mlir/IR/Builders.h"

using namespace mlir;

namespace tenon {

void MatchTarget::Options::read(OptionReader &reader) {
  reader.read("features", features);
  if (!llvm::all_of(features, llvm::IsaPred<StringAttr>))
    reader.reject("features", "must hold strings");
}

static std::optional<Refusal> findUnknownWithin(Operation *target) {
  std::optional<Refusal> refusal;
  target->walk([&](Operation *op) {
    if (!op->getDiscardableAttr(targetTripleName) &&
        !op->getDiscardableAttr(targetCpuName))
      return WalkResult::advance();
    if (Verdict<Processor> processor = findProcessor(op); processor.isRefused())
      refusal = processor.takeRefusal();
    return refusal ? WalkResult::interrupt() : WalkResult::advance();
  });
  return refusal;
}

Verdict<MatchTarget::Plan> MatchTarget::analyze(Operation *target,
                                                const Options &options) {
  Verdict<Processor> processor = findProcessor(target);
  if (processor.isRefused())
    return processor.takeRefusal();
  if (std::optional<Refusal> refusal = findUnknownWithin(target))
    return std::move(*refusal);
  for (Attribute feature : options.features)
    if (StringRef name = cast<StringAttr>(feature); !processor->has(name))
      return refuse("'{0}' has no feature '{1}'", processor->cpu, name);
  return Plan{target->getContext(), std::move(*processor)};
}

void MatchTarget::describe(const Plan &plan, Produced &produced) {
  Builder builder(plan.context);
  const Processor &processor = plan.processor;
  produced.add(0, builder.getI64IntegerAttr(processor.vectorBytes));
  produced.add(1, builder.getI64IntegerAttr(processor.vectorRegisters));
  produced.add(2, builder.getBoolAttr(processor.hasFma()));
}

} // namespace tenon
